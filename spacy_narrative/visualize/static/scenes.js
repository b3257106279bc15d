const LEAST_JUMP = 4, LEAST_RECOUNTED = 4, CHART = { width: 400, height: 200 };

// Runs of events that happened well before the place where they are told: [the first, how many]. A passing remark is none.
function flashbacks(events) {
  const runs = [];
  let place = 0, last = -Infinity;
  for (const [index, { rank }] of events.entries()) {
    if (rank === undefined || ++place - rank <= LEAST_JUMP) continue;
    if (index - last > 3) runs.push([index, 0]);
    runs.at(-1)[1] += 1;
    last = index;
  }
  return runs.filter(([first, count]) => count >= LEAST_RECOUNTED || events[first].date || !events[first].status.includes("quoted"));
}

function orderChart(reader) {
  const { events } = reader.data, chart = make("canvas", { ...CHART, ariaHidden: "true" }), pen = chart.getContext("2d");
  const size = Math.max(1.5, Math.min(5, CHART.width / events.length));
  for (const [rank, index] of reader.byRank.entries()) pen.fillRect((index / events.length) * (CHART.width - size), (rank / reader.byRank.length) * (CHART.height - size), size, size);
  chart.onclick = (click) => reader.go({ event: Math.floor((click.offsetX / chart.clientWidth) * events.length) });
  return chart;
}

function scenesView(reader) {
  const { scenes, events } = reader.data, earlier = flashbacks(events);
  if (!scenes.length) return [note("No timeline. Does the pipeline have an event_linker?")];
  const scene = ({ block, opening, time, place, people }, index) => {
    const present = [...new Set(people.map((id) => reader.cast.get(id)))].slice(0, COMMONEST);
    return [
      make("button", { className: "entry", onclick: () => reader.go({}, { top: reader.text.children[block] }) }, `${opening}…`,
        make("small", {}, [`Scene ${number(index + 1)}`, time, place].filter(Boolean).join(" · "))),
      make("p", { className: "row" }, ...present.map((who) => personLink(reader, who))),
    ];
  };
  return [
    make("h2", {}, "The story's own time"),
    orderChart(reader),
    note("The text runs from left to right, and time from top to bottom. A flashback lies above the line."),
    make("div", { className: "flashbacks" }, make("h3", {}, counted(earlier.length, "flashback")),
      ...paged(earlier, ([index, count]) => eventEntry(reader, index, `${counted(count, "event")} from earlier`), 5)),
    make("div", { className: "scenes" }, make("h3", {}, `${counted(scenes.length, "scene")}, and who is there`), ...paged([...scenes.entries()], ([index, one]) => scene(one, index))),
  ];
}
