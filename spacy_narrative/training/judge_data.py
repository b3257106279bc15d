"""The training mixes of the two judges, "entailment-base" and "entailment-large"."""

import random
from dataclasses import replace
from pathlib import Path

from ..datasets import judged, locate
from ..datasets.commonsense import read_ecare_effects
from ..datasets.overlap import without_overlap
from ..formats.stories import Story, read_stories, write_stories
from .entailment_data import OUTCOMES
from .flaws import Flaws

_MIXES = {
    "base": {"cloze": 1700, "codah": 1000, "flaws": 1100, "possible": 300, "ecare": 500, "outcomes": 160, "long": 100},
    "large": {"cloze": 560, "codah": 380, "flaws": 260, "possible": 50, "ecare": 60, "outcomes": 30, "long": 16},
}
"""How many of each kind. An outcome is a pair of stories."""
_DEV_FLAWS, _WATCHED, _SOURCES = 80, 4, 20_000


def _among_others(story: Story, others: list[Story], rng: random.Random) -> Story:
    """Retrieval leaves a story's sentences among unrelated ones."""
    before, after = (rng.sample(others, count) for count in rng.choice([(0, 1), (0, 2), (1, 1), (2, 0)]))
    return replace(story, story=[sentence for part in (*before, story, *after) for sentence in part.parts])


def _possible(story: Story, flaws: Flaws) -> Story:
    """Many of these end badly, and so teach that a sad ending need not be a wrong one."""
    right, context = flaws.rng.choice(story.endings), story.parts
    return replace(story, endings=[right, flaws.same_topic(context, right) or flaws.off_topic(context, right)], label=0)


def prepare_judge(corpus: Path, output: Path) -> dict[str, int]:
    """Write each mix in the order that it is to be read, a dev file to calibrate on, and a few stories to watch."""
    rng, cloze = random.Random(0), locate.find_story_cloze()
    measured = judged.read_pasta(locate.find("pasta/val_data.jsonl"), flipped=False)
    measured += [Story(rated.id, rated.sentences, []) for rated in judged.read_union(locate.find("union/ant_data.txt"))]
    train, dev = without_overlap(read_stories(corpus / "train.jsonl"), measured), read_stories(corpus / "dev.jsonl")
    codah = judged.read_codah(locate.find("codah/full_data.tsv"))
    possible = judged.read_possible_stories(locate.find("possible_stories/endings.jsonl"))
    rocstories = without_overlap(locate.clean_rocstories(cloze), measured)[:_SOURCES]
    flaws, outcomes = Flaws(rocstories[_DEV_FLAWS:], rng), read_stories(OUTCOMES)
    ecare_test = read_ecare_effects(locate.find("ecare/dev.jsonl"))
    held_out = [*measured, *dev, *locate.official("2016 test", cloze)]
    kinds = {
        "cloze": train,
        "codah": codah["train"],
        "flaws": [flaws.choice(story) for story in rocstories[_DEV_FLAWS:][: _MIXES["base"]["flaws"]]],
        "possible": [_possible(story, flaws) for story in without_overlap(possible, held_out)],
        "ecare": without_overlap(read_ecare_effects(locate.find("ecare/train.jsonl")), ecare_test),
        "long": [_among_others(story, rocstories[_DEV_FLAWS:], rng) for story in train],
    }
    groups = {kind: [[story] for story in stories] for kind, stories in kinds.items()}
    groups["outcomes"] = [outcomes[start : start + 2] for start in range(0, len(outcomes), 2)]
    files = {"dev": dev + codah["dev"] + list(map(flaws.choice, rocstories[:_DEV_FLAWS])), "watched": dev[:_WATCHED]}
    for name, counts in _MIXES.items():
        mix = [
            story for kind, count in counts.items() for story in rng.sample(groups[kind], min(count, len(groups[kind])))
        ]
        files[name] = [story for group in rng.sample(mix, len(mix)) for story in group]
    for name, stories in files.items():
        write_stories(output / f"{name}.jsonl", stories)
    return {name: len(stories) for name, stories in files.items()}
