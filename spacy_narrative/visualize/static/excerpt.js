const EXCERPT_MARGIN = 45;

// The text around some ranges, with each of them marked.
function excerpt(text, ranges) {
  const parts = [];
  let done = 0;
  for (const [start, end] of ranges) {
    const gap = text.slice(done, start), tail = gap.slice(-EXCERPT_MARGIN).replace(/^\S*/, "…");
    const head = done ? gap.slice(0, EXCERPT_MARGIN).replace(/\S*$/, "") : "";
    parts.push(gap.length > (done ? 2 : 1) * EXCERPT_MARGIN ? head + tail : gap, make("mark", {}, text.slice(start, end)));
    done = end;
  }
  const rest = text.slice(done);
  return [...parts, rest.length > EXCERPT_MARGIN ? rest.slice(0, EXCERPT_MARGIN).replace(/\S*$/, "…") : rest];
}
