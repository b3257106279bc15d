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
from ..extraction.parsing.paragraphs import parse_by_paragraph
from ..formats.stories import Story
from ..models.contract import Choice
from ..models.fingerprints import fingerprint
from ..pipeline.ending_scorer import EndingScorer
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
    for batch in _batches(
        stories, "Scoring", 1 if scorer.explain or scorer.coherence or scorer.continuity else _STORIES_AT_ONCE
    ):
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


def _copies_of_best(story: Story, scores: numpy.ndarray) -> list[int]:
    """Where the best ending stands, which may be given more than once. A tie goes by the text, not by the order."""
    endings = [ending.split() for ending in story.endings]
    _, best = max(zip(scores, endings))
    return [i for i, ending in enumerate(endings) if ending == best]


def is_right(story: Story, scores: numpy.ndarray) -> bool:
    return story.label in _copies_of_best(story, scores)


def controls(scorer: EndingScorer, choices: Sequence[Choice], stories: Sequence[Story]) -> dict[str, Any]:
    """Accuracy with no story, and with the story of the item half the file away."""
    altered = {"no_story": [Choice([], choice.endings) for choice in choices]}
    if shift := len(choices) // 2:
        altered["other_story"] = [Choice(choices[i - shift].story, c.endings) for i, c in enumerate(choices)]
    figures = {}
    for name, control in altered.items():
        logits = (scores for batch in _batches(control, name) for scores in scorer.logits(batch))
        figures[name] = metrics.accuracy(list(map(is_right, stories, logits)))
    return figures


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
    """A scorer's figures on labelled stories, and which it got right. With `pairs`, neighbours count as one too."""
    overlap = _overlap(scorer, name, stories)
    scorer.probabilities(scorer.choices(story_docs(scorer, stories[:1])))  # loads the encoder, off the clock
    start = time.perf_counter()
    choices: list[Choice] = []
    probabilities: list[numpy.ndarray] = []
    for batch in _batches(stories, name):
        choices += scorer.choices(story_docs(scorer, batch))
        probabilities += scorer.probabilities(choices[-len(batch) :])
    seconds = time.perf_counter() - start
    outcomes = list(map(is_right, stories, probabilities))
    confidences = [scores[_copies_of_best(story, scores)].sum() for story, scores in zip(stories, probabilities)]
    figures = {
        "scorer": name,
        **metrics.accuracy(outcomes),
        "calibration_error": metrics.calibration_error(confidences, outcomes),
        "stories_per_second": len(stories) / seconds,
        "training_overlap": overlap,
        "controls": controls(scorer, choices, stories) if with_controls else {},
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
