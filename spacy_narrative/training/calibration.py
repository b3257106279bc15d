"""Making a scorer's probabilities mean what they say."""

from collections.abc import Sequence

import numpy
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


def fit_temperature(logits: Sequence[numpy.ndarray], labels: Sequence[int]) -> float:
    """The divisor of the logits that makes the labels likeliest (Guo et al. 2017)."""

    def loss(temperature: float) -> float:
        return -sum(log_softmax(scores / temperature)[label] for scores, label in zip(logits, labels))

    return float(minimize_scalar(loss, bounds=(0.25, 20), method="bounded").x)
