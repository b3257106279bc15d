"""Stories with candidate endings: tables in Story Cloze's layout, and the package's own JSONL."""

import ast
import json
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import limits
from ..annotations.stories import check_endings, check_story
from ..errors import InputError
from .files import write_jsonl
from .rows import Columns, FileRow
from .sources import source_name
from .tables import read_rows

_SENTENCE = re.compile(r"(?:input)?sentence(\d{1,6})")
_ENDING = re.compile(r"(?:randomfifthsentencequiz|sentencequiz|ending)(\d{1,6})")
_ID_KEYS = ("id", "inputstoryid", "storyid")
_STRING = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""")
_LIST = re.compile(rf"\s*+[\[(]\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)++[\])]\s*+")

STORY_COLUMNS = Columns(
    lambda keys: (
        ("story" in keys or any(map(_SENTENCE.fullmatch, keys)))
        and ("endings" in keys or any(map(_ENDING.fullmatch, keys)))
    ),
    "Story Cloze's columns (InputSentence1..., RandomFifthSentenceQuiz1...), or story and endings",
)
WHOLE_STORY_COLUMNS = Columns(
    lambda keys: "story" in keys or any(map(_SENTENCE.fullmatch, keys)), "story, or sentence1, sentence2..."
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
    contradicts: bool | None = None
    """For training: whether its wrong endings contradict it, if that is known."""

    @property
    def parts(self) -> list[str]:
        return [self.story] if isinstance(self.story, str) else self.story


def text_in(row: FileRow, key: str) -> str:
    value = row.first(key)
    if not isinstance(value, str):
        raise row.error(f"{key} is empty or not text. Fill it in.")
    return value.strip()


def _numbered(row: FileRow, pattern: re.Pattern[str]) -> list[str]:
    """The values of numbered columns in order. Empty ones at the end are columns that this row doesn't use."""
    keys = sorted((int(match[1]), key) for key in row.names_by_key if (match := pattern.fullmatch(key)))
    if keys and [number - min(keys[0][0], 1) for number, _ in keys] != list(range(len(keys))):
        raise row.error(f"the columns {', '.join(key for _, key in keys)} skip or repeat a number. Mend them.")
    while keys and row.first(keys[-1][1]) is None:
        keys.pop()
    return [text_in(row, key) for _, key in keys]


def _listed(row: FileRow, key: str) -> Any:
    """A table's cell may hold a list: as JSON, or as pandas writes a list, a tuple or an array."""
    value = row.first(key)
    if not (isinstance(value, str) and _LIST.fullmatch(value)):
        return value
    if len(value) > limits.MAX_STORY_CHARS * 2:
        raise row.error(f"{key} is over the limit of {limits.MAX_STORY_CHARS:,} characters. Shorten it.")
    if value.lstrip()[0] == "(" and len(_STRING.findall(value)) == 1 and not value.rstrip(" )").endswith(","):
        return value  # a quotation in brackets
    try:
        items = list(map(_unquoted, _STRING.findall(value)))
        "".join(items).encode()  # half of a surrogate pair is no character
    except (ValueError, SyntaxError):
        raise row.error(f"{key} holds a list with a broken string. Write it as a JSON list.") from None
    return items


def _unquoted(string: str) -> str:
    try:
        return str(json.loads(string))
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes, which stay as they are
            return str(ast.literal_eval(string))


def _one_form(row: FileRow, key: str, numbered: re.Pattern[str]) -> Any:
    """What is given in one column or in numbered ones. If both are filled in, they must say the same."""
    whole = _listed(row, key)
    others = [name for other in row.names_by_key if numbered.fullmatch(other) and (name := row.first_filled(other))]
    if whole and others:
        words = " ".join(map(str, whole)) if isinstance(whole, list) else str(whole)
        if words.split() != " ".join(_numbered(row, numbered)).split():
            raise row.error(f"{row.name_of(key)} and {others[0]} could both hold the {key}. Rename or remove one.")
        if key == "endings":
            return _numbered(row, numbered)
    return whole or _numbered(row, numbered)


def label_in(row: FileRow, endings: int) -> int | None:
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


def id_in(row: FileRow, position: int) -> str | int:
    value = row.first(*_ID_KEYS)
    if value is None:
        return str(position)
    return value if type(value) is int else str(value).strip()


def _story(row: FileRow, position: int, needs_endings: bool) -> Story:
    story, endings = _one_form(row, "story", _SENTENCE), _one_form(row, "endings", _ENDING)
    if not story and not needs_endings:
        raise row.error("has no story. Fill it in, or remove the row.")
    if not story or (needs_endings and not endings) or not isinstance(endings, list):
        raise row.error("needs a story and a list of endings. Fill in both.")
    if needs_endings and len(endings) < 2 and "endings" not in row.names_by_key:
        raise row.error("has only one ending. Fill in the other.")
    try:
        check_story(story)
        check_endings(endings)
    except InputError as error:
        raise row.error(str(error)) from None
    story = story.strip() if isinstance(story, str) else [sentence.strip() for sentence in story]
    endings, source = [ending.strip() for ending in endings], row.first("source")
    label = label_in(row, len(endings)) if endings else None
    contradicts = {"true": True, "false": False}.get(str(row.first("contradicts")).lower())
    return Story(id_in(row, position), story, endings, label, source and str(source), contradicts)


def at_least_one(stories: list[Story], path: Path) -> list[Story]:
    if not stories:
        raise InputError.at(source_name(path), None, "holds no stories. Check that it is the right file.")
    return stories


def stories_in(rows: Iterable[FileRow], *, all_or_no_labels: bool = False, needs_endings: bool = True) -> list[Story]:
    stories: list[Story] = []
    for position, row in enumerate(rows, 1):
        stories.append(_story(row, position, needs_endings))
        if all_or_no_labels and (stories[-1].label is None) != (stories[0].label is None):
            raise row.error("some stories have a label and some have none. Label all of them, or none.")
    return stories


def read_stories(
    path: str | os.PathLike[str], *, encoding: str | None = None, all_or_no_labels: bool = False
) -> list[Story]:
    """Read a file of stories with candidate endings. A story with no id gets its position, from 1."""
    rows = read_rows(Path(path), STORY_COLUMNS, encoding)
    return at_least_one(stories_in(rows, all_or_no_labels=all_or_no_labels), Path(path))


def write_stories(path: Path, stories: Iterable[Story]) -> None:
    write_jsonl(path, map(asdict, stories))


def labels_of(stories: Sequence[Story]) -> list[int]:
    for story in stories:
        if story.label is None:
            raise InputError(f"Story {story.id} has no label. Training and calibration need one for each story.")
    return [story.label for story in stories if story.label is not None]
