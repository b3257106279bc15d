"""Turning epochs into steps, so that one config's learning-rate schedule fits a corpus of any size."""

import math

from spacy.util import registry

from ..formats.sources import read_lines
from ..formats.stories import read_stories
from .story_reader import given_path


@registry.misc("spacy_narrative.Steps.v1")
def count_steps(path: str | None, epochs: float, batch_size: int, multiple_of: int = 1) -> int:
    file = given_path(path)
    is_lines = file.suffix == ".jsonl"
    examples = sum(bool(line.strip()) for _, line in read_lines(file)) if is_lines else len(read_stories(file))
    return max(1, math.ceil(epochs * math.ceil(examples / batch_size) / multiple_of)) * multiple_of
