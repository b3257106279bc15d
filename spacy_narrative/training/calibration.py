"""Making a scorer's probabilities mean what they say."""

from collections.abc import Sequence

import numpy
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, log_softmax


def fit_temperature(logits: Sequence[numpy.ndarray], labels: Sequence[int]) -> float:
    """The divisor of the logits that makes the labels likeliest (Guo et al. 2017)."""

    def loss(temperature: float) -> float:
        return -sum(log_softmax(scores / temperature)[label] for scores, label in zip(logits, labels))

    return float(minimize_scalar(loss, bounds=(0.25, 20), method="bounded").x)


def fit_plausibility(logits: Sequence[numpy.ndarray], labels: Sequence[int]) -> list[float]:
    """The slope and the intercept for each ending alone (Platt 1999), with right and wrong equally likely."""
    right = numpy.array([scores[label] for scores, label in zip(logits, labels)])
    wrong = numpy.concatenate([numpy.delete(scores, label) for scores, label in zip(logits, labels)])

    def loss(line: numpy.ndarray) -> float:
        return -float(log_expit(line[0] * right + line[1]).mean() + log_expit(-line[0] * wrong - line[1]).mean())

    return list(minimize(loss, [1.0, 0.0], bounds=[(0.05, 4), (-10, 10)]).x.round(4).tolist())
