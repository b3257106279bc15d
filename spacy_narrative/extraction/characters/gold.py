"""What people have labelled of a text's characters. Places count characters of the text, unless a reader says not."""

from collections.abc import Sequence
from typing import NamedTuple


class GoldMention(NamedTuple):
    start: int
    end: int
    entity: str
    is_name: bool = False
    kind: str = "person"


class GoldSpeech(NamedTuple):
    start: int
    end: int
    speaker: str | None
    addressees: tuple[str, ...] = ()
    how: str = ""
    """How the text shows the speaker, in the corpus's own terms."""


class Gold(NamedTuple):
    mentions: Sequence[GoldMention]
    speeches: Sequence[GoldSpeech] = ()
    has_all_mentions: bool = True
    """Whether a phrase with no label is no one."""
    has_all_speeches: bool = False
    has_one_voice: bool = True
    """False for a transcript whose speakers the text does not show, which can teach nothing of "I" and "you"."""
