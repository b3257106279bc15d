"""Whether vectors find the same event, or the same tale, in another telling. Each takes a nearest neighbour."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from ..datasets.tellings import FablePair, Folktale, ScriptStory
from .metrics import Figure, grouped, grouped_accuracy

SPLITS = {"dev": True, "test": False}
"""Whether each split's items have `is_dev`."""


class Embedded(NamedTuple):
    """The events of one text."""

    offsets: list[int]
    vectors: numpy.ndarray


class Outcome(NamedTuple):
    is_right: bool
    group: str
    """Outcomes of one group are not independent, and are resampled together."""
    is_dev: bool


def split_accuracy(outcomes: Sequence[Outcome], is_dev: bool) -> Figure:
    are_right, groups, _ = zip(*(outcome for outcome in outcomes if outcome.is_dev == is_dev))
    return grouped_accuracy(grouped(are_right, groups))


def tf_idf() -> TfidfVectorizer:
    """The baseline that knows only words."""
    return TfidfVectorizer(sublinear_tf=True, stop_words="english")


def event_type(stories: Sequence[ScriptStory], texts: Sequence[Embedded], *, within_scenario: bool) -> list[Outcome]:
    """For each typed event that was found, whether the nearest typed event of another story has its type."""
    found = [
        (number, story.types[offset], vector)
        for number, (story, text) in enumerate(zip(stories, texts, strict=True))
        for offset, vector in zip(*text)
        if offset in story.types
    ]
    owners, types, vectors = map(numpy.array, zip(*found))
    scenarios = numpy.unique([story.scenario for story in stories], return_inverse=True)[1][owners]
    cosines = normalize(vectors) @ normalize(vectors).T
    cosines[(owners[:, None] == owners) | (within_scenario & (scenarios[:, None] != scenarios))] = -numpy.inf
    are_right = types[cosines.argmax(axis=1)] == types
    return [Outcome(bool(right), str(owner), stories[owner].is_dev) for right, owner in zip(are_right, owners)]


def fable_event(pairs: Sequence[FablePair], texts: Sequence[Embedded]) -> Iterator[Outcome]:
    """For each event in a linked sentence on the left, whether the nearest on the right is in a sentence linked to it.

    `texts` has each pair's left telling and then its right.
    """
    for number, (pair, left, right) in enumerate(zip(pairs, texts[::2], texts[1::2], strict=True)):
        for offset, vector in zip(*left):
            sentence = bisect_right(pair.left.starts, offset) - 1
            if linked := {second for first, second in pair.links if first == sentence}:
                nearest = [right.offsets[(normalize(right.vectors) @ vector).argmax()]] if right.offsets else []
                is_right = any(bisect_right(pair.right.starts, start) - 1 in linked for start in nearest)
                yield Outcome(is_right, str(number), pair.is_dev)


def tale_type(tales: Sequence[Folktale], vectors: numpy.ndarray) -> list[Outcome]:
    """For each tale, whether the nearest other tale has its type."""
    cosines = normalize(vectors) @ normalize(vectors).T
    numpy.fill_diagonal(cosines, -numpy.inf)
    nearest = (tales[number] for number in cosines.argmax(axis=1))
    return [Outcome(tale.type == other.type, tale.type, tale.is_dev) for tale, other in zip(tales, nearest)]
