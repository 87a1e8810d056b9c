// What the page shows follows from its address alone, so that any view can be sent.

let showing = null;

function go(view) {
  location.hash = addressOf(view);
  show();
}

function viewOf(asked) {
  const [cell] = cellsWhere("cell", asked.cell), cells = cellsWhere("arm", asked.leaks);
  if (cell) return [cell.dataset.pool, cellView(cell, asked)];
  if (cells.length && Object.hasOwn(LISTS, asked.of)) return [cells[0].dataset.pool, incidentsView(cells, asked)];
  return ["1", caption("This report has no such view. The address may be of another run.")];
}

function show() {
  if (showing === location.hash) return;
  const [before, asked] = [showing ?? "", location.hash].map((hash) => Object.fromEntries(new URLSearchParams(hash.slice(1))));
  showing = location.hash;
  const title = cellsWhere("cell", asked.cell)[0]?.dataset.title;
  for (const square of all(".heat button")) square.setAttribute("aria-pressed", square.dataset.title === title);
  if (!asked.cell && !asked.leaks) {
    for (const drill of all(".drill")) drill.hidden = true;
    const target = document.getElementById(Object.keys(asked)[0]);
    for (let part = target?.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
    return target?.scrollIntoView();
  }
  const [pool, view] = viewOf(asked);
  for (const drill of all(".drill")) {
    drill.hidden = drill.dataset.pool !== pool;
    if (drill.hidden) continue;
    drill.replaceChildren(make("div", {}, view));
    const isSameCell = asked.cell && asked.cell === before.cell;
    (isSameCell ? drill.querySelector("[aria-pressed=true]") ?? drill : drill).focus({ preventScroll: true });
    if (!isSameCell) drill.scrollIntoView({ block: "start" });
  }
}

for (const square of all(".heat button")) square.addEventListener("click", () => go({ cell: square.dataset.cell }));
// A link to the view that is open changes no address, and must still lead there.
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash === showing && !target.closest(".drill")) {
    showing = null;
    show();
  }
});
addEventListener("hashchange", show);
show();
