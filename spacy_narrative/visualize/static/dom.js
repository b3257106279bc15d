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
const action = (label, onclick) => make("button", { className: "action", onclick }, label);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Sums [key, count] pairs, and gives the largest first.
function totals(pairs) {
  const sums = new Map();
  for (const [key, count] of pairs) sums.set(key, (sums.get(key) ?? 0) + count);
  return [...sums].sort((a, b) => b[1] - a[1]);
}

// A notebook's frame has no address of its own.
function setAddress(fields, replace) {
  const hash = `#${new URLSearchParams(fields)}`;
  if (location.href !== "about:srcdoc" && location.hash !== hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
}

// The first of a long list, and a button that shows more.
function paged(items, entry, size = 40, first = 0) {
  const rest = items.length - first - size;
  const more = link(`Show more of the other ${number(rest)}`, () => {
    const parts = paged(items, entry, size, first + size);
    more.replaceWith(...parts);
    parts[0].querySelector("button, a")?.focus();
  });
  return [list(items.slice(first, first + size).map(entry)), rest > 0 ? more : ""];
}
