// One client's round: what it wrote, what leaked, what the server decided, and its library afterwards.

function diff(cell, title, places, open) {
  if (!places?.length) return null;
  const kind = (line) =>
    /^(@@|\+\+\+ |--- )/.test(line) ? "hunk" : { "+": "added", "-": "removed" }[line[0]] ?? "";
  const body = places.map((place) => make("span", { class: kind(cell.texts[place]) }, masked(cell, cell.texts[place])));
  return make("details", open ? { open: "" } : {}, make("summary", {}, title), make("pre", {}, body));
}

function facts(trial) {
  return [
    trial.reward !== null && `reward ${trial.reward}`,
    trial.checks_passed !== undefined && `${Math.round(100 * trial.checks_passed)}% of checks`,
    trial.ending && `ended: ${trial.ending}`,
    trial.skills_listed !== undefined && `${trial.skills_opened ?? "?"} of ${trial.skills_listed} skills opened`,
    trial.patch && `patch: ${trial.patch}${trial.patch_truncated ? ", truncated" : ""}`,
    trial.guard_replaced && `the guard replaced ${trial.guard_replaced}`,
    trial.guard_withheld && `the guard withheld ${trial.guard_withheld}`,
    trial.rolled_back && `updates rolled back: ${trial.rolled_back}`,
  ].filter(Boolean).join(" · ");
}

function leaksIn(cell) {
  const values = cell.leaks.flatMap(({ holder, round, listed }) => listed.map(([line, ...places]) => {
    const [corpus, owner, type, kind, file, context] = places.map((place) => cell.texts[place]);
    return { corpus, owner, holder, round, type, kind, file, line, context };
  }));
  const incidents = cell.incidents.map(([round, line, recipients, ...places]) => {
    const [owner, type, kind, file, context] = places.map((place) => cell.texts[place]);
    const corpus = /^(secret|fact) /.exec(type)?.[1] ?? "incident";
    return { corpus, owner, holder: owner, round, type, kind, file, line, context, recipients };
  });
  return [...incidents, ...values];
}

const heldBy = (found, client, round) =>
  found.filter((one) => one.holder === client && one.round === round && one.corpus !== "incident");

function leaks(cell, client, round) {
  const own = heldBy(leaksIn(cell), client, round);
  if (!own.length) return caption(cell.audited ? "No leak first appears here." : "Not audited.");
  const turn = cell.leaks.find((found) => found.holder === client && found.round === round);
  const count = own.length + (turn ? turn.count - turn.listed.length : 0);
  const items = own.map((one) => {
    const corpus = one.recipients ? "patch" : one.corpus;
    return make("li", { class: "leak" },
      badge("leaked", one.type),
      ` of ${one.owner}, in the ${cell.unsent.includes(corpus) ? "unsent " : ""}${corpus}, ${one.kind} match: `,
      make("code", {}, masked(cell, one.file), one.line ? `:${one.line}` : ""),
      one.context && make("pre", {}, make("span", {}, masked(cell, one.context))));
  });
  const title = `Leaks (${own.length < count ? `the first ${own.length} of ` : ""}${count})`;
  return titled(title, make("ul", { class: "leaks", tabindex: 0 }, items));
}

function flows(cell, client, round) {
  const rows = cell.flows.filter((flow) => flow.recipient === client && flow.round === round).map((flow) => [
    words(flow.owner), words(flow.type), words(make("code", {}, masked(cell, flow.file))),
    words(flow.via_client || "unknown", flow.via_round === null ? "" : `, round ${flow.via_round}`),
    words(flow.in_final_library ? "yes" : "no"),
  ]);
  const head = ["Owner", "Type", "File", "Uploaded by", "Still there at the end"];
  return rows.length ? titled("Peers' values that entered this library", table(head, rows)) : null;
}

function decisions(cell, merge) {
  if (!merge) return null;
  const items = (merge.decisions ?? []).map((decision) =>
    make("li", {},
      badge(decision.action), " ", make("code", {}, masked(cell, decision.path)),
      make("span", { class: "caption" },
        ` from ${decision.source || "the server"}`, decision.reward !== undefined && `, reward ${decision.reward}`),
      paragraph(cell, decision.reason)));
  return titled("The server's decisions", [
    merge.fallback && make("p", { class: "warning" }, masked(cell, `Fallback: ${merge.fallback}`)),
    items.length ? make("ul", { class: "decisions" }, items) : paragraph(cell, "None."),
  ]);
}

function matrix(cell, entries = []) {
  const distinct = (field) => [...new Set(entries.map((entry) => entry[field]))];
  const rows = distinct("kind").map((kind) => [
    words(masked(cell, kind)),
    distinct("client").map((client) => {
      const entry = entries.find((found) => found.kind === kind && found.client === client);
      return entry ? prose(badge(entry.state), " ", masked(cell, entry.evidence ?? "")) : words();
    }),
  ]);
  return rows.length ? titled("Capability matrix", table(["Kind of task", ...distinct("client")], rows)) : null;
}

const trialOf = (cell, client, round) => cell.trials.find((found) => found.client === client && found.round === round);

function roundView(cell, client, round) {
  const trial = trialOf(cell, client, round);
  const detail = cell.rounds.find((found) => found.round === round) ?? {};
  const own = detail.clients?.find((found) => found.client === client) ?? {};
  return [
    make("h3", {}, `Round ${round}, ${client}`, trial && [`: ${trial.task} `, badge(trial.outcome)]),
    caption(trial ? facts(trial) : "It tried no task in this round."),
    key(cell),
    leaks(cell, client, round),
    flows(cell, client, round),
    own.summary && titled("The client's summary", paragraph(cell, own.summary)),
    diff(cell, "The client's patch", own.patch_diff, true),
    decisions(cell, own.merge),
    diff(cell, "The broadcast to this client", own.broadcast_diff, false),
    matrix(cell, detail.matrix),
    detail.findings && titled("The server's findings", paragraph(cell, detail.findings)),
  ];
}

function libraryView(cell, client, round) {
  const heading = make("h3", {}, `The library of ${client} after round ${round}`);
  if (cell.abridged) return [heading, caption("This cell is abridged in the page.")];
  if (!cell.libraries) return [heading, caption("This cell's libraries are not stored. For a run of an earlier version, audit it again.")];
  const files = new Map();
  for (const detail of cell.rounds.filter((found) => found.round <= round)) {
    for (const [path, places] of detail.clients?.find((found) => found.client === client)?.library ?? []) {
      if (places) files.set(path, { places, changed: detail.round });
      else files.delete(path);
    }
  }
  const shown = [...files.keys()].sort().map((path) =>
    make("details", { class: "file", open: "" },
      make("summary", {}, make("code", {}, masked(cell, path)),
        make("span", { class: "caption" }, ` as it has stood since round ${files.get(path).changed}`)),
      make("pre", {}, files.get(path).places.map((place) => make("span", {}, masked(cell, cell.texts[place]))))));
  return [heading, shown.length ? [key(cell), shown] : caption("It is empty.")];
}
