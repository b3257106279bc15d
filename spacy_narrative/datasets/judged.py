"""Stories that people wrote or rated to test a judge: CODAH, PASTA, UNION and CoheSentia."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.sources import read_lines
from ..formats.stories import Story
from .overlap import without_overlap

_CODAH_TEST, _CODAH_DEV = 300, 100
_STAND_INS = {"[MALE]": "Tom", "[FEMALE]": "Anna", "[NEUTRAL]": "Alex"}


class Rated(NamedTuple):
    id: str
    sentences: list[str]
    rating: float
    """In UNION, the share of people who found the story reasonable. In CoheSentia, their score from 1 to 5."""


def json_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for _, line in read_lines(path) if line.strip()]


def split_sentences(text: str) -> list[str]:
    """Enough for the plain prose of these corpora."""
    return re.split(r"(?<=[.!?])(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)\s+(?=[A-Z\"])", text.strip())


def read_codah(path: Path) -> dict[str, list[Story]]:
    """Train, dev and test. Neighbouring rows have one author and theme, so the parts take turns by tens."""
    rows = [line.split("\t") for _, line in read_lines(path) if line.strip()]
    stories = [Story(f"codah-{i}", [row[1]], row[2:6], int(row[6]), "CODAH") for i, row in enumerate(rows)]
    stories.sort(key=lambda story: int(str(story.id).removeprefix("codah-")) // 10 % 7)
    test, rest = stories[:_CODAH_TEST], without_overlap(stories[_CODAH_TEST:], stories[:_CODAH_TEST])
    return {"test": test, "dev": rest[:_CODAH_DEV], "train": without_overlap(rest[_CODAH_DEV:], rest[:_CODAH_DEV])}


def read_newer(cloze: Sequence[Story], labels: Path) -> list[Story]:
    """Those stories of 2018 test that have a model's label. They serve as a dev set."""
    known = json.loads(labels.read_bytes())
    return [replace(story, label=known[story.id]) for story in cloze if story.id in known]


def read_cohesentia(path: Path) -> list[Rated]:
    return [
        Rated(
            key,
            [one for one in row["IncrementalData"]["sentences"] if re.search(r"[^\W_]", one)],
            row["HolisticData"]["consensus_score"],
        )
        for key, row in json.loads(path.read_bytes()).items()
    ]


def read_pasta(path: Path, *, flipped: bool = True) -> list[Story]:
    """Each story and then its rewrite, both with the two last sentences: the first row of a story in which the
    context and the ending both differ. With `flipped` off, every row."""
    pairs: dict[str, list[Story]] = {}
    for number, row in enumerate(json_rows(path)):
        sides = [[row[f"{key}{i}"].strip() for i in range(1, 6)] for key in ("Input.line", "Answer.mod_line")]
        endings = [side[4] for side in sides]
        if not flipped or (sides[0][:4] != sides[1][:4] and endings[0] != endings[1]):
            pair = [Story(f"pasta-{number}-{i}", side[:4], endings, i, "PASTA") for i, side in enumerate(sides)]
            pairs.setdefault(row["Input.storyid"] if flipped else str(number), pair)
    return [story for pair in pairs.values() for story in pair]


def _restored(sentence: str) -> str:
    for mask, name in _STAND_INS.items():
        sentence = sentence.replace(mask, name)
    sentence = re.sub(r"\s+(?=[.,!?;:]|n't|'(?:s|d|m|ll|re|ve)\b)", "", re.sub(r"\bi\b", "I", sentence.strip()))
    return sentence[:1].upper() + sentence[1:]


def read_union(path: Path) -> list[Rated]:
    """Its stories are in lower case, with names masked. They get capitals and names again."""
    stories = []
    for key, text, votes in (line.split("|||") for _, line in read_lines(path) if line.strip()):
        sentences = [_restored(part) for part in re.findall(r"[^.!?]+[.!?]*", text) if re.search(r"\w", part)]
        stories.append(Rated(key.strip(), sentences, votes.count("1") / len(votes.split())))
    return stories
