"""The training mix of the entailment scorer."""

import random
from dataclasses import replace
from pathlib import Path

from ..datasets import locate
from ..datasets.commonsense import read_ecare_effects
from ..datasets.locate import clean_rocstories
from ..datasets.overlap import without_overlap
from ..formats.stories import Story, read_stories, write_stories
from .opposites import opposite_endings

CONTRASTS, OUTCOMES = Path("assets/contrast_stories.jsonl"), Path("assets/outcome_stories.jsonl")
FLIPPED_PAIRS = Path("assets/flipped_pairs.jsonl")
_DEV_EFFECTS, _DEV_CONTRASTS, _DEV_OUTCOMES = 200, 50, 120
_OPPOSITES, _REVISITED, _LAST_EFFECTS = 800, 500, 300


def _vary_context(story: Story, others: list[Story], rng: random.Random) -> Story:
    """Now and then, drop the opening or put unrelated stories first, so that length means nothing."""
    draw = rng.random()
    if draw < 0.15 and len(story.parts) > 2:
        return replace(story, story=story.parts[1:])
    if draw > 0.94:
        before = rng.sample(others, rng.choice([1, 1, 2, 4]))
        return replace(story, story=[sentence for other in [*before, story] for sentence in other.parts])
    return story


def _pairs(stories: list[Story]) -> list[list[Story]]:
    return [stories[start : start + 2] for start in range(0, len(stories), 2)]


def prepare_entailment(corpus: Path, output: Path, effects: int) -> None:
    """Write one pass over each stage's mix, the dev set, and e-CARE's own dev questions to report on.

    Stage one has each story twice, once with a varied context, and e-CARE's effects. It learns that a happy ending
    is usually right. Stage two unlearns that on stories where it is not, and revisits some of the rest. Stage three
    is read in order, with both sides of a pair in one batch, where any preference for an ending cancels out.
    """
    rng = random.Random(0)
    train, dev = read_stories(corpus / "train.jsonl"), read_stories(corpus / "dev.jsonl")
    ecare_test = read_ecare_effects(locate.find("ecare/dev.jsonl"))
    ecare = without_overlap(read_ecare_effects(locate.find("ecare/train.jsonl")), ecare_test)
    rng.shuffle(ecare)
    ecare_dev = ecare[:_DEV_EFFECTS]
    ecare_train = without_overlap(ecare[_DEV_EFFECTS:], ecare_dev)
    varied = [_vary_context(story, train, rng) for story in train]
    write_stories(output / "train.jsonl", train + varied + ecare_train[:effects])

    contrasts = without_overlap(read_stories(CONTRASTS), read_stories(FLIPPED_PAIRS))
    contrast_dev, contrast_train = contrasts[-_DEV_CONTRASTS:], contrasts[:-_DEV_CONTRASTS]
    opposites = opposite_endings(clean_rocstories(locate.find_story_cloze()), _OPPOSITES)
    revisited = rng.sample(train, min(_REVISITED, len(train))) + ecare_train[effects:][:_REVISITED]
    write_stories(output / "contrast.jsonl", 3 * contrast_train + opposites + revisited)

    outcomes = read_stories(OUTCOMES)
    outcome_dev, outcome_train = outcomes[-_DEV_OUTCOMES:], outcomes[:-_DEV_OUTCOMES]
    revisited = train + ecare_train[effects + _REVISITED :][:_LAST_EFFECTS]
    groups = _pairs(2 * outcome_train + contrast_train) + _pairs(rng.sample(revisited, len(revisited) // 2 * 2))
    rng.shuffle(groups)
    write_stories(output / "outcomes.jsonl", [story for group in groups for story in group])
    write_stories(output / "dev.jsonl", dev + ecare_dev + contrast_dev + outcome_dev)
    write_stories(output / "ecare.jsonl", [replace(story, source="e-CARE dev, effects") for story in ecare_test])
