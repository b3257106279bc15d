// Finding words in text. Each way of matching is tried only if the stricter ones find nothing.
const EDGE = "[\\p{L}\\p{N}]", ENDING = "(?:['’]s|e?s|e?d|ing)?";
const query = (text) => text.trim().replace(/\s+/g, " ");
const literal = (word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]');
const whole = (source) => new RegExp(`(?<!${EDGE})${source}${ENDING}(?!${EDGE})`, "giu");
const opening = (source) => new RegExp(`(?<!${EDGE})${source}${EDGE}*`, "giu");

// Each way is the patterns that must all be there.
function waysToMatch(text) {
  const words = query(text).split(" ").map(literal), phrase = words.join("\\s+");
  return { phrase: [whole(phrase)], words: words.map(whole), opening: [opening(phrase)] };
}

function rangesIn(text, patterns) {
  const found = patterns.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]));
  return found.sort((a, b) => a[0] - b[0]).filter(([start], place) => !place || start >= found[place - 1][1]);
}

// Wraps what the patterns find in an element's text, across its inner elements, and gives the marks.
function markWords(element, patterns) {
  const ranges = rangesIn(element.textContent, patterns), walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [], marks = [];
  for (let at = 0; walker.nextNode(); at += walker.currentNode.length) nodes.push([walker.currentNode, at]);
  for (const [node, at] of nodes) {
    for (const [start, end] of ranges.filter(([start, end]) => start < at + node.length && end > at).reverse()) {
      const range = new Range();
      range.setStart(node, Math.max(0, start - at));
      range.setEnd(node, Math.min(node.length, end - at));
      marks.push(make("mark", {}));
      range.surroundContents(marks.at(-1));
    }
  }
  return marks;
}
