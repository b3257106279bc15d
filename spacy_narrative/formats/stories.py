"""Stories with candidate endings: tables in Story Cloze's layout, and the package's own JSONL."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..annotations.stories import check_endings, check_story
from ..errors import InputError
from .files import write_jsonl
from .rows import Row
from .sources import source_name
from .tables import Columns, read_rows

_SENTENCE = re.compile(r"(?:input)?sentence(\d{1,6})")
_ENDING = re.compile(r"(?:randomfifthsentencequiz|sentencequiz|ending)(\d{1,6})")
_ID_KEYS = ("id", "inputstoryid", "storyid")

STORY_COLUMNS = Columns(
    lambda keys: (
        ("story" in keys or any(map(_SENTENCE.fullmatch, keys)))
        and ("endings" in keys or any(map(_ENDING.fullmatch, keys)))
    ),
    "Story Cloze's columns (InputSentence1..., RandomFifthSentenceQuiz1...), or story and endings",
)


@dataclass(frozen=True)
class Story:
    id: str | int
    story: str | list[str]
    endings: list[str]
    label: int | None = None
    """The right ending, from 0."""
    source: str | None = None
    """Where the story is from, which reports repeat."""

    @property
    def parts(self) -> list[str]:
        return [self.story] if isinstance(self.story, str) else self.story


def text_in(row: Row, key: str) -> str:
    value = row.first(key)
    if not isinstance(value, str):
        raise row.error(f"{key} is empty or not text. Fill it in.")
    return value.strip()


def _numbered(row: Row, pattern: re.Pattern[str]) -> list[str]:
    """The values of numbered columns in order. Empty ones at the end are columns that this row doesn't use."""
    keys = sorted((int(match[1]), key) for key in row.by_key if (match := pattern.fullmatch(key)))
    if keys and [number - min(keys[0][0], 1) for number, _ in keys] != list(range(len(keys))):
        raise row.error(f"the columns {', '.join(key for _, key in keys)} skip or repeat a number. Mend them.")
    while keys and row.first(keys[-1][1]) is None:
        keys.pop()
    return [text_in(row, key) for _, key in keys]


def _listed(value: Any) -> Any:
    """A table's cell may hold a JSON list."""
    if isinstance(value, str) and re.match(r'\s*\[\s*"', value):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def label_in(row: Row, endings: int) -> int | None:
    labels = set()
    for key, first in (("answerrightending", 1), ("label", 0)):
        if (value := row.first(key)) is not None:
            match = re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", str(value).strip())
            if not match or not first <= int(match[1]) < first + endings:
                last = first + endings - 1
                raise row.error(f"the label is {str(value)[:40]!r}. Give a whole number from {first} to {last}.")
            labels.add(int(match[1]) - first)
    if len(labels) > 1:
        raise row.error("AnswerRightEnding (from 1) and label (from 0) disagree. Remove one.")
    return labels.pop() if labels else None


def id_in(row: Row, position: int) -> str | int:
    value = row.first(*_ID_KEYS)
    if value is None:
        return str(position)
    return value if type(value) is int else str(value).strip()


def _story(row: Row, position: int) -> Story:
    story = _listed(row.first("story")) or _numbered(row, _SENTENCE)
    endings = _listed(row.first("endings")) or _numbered(row, _ENDING)
    if not story or not endings or not isinstance(endings, list):
        raise row.error("needs a story and a list of endings. Fill in both.")
    if len(endings) < 2 and "endings" not in row.by_key:
        raise row.error("has only one ending. Fill in the other.")
    try:
        check_story(story)
        check_endings(endings)
    except InputError as error:
        raise row.error(str(error)) from None
    story = story.strip() if isinstance(story, str) else [sentence.strip() for sentence in story]
    endings, source = [ending.strip() for ending in endings], row.first("source")
    return Story(id_in(row, position), story, endings, label_in(row, len(endings)), source and str(source))


def at_least_one(stories: list[Story], path: Path) -> list[Story]:
    if not stories:
        raise InputError.at(source_name(path), None, "holds no stories. Check that it is the right file.")
    return stories


def read_stories(path: Path, *, all_or_no_labels: bool = False) -> list[Story]:
    """Read a story file. A story with no id gets its position, from 1."""
    stories: list[Story] = []
    for position, row in enumerate(read_rows(path, STORY_COLUMNS), 1):
        stories.append(_story(row, position))
        if all_or_no_labels and (stories[-1].label is None) != (stories[0].label is None):
            raise row.error("some stories have a label and some have none. Label all of them, or none.")
    return at_least_one(stories, path)


def write_stories(path: Path, stories: Iterable[Story]) -> None:
    write_jsonl(path, map(asdict, stories))


def labels_of(stories: Sequence[Story]) -> list[int]:
    for story in stories:
        if story.label is None:
            raise InputError(f"Story {story.id} has no label. Training and calibration need one for each story.")
    return [story.label for story in stories if story.label is not None]
