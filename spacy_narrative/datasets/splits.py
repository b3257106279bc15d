"""Seeded splits that leave no sentence on both sides."""

import random
from collections.abc import Sequence

from ..formats.stories import Story
from .overlap import without_overlap


def hold_out(stories: Sequence[Story], share: float, seed: int = 0) -> tuple[list[Story], list[Story]]:
    """The stories to train on, and the share that is held out."""
    shuffled = random.Random(seed).sample(list(stories), len(stories))
    count = max(1, round(share * len(stories)))
    return without_overlap(shuffled[count:], shuffled[:count]), shuffled[:count]
