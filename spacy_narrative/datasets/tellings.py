"""Corpora in which people have marked what several tellings share: InScript, Aesop's fables and folktales.

All are for measuring only. Each is split in two, so that settings are chosen on one part and reported on the other.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..formats.sources import read_lines

DEV_SCENARIOS = ("bath", "bicycle", "flight")
_END_OF_STORY = "<end_of_story>"


class ScriptStory(NamedTuple):
    """An everyday story of InScript (Modi et al. 2016)."""

    text: str
    scenario: str
    types: dict[int, str]
    """The type of each typed event, by the offset of its head."""

    @property
    def is_dev(self) -> bool:
        return self.scenario in DEV_SCENARIOS


class Telling(NamedTuple):
    text: str
    starts: list[int]
    """The offset of each sentence, as the corpus divides them."""


class FablePair(NamedTuple):
    """Two tellings of one fable (Pial and Skiena 2023)."""

    left: Telling
    right: Telling
    links: set[tuple[int, int]]
    """The numbers of the left and right sentences that tell the same thing."""
    is_dev: bool


class Folktale(NamedTuple):
    text: str
    type: str
    """Its number in the Aarne-Thompson-Uther index."""
    is_dev: bool


def read_inscript(folder: Path) -> list[ScriptStory]:
    """The stories of all three of its splits, as Zhai et al. prepared them: one word piece a line."""
    return [
        story for path in _files(folder, "data_combinations", "data_*/*_inscript") for story in _script_stories(path)
    ]


def _script_stories(path: Path) -> Iterator[ScriptStory]:
    text, types = "", dict[int, str]()
    for number, line in read_lines(path):
        if (columns := line.split()) == [_END_OF_STORY]:
            yield ScriptStory(text, path.name.removesuffix("_inscript"), types)
            text, types = "", {}
        elif len(columns) == 6:
            piece, _, _, label, head, _ = columns
            text += " " * bool(text and piece.startswith("▁"))
            if label.startswith("#ScrEv_") and not label.startswith("#ScrEv_other") and head in ("single", "yes"):
                types[len(text)] = label.removeprefix("#ScrEv_")
            text += piece.removeprefix("▁")
        elif columns:
            raise InputError.at(path, number, f"has {len(columns)} columns, not InScript's 6. Get a fresh copy.")
    if text:
        raise InputError.at(path, None, f"stops before the last {_END_OF_STORY}. Get a whole copy.")


def read_fable_pairs(folder: Path) -> list[FablePair]:
    """One pair a file. Every other fable, by name, is for development, with all of its pairs."""
    fables = {path: path.stem.partition("_")[0] for path in _files(folder, "data/aesops_fables_annotation", "*.csv")}
    dev = _every_other(fables.values())
    pairs = []
    for path, fable in fables.items():
        rows = _rows(path, "sent1", "sent2", "manual_alignments")
        left, right = (_telling([row[side] for row in rows if row[side].strip()]) for side in ("sent1", "sent2"))
        # A sentence with no partner is linked to -1, which this does not match.
        found = (link for row in rows for link in re.findall(r"\((\d+),? *(\d+)\)", row["manual_alignments"]))
        links = {(int(first), int(second)) for first, second in found}
        if any(first >= len(left.starts) or second >= len(right.starts) for first, second in links):
            raise InputError.at(path, None, "links a sentence that it does not have. Get a fresh copy.")
        pairs.append(FablePair(left, right, links, fable in dev))
    return pairs


def _telling(sentences: list[str]) -> Telling:
    tidy = [" ".join(sentence.split()) for sentence in sentences]
    return Telling(" ".join(tidy), list(accumulate((len(sentence) + 1 for sentence in tidy), initial=0))[:-1])


def read_folktales(path: Path) -> list[Folktale]:
    """The trilogy corpus's annotated tales. Every other tale type, by number, is for development."""
    rows = _rows(path, "atu_id", "text")
    dev = _every_other(row["atu_id"] for row in rows)
    return [Folktale(row["text"], row["atu_id"], row["atu_id"] in dev) for row in rows]


def _every_other(names: Iterable[str]) -> set[str]:
    return set(sorted(set(names))[::2])


def _files(folder: Path, place_in_repository: str, pattern: str) -> list[Path]:
    folder = folder / place_in_repository if (folder / place_in_repository).is_dir() else folder
    if not (paths := sorted(folder.glob(pattern))):
        raise InputError.at(folder, None, f"has no files like {pattern}. docs/data.md says where to get them.")
    return paths


def _rows(path: Path, *columns: str) -> list[dict[str, str]]:
    # Not `read_rows`: some of these files have notes to the right of their last column.
    rows = csv.DictReader((f"{line}\n" for _, line in read_lines(path)), restval="")
    if absent := [column for column in columns if column not in (rows.fieldnames or ())]:
        raise InputError.at(path, 1, f"has no column {absent[0]!r}. Get a fresh copy.")
    return list(rows)


class Question(NamedTuple):
    text: str
    tale: str
    section: tuple[int, int]
    """The range of the tale that it is about."""
    is_dev: bool


def read_fairytale_questions(folder: Path) -> tuple[dict[str, list[str]], list[Question]]:
    """FairytaleQA's val tales (Xu et al. 2022) in sections, and their questions of action that name one section.

    A tale's text is its sections with a blank line between them. Every other tale, by name, is for development.
    """
    files = _files(folder, "data-by-train-split", "section-stories/val/*-story.csv")
    tales = {path.name.removesuffix("-story.csv"): [row["text"] for row in _rows(path, "text")] for path in files}
    questions, dev = [], _every_other(tales)
    for name, sections in tales.items():
        edges = list(accumulate((len(section) + 2 for section in sections), initial=0))
        for row in _rows(files[0].parents[2] / f"questions/val/{name}-questions.csv", "question", "cor_section"):
            if row["attribute1"] == "action" and row["cor_section"].strip().isdigit():
                number = int(row["cor_section"])
                questions.append(Question(row["question"], name, (edges[number - 1], edges[number]), name in dev))
    return tales, questions
