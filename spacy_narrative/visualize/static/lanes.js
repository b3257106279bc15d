const SHAPES = { agent: "●○", patient: "■□", oblique: "◆◇" };
const MAIN_CAST = 6, MORE_LANES = 20, OVERVIEW_WIDTH = 200, MARK_WIDTH = 26;

// A lane for each character: through the whole text, and around the chosen event.
class Lanes {
  constructor(reader, element) {
    Object.assign(this, { reader, element, shown: MAIN_CAST });
  }

  lane(who) {
    const { reader } = this, count = reader.data.events.length;
    const button = make("button", { title: `Follow ${who.name}` }, `${who.name} (${number(who.chain.length)})`);
    button.onclick = () => (reader.state.character === who.id ? reader.step(1) : reader.find({ character: who.id, role: "" }));
    const overview = make("canvas", { width: OVERVIEW_WIDTH, height: 1, ariaHidden: "true" });
    overview.onclick = (click) => {
      const [event] = who.chain.find(([index]) => index >= (click.offsetX / overview.clientWidth) * count) ?? who.chain.at(-1);
      reader.go({ event, character: who.id });
    };
    const pen = overview.getContext("2d");
    pen.globalAlpha = Math.max(0.06, Math.min(0.5, 1000 / count));
    for (const [index] of who.chain) pen.fillRect(Math.floor((index / count) * OVERVIEW_WIDTH), 0, Math.max(1, OVERVIEW_WIDTH / count), 1);
    const track = make("div", { className: "track" });
    return { who, button, track, element: make("div", { className: "lane" }, button, overview, track) };
  }

  build() {
    const active = this.reader.cast.all.filter((who) => who.chain.length), left = active.length - this.shown;
    this.lanes = active.slice(0, this.shown).map((who) => this.lane(who));
    this.caption = note(NO_CHARACTERS);
    const more = link(`Show ${Math.min(left, MORE_LANES)} more of the other ${number(left)}`, () => {
      this.shown += MORE_LANES;
      this.build();
      this.update();
      this.lanes[this.shown - MORE_LANES].button.focus();
    });
    this.element.replaceChildren(this.caption, ...this.lanes.map((lane) => lane.element), left > 0 ? more : "");
  }

  update() {
    if (!this.lanes.length) return;
    const { reader } = this, { events } = reader.data, chosen = reader.state.event;
    const count = Math.min(events.length, Math.max(5, Math.floor(this.lanes[0].track.clientWidth / MARK_WIDTH)));
    const first = Math.max(0, Math.min(chosen - (count >> 1), events.length - count));
    this.caption.textContent = `The whole text, then events ${number(first + 1)} to ${number(first + count)}: ` +
      "● does it, ■ undergoes it, ◆ otherwise involved; hollow if it is not told as fact.";
    for (const { who, button, track } of this.lanes) {
      button.ariaPressed = String(who === reader.cast.get(reader.state.character));
      const inView = who.chain.filter(([index]) => index >= first && index < first + count);
      track.replaceChildren(...inView.map(([event, role]) => {
        const title = `${who.name}, ${role}: ${events[event].label}`, onclick = () => reader.go({ event, view: "event" }, { focus: true });
        const mark = make("button", { className: `as-${role}`, title, ariaLabel: title, tabIndex: -1, onclick },
          SHAPES[role][Number(events[event].status.includes("unreal"))]);
        if (event === chosen) mark.ariaCurrent = "true";
        mark.style.left = `calc((100% - 24px) * ${(event - first) / Math.max(1, count - 1)})`;
        return mark;
      }));
    }
  }
}
