"""A Doc's text as HTML. All its marks are inline, so that a browser's Find reads across them."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import groupby

from spacy.tokens import Doc, Token

from ..annotations.views import Event, get_chapters, get_characters
from ..extraction.text.layout import printed_blocks
from .decisions import Decisions

_ROLES = ("agent", "patient", "oblique")


def spaced(token: Token, html: str) -> str:
    is_spaced = token.whitespace_ or (token.i + 1 < len(token.doc) and token.nbor().is_space)
    return html + " " * bool(is_spaced)


class Markup:
    def __init__(self, doc: Doc, events: list[Event], decisions: Decisions) -> None:
        self.doc, self.events = doc, {event.predicate.i: (number, event) for number, event in enumerate(events)}
        self.roles: dict[int, dict[int, str]] = defaultdict(dict)
        for number, event in enumerate(events):
            obliques = [span for _, span in event.obliques]
            for role, spans in (("oblique", obliques), ("patient", event.patients), ("agent", event.agents)):
                for span in spans:
                    self.roles[span.root.i][number] = role
        self.decisions, self.names = decisions, {one.id: escape(one.name) for one in get_characters(doc)}
        self.starts: list[int] = []
        """The first word of each block that has been given."""
        self.chapters = {chapter.start: number for number, chapter in enumerate(get_chapters(doc))}

    def word(self, token: Token) -> str:
        html, traits = escape(token.text), ""
        if token.i in self.events:
            number, event = self.events[token.i]
            status = " negated" if event.negated else "" if event.realis else " unreal"
            html = f'<span class="event{status}" data-event="{number}" role="button" tabindex="-1">{html}</span>'
        if roles := self.roles.get(token.i):
            traits += f' class="{min(roles.values(), key=_ROLES.index)}" data-of="{" ".join(map(str, roles))}"'
        if (number := self.decisions.mention_at.get(token.i, -1)) >= 0:
            who = self.decisions.rows[number]["who"]
            traits += f' data-who="{who}" title="{self.names[who]}"{self.decided(number)}'
        return spaced(token, f"<span{traits}>{html}</span>" if traits else html)

    def decided(self, number: int) -> str:
        return f' data-decision="{number}"' + " data-doubtful" * self.decisions.is_doubtful(number)

    def speech(self, number: int, html: str) -> str:
        row = self.decisions.rows[number]
        speaker = self.names.get(row["who"], "unknown speaker")
        title = " to ".join(filter(None, (speaker, ", ".join(self.names[who] for who in row["to"]))))
        return f'<span class="quote" data-name="{speaker}" title="{title}"{self.decided(number)}>{html}</span>'

    def blocks(self) -> Iterator[str]:
        for tokens, is_heading in printed_blocks(self.doc):
            self.starts.append(tokens[0].i if tokens else max(self.starts, default=0))
            runs = groupby(tokens, lambda token: self.decisions.quote_at.get(token.i))
            parts = ((number, "".join(map(self.word, run))) for number, run in runs)
            html = "".join(html if number is None else self.speech(number, html) for number, html in parts)
            chapter = next((self.chapters[token.i] for token in tokens if token.i in self.chapters), None)
            tag, traits = "h2" if is_heading else "p", "" if chapter is None else f' data-chapter="{chapter}"'
            yield f"<{tag}{traits}>{html}</{tag}>"
