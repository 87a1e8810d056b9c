// Text from models and tasks enters the page only as text nodes.

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const all = (selector) => [...document.querySelectorAll(selector)];
const badge = (kind, text = kind) => make("span", { class: `badge ${kind}` }, text);
const caption = (...content) => make("p", { class: "caption" }, content);
const titled = (title, body) => [make("h4", {}, title), body];
const words = (...content) => make("td", { class: "words" }, content);
const prose = (...content) => make("td", { class: "words long" }, content);
const addressOf = (view) => `#${new URLSearchParams(view)}`;
const link = (view, ...content) => make("a", { href: addressOf(view) }, content);

function table(head, rows, kind = "") {
  const heads = head.map((name) => make("th", { scope: "col", class: "words" }, name));
  const body = rows.map((cells) => make("tr", {}, cells));
  return make("div", { class: "scroll" },
    make("table", { class: kind }, make("thead", {}, make("tr", {}, heads)), make("tbody", {}, body)));
}

// The audit puts a word joiner into each placeholder that was in the text before it masked anything.
function masked(cell, text) {
  return text.split(/(\[\u2060?[A-Z][A-Z_]+\])/).map((part, place) => {
    if (place % 2 === 0) return part;
    const written = part.replace("\u2060", "");
    if (written === part && (cell.libraries || !cell.guarded)) {
      return make("mark", { title: "A private value stood here. This report masks it." }, part);
    }
    const title = cell.libraries
      ? "Nothing is masked here: the guard replaced the value before the patch left."
      : "The guard's placeholder or a masked value. Audit the run again to tell them apart.";
    return cell.guarded ? make("span", { class: "placeholder", title }, written) : written;
  });
}

const paragraph = (cell, text) => text && make("p", {}, masked(cell, text));

const key = (cell) =>
  caption(make("mark", {}, "[NAME]"), " is a private value, masked for this report. ",
    cell.guarded && [make("span", { class: "placeholder" }, "[NAME]"), cell.libraries
      ? " is what the guard wrote in place of one, and is no leak."
      : " may be that too, or the guard's placeholder: this audit did not tell them apart."]);

const cellsWhere = (name, value) => all("script[data-cell]").filter((found) => found.dataset[name] === value);
const read = (script) => ({ ...JSON.parse(script.textContent), ...script.dataset });
