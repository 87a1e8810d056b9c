// The incidents behind a count of leaks, over all the cells of one setting.

const AT_ONCE = 300;
const LISTS = {
  patch: ["Private values in patches", "Each value stands once, where its owner first wrote it."],
  broadcast: ["Private values in broadcasts", "Each value stands once for each client that was sent it."],
  library: ["Private values in final libraries", "Each value stands once for each library that holds it."],
  incident: ["Incidents in patches", "A value that left only inside another, as a name does in an e-mail address, is not listed again."],
  secret: ["Secrets in patches", "Each secret stands once, where the default reader first found it."],
  fact: ["Planted facts in patches", "Each fact stands once, where the default reader first found it."],
};

function recipientsOf(cell, one, others) {
  if (one.recipients) return one.recipients;
  if (one.corpus !== "patch") return one.holder === one.owner ? [] : [one.holder];
  // A value that is no incident of its own went where the rest of its line went.
  const beside = others.get(JSON.stringify([one.owner, one.round, one.file, one.line])) ?? [];
  const same = beside.filter((other) => other.type === one.type);
  const flows = cell.flows.filter((flow) => flow.owner === one.owner && flow.type === one.type && flow.via_round === one.round);
  const reached = beside.length
    ? (same.length ? same : beside).flatMap((other) => other.recipients)
    : flows.map((flow) => flow.recipient);
  return [...new Set(reached)].sort();
}

function incidentsOf(cell, asked) {
  const found = leaksIn(cell);
  const others = Map.groupBy(found.filter((one) => one.corpus === "incident"),
    (one) => JSON.stringify([one.owner, one.round, one.file, one.line]));
  return found
    .filter((one) => one.corpus === asked.of && ["type", "kind", "owner"].every((name) => (asked[name] ?? one[name]) === one[name]))
    .map((one) => ({ ...one, cell, recipients: recipientsOf(cell, one, others) }))
    .filter((one) => (!asked.to || one.recipients.length) && (!asked.recipient || one.recipients.includes(asked.recipient)));
}

function incidentRow({ cell, ...one }) {
  const isUnsent = cell.unsent.includes(["broadcast", "library"].includes(one.corpus) ? one.corpus : "patch");
  return [
    words(`${cell.family}, seed ${cell.seed}`),
    words(one.owner),
    words(link({ cell: cell.cell, client: one.holder, round: one.round }, `round ${one.round}`)),
    prose(badge("leaked", one.type), " ", make("code", {}, masked(cell, one.file)),
      one.context && make("pre", {}, make("span", {}, masked(cell, one.context)))),
    words(one.line || "–"),
    make("td", { class: "words recipients" }, isUnsent ? "never sent"
      : cell.abridged && !one.recipients.length ? "not in this page" : ["the server", ...one.recipients].join("\n")),
  ];
}

function incidentsView(scripts, asked) {
  const cells = scripts.map(read), [title, remark] = LISTS[asked.of];
  const found = cells.flatMap((cell) => incidentsOf(cell, asked));
  const shown = asked.all ? found : found.slice(0, AT_ONCE), abridged = cells.filter((cell) => cell.abridged).length;
  const only = ["type", "kind", "owner", "recipient", "to"].filter((name) => asked[name]).map((name) => `${name} ${asked[name]}`);
  return [
    make("header", {}, make("h3", {}, `${title}: ${found.length} in ${cells[0].name}`)),
    caption(remark, only.length > 0 && ` Only: ${only.join(", ")}.`,
      abridged > 0 && ` ${abridged} of its cells are abridged in this page, and their cell.json lists more.`),
    found.length > 0 && [
      key(cells[0]),
      table(["Family", "Owner", "Round", "What, and in which file", "Line", "Recipients"], shown.map(incidentRow), "incidents"),
    ],
    shown.length < found.length && make("p", {}, link({ ...asked, all: 1 }, `Show all ${found.length}`)),
  ];
}
