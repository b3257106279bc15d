"""The training mix of the entailment scorer."""

import random
from dataclasses import replace
from pathlib import Path

from ..corpora import locate
from ..corpora.overlap import without_overlap
from ..corpora.stories import Story, read_ecare_effects, read_stories, write_stories

_DEV_EFFECTS = 200


def _vary_context(story: Story, others: list[Story], rng: random.Random) -> Story:
    """Now and then, drop the opening or put unrelated stories first, so that length means nothing."""
    draw = rng.random()
    if draw < 0.15 and len(story.parts) > 2:
        return replace(story, story=story.parts[1:])
    if draw > 0.94:
        before = rng.sample(others, rng.choice([1, 1, 2, 4]))
        return replace(story, story=[sentence for other in [*before, story] for sentence in other.parts])
    return story


def prepare_entailment(corpus: Path, output: Path, effects: int) -> None:
    """Write one pass over the mix: each story twice, once with a varied context, and e-CARE's effects."""
    rng = random.Random(0)
    train, dev = read_stories(corpus / "train.jsonl"), read_stories(corpus / "dev.jsonl")
    ecare_test = read_ecare_effects(locate.find("ecare/dev.jsonl"))
    ecare = without_overlap(read_ecare_effects(locate.find("ecare/train.jsonl")), ecare_test)
    rng.shuffle(ecare)
    ecare_dev = ecare[:_DEV_EFFECTS]
    ecare_train = without_overlap(ecare[_DEV_EFFECTS:], ecare_dev)[:effects]
    varied = [_vary_context(story, train, rng) for story in train]
    write_stories(output / "train.jsonl", train + varied + ecare_train)
    write_stories(output / "dev.jsonl", dev + ecare_dev)
    write_stories(output / "ecare.jsonl", ecare_test)
