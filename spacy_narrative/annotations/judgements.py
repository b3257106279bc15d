"""What `ending_scorer` makes of each ending alone, and of the story as a whole."""

from typing import Any, TypedDict

from spacy.tokens import Doc

from ..errors import NarrativeError
from . import storage

EXTENSION = "narrative_judgement"
FORMAT = 1


class Judgement(TypedDict):
    format: int
    plausibility: list[float]
    story: float | None
    sentences: list[float]


def _stored(doc: Doc) -> dict[str, Any]:
    stored: dict[str, Any] = doc.user_data.get(storage.doc_key(EXTENSION)) or {}
    if stored.get("format", FORMAT) > FORMAT:
        raise NarrativeError("This Doc's scores are from a later version. Upgrade spacy_narrative.")
    return stored


def get_ending_plausibility(doc: Doc) -> list[float]:
    """For each ending, judged alone, the probability that it is a good one."""
    return list(_stored(doc).get("plausibility", ()))


def get_story_coherence(doc: Doc) -> float | None:
    """From 0 to 1. None unless `ending_scorer` ran with `coherence` on two or more sentences."""
    return _stored(doc).get("story")


def get_sentence_coherence(doc: Doc) -> list[float]:
    """For each sentence after the first, the probability that it follows from those before it."""
    return list(_stored(doc).get("sentences", ()))
