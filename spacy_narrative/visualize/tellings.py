"""Two tellings side by side, with lines between the events that they share."""

from collections.abc import Sequence
from html import escape

from spacy.tokens import Doc, Span

from ..analysis.results import Match
from ..extraction.text.sentences import sentences_of
from .markup import spaced
from .shell import data_element, whole_page


def _telling(tokens: Doc | Span, marked: dict[int, int], title: str) -> str:
    first, last, paragraphs = *((tokens[0].i, tokens[-1].i) if len(tokens) else (0, -1)), []
    for sentence in sentences_of(tokens.doc):
        if words := [word for word in sentence if first <= word.i <= last and not word.is_space]:
            shown = (spaced(w, f"<mark>{escape(w.text)}</mark>" if w.i in marked else escape(w.text)) for w in words)
            trait = ' class="matched"' * any(word.i in marked for word in words)
            paragraphs.append(f"<p{trait}>{''.join(shown)}</p>")
    return f'<div class="telling"><h2>{escape(title)}</h2>{"".join(paragraphs)}</div>'


def alignment_page(
    matches: Sequence[Match], tellings: Sequence[Doc | Span], title: str, names: Sequence[str] = ("Left", "Right")
) -> str:
    pairs = [(match.left.predicate.i, match.right.predicate.i) for match in matches]
    marked = [{i: place for place, i in enumerate(sorted({pair[side] for pair in pairs}))} for side in (0, 1)]
    links = [(marked[0][i], marked[1][j], round(match.score, 2)) for (i, j), match in zip(pairs, matches)]
    note = f"{len(links):,} matches. A darker line is a closer one, and a grey sentence has none."
    note += " Choose a verb to see its match."
    columns = "".join(map(_telling, tellings, marked, names))
    lines = '<svg preserveAspectRatio="none" aria-hidden="true"></svg>'
    body = f'<h1>{escape(title)}</h1><p class="note">{note}</p>'
    body += f'<div class="tellings">{columns}{lines}{data_element(links)}</div>'
    return whole_page(title, body, ("pictures.css", "dom.js", "tellings.js"))
