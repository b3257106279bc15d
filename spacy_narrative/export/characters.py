"""The rows of the `cast` and `quotes` commands."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc

from ..annotations.views import Character, get_characters, get_quotes
from ..extraction.characters.casting import alias_key
from ..extraction.characters.phrases import PRONOUN_FORMS
from ..extraction.characters.results import NARRATOR
from ..formats import cast
from ..formats.documents import Document
from ..formats.exported import FORMAT
from .records import Chapters

CAST_COLUMNS = ("format", "id", "name", "aliases", "kind", "gender", "mentions", "events", "quotes")
QUOTE_COLUMNS = (
    *("format", "doc_id", "speaker", "speaker_id", "addressees", "addressee_ids"),
    *("text", "start", "end", "chapter", "chapter_number"),
)
_LEAST_MENTIONS, _OWN_SHARE, _LONGEST_DESCRIPTION = 4, 0.7, 4


def _descriptions(character: Character) -> Counter[str]:
    texts = (" ".join(own.text.lower().split()) for own in character.mentions if len(own) <= _LONGEST_DESCRIPTION)
    return Counter(text for text in texts if text.startswith("the "))


def _aliases(character: Character, everyone: Counter[str], narrator: Character | None) -> list[str]:
    """What the linker can know it by. For the unnamed, that is a description that is mostly theirs."""
    known = [*character.aliases, *[NARRATOR] * (character == narrator)]
    if known or len(character.mentions) < _LEAST_MENTIONS:
        return known
    own = _descriptions(character).most_common()
    return [text for text, count in own if count > 1 and count >= _OWN_SHARE * everyone[text]]


def _narrator(doc: Doc, characters: list[Character]) -> Character | None:
    quoted = {i for quote in get_quotes(doc) for i in range(quote.span.start, quote.span.end)}
    counts = Counter(
        character
        for character in characters
        for own in character.mentions
        if own.start not in quoted and PRONOUN_FORMS.get(own.text.lower()) == "I"
    )
    return next((character for character, _ in counts.most_common(1)), None)


def cast_rows(docs: Iterable[Doc]) -> list[dict[str, Any]]:
    """The most mentioned first. Characters of several documents that have one name share a row."""
    rows: dict[str, dict[str, Any]] = {}
    for doc in docs:
        characters = get_characters(doc)
        everyone = Counter(text for own in characters for text in _descriptions(own).elements())
        names = {alias_key(alias) for own in characters for alias in own.aliases}
        everyone.update({text: len(doc) for text in everyone if alias_key(text) in names})
        narrator = _narrator(doc, characters)
        for own in characters:
            if aliases := _aliases(own, everyone, narrator):
                first = {"format": cast.FORMAT, "id": own.id, "name": own.name, "kind": own.kind, "gender": own.gender}
                row = rows.setdefault(own.name, {**first, "aliases": [], "mentions": 0, "events": 0, "quotes": 0})
                row["aliases"] = list(dict.fromkeys((*row["aliases"], *aliases)))
                for count in ("mentions", "events", "quotes"):
                    row[count] += len(getattr(own, count))
    return sorted(rows.values(), key=lambda row: -row["mentions"])


def quote_rows(document: Document, doc: Doc) -> Iterator[dict[str, Any]]:
    """With offsets into the original text."""
    chapters = Chapters(doc)
    for quote in get_quotes(doc):
        fields = quote.to_dict()
        place = {edge: fields[edge] + document.offset for edge in ("start", "end")}
        row = {"format": FORMAT, "doc_id": document.id, **fields, **place, **chapters.at(fields["start"])}
        yield {column: row[column] for column in QUOTE_COLUMNS}
