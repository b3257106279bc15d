"""The training mixes of the two judges, "entailment-base" and "entailment-large"."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from ..datasets import holes, judged, locate
from ..datasets.commonsense import read_ecare_effects
from ..datasets.overlap import without_overlap
from ..formats.stories import Story, read_stories, write_stories
from .flaws import Flaws
from .opposites import opposite_endings
from .story_length import StoryLength

T = TypeVar("T")
Group = list[Story]
"""Stories that go in one batch, such as the two sides of a pair."""
OUTCOMES = Path("assets/outcome_stories.jsonl")
_MIXES = ("base", "large", "second", "dev", "third", "fourth", "continuity")
_COUNTS = {
    "cloze": (1673, 1000, 600, 0, 70, 3346, 200),
    "codah": (900, 350, 200, 0, 10, 800, 50),
    "ecare": (500, 0, 0, 0, 0, 0, 0),
    "flips": (500, 200, 200, 0, 10, 200, 0),
    "outcomes": (200, 0, 0, 0, 0, 0, 0),
    "flaws": (900, 220, 150, 60, 25, 1000, 100),
    "forks": (888, 180, 150, 0, 6, 350, 220),
    "planted": (600, 170, 200, 0, 8, 400, 650),
    "next sentences": (500, 110, 100, 0, 12, 400, 40),
    "paragraphs": (330, 90, 80, 0, 8, 400, 90),
    "buried": (0, 0, 0, 0, 80, 100, 0),
    "rewrites": (0, 0, 0, 0, 0, 2600, 130),
    "novels": (0, 0, 0, 0, 0, 0, 280),
}
"""How many groups of each kind are in each mix."""
_WATCHED, _SOURCES, _FOR_TEACHER, _FEWEST_SENTENCES = 2, 20_000, 800, 13
_SOUND_SHARE, _SOUND_PER_TEXT = 0.25, 12


def _endless(items: Sequence[T], make: Callable[[T], Group], rng: random.Random) -> Iterator[Group]:
    """Each item once, before any comes again. There may be none, as with novels that have no holes planted."""
    while items:
        yield from map(make, rng.sample(items, len(items)))


def _for_teacher(rocstories: list[Story], flaws: Flaws) -> list[Story]:
    """Hard endings, of which some are as good as the true one, so that only a teacher can label them."""
    opposites, hard = opposite_endings(rocstories, _FOR_TEACHER // 2), [flaws.other_noun, flaws.same_topic]
    return opposites + [
        Story(
            story.id, story.parts, [*story.endings, flaws(story.parts, story.endings[0], [*hard, flaws.off_topic])], 0
        )
        for story in rocstories[: _FOR_TEACHER // 2]
    ]


def _sound(texts: list[holes.Text], flaws: Flaws) -> list[Story]:
    """Sentences with no fault, among which to look for a judge's false alarms."""
    long = StoryLength(flaws, random.Random(0))
    counts = (min(_SOUND_PER_TEXT, int(_SOUND_SHARE * len(text.sentences))) for text in texts)
    return [story for text, size in zip(texts, counts) for story in long.sound_sentences(text, size)]


def prepare_judge(corpus: Path, output: Path) -> dict[str, int]:
    """Write each mix in the order that it is to be read, a dev file to calibrate on, and a few stories to watch."""
    rng, cloze = random.Random(0), locate.find_story_cloze()
    measured = judged.read_pasta(locate.find("pasta/val_data.jsonl"), flipped=False)
    measured += [Story(rated.id, rated.sentences, []) for rated in judged.read_union(locate.find("union/ant_data.txt"))]
    measured += judged.read_newer(locate.official("2018 test", cloze), holes.ASSETS / "newer_labels.json")
    train, dev = without_overlap(read_stories(corpus / "train.jsonl"), measured), read_stories(corpus / "dev.jsonl")
    codah, outcomes = judged.read_codah(locate.find("codah/full_data.tsv")), read_stories(OUTCOMES)
    rocstories = without_overlap(locate.clean_rocstories(cloze), measured)
    flaws = Flaws(rocstories[:_SOURCES], rng)
    texts, forks, long = holes.read_texts("train"), holes.read_forks("train", rng), StoryLength(flaws, rng)
    whole = [text for text in texts if len(text.sentences) >= _FEWEST_SENTENCES]
    sound = [(text.id, text.sentences) for text in whole] + [(left.id, left.sentences) for left, _ in forks[::4]]
    ecare, ecare_test = (read_ecare_effects(locate.find(f"ecare/{part}.jsonl")) for part in ("train", "dev"))
    flips, scenes = holes.read_flips(), holes.read_novel_scenes("train")
    sources: dict[str, tuple[Sequence[Any], Callable[[Any], Group]]] = {
        "cloze": (train, lambda story: [story]),
        "codah": (codah["train"], lambda story: [story]),
        "ecare": (without_overlap(ecare, ecare_test), lambda story: [story]),
        "flips": (flips, list),
        "outcomes": (list(zip(outcomes[::2], outcomes[1::2])), list),
        "flaws": (rocstories[:_SOURCES], lambda story: [flaws.choice(story)]),
        "forks": (forks, lambda sides: long.holes(*sides)),
        "planted": (holes.read_planted(texts), long.holes),
        "next sentences": (sound, lambda story: long.next_sentence(*story)),
        "paragraphs": (whole, long.paragraph),
        "buried": (
            flips + [[story] for story in train[: len(flips)]],
            lambda group: long.buried(group, rng.choice(whole)),
        ),
        "rewrites": (holes.read_rewrites(rocstories), list),
        "novels": (holes.read_planted(scenes), long.holes),
    }
    groups = {kind: _endless(items, make, rng) for kind, (items, make) in sources.items()}
    files = {"watched": dev[:_WATCHED], "for_teacher": _for_teacher(rocstories[_SOURCES:], flaws)}
    for place, name in enumerate(_MIXES):
        mix = [group for kind, counts in _COUNTS.items() for group in islice(groups[kind], counts[place])]
        files[name] = [story for group in rng.sample(mix, len(mix)) for story in group]
    files["sound"] = _sound(whole + scenes, flaws)
    files["dev"] += dev + codah["dev"]
    files["ecare"] = [replace(story, source="e-CARE dev, effects") for story in ecare_test]
    for name, stories in files.items():
        write_stories(output / f"{name}.jsonl", stories)
    return {name: len(stories) for name, stories in files.items()}
