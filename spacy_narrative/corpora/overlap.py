"""Finding stories that two sets share, by their sentences or by fingerprints that hold none of the text."""

import hashlib
import re
from collections.abc import Iterable

from .stories import Story


def _normal(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def fingerprint(context: str) -> int:
    """A 63-bit hash of a story's context that ignores case, spacing and punctuation."""
    return int.from_bytes(hashlib.blake2b(_normal(context).encode(), digest_size=8).digest()) >> 1


def without_overlap(stories: Iterable[Story], held_out: Iterable[Story]) -> list[Story]:
    """The stories that share no context sentence with any held-out story (Wilner et al., A.4)."""
    taken = {_normal(sentence) for story in held_out for sentence in story.parts}
    return [story for story in stories if taken.isdisjoint(map(_normal, story.parts))]
