"""Which stories have the most similar plots."""

import numpy

from ..formats.shelf import Shelf
from . import nearest


def likest(shelf: Shelf, edges: numpy.ndarray, number: int, k: int) -> list[tuple[int, float]]:
    """The places and scores of other documents. `edges` has the first row of each one's events, and the end."""
    others = numpy.flatnonzero(numpy.diff(edges))
    if number not in others:
        return []
    others = others[others != number]
    scores = nearest.product(shelf.story_vectors, shelf.story_vectors[number].astype(numpy.float32))[others]
    return [(int(others[i]), min(1.0, float(scores[i]))) for i in nearest.best_places(scores, k)]
