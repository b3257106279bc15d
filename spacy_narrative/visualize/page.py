"""The reading page for one or more Docs."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files

from spacy.tokens import Doc

from ..annotations.views import get_events
from . import verdicts
from .data import page_data
from .decisions import Decisions
from .markup import Markup
from .shell import data_element, whole_page

_ASSETS = (
    *(
        "controls.css",
        "page.css",
        "dom.js",
        "words.js",
        "excerpt.js",
        "cast.js",
        "edits.js",
        "correct.js",
        "event.js",
        "people.js",
        "scenes.js",
    ),
    *("lanes.js", "search.js", "place.js", "keys.js", "reader.js", "stories.js"),
)


def _place(number: int, count: int) -> str:
    others = ((number - 1, "Previous"), (number + 1, "Next"))
    links = "".join(f' <a href="#story={other}">{word} story</a>' for other, word in others if 1 <= other <= count)
    return f'<p class="place">Story {number} of {count}{links}</p>' if count > 1 else ""


def render_page(docs: Sequence[Doc], titles: Sequence[str]) -> str:
    template, articles = (files(__package__) / "static" / "article.html").read_text(encoding="utf-8"), []
    for number, (doc, title) in enumerate(zip(docs, titles), 1):
        markup = Markup(doc, events := get_events(doc), decisions := Decisions(doc))
        parts = {
            "text": "".join(markup.blocks()),
            "data": data_element(page_data(doc, events, decisions, markup.starts)),
        }
        judged = verdicts.endings(doc) + verdicts.contradictions(doc, markup.starts) + verdicts.coherence(doc)
        parts |= {"verdicts": judged, "place": _place(number, len(docs))}
        articles.append(template.format(title=escape(title), **parts))
    return whole_page(
        titles[0] if len(titles) == 1 else "Stories", verdicts.overview(docs, titles) + "".join(articles), _ASSETS
    )
