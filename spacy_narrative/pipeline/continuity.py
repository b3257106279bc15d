"""From the scores of a story's sentences to the pairs of them that conflict."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy
from scipy.special import expit

from ..models.contract import Choice

Score = Callable[[Sequence[Choice]], list[numpy.ndarray]]


class SentenceScores(NamedTuple):
    read: Sequence[int]
    """The number of each sentence of the choice's story."""
    choice: Choice
    scores: numpy.ndarray
    """The sentence's fit, and its conflict if the model has one."""


class Conflict(NamedTuple):
    sentence: int
    earlier: int
    score: float


def blamed(judged: SentenceScores, score: Score) -> int:
    """The earlier sentence that conflicts most when it stands alone, and whose absence leaves least conflict."""
    story, endings = judged.choice.story, judged.choice.endings
    alone = score([Choice([sentence], endings, True) for sentence in story])
    without = score([Choice(story[:i] + story[i + 1 :], endings, True) for i in range(len(story))])
    return judged.read[int(numpy.argmax([a[0, 1] - b[0, 1] for a, b in zip(alone, without)]))]


def find_conflicts(judged: Sequence[SentenceScores], calibration: Mapping[str, float], score: Score) -> list[Conflict]:
    """`judged` begins at the second sentence."""
    found = []
    for number, one in enumerate(judged, 1):
        if one.read and one.scores[1] > calibration["threshold"]:
            sureness = float(expit(calibration["slope"] * one.scores[1] + calibration["intercept"]))
            found.append(Conflict(number, blamed(one, score), sureness))
    return found
