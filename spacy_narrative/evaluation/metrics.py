"""Figures with their intervals, calibration, and paired comparison."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy
from scipy.stats import binomtest, bootstrap

FORMAT = 1
Figure = dict[str, Any]
Statistic = Callable[[numpy.ndarray], float]
_BINS = 10
_RESAMPLES = 2000


def accuracy(outcomes: Sequence[bool]) -> Figure:
    """The share that is right, with Wilson's 95% interval."""
    right, n = int(sum(outcomes)), len(outcomes)
    interval = binomtest(right, n).proportion_ci(method="wilson")
    return {"accuracy": right / n, "n": n, "ci95": [float(interval.low), float(interval.high)]}


def calibration_error(confidences: Sequence[float], outcomes: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy, over ten equal bins weighted by their size."""
    bins = numpy.minimum((numpy.array(confidences) * _BINS).astype(int), _BINS - 1)
    gaps = numpy.bincount(bins, weights=numpy.array(confidences) - numpy.array(outcomes))
    return float(numpy.abs(gaps).sum() / len(outcomes))


def paired_test(first: Sequence[bool], second: Sequence[bool]) -> Figure:
    """McNemar's exact test, on the items that only one of two systems gets right."""
    only_first = sum(bool(a and not b) for a, b in zip(first, second, strict=True))
    only_second = sum(bool(b and not a) for a, b in zip(first, second, strict=True))
    differing = only_first + only_second
    p_value = float(binomtest(only_first, differing).pvalue) if differing else 1.0
    return {"only_first_right": only_first, "only_second_right": only_second, "p_value": p_value}


def bootstrapped(name: str, statistic: Statistic, rows: Sequence[Any] | numpy.ndarray) -> Figure:
    """A statistic of independent rows, under `name`, with a 95% interval from resampling them."""
    table = numpy.array(rows)
    interval = [statistic(table)] * 2
    if len(table) > 1:
        options = {"n_resamples": _RESAMPLES, "method": "percentile", "rng": 0}
        interval = bootstrap([numpy.arange(len(table))], lambda i: statistic(table[i]), **options).confidence_interval
    return {name: float(statistic(table)), "n": len(table), "ci95": list(map(float, interval))}


def grouped(values: Iterable[Any], keys: Iterable[Hashable]) -> list[list[Any]]:
    groups = defaultdict(list)
    for value, key in zip(values, keys, strict=True):
        groups[key].append(value)
    return list(groups.values())


def _grouped_mean(name: str, groups: Sequence[Sequence[float]]) -> Figure:
    """Whole groups are resampled, as the items of one passage are not independent."""
    totals = [(sum(group), len(group)) for group in groups]
    figure = bootstrapped(name, lambda rows: rows[:, 0].sum() / max(1, rows[:, 1].sum()), totals)
    return figure | {"n": sum(map(len, groups))}


def grouped_accuracy(groups: Sequence[Sequence[bool]]) -> Figure:
    """Accuracy over items that come in groups, one a passage or document."""
    return _grouped_mean("accuracy", groups)


def paired_difference(first: Sequence[bool], second: Sequence[bool], groups: Sequence[str] | None = None) -> Figure:
    """The first system's accuracy less the second's, with an interval that resamples the items or their groups."""
    gains = numpy.array(first, dtype=int) - numpy.array(second, dtype=int)
    figure = _grouped_mean("difference", grouped(gains, groups or range(len(gains))))
    return {name: figure[name] for name in ("difference", "ci95")}


def f_score(groups: Sequence[tuple[set[Any], set[Any]]]) -> Figure:
    """F1 over (predicted, gold) sets, one pair a sentence or passage."""
    counts = numpy.array([[len(predicted & gold), len(predicted), len(gold)] for predicted, gold in groups])
    right, predicted, gold = map(int, counts.sum(axis=0))
    figure = bootstrapped("f1", lambda rows: 2 * rows[:, 0].sum() / max(1, rows[:, 1:].sum()), counts)
    return figure | {"precision": right / max(1, predicted), "recall": right / max(1, gold), "n": gold}
