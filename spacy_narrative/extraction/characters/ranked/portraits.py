"""The ranker's characters in the form that is recorded, with the speakers that tags name."""

from collections import Counter

from ...text.marks import plain_text
from ...text.tidy import Tidy
from ..portraits import Linked, Mentioned, Portrait, Spoken
from ..speech import find_speeches, paragraph_numbers
from .mentions import Mention

_GENDERS = {"m": "he", "f": "she"}


def _portrait(name: str, mentions: list[Mention]) -> Portrait:
    genders = Counter(_GENDERS[own.gender] for own in mentions if own.kind == "pronoun" and own.gender)
    places = [
        Mentioned(own.head.i, own.span.start, own.span.end, plain_text(own.span.text) if own.kind == "name" else None)
        for own in mentions
    ]
    return Portrait(name, "person", next((gender for gender, _ in genders.most_common(1)), None), places)


def portray_ranked(text: Tidy, characters: dict[str, list[Mention]]) -> Linked:
    portraits = [_portrait(name, mentions) for name, mentions in characters.items()]
    at: dict[int | None, Portrait] = {mention.head: own for own in portraits for mention in own.mentions}
    speeches = find_speeches(text, paragraph_numbers(text))
    by_turn = {own.turn: at[own.speaker] for own in speeches if own.speaker in at}
    quotes = [
        Spoken(
            own.start, own.end, at.get(own.speaker) or by_turn.get(own.turn), [at[i] for i in [own.hearer] if i in at]
        )
        for own in speeches
        if own.tag != "none" or not own.last_mark.isalnum()
    ]
    return Linked(portraits, quotes)
