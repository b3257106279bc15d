"""What an ending model learns from one story."""

import numpy
from scipy.special import expit, log_expit, log_softmax, softmax

from ..models.contract import Choice
from ..models.wrapping import TorchModel


def _binary(logits: numpy.ndarray, truth: numpy.ndarray, weights: numpy.ndarray) -> tuple[float, numpy.ndarray]:
    return float(-weights @ log_expit(logits * (2 * truth - 1))), weights * (expit(logits) - truth)


def ending_loss(model: TorchModel, scores: numpy.ndarray, choice: Choice, label: int) -> tuple[float, numpy.ndarray]:
    """The loss and its gradient. `scores` has a row an ending: its fit, and perhaps its conflict."""
    gradient, truth = numpy.zeros_like(scores), numpy.eye(1, len(scores), label)[0]
    loss = 0.0
    if model.chooses:
        loss, gradient[:, 0] = -log_softmax(scores[:, 0])[label], softmax(scores[:, 0]) - truth
    # The right ending weighs as much as the wrong ones together.
    weights = 0.5 * numpy.where(truth, 1, 1 / max(1, len(scores) - 1))
    terms = [(0, truth, weights)] if model.judges_alone else []
    if model.finds_conflicts:  # a right ending never conflicts, and a wrong one may or may not
        is_known = numpy.maximum(truth, choice.contradicts is not None)
        terms.append((1, (1 - truth) * bool(choice.contradicts), 2 * weights * is_known))
    for column, wanted, weight in terms:
        more, slope = _binary(scores[:, column], wanted, weight)
        loss, gradient[:, column] = loss + more, gradient[:, column] + slope
    return float(loss), gradient
