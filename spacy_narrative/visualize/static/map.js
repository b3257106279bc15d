const MAP_MARGIN = 16, LABEL_CHARS = 28, LABEL_HEIGHT = 14, MOST_LABELS = 60, REACH = 30;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A dot for each story. It is drawn in the screen's own pixels, so its labels keep their size on a phone.
class StoryMap {
  constructor(svg, stories, onChoose) {
    Object.assign(this, { svg, stories, labels: draw("g", { "aria-hidden": "true" }), first: [] });
    this.dots = [...stories.entries()].filter(([, { point }]) => point).map(([story, { title }]) => {
      const element = draw("circle", { r: stories.length > 300 ? 3.5 : 6, role: "button", tabindex: -1, "aria-label": title }, draw("title", {}, title));
      svg.append(element);
      return { story, element };
    });
    svg.append(this.labels);
    this.pen = Object.assign(make("canvas", {}).getContext("2d"), { font: "12px system-ui, sans-serif" });
    svg.addEventListener("click", ({ clientX, clientY }) => {
      const { left, top } = svg.getBoundingClientRect(), distance = ({ x, y }) => Math.hypot(x - clientX + left, y - clientY + top);
      const dot = this.best((one) => (distance(one) < REACH ? distance(one) : Infinity));
      if (dot) onChoose(dot.story);
    });
    svg.addEventListener("keydown", (press) => {
      const from = this.dots.find(({ element }) => element === press.target), direction = DIRECTIONS[press.key];
      if (!from || !(direction || ["Enter", " "].includes(press.key))) return;
      press.preventDefault();
      if (direction) this.move(from, direction);
      else onChoose(from.story);
    });
    new ResizeObserver(() => this.lay()).observe(svg.parentNode);
  }

  best(cost) {
    return this.dots.reduce((best, dot) => (cost(dot) < (best ? cost(best) : Infinity) ? dot : best), null);
  }

  // To the nearest dot that way. Among dots at one point, in the order of the stories.
  move(from, [dx, dy]) {
    const to = this.best(({ x, y, story }) => {
      const [along, across] = [(x - from.x) * dx + (y - from.y) * dy + 1e-6 * (story - from.story) * (dx + dy), (x - from.x) * dy + (y - from.y) * dx];
      return along > 0 ? along + 2 * Math.abs(across) : Infinity;
    }) ?? from;
    this.stopAt(to);
    to.element.focus();
    this.label([to.story, ...this.first]);
  }

  stopAt(dot) {
    this.stop?.element.setAttribute("tabindex", -1);
    (this.stop = dot)?.element.setAttribute("tabindex", 0);
  }

  lay() {
    this.size = this.svg.getBoundingClientRect();
    for (const dot of this.dots) {
      [dot.x, dot.y] = [this.size.width, this.size.height].map((length, axis) => MAP_MARGIN + this.stories[dot.story].point[axis] * (length - 2 * MAP_MARGIN));
      dot.element.setAttribute("cx", dot.x);
      dot.element.setAttribute("cy", dot.y);
    }
    this.label(this.first);
  }

  // A label goes beside its dot, inside the frame, and over no dot or other label. Those of `first` are tried first.
  label(first) {
    if (!this.size?.width) return;
    const taken = this.dots.map(({ x, y }) => [x - 6, y - 6, x + 6, y + 6]), texts = [], rank = ({ story }) => (first.indexOf(story) + 1 || first.length + 1);
    const isFree = ([a, b, c, d]) => a >= 0 && b >= 0 && c <= this.size.width && d <= this.size.height && !taken.some(([e, f, g, h]) => a < g && e < c && b < h && f < d);
    for (const { story, x, y } of [...this.dots].sort((a, b) => rank(a) - rank(b)).slice(0, 5 * MOST_LABELS)) {
      const title = [...this.stories[story].title], text = title.slice(0, LABEL_CHARS).join("") + (title.length > LABEL_CHARS ? "…" : "");
      const width = this.pen.measureText(text).width + 2, middle = Math.max(0, Math.min(x - width / 2, this.size.width - width));
      const corners = [[x + 9, y - LABEL_HEIGHT / 2], [x - 9 - width, y - LABEL_HEIGHT / 2], [middle, y - 9 - LABEL_HEIGHT], [middle, y + 9]];
      const box = corners.map(([left, top]) => [left, top, left + width, top + LABEL_HEIGHT]).find(isFree);
      if (!box || texts.length === MOST_LABELS) continue;
      taken.push(box);
      texts.push(draw("text", { x: box[0], y: box[3] - 3 }, text));
    }
    this.labels.replaceChildren(...texts);
  }

  // `among` is the stories of a search or a schema, or null for all.
  show(chosen, among) {
    const near = (this.stories[chosen]?.nearest ?? []).map(([story]) => story), lit = among && new Set(among);
    for (const { story, element } of this.dots) {
      element.setAttribute("class", near.includes(story) ? "near" : lit && !lit.has(story) ? "dim" : "");
      element.ariaCurrent = story === chosen ? "true" : null;
    }
    this.stopAt(this.dots.find(({ story }) => story === chosen) ?? this.stop ?? this.dots[0]);
    this.label(this.first = [chosen, ...near, ...(among ?? []).slice(0, MOST_LABELS)]);
  }
}
