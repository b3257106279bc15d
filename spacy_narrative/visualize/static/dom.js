// Text is only ever appended as text nodes, so nothing in a story can become markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const note = (text) => make("p", { className: "note" }, text);
const list = (items) => make("ul", {}, ...items.map((item) => make("li", {}, ...[item].flat())));
const link = (label, onclick) => make("button", { className: "link", onclick }, label);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Sums [key, count] pairs, and gives the largest first.
function totals(pairs) {
  const sums = new Map();
  for (const [key, count] of pairs) sums.set(key, (sums.get(key) ?? 0) + count);
  return [...sums].sort((a, b) => b[1] - a[1]);
}
