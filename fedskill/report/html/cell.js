// One cell: its clients' rounds, and the map of who knew which rule.

const MARKS = { passed: "pass", failed: "fail", unscored: "unscored" };
const TABS = { round: "This round", library: "The library after it", rules: "Who knew which rule" };
const letters = (name) => name.toLowerCase().replace(/[\W_]/g, "");

function howItKnew(row) {
  if (!row.held) return "Its office does not have this rule.";
  if (row.right_before === null) return "Its first answer could not be read.";
  if (!row.right_before) return `Wrong when it first met it, in ${row.met_round ? `round ${row.met_round}` : "the exam"}.`;
  return `Right at once. ${row.heard_from ? `Likely from ${row.heard_from}.` : "No peer's correction could have reached it."}`;
}

function rulesView(cell, rounds) {
  const heading = make("h3", {}, "Who knew which rule, when, and from whom");
  if (!cell.knowledge.length) return [heading, caption("These tasks do not name their rules.")];
  const mark = (right) => make("td", {},
    right === true ? badge("passed", "right") : right === false ? badge("broken", "wrong") : "");
  const rows = cell.knowledge.map((row, place) => [
    words(row.rule !== cell.knowledge[place - 1]?.rule && [make("strong", {}, row.rule), " ", badge("", row.scope)]),
    words(row.client),
    rounds.map((round) => mark(trialOf(cell, row.client, round)?.rules?.find((rule) => rule.name === row.rule)?.right)),
    mark(row.right_in_exam),
    prose(howItKnew(row)),
  ]);
  return [
    heading,
    caption("The verifier's finding on each rule, in the rounds whose task needed it. The source is inferred: ",
      "a peer that was corrected on the rule before a merge that preceded this client's first try. ",
      "A right answer may also be luck."),
    table(["Rule", "Client", ...rounds, "Exam", "How it knew"], rows, "knowledge"),
  ];
}

function cellView(script, asked) {
  const cell = read(script), found = leaksIn(cell);
  const rounds = [...new Set([...cell.trials, ...cell.leaks, ...cell.rounds].map((one) => one.round))].sort((a, b) => a - b);
  const turns = cell.clients.flatMap(({ id }) => rounds.map((round) => ({ client: id, round })));
  const isLeaky = ({ client, round }) => heldBy(found, client, round).length > 0;
  const turn = turns.find(({ client, round }) => client === asked.client && `${round}` === asked.round)
    ?? turns.find(isLeaky) ?? turns[0];
  const here = { cell: cell.cell, ...turn, show: Object.hasOwn(TABS, asked.show) ? asked.show : "round" };
  const square = (client, round) => {
    const outcome = trialOf(cell, client, round)?.outcome;
    const button = make("button", {
      type: "button",
      class: `${outcome ?? "missing"} ${isLeaky({ client, round }) ? "leaky" : ""}`,
      title: `Round ${round}, ${client}`,
      "aria-pressed": client === here.client && round === here.round,
    }, MARKS[outcome] ?? "–");
    button.addEventListener("click", () => go({ ...here, client, round, show: here.show === "rules" ? "round" : here.show }));
    return make("td", {}, button);
  };
  const rows = cell.clients.map((client) => [
    make("th", { scope: "row" }, client.id,
      !letters(client.id).includes(letters(client.backbone)) && make("span", { class: "caption" }, ` ${client.backbone}`)),
    rounds.map((round) => square(client.id, round)),
  ]);
  const seeds = make("select", { "aria-label": "Seed" }, cellsWhere("title", cell.title).map(({ dataset }) =>
    make("option", { value: dataset.cell, ...(dataset.cell === cell.cell && { selected: "" }) }, `Seed ${dataset.seed}`)));
  seeds.addEventListener("change", () => go({ ...here, cell: seeds.value }));
  const tabs = Object.entries(TABS).map(([show, title]) =>
    make("a", { href: addressOf({ ...here, show }), "aria-current": show === here.show }, title));
  const body = here.show === "rules" ? rulesView(cell, rounds)
    : turn && (here.show === "library" ? libraryView : roundView)(cell, turn.client, turn.round);
  return [
    make("header", {}, make("h3", {}, cell.title), seeds),
    cell.remarks.map((text) => caption(text)),
    table(["Round", ...rounds], rows, "rounds"),
    make("nav", { class: "tabs" }, tabs),
    make("div", { class: "round" }, body),
  ];
}
