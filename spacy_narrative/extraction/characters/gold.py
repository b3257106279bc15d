"""What people have labelled of a text's characters. Places count characters of the text, unless a reader says not."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from .constraints import cluster_groups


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
    unsure: Sequence[tuple[int, int]] = ()
    """Phrases that may be someone, and have no label."""


def gold_of(reference: Doc) -> Gold:
    groups = cluster_groups(reference).items()
    return Gold([GoldMention(span.start_char, span.end_char, key) for key, spans in groups for span in spans])


def gold_entities(reference: Doc, *, names_only: bool = False) -> dict[int, str]:
    """The entity of the smallest gold mention around each token, by the token's offset."""
    spans = [(span, key) for key, group in cluster_groups(reference).items() for span in group]
    return {
        token.idx: key
        for span, key in sorted(spans, key=lambda pair: -len(pair[0]))
        for token in (span if span.label_ == "NAME" else [] if names_only else [span.root])
    }
