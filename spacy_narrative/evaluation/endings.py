"""Measuring an ending scorer, with the controls that show whether it reads the story."""

import time
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..annotations.stories import make_story
from ..errors import InputError, logger
from ..formats.stories import Story, labels_of
from ..models.contract import Choice
from ..models.fingerprints import fingerprint
from ..pipeline.ending_scorer import EndingScorer
from ..pipeline.parsing import parse_by_paragraph
from . import metrics

_STORIES_AT_ONCE = 64


def _batches(items: Sequence[Any], description: str, size: int = _STORIES_AT_ONCE) -> Iterator[list[Any]]:
    with tqdm(total=len(items), desc=description, unit=" stories", delay=2, mininterval=1) as progress:
        for batch in minibatch(items, size):
            yield batch
            progress.update(len(batch))


def story_docs(scorer: EndingScorer, stories: Sequence[Story]) -> list[Doc]:
    return parse_by_paragraph(scorer.nlp, [make_story(scorer.nlp, story.story, story.endings) for story in stories])


def score_stories(scorer: EndingScorer, stories: Sequence[Story]) -> Iterator[Doc]:
    for batch in _batches(stories, "Scoring", 1 if scorer.explain or scorer.coherence else _STORIES_AT_ONCE):
        docs = story_docs(scorer, batch)
        try:
            yield from scorer.pipe(docs, batch_size=len(docs))
        except InputError:
            for story, doc in zip(batch, docs):  # to find whose fault it is
                try:
                    scorer(doc)
                except InputError as error:
                    raise InputError(f"Story {story.id}: {error}") from None
            raise


def outcomes_of(scorer: EndingScorer, choices: Sequence[Choice], labels: Sequence[int], name: str) -> list[bool]:
    best = [scores.argmax() for batch in _batches(choices, name) for scores in scorer.logits(batch)]
    return [bool(guess == label) for guess, label in zip(best, labels)]


def controls(scorer: EndingScorer, choices: Sequence[Choice], labels: Sequence[int]) -> dict[str, Any]:
    """Accuracy with no story, and with the story of the item half the file away."""
    altered = {"no_story": [Choice([], choice.endings) for choice in choices]}
    if shift := len(choices) // 2:
        altered["other_story"] = [Choice(choices[i - shift].story, c.endings) for i, c in enumerate(choices)]
    return {name: metrics.accuracy(outcomes_of(scorer, own, labels, name)) for name, own in altered.items()}


def _overlap(scorer: EndingScorer, name: str, stories: Sequence[Story]) -> int:
    count = sum(fingerprint(" ".join(story.parts)) in scorer.seen for story in stories)
    if count:
        logger.warning(
            "Warning: %d of these %d stories overlap the data that %s was trained or tuned on, which inflates its "
            "figures. Report on other stories.",
            count,
            len(stories),
            name,
        )
    return count


def evaluate(
    scorer: EndingScorer,
    name: str,
    stories: Sequence[Story],
    *,
    with_controls: bool = True,
    pairs: bool = False,
) -> tuple[dict[str, Any], list[bool]]:
    """A scorer's figures, and which stories it got right. With `pairs`, adjacent stories count as one too."""
    labels, overlap = labels_of(stories), _overlap(scorer, name, stories)
    scorer.probabilities(scorer.choices(story_docs(scorer, stories[:1])))  # loads the encoder, off the clock
    start = time.perf_counter()
    choices: list[Choice] = []
    probabilities: list[numpy.ndarray] = []
    for batch in _batches(stories, name):
        choices += scorer.choices(story_docs(scorer, batch))
        probabilities += scorer.probabilities(choices[-len(batch) :])
    seconds = time.perf_counter() - start
    outcomes = [bool(scores.argmax() == label) for scores, label in zip(probabilities, labels)]
    figures = {
        "scorer": name,
        **metrics.accuracy(outcomes),
        "calibration_error": metrics.calibration_error([scores.max() for scores in probabilities], outcomes),
        "stories_per_second": len(stories) / seconds,
        "training_overlap": overlap,
        "controls": controls(scorer, choices, labels) if with_controls else {},
    }
    if pairs:
        figures["both_of_pair"] = metrics.accuracy([a and b for a, b in zip(outcomes[::2], outcomes[1::2])])
    return figures, outcomes


def summarize(results: Sequence[tuple[dict[str, Any], list[bool]]], stories: Sequence[Story]) -> dict[str, Any]:
    """The first scorer's figures at the top level, and with several, each one's and their paired tests."""
    sources = {story.source for story in stories}
    summary = {
        "format": metrics.FORMAT,
        **results[0][0],
        "data": sources.pop() if len(sources) == 1 else None,
    }
    if len(results) > 1:
        summary["scorers"] = [figures for figures, _ in results]
        summary["comparisons"] = [
            {"first": first["scorer"], "second": second["scorer"], **metrics.paired_test(a, b)}
            for (first, a), (second, b) in combinations(results, 2)
        ]
    return summary
