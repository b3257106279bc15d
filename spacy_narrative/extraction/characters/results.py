"""What a linker finds in a text. Places count the tidy text's words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...annotations.records import EvidenceRecord
from ...annotations.roster import unique_names

NARRATOR = "narrator"
_REGULAR_USE = 0.1


class LinkedMention(NamedTuple):
    head: int
    start: int
    end: int
    text: str
    is_name: bool


@dataclass(eq=False)
class LinkedCharacter:
    name: str
    kind: str
    gender: str | None
    mentions: list[LinkedMention]
    is_narrator: bool = False
    members: list["LinkedCharacter"] = field(default_factory=list)


class LinkedQuote(NamedTuple):
    start: int
    end: int
    speaker: LinkedCharacter | None
    addressees: list[LinkedCharacter]


class Linked(NamedTuple):
    characters: list[LinkedCharacter]
    quotes: list[LinkedQuote]
    evidence: EvidenceRecord | None = None
    """What the model needs to decide again."""
    fitting_rows: list[str] | None = None
    """The names of the cast's rows that fit someone, if there was a cast."""


def regular_forms(names: Iterable[str]) -> dict[str, int]:
    """The forms of a name that are no rarities, with their counts."""
    counts = Counter(names)
    least = _REGULAR_USE * max(counts.values(), default=0)
    return {form: count for form, count in counts.items() if count >= least}


def number_namesakes(characters: list[LinkedCharacter]) -> None:
    for character, name in zip(characters, unique_names([character.name for character in characters])):
        character.name = name
