"use strict";

const SHAPES = { agent: "●", patient: "■", oblique: "◆" };
const HOLLOW_SHAPES = { agent: "○", patient: "□", oblique: "◇" };
const EVENTS_IN_VIEW = 40;
const OVERVIEW_WIDTH = 200;

// Text is only ever appended as text nodes, so nothing in a story can become markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function setUp(article) {
  const { events, characters } = JSON.parse(article.querySelector(":scope > script").textContent);
  const [text, details, timeline] = [".text", ".details", ".timeline"].map((name) => article.querySelector(name));
  const buttons = text.querySelectorAll("button");
  let chosen = 0;

  if (!events.length) {
    details.append(make("p", {}, "No events. Does the pipeline have an event_extractor?"));
    return;
  }

  function link(number, label) {
    return make("button", { onclick: () => choose(number, true) }, label);
  }

  function related(title, pairs, hint) {
    const items = pairs.map(([number, weight]) =>
      make("li", {}, make("b", {}, weight.toFixed(2)), link(number, events[number].label)));
    return [make("h3", {}, title), items.length ? make("ul", {}, ...items) : make("p", {}, hint)];
  }

  function drawDetails() {
    const event = events[chosen];
    const roles = event.roles.map(([role, words, who]) =>
      make("li", {}, make("b", {}, role), who && who !== words ? `${words} (${who})` : words));
    details.replaceChildren(
      make("h2", {}, event.label),
      make("p", {}, [`Event ${chosen + 1} of ${events.length}`, ...event.status].join(" · ")),
      make("ul", {}, ...roles),
      ...related("Attended to", event.attention, "Needs the recontextualizer."),
      ...related("Most like it", event.similar, "Needs the verb_embedder, and other events."),
    );
  }

  const caption = make("p", {});
  const lanes = characters.map(({ name, chain }) => {
    const nextFrom = (number) => (chain.find(([own]) => own > number) ?? chain[0])[0];
    const button = make("button", { title: `Go to the next event of ${name}` }, `${name} (${chain.length})`);
    button.onclick = () => choose(nextFrom(chosen), false);
    const overview = make("canvas", { width: OVERVIEW_WIDTH, height: 1, ariaHidden: "true" });
    overview.onclick = (click) => choose(nextFrom((click.offsetX / overview.clientWidth) * events.length - 1), true);
    const pen = overview.getContext("2d");
    pen.globalAlpha = 0.5;
    for (const [number] of chain) {
      pen.fillRect(Math.floor((number / events.length) * OVERVIEW_WIDTH), 0, Math.max(1, OVERVIEW_WIDTH / events.length), 1);
    }
    const track = make("div", { className: "track" });
    return { name, chain, track, element: make("div", { className: "lane" }, button, overview, track) };
  });
  timeline.append(caption, ...lanes.map((lane) => lane.element));

  function drawTimeline() {
    const count = Math.min(EVENTS_IN_VIEW, events.length);
    const first = Math.max(0, Math.min(chosen - count / 2, events.length - count)) | 0;
    caption.textContent = lanes.length
      ? `Each character through the whole text, then in events ${first + 1} to ${first + count}: ` +
        "● agent, ■ patient, ◆ oblique; hollow if negated or not realis."
      : "No characters. Does the pipeline have a character_linker?";
    for (const { name, chain, track } of lanes) {
      const inView = chain.filter(([number]) => number >= first && number < first + count);
      track.replaceChildren(...inView.map(([number, role]) => {
        const mark = link(number, (events[number].status.includes("not realis") ? HOLLOW_SHAPES : SHAPES)[role]);
        const label = `${name}, ${role}: ${events[number].label}`;
        Object.assign(mark, { className: `as-${role}`, title: label, ariaLabel: label, tabIndex: -1 });
        if (number === chosen) mark.ariaCurrent = "true";
        mark.style.left = `calc((100% - 22px) * ${(number - first) / Math.max(1, count - 1)})`;
        return mark;
      }));
    }
  }

  function mark(isOn) {
    const button = buttons[chosen];
    button.tabIndex = isOn ? 0 : -1;
    button.ariaCurrent = isOn ? "true" : null;
    for (const word of button.closest("p, h2").querySelectorAll(`[data-of~="${chosen}"]`)) {
      word.classList.toggle("involved", isOn);
    }
  }

  function show() {
    mark(true);
    drawDetails();
    drawTimeline();
  }

  function choose(number, takeFocus) {
    mark(false);
    chosen = Math.max(0, Math.min(number, events.length - 1));
    show();
    if (takeFocus) buttons[chosen].focus({ preventScroll: true });
    buttons[chosen].scrollIntoView({ block: "nearest" });
  }

  text.addEventListener("click", ({ target }) => {
    if (target.dataset.event) choose(Number(target.dataset.event), true);
  });
  text.addEventListener("keydown", (press) => {
    const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: -Infinity, End: Infinity };
    if (press.key in steps && !press.altKey && !press.metaKey) {
      press.preventDefault();
      choose(chosen + steps[press.key], true);
    }
  });
  show();
}

document.querySelectorAll("article").forEach(setUp);
