"""A Doc's text as HTML. All its marks are inline, so that a browser's Find reads across them."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import groupby

from spacy.tokens import Doc, Token

from ..annotations.views import Event, get_chapters, get_characters, get_quotes
from ..extraction.text.layout import printed_blocks

_ROLES = ("agent", "patient", "oblique")


def spaced(token: Token, html: str) -> str:
    is_spaced = token.whitespace_ or (token.i + 1 < len(token.doc) and token.nbor().is_space)
    return html + " " * bool(is_spaced)


class Markup:
    def __init__(self, doc: Doc, events: list[Event]) -> None:
        self.doc, self.events = doc, {event.predicate.i: (number, event) for number, event in enumerate(events)}
        self.roles: dict[int, dict[int, str]] = defaultdict(dict)
        for number, event in enumerate(events):
            obliques = [span for _, span in event.obliques]
            for role, spans in (("oblique", obliques), ("patient", event.patients), ("agent", event.agents)):
                for span in spans:
                    self.roles[span.root.i][number] = role
        self.mentions = {span.root.i: character for character in get_characters(doc) for span in character.mentions}
        self.quotes = list(get_quotes(doc))
        self.quote_at = {word.i: number for number, quote in enumerate(self.quotes) for word in quote.span}
        self.chapters = {chapter.start: number for number, chapter in enumerate(get_chapters(doc))}

    def word(self, token: Token) -> str:
        html, traits = escape(token.text), ""
        if token.i in self.events:
            number, event = self.events[token.i]
            status = " negated" if event.negated else "" if event.realis else " unreal"
            html = f'<span class="event{status}" data-event="{number}" role="button" tabindex="-1">{html}</span>'
        if roles := self.roles.get(token.i):
            traits += f' class="{min(roles.values(), key=_ROLES.index)}" data-of="{" ".join(map(str, roles))}"'
        if (character := self.mentions.get(token.i)) is not None:
            traits += f' data-who="{character.id}" title="{escape(character.name)}"'
        return spaced(token, f"<span{traits}>{html}</span>" if traits else html)

    def speech(self, number: int, html: str) -> str:
        fields = self.quotes[number].to_dict()
        speaker = fields["speaker"] or "unknown speaker"
        title = " to ".join(filter(None, (speaker, ", ".join(fields["addressees"]))))
        traits = f'data-speaker="{fields["speaker_id"]}" data-name="{escape(speaker)}" title="{escape(title)}"'
        return f'<span class="quote" {traits}>{html}</span>'

    def blocks(self) -> Iterator[str]:
        for tokens, is_heading in printed_blocks(self.doc):
            runs = groupby(tokens, lambda token: self.quote_at.get(token.i))
            parts = ((number, "".join(map(self.word, run))) for number, run in runs)
            html = "".join(html if number is None else self.speech(number, html) for number, html in parts)
            chapter = next((self.chapters[token.i] for token in tokens if token.i in self.chapters), None)
            tag, traits = "h2" if is_heading else "p", "" if chapter is None else f' data-chapter="{chapter}"'
            yield f"<{tag}{traits}>{html}</{tag}>"
