"""The data of Wilner et al.'s Story Cloze tables: parts of 2018 val to train and test on, and ROCStories."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...datasets.locate import official
from ...datasets.overlap import without_overlap
from ...formats.stories import Story, write_stories
from ...training.negatives import add_wrong_endings

FOLDS = 5
_HELD_OUT_ROCSTORIES = 500


class Fold(NamedTuple):
    train: Path
    test: Path


class Pretraining(NamedTuple):
    stories: Path
    """Each story once."""
    passes: Path
    """Each story once for each epoch, against another wrong ending each time."""
    dev: Path
    size: int


def write_folds(cloze: dict[str, list[Story]], folder: Path) -> tuple[list[Fold], Path]:
    """Folds that test each story of 2018 val once, and the dev file, which has the stories that no fold uses."""
    val, older = official("2018 val", cloze), official("2016 test", cloze)
    extra = without_overlap(older, [*official("2018 test", cloze), *val])
    write_stories(folder / "dev.jsonl", without_overlap([*older, *official("2016 val", cloze)], [*val, *extra]))
    shuffled = random.Random(0).sample(val, len(val))
    parts = [(without_overlap(shuffled, shuffled[i::FOLDS]), shuffled[i::FOLDS]) for i in range(FOLDS)]
    folds = [Fold(folder / f"train-{i}.jsonl", folder / f"test-{i}.jsonl") for i in range(len(parts))]
    for fold, (train, test) in zip(folds, parts):
        write_stories(fold.train, train + extra)
        write_stories(fold.test, test)
    return folds, folder / "dev.jsonl"


def write_passes(rocstories: Sequence[Story], count: int, epochs: int, folder: Path) -> Pretraining:
    """Up to `count` stories to pretrain on, and others on which to follow the learning."""
    held_out = min(_HELD_OUT_ROCSTORIES, count // 5)
    train = rocstories[held_out : held_out + count]
    files = Pretraining(folder / "stories.jsonl", folder / "passes.jsonl", folder / "dev.jsonl", len(train))
    parts = ((files.stories, train, 1), (files.passes, train, epochs), (files.dev, rocstories[:held_out], 1))
    for path, stories, wrong in parts:
        write_stories(path, add_wrong_endings(stories, [story.endings[0] for story in stories], "random", wrong))
    return files
