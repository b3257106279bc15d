"""A scorer as a judge, on what people wrote and rated: choices, endings alone, whole stories and long ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, cycle
from typing import Any

import numpy
from scipy import stats

from ..datasets import holes, judged, locate
from ..datasets.overlap import without_overlap
from ..datasets.splits import hold_out
from ..formats.stories import Story
from . import metrics
from .judge import Judge
from .plot_holes import measure_holes, measure_novels, planted_sample

Figures = dict[str, Any]
_LONG_WORDS, _LONG_STORIES, _PARAGRAPH_WORDS, _PASTA_DEV, _HOLED_STORIES = 3000, 100, 150, 60, 24


def _cloze_stories(split: str) -> list[Story]:
    test = locate.official("2016 test", cloze := locate.find_story_cloze())
    return test if split == "test" else hold_out(without_overlap(locate.official("2016 val", cloze), test), 0.1)[1]


def _choices_and_alone(judge: Judge, stories: Sequence[Story]) -> tuple[metrics.Figure, metrics.Figure]:
    pairs = numpy.array(
        [logits[:: 1 - 2 * (story.label or 0)] for logits, story in zip(judge.logits(stories), stories)]
    )

    def area(rows: numpy.ndarray) -> float:
        return float(stats.mannwhitneyu(rows[:, 0], rows[:, 1]).statistic / len(rows) ** 2)

    error = metrics.calibration_error(judge.scorer.plausibility(pairs).ravel().tolist(), [True, False] * len(pairs))
    alone = {**metrics.bootstrapped("value", area, pairs), "calibration_error": error}
    return metrics.accuracy(judge.outcomes(stories)), alone


def _cloze(judge: Judge, split: str, limit: int | None) -> Figures:
    return dict(zip(("cloze", "plausibility"), _choices_and_alone(judge, _cloze_stories(split)[:limit])))


def _newer(judge: Judge, split: str, limit: int | None) -> Figures:
    """They have no test split."""
    unlabelled = locate.official("2018 test", locate.find_story_cloze())
    stories = judged.read_newer(unlabelled, holes.ASSETS / "newer_labels.json")
    return dict(zip(("newer", "newer_plausibility"), _choices_and_alone(judge, stories[:limit])))


def _codah(judge: Judge, split: str, limit: int | None) -> Figures:
    stories = judged.read_codah(locate.find("codah/full_data.tsv"))[split]
    return {"codah": metrics.accuracy(judge.outcomes(stories[:limit]))}


def _pasta(judge: Judge, split: str, limit: int | None) -> Figures:
    stories = judged.read_pasta(locate.find("pasta/val_data.jsonl"))
    stories = stories[: 2 * _PASTA_DEV] if split == "dev" else stories[2 * _PASTA_DEV :]
    outcomes = judge.outcomes(stories[: limit and 2 * limit])
    return {"pasta": metrics.accuracy([a and b for a, b in zip(outcomes[::2], outcomes[1::2])])}


def _coherence(judge: Judge, name: str, rated: Sequence[judged.Rated], split: str, limit: int | None) -> Figures:
    """Every other story serves to choose settings, and the rest to report."""
    stories = [story for story in rated[split == "test" :: 2] if story.sentences[1:]][:limit]
    rows = numpy.array(
        [(story.rating, judge.coherence(story.sentences), len(" ".join(story.sentences).split())) for story in stories]
    )

    def correlation(rows: numpy.ndarray) -> float:
        return float(numpy.corrcoef(rows[:, 0], rows[:, 1])[0, 1])

    def beyond_length(rows: numpy.ndarray) -> float:
        slopes, intercepts = numpy.polyfit(rows[:, 2], rows[:, :2], 1)
        return correlation(rows[:, :2] - rows[:, 2:] * slopes - intercepts)

    return {
        name: metrics.bootstrapped("value", correlation, rows),
        f"{name}_beyond_length": metrics.bootstrapped("value", beyond_length, rows),
    }


def _union(judge: Judge, split: str, limit: int | None) -> Figures:
    return _coherence(judge, "coherence", judged.read_union(locate.find("union/ant_data.txt")), split, limit)


def _cohesentia(judge: Judge, split: str, limit: int | None) -> Figures:
    return _coherence(judge, "fluent", judged.read_cohesentia(locate.find("cohesentia/TrainData.json")), split, limit)


def _buried(judge: Judge, split: str, limit: int | None) -> Figures:
    """Each story as the first paragraph of 3,000 words of tales and film plots. Its endings come after all."""
    filler, stories = cycle(chain.from_iterable(text.sentences for text in holes.read_texts(split))), []
    for story in _cloze_stories(split)[:_LONG_STORIES][:limit]:
        sentences, words = list(story.parts), 0
        while words < _LONG_WORDS:
            sentences.append(next(filler))
            words += len(sentences[-1].split())
        stories.append(replace(story, story=sentences))
    return {"buried": metrics.accuracy(judge.outcomes(stories))}


def _paragraphs(judge: Judge, split: str, limit: int | None) -> Figures:
    """An earlier passage of the same text has the same names and style, but what it tells is long past."""
    texts, figures = holes.read_texts(split), {}
    for name, kind in (("tale_ends", "fairy_tales"), ("plot_ends", "movie_plots")):
        stories = [
            Story(key, text[:3] + text[6:-3], [" ".join(text[-3:]), " ".join(text[3:6])], 0)
            for key, own_kind, text, _ in texts
            if own_kind == kind
            and len(text) > 20
            and len(" ".join(text[-3:] + text[3:6]).split()) < 2 * _PARAGRAPH_WORDS
        ]
        figures[name] = metrics.accuracy(judge.outcomes(stories[:limit]))
    return figures


def _holes(judge: Judge, split: str, limit: int | None) -> Figures:
    return measure_holes(judge, planted_sample(split)[:_HOLED_STORIES][:limit])


def _novels(judge: Judge, split: str, limit: int | None) -> Figures:
    return measure_novels(judge, holes.read_novel_scenes(split)[:limit])


MEASURES: dict[str, Callable[[Judge, str, int | None], Figures]] = {
    measure.__name__.lstrip("_"): measure
    for measure in (_cloze, _newer, _codah, _pasta, _union, _cohesentia, _buried, _paragraphs, _holes, _novels)
}


def evaluate_judge(judge: Judge, measures: Sequence[str], split: str, limit: int | None) -> Figures:
    figures = {key: figure for name in measures for key, figure in MEASURES[name](judge, split, limit).items()}
    return {"precision": judge.precision, **figures}
