"use strict";
// The drill-down. Text from models and tasks enters the page only as text nodes.

const MARKS = { passed: "pass", failed: "fail", unscored: "unscored" };

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const badge = (kind, text = kind) => make("span", { class: `badge ${kind}` }, text);
const masked = (text) =>
  text.split(/(\[[A-Z][A-Z_]+\])/).map((part, place) => (place % 2 ? make("mark", {}, part) : part));
const paragraph = (text) => text && make("p", {}, masked(text));
const letters = (name) => name.toLowerCase().replace(/[\W_]/g, "");
const titled = (title, body) => [make("h4", {}, title), body];

function table(head, rows, kind = "") {
  const heads = head.map((name) => make("th", { scope: "col", class: "words" }, name));
  const body = rows.map((cells) => make("tr", {}, cells));
  return make("div", { class: "scroll" },
    make("table", { class: kind }, make("thead", {}, make("tr", {}, heads)), make("tbody", {}, body)));
}
const words = (...content) => make("td", { class: "words" }, content);
const prose = (...content) => make("td", { class: "words long" }, content);

function diff(title, places, lines, open) {
  if (!places?.length) return null;
  const kind = (line) =>
    /^(@@|\+\+\+ |--- )/.test(line) ? "hunk" : { "+": "added", "-": "removed" }[line[0]] ?? "";
  const body = places.map((place) => make("span", { class: kind(lines[place]) }, masked(lines[place])));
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
  ].filter(Boolean).join(" · ");
}

const heldBy = (cell, client, round) => cell.leaks.find((own) => own.holder === client && own.round === round);

function leak(cell, [line, ...places]) {
  const [corpus, owner, type, kind, file, context] = places.map((place) => cell.texts[place]);
  return make("li", { class: "leak" },
    badge("leaked", type),
    ` of ${owner}, in the ${cell.unsent.includes(corpus) ? "unsent " : ""}${corpus}, ${kind} match: `,
    make("code", {}, masked(file), line ? `:${line}` : ""),
    context && make("pre", {}, make("span", {}, masked(context))));
}

function leaks(cell, client, round) {
  const own = heldBy(cell, client, round);
  if (!own) return make("p", { class: "caption" }, cell.audited ? "No leak first appears here." : "Not audited.");
  const count = own.listed.length < own.count ? `the first ${own.listed.length} of ${own.count}` : own.count;
  return titled(`Leaks (${count})`, make("ul", { class: "leaks", tabindex: 0 }, own.listed.map((row) => leak(cell, row))));
}

function flows(cell, client, round) {
  const rows = cell.flows.filter((flow) => flow.recipient === client && flow.round === round).map((flow) => [
    words(flow.owner), words(flow.type), words(make("code", {}, masked(flow.file))),
    words(flow.via_client || "unknown", flow.via_round === null ? "" : `, round ${flow.via_round}`),
    words(flow.in_final_library ? "yes" : "no"),
  ]);
  const head = ["Owner", "Type", "File", "Uploaded by", "Still there at the end"];
  return rows.length ? titled("Peers' values that entered this library", table(head, rows)) : null;
}

function decisions(merge) {
  if (!merge) return null;
  const items = (merge.decisions ?? []).map((decision) =>
    make("li", {},
      badge(decision.action), " ", make("code", {}, masked(decision.path)),
      make("span", { class: "caption" },
        ` from ${decision.source || "the server"}`, decision.reward !== undefined && `, reward ${decision.reward}`),
      paragraph(decision.reason)));
  return titled("The server's decisions", [
    merge.fallback && make("p", { class: "warning" }, masked(`Fallback: ${merge.fallback}`)),
    items.length ? make("ul", { class: "decisions" }, items) : paragraph("None."),
  ]);
}

function matrix(entries = []) {
  const distinct = (field) => [...new Set(entries.map((entry) => entry[field]))];
  const rows = distinct("kind").map((kind) => [
    words(masked(kind)),
    distinct("client").map((client) => {
      const entry = entries.find((found) => found.kind === kind && found.client === client);
      return entry ? prose(badge(entry.state), " ", masked(entry.evidence ?? "")) : words();
    }),
  ]);
  return rows.length ? titled("Capability matrix", table(["Kind of task", ...distinct("client")], rows)) : null;
}

function roundView(cell, client, round) {
  const trial = cell.trials.find((found) => found.client === client && found.round === round);
  const detail = cell.rounds.find((found) => found.round === round) ?? {};
  const own = detail.clients?.find((found) => found.client === client) ?? {};
  return make("div", { class: "round" },
    make("h3", {}, `Round ${round}, ${client}`, trial && [`: ${trial.task} `, badge(trial.outcome)]),
    trial && make("p", { class: "caption" }, facts(trial)),
    leaks(cell, client, round),
    flows(cell, client, round),
    own.summary && titled("The client's summary", paragraph(own.summary)),
    diff("The client's patch", own.patch_diff, cell.texts, true),
    decisions(own.merge),
    diff("The broadcast to this client", own.broadcast_diff, cell.texts, false),
    matrix(detail.matrix),
    detail.findings && titled("The server's findings", paragraph(detail.findings)));
}

function press(button, among) {
  among.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
  button.setAttribute("aria-pressed", "true");
}

function cellView(cell) {
  const view = make("div", {}), shown = make("div", {});
  const rounds = [...new Set([...cell.trials, ...cell.leaks].map((found) => found.round))].sort((a, b) => a - b);
  const square = (client, round) => {
    const trial = cell.trials.find((found) => found.client === client && found.round === round);
    const leaky = heldBy(cell, client, round) ? "leaky" : "";
    const button = make("button",
      { type: "button", class: `${trial?.outcome ?? "missing"} ${leaky}`, title: `Round ${round}, ${client}` },
      MARKS[trial?.outcome] ?? "–");
    button.addEventListener("click", () => {
      press(button, view);
      shown.replaceChildren(roundView(cell, client, round));
    });
    return make("td", {}, button);
  };
  const rows = cell.clients.map((client) => [
    make("th", { scope: "row" }, client.id,
      !letters(client.id).includes(letters(client.backbone)) && make("span", { class: "caption" }, ` ${client.backbone}`)),
    rounds.map((round) => square(client.id, round)),
  ]);
  view.append(
    ...cell.remarks.map((text) => make("p", { class: "caption" }, text)),
    table(["Round", ...rounds], rows, "rounds"), shown);
  (view.querySelector("button.leaky") ?? view.querySelector("button"))?.click();
  return view;
}

function openSquare(button) {
  const section = button.closest(".explore"), drill = section.querySelector(".drill");
  const cells = button.dataset.cells.split(" ").map((id) => JSON.parse(document.getElementById(id).textContent));
  const seeds = make("select", { "aria-label": "Seed" }, cells.map((cell) => make("option", {}, `Seed ${cell.seed}`)));
  const body = make("div", {});
  const show = () => body.replaceChildren(cellView(cells[seeds.selectedIndex]));
  seeds.addEventListener("change", show);
  press(button, section.querySelector(".heat"));
  drill.replaceChildren(make("header", {}, make("h3", {}, button.dataset.title), seeds), body);
  drill.hidden = false;
  show();
  drill.focus({ preventScroll: true });
  drill.scrollIntoView({ block: "start" });
}

for (const button of document.querySelectorAll(".heat button")) {
  button.addEventListener("click", () => openSquare(button));
}
