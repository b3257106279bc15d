"""The ranker's characters in the form that is recorded, with the speakers that tags name."""

from collections import Counter

from ...text.marks import plain_text
from ...text.tidy import Tidy
from ..results import NARRATOR, Linked, LinkedCharacter, LinkedMention, LinkedQuote
from ..speech import find_speeches, paragraph_numbers
from .mentions import Mention

_GENDERS = {"m": "he", "f": "she"}


def _character(name: str, mentions: list[Mention]) -> LinkedCharacter:
    genders = Counter(_GENDERS[mention.gender] for mention in mentions if mention.kind == "pronoun" and mention.gender)
    places = [
        LinkedMention(
            mention.head.i, mention.span.start, mention.span.end, plain_text(mention.span.text), mention.kind == "name"
        )
        for mention in mentions
    ]
    gender = next((gender for gender, _ in genders.most_common(1)), None)
    return LinkedCharacter(name, "person", gender, places, mentions[0].entity == NARRATOR)


def results_of(text: Tidy, named: dict[str, list[Mention]]) -> Linked:
    characters = [_character(name, mentions) for name, mentions in named.items()]
    at: dict[int | None, LinkedCharacter] = {
        mention.head: character for character in characters for mention in character.mentions
    }
    speeches = find_speeches(text, paragraph_numbers(text))
    by_turn = {speech.turn: at[speech.speaker] for speech in speeches if speech.speaker in at}
    quotes = [
        LinkedQuote(
            speech.start,
            speech.end,
            at.get(speech.speaker) or by_turn.get(speech.turn),
            [at[i] for i in [speech.hearer] if i in at],
        )
        for speech in speeches
        if speech.tag != "none" or not speech.last_mark.isalnum()
    ]
    return Linked(characters, quotes)
