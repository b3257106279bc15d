"""Figures with their intervals, calibration, and paired comparison."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from scipy.stats import binomtest

FORMAT = 1
_BINS = 10
_RESAMPLES = 2000


def accuracy(outcomes: Sequence[bool]) -> dict[str, Any]:
    """The share that is right, with Wilson's 95% interval."""
    right, n = int(sum(outcomes)), len(outcomes)
    interval = binomtest(right, n).proportion_ci(method="wilson")
    return {"accuracy": right / n, "n": n, "ci95": [float(interval.low), float(interval.high)]}


def calibration_error(confidences: Sequence[float], outcomes: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy, over ten equal bins weighted by their size."""
    bins = numpy.minimum((numpy.array(confidences) * _BINS).astype(int), _BINS - 1)
    gaps = numpy.bincount(bins, weights=numpy.array(confidences) - numpy.array(outcomes))
    return float(numpy.abs(gaps).sum() / len(outcomes))


def paired_test(first: Sequence[bool], second: Sequence[bool]) -> dict[str, Any]:
    """McNemar's exact test, on the items that only one of two systems gets right."""
    only_first = sum(bool(a and not b) for a, b in zip(first, second, strict=True))
    only_second = sum(bool(b and not a) for a, b in zip(first, second, strict=True))
    differing = only_first + only_second
    p_value = float(binomtest(only_first, differing).pvalue) if differing else 1.0
    return {"only_first_right": only_first, "only_second_right": only_second, "p_value": p_value}


def _resampled(counts: numpy.ndarray, statistic: Callable[[numpy.ndarray], numpy.ndarray]) -> list[float]:
    """A 95% interval from resampling whole rows, as the items of one passage are not independent."""
    draws = numpy.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
    return [float(end) for end in numpy.percentile(statistic(counts[draws].sum(axis=1).T), [2.5, 97.5])]


def resampled_mean(values: Sequence[float]) -> dict[str, Any]:
    """The mean of one score a document."""
    counts = numpy.array([[value, 1] for value in values])
    interval = _resampled(counts, lambda total: total[0] / total[1])
    return {"f1": float(numpy.mean(values)), "n": len(values), "ci95": interval}


def resampled_statistic(rows: numpy.ndarray, statistic: Callable[[numpy.ndarray], float]) -> dict[str, Any]:
    """Any statistic of independent rows, such as a correlation."""
    draws = numpy.random.default_rng(0).integers(len(rows), size=(_RESAMPLES, len(rows)))
    interval = numpy.percentile([statistic(rows[draw]) for draw in draws], [2.5, 97.5])
    return {"value": statistic(rows), "n": len(rows), "ci95": interval.tolist()}


def paired_difference(
    first: Sequence[bool], second: Sequence[bool], groups: Sequence[str] | None = None
) -> dict[str, Any]:
    """The first system's accuracy less the second's, with an interval that resamples the items or their groups."""
    gains = numpy.array(first, dtype=int) - numpy.array(second, dtype=int)
    owners = numpy.arange(len(gains)) if groups is None else numpy.unique(groups, return_inverse=True)[1]
    counts = numpy.stack([numpy.bincount(owners, weights=gains), numpy.bincount(owners)], axis=1)
    return {"difference": float(gains.mean()), "ci95": _resampled(counts, lambda total: total[0] / total[1])}


def f_score(groups: Sequence[tuple[set[Any], set[Any]]]) -> dict[str, Any]:
    """F1 over (predicted, gold) sets, one pair a sentence or passage."""
    counts = numpy.array([[len(predicted & gold), len(predicted), len(gold)] for predicted, gold in groups])
    right, predicted, gold = map(int, counts.sum(axis=0))
    return {
        "f1": 2 * right / max(1, predicted + gold),
        "precision": right / max(1, predicted),
        "recall": right / max(1, gold),
        "n": gold,
        "ci95": _resampled(counts, lambda total: 2 * total[0] / (total[1] + total[2]).clip(min=1)),
    }


def grouped_accuracy(groups: Sequence[Sequence[bool]]) -> dict[str, Any]:
    """Accuracy over items that come in groups, one a passage or document."""
    counts = numpy.array([[sum(group), len(group)] for group in groups])
    right, n = map(int, counts.sum(axis=0))
    return {
        "accuracy": right / n,
        "n": n,
        "ci95": _resampled(counts, lambda total: total[0] / total[1].clip(min=1)),
    }
