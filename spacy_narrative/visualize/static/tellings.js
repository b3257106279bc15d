// The lines between two tellings, drawn where the browser has put their sentences, and the chosen pair.
const tellings = document.querySelector(".tellings"), canvas = tellings.querySelector("svg"), panel = document.querySelector(".pair");
const marks = [...tellings.querySelectorAll(".telling")].map((side) => side.querySelectorAll("button"));
const links = JSON.parse(tellings.querySelector("script").textContent).map((one) => ({ ...one, ends: one.ends.map((place, side) => marks[side][place]) }));
const WORD = /([\p{L}\p{N}]+)/u;
let lit = null;

function drawLines() {
  const { top, height } = tellings.getBoundingClientRect();
  const level = (mark) => mark.getBoundingClientRect().top + 10 - top;
  for (const one of links) {
    one.line = draw("line", { x1: 0, y1: level(one.ends[0]), x2: 1, y2: level(one.ends[1]), opacity: Math.max(0.25, one.score), class: one === lit ? "lit" : "" });
  }
  canvas.setAttribute("viewBox", `0 0 1 ${height}`);
  canvas.replaceChildren();
  for (const { line } of links) canvas.append(line);
}

// A verb's sentence, with the words underlined that the other's lacks.
function sentenceOf(verb, other) {
  const theirs = new Set(other.parentNode.textContent.toLowerCase().split(WORD));
  const words = (node) => node.textContent.split(WORD).map((word, place) => (place % 2 && !theirs.has(word.toLowerCase()) ? make("em", {}, word) : word));
  return make("p", {}, ...[...verb.parentNode.childNodes].flatMap((node) => (node === verb ? make("mark", {}, node.textContent) : words(node))));
}

function light(one) {
  for (const element of tellings.querySelectorAll(".lit")) element.classList.remove("lit");
  for (const element of one ? [...one.ends, one.line] : []) element?.classList.add("lit");
  lit = one;
}

function closePair() {
  if (panel.contains(document.activeElement)) lit.ends[0].focus();
  light(null);
  panel.replaceChildren();
}

function showPair(verb, place = 0) {
  const own = links.filter(({ ends }) => ends.includes(verb)).sort((a, b) => b.score - a.score), { ends, score, contrasts } = own[place];
  const strength = score >= 0.65 ? "A close match" : score >= 0.45 ? "A fair match" : "A weak match";
  const another = link(`Its next match (${place + 1} of ${own.length} shown)`, () => {
    showPair(verb, (place + 1) % own.length);
    panel.querySelector("button").focus();
  });
  light(own[place]);
  panel.replaceChildren(
    make("h2", {}, `${strength}: ${score.toFixed(2)}`),
    make("div", { className: "sides" }, sentenceOf(...ends), sentenceOf(ends[1], ends[0])),
    contrasts.length ? list(contrasts.map(([label, left, right]) => [make("b", {}, `${label}: `), `${left} on the left, and ${right} on the right.`])) : note("The verb and its roles are the same."),
    make("p", {}, own.length > 1 ? another : "", link("Close (Esc)", closePair)));
  verb.scrollIntoView({ block: "nearest" });
}

tellings.addEventListener("click", ({ target }) => target.matches("button") && showPair(target));
addEventListener("keydown", (press) => {
  const side = marks.find((own) => [...own].includes(press.target)), step = { ArrowUp: -1, ArrowDown: 1 }[press.key];
  if (press.key === "Escape" && lit) closePair();
  const next = side && (step ? side[[...side].indexOf(press.target) + step] : /^Arrow(Left|Right)$/.test(press.key) &&
    links.filter(({ ends }) => ends.includes(press.target)).sort((a, b) => b.score - a.score)[0].ends[Number(press.key === "ArrowRight")]);
  if (!next) return;
  press.preventDefault();
  next.focus();
  showPair(next);
});
new ResizeObserver(drawLines).observe(tellings);
