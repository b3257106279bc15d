"""Mixes that one judge picks for the other: endings that the large one labels, and the small one's false alarms."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy

from ..formats.stories import Story, read_stories, write_stories
from ..pipeline.loading import load_scorer
from .cache import DEFAULT_CACHE, FeatureCache

_SURE = 2.0
"""The lead in logits, which is odds of seven to one."""
_ALARMING_SHARE = 0.12


def _write_mixed(stories: list[Story], mix: Path, output: Path) -> None:
    """The two sides of a pair stay together."""
    pairs = groupby(read_stories(mix), lambda story: sorted(story.endings))
    groups = [[story] for story in stories] + [list(group) for _, group in pairs]
    write_stories(output, [story for group in random.Random(0).sample(groups, len(groups)) for story in group])


def taught_mix(teacher: str, corpus: Path, output: Path) -> tuple[int, int]:
    """Write the second stage's mix. Returns how many stories the teacher was sure of, and how many it saw."""
    scorer, stories = load_scorer(teacher), read_stories(corpus / "for_teacher.jsonl")
    logits = scorer.logits(FeatureCache(Path(DEFAULT_CACHE), scorer.built.featurizer).choices(stories))
    taught = [
        replace(story, label=int(scores.argmax()))
        for story, scores in zip(stories, logits)
        if numpy.ptp(scores) > _SURE
    ]
    _write_mixed(taught, corpus / "second.jsonl", output)
    return len(taught), len(stories)


def false_alarm_mix(conflicts: Callable[[Sequence[Story]], numpy.ndarray], corpus: Path, output: Path) -> int:
    """Write the continuity mix, with the sound sentences that look most like holes. Returns how many of those."""
    sound = read_stories(corpus / "sound.jsonl")
    hardest = numpy.argsort(-conflicts(sound), kind="stable")[: round(_ALARMING_SHARE * len(sound))]
    _write_mixed([sound[i] for i in hardest], corpus / "continuity.jsonl", output)
    return len(hardest)
