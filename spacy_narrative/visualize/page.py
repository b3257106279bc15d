"""One self-contained HTML page for one or more Docs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files

from spacy.tokens import Doc, Token

from ..annotations.views import Event, get_events
from ..extraction.text.layout import printed_blocks
from .data import ending_data, page_data

_MOVES_SHOWN = 3
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title><style>{style}</style></head><body>{articles}<script>{script}</script></body></html>
"""
_ARTICLE = """<article><header><h1>{title}</h1>
<p class="legend"><span class="event">happened</span> <span class="event unreal">not realis</span>
<span class="event negated">negated</span> <span class="agent">agent</span> <span class="patient">patient</span>
<span class="oblique">oblique</span> <span>Choose an event; the arrow keys, Home and End move between them.</span></p>
</header>
<div class="story"><section class="text" aria-label="Text">{text}</section>{endings}</div>
<aside><section class="details" aria-live="polite" aria-label="Chosen event"></section></aside>
<section class="timeline" aria-label="Timeline"></section>
<script type="application/json">{data}</script></article>"""


def _paragraphs(doc: Doc, events: list[Event]) -> Iterator[str]:
    predicates = {event.predicate.i: (number, event) for number, event in enumerate(events)}
    roles: dict[int, dict[int, str]] = defaultdict(dict)
    for number, event in enumerate(events):
        obliques = [span for _, span in event.obliques]
        for role, spans in (("oblique", obliques), ("patient", event.patients), ("agent", event.agents)):
            for span in spans:
                roles[span.root.i][number] = role

    def word(token: Token) -> str:
        html = escape(token.text)
        if token.i in predicates:
            number, event = predicates[token.i]
            status = " negated" if event.negated else "" if event.realis else " unreal"
            html = f'<button class="event{status}" data-event="{number}" tabindex="-1">{html}</button>'
        if own := roles.get(token.i):
            role = min(own.values(), key=("agent", "patient", "oblique").index)
            html = f'<span class="{role}" data-of="{" ".join(map(str, own))}">{html}</span>'
        return html + " " * bool(token.whitespace_ or (token.i + 1 < len(doc) and token.nbor().is_space))

    for tokens, is_heading in printed_blocks(doc):
        tag = "h2" if is_heading else "p"
        yield f"<{tag}>{''.join(map(word, tokens))}</{tag}>"


def _endings(doc: Doc) -> str:
    items = []
    for ending, score, moves in ending_data(doc):
        reasons = "".join(f"<li><b>{100 * move:+.1f}</b> {escape(text)}</li>" for text, move in moves[:_MOVES_SHOWN])
        bar = f'<div class="bar"><div style="width:{100 * score:.1f}%"></div></div>'
        items.append(f'<li><b>{score:.1%}</b> {escape(ending)}{bar}<ul class="moves">{reasons}</ul></li>')
    note = (
        "<p>Under each: the sentences that moved it most, in points.</p>" if items and doc._.ending_explanation else ""
    )
    return f'<section class="endings"><h2>Endings</h2>{note}<ul>{"".join(items)}</ul></section>' if items else ""


def _article(doc: Doc, title: str) -> str:
    events = get_events(doc)
    # With no "<" in it, the data cannot end its script element.
    data = json.dumps(page_data(doc, events), separators=(",", ":")).replace("<", "\\u003c")
    return _ARTICLE.format(
        title=escape(title), text="".join(_paragraphs(doc, events)), endings=_endings(doc), data=data
    )


def render_page(docs: Sequence[Doc], titles: Sequence[str]) -> str:
    style, script = (files(__package__).joinpath(name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    articles = "".join(map(_article, docs, titles))
    return _PAGE.format(
        title=escape(titles[0] if len(titles) == 1 else "Stories"),
        style=style,
        script=script,
        articles=articles,
    )
