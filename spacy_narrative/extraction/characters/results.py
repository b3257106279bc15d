"""What a linker finds in a text. Places count the tidy text's words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...annotations.records import ConstraintsRecord, EvidenceRecord
from ...annotations.roster import unique_names

NARRATOR = "narrator"
_REGULAR_USE = 0.1


class LinkedMention(NamedTuple):
    head: int
    start: int
    end: int
    text: str
    is_name: bool
    is_corrected: bool = False


@dataclass(eq=False)
class LinkedCharacter:
    name: str
    kind: str
    gender: str | None
    mentions: list[LinkedMention]
    is_narrator: bool = False
    members: list["LinkedCharacter"] = field(default_factory=list)

    @property
    def has_name(self) -> bool:
        return self.is_narrator or any(mention.is_name for mention in self.mentions)


class LinkedQuote(NamedTuple):
    start: int
    end: int
    speaker: LinkedCharacter | None
    addressees: list[LinkedCharacter]


Place = tuple[str, int]
"""A kind of correction, and the head of a mention or the first word of a quote."""


class Doubt(NamedTuple):
    confidence: float
    alternatives: list[LinkedCharacter]
    basis: Place | None
    """The mention or the speaker that it most hangs on."""
    name_share: float = 1.0
    """How clearly this form of a name is its character's, where others might have had it."""


class Linked(NamedTuple):
    characters: list[LinkedCharacter]
    quotes: list[LinkedQuote]
    evidence: EvidenceRecord | None = None
    """What the model needs to decide again."""
    fitting_rows: list[str] | None = None
    """The names of the cast's rows that fit someone, if there was a cast."""
    doubts: dict[Place, Doubt] | None = None
    constraints: ConstraintsRecord | None = None
    """The user's edits that are in force."""


def regular_forms(names: Iterable[str]) -> dict[str, int]:
    """The forms of a name that are no rarities, with their counts."""
    counts = Counter(names)
    least = _REGULAR_USE * max(counts.values(), default=0)
    return {form: count for form, count in counts.items() if count >= least}


def number_namesakes(characters: list[LinkedCharacter]) -> None:
    for character, name in zip(characters, unique_names([character.name for character in characters])):
        character.name = name
