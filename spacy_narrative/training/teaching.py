"""Distilling the large judge into the default one, through the endings that it labels."""

import random
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy

from ..formats.stories import read_stories, write_stories
from ..pipeline.loading import load_scorer
from .cache import DEFAULT_CACHE, FeatureCache

_SURE = 2.0
"""The lead in logits, which is odds of seven to one."""


def taught_mix(teacher: str, corpus: Path, output: Path) -> tuple[int, int]:
    """Write the second stage's mix. Returns how many stories the teacher was sure of, and how many it saw."""
    scorer, stories = load_scorer(teacher), read_stories(corpus / "for_teacher.jsonl")
    logits = scorer.logits(FeatureCache(Path(DEFAULT_CACHE), scorer.built.featurizer).choices(stories))
    taught = [
        [replace(story, label=int(scores.argmax()))]
        for story, scores in zip(stories, logits)
        if numpy.ptp(scores) > _SURE
    ]
    pairs = groupby(read_stories(corpus / "second.jsonl"), lambda story: sorted(story.endings))
    groups = taught + [list(group) for _, group in pairs]
    write_stories(output, [story for group in random.Random(0).sample(groups, len(groups)) for story in group])
    return len(taught), len(stories)
