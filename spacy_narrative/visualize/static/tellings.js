// The lines between two tellings, drawn where the browser has put their sentences.
const tellings = document.querySelector(".tellings"), canvas = tellings.querySelector("svg");
const links = JSON.parse(tellings.querySelector("script").textContent);
const marks = [...tellings.querySelectorAll(".telling")].map((side) => side.querySelectorAll("mark"));

function drawLines() {
  const { top, height } = tellings.getBoundingClientRect();
  const level = (mark) => mark.getBoundingClientRect().top + 10 - top;
  const lines = links.map(([left, right, score]) =>
    draw("line", { x1: 0, y1: level(marks[0][left]), x2: 1, y2: level(marks[1][right]), opacity: Math.max(0.25, score) }));
  canvas.setAttribute("viewBox", `0 0 1 ${height}`);
  canvas.replaceChildren();
  for (const line of lines) canvas.append(line);
}

tellings.onclick = ({ target }) => {
  const linked = links.map(([left, right]) => [marks[0][left], marks[1][right]]).filter((pair) => pair.includes(target)).flat();
  for (const mark of tellings.querySelectorAll(".lit")) mark.classList.remove("lit");
  for (const mark of linked) mark.classList.add("lit");
  linked.find((mark) => mark !== target)?.scrollIntoView({ block: "nearest" });
};
new ResizeObserver(drawLines).observe(tellings);
