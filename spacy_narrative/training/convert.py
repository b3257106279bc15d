"""From the official files, or else the sample, to the splits that the Story Cloze workflows read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..datasets import locate
from ..datasets.locate import clean_rocstories, official
from ..datasets.overlap import without_overlap
from ..datasets.splits import hold_out
from ..errors import logger
from ..formats.stories import Story, read_stories, write_stories
from .negatives import add_wrong_endings

SAMPLE = Path("assets/sample_stories.jsonl")
SAMPLE_SOURCE = "the model-written SAMPLE, not the Story Cloze Test: these figures only show that the workflow runs"
_PRETRAINING_DEV = 50


def _write_pretraining(stories: Sequence[Story], folder: Path) -> None:
    """Each story with its true ending and another story's. The dev part only shows how training is going."""
    paired = add_wrong_endings(stories, [story.endings[story.label or 0] for story in stories], "random", 1)
    dev = min(_PRETRAINING_DEV, len(paired) // 5)
    write_stories(folder / "pretrain_dev.jsonl", paired[:dev])
    write_stories(folder / "pretrain.jsonl", paired[dev:])


def convert(output: Path, rocstories: int) -> dict[str, int]:
    """Write train, dev, test, pretrain and pretrain_dev, and return their sizes."""
    if cloze := locate.find_story_cloze():
        test = official("2016 test", cloze)
        train, dev = hold_out(without_overlap(official("2016 val", cloze), test), 0.1)
        unlabelled = clean_rocstories(cloze)[:rocstories]
    else:
        logger.warning("The Story Cloze Test was not found (see docs/data.md). Running on %s.", SAMPLE_SOURCE)
        rest, test = hold_out([replace(story, source=SAMPLE_SOURCE) for story in read_stories(SAMPLE)], 0.2)
        train, dev = hold_out(rest, 0.15)
        unlabelled = train
    splits = {"train": train, "dev": dev, "test": test}
    for name, stories in splits.items():
        write_stories(output / f"{name}.jsonl", stories)
    _write_pretraining(unlabelled, output)
    return {**{name: len(stories) for name, stories in splits.items()}, "pretrain": len(unlabelled)}
