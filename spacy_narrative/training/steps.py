"""Schedules of training: epochs as steps, so that a config fits a corpus of any size, and a long run in stages."""

import itertools
import math
from collections.abc import Callable, Iterable

from spacy.language import Language
from spacy.util import registry

from ..formats.sources import read_lines
from ..formats.stories import read_stories
from .passages import read_passages
from .story_reader import given_path


@registry.misc("spacy_narrative.Steps.v1")
def count_steps(path: str | None, epochs: float, batch_size: int, multiple_of: int = 1, passages: bool = False) -> int:
    """With `passages`, the corpus is counted as the reader of documents cuts it."""
    file = given_path(path)
    if passages:
        examples = len(read_passages(file))
    elif file.suffix == ".jsonl":
        examples = sum(bool(line.strip()) for _, line in read_lines(file))
    else:
        examples = len(read_stories(file))
    return max(1, math.ceil(epochs * math.ceil(examples / batch_size) / multiple_of)) * multiple_of


@registry.schedules("spacy_narrative.Stage.v1")
def stage_schedule(rate: float, stage: int, stages: int, steps: int, warmup_steps: int = 30) -> Iterable[float]:
    """One stage's part of a linear decay over all. Each warms up, as its optimizer starts afresh."""
    for step in itertools.count():
        yield rate * min(1, (step + 1) / warmup_steps) * max(0, 1 - ((stage - 1) * steps + step) / (stages * steps))


@registry.callbacks("spacy_narrative.PlainOptimizer.v1")
def create_plain_optimizer(constant_rate: bool = False) -> Callable[[Language], Language]:
    """Fill in the variables of the config's optimizer, which `nlp.create_optimizer()` does not.

    constant_rate: put a schedule's peak in its place. `nlp.update()` never advances one, and so would learn nothing.
    """

    def fill_in(nlp: Language) -> Language:
        optimizer = nlp.config.interpolate()["training"]["optimizer"]
        if constant_rate and isinstance(schedule := optimizer.get("learn_rate"), dict):
            optimizer["learn_rate"] = schedule.get("initial_rate") or schedule.get("rate", schedule)
        nlp.config["training"]["optimizer"] = optimizer
        return nlp

    return fill_in
