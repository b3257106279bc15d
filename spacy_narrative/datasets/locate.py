"""Finding the public corpora in `assets/` or in the folder that NARRATIVE_DATA names."""

import os
import random
import zipfile
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..formats.files import atomic
from ..formats.stories import STORY_COLUMNS, Story, read_stories
from ..formats.tables import Columns, MissingColumns, scan_rows
from .commonsense import ROC_COLUMNS, read_rocstories
from .overlap import without_overlap

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx"}
# The official files go by many names, so they are known by their size and by one story's id.
_FIRST_OF_VAL = "138d5bfb-05cc-41e3-bf2c-fa85ebad14e2"
_FIRST_OF_2016_TEST = "b929f263-1dcd-4a0b-b267-5d5ff2fe65bb"
_FIRST_OF_2018_TEST = "f6aad64a-e34c-415d-b895-dbfa187ed43e"
_CLOZE_SETS = {
    "2016 val": (1871, _FIRST_OF_VAL),
    "2016 test": (1871, _FIRST_OF_2016_TEST),
    "2018 val": (1571, _FIRST_OF_VAL),
    "2018 test": (1571, _FIRST_OF_2018_TEST),
}


def data_folders() -> list[Path]:
    named = os.environ.get("NARRATIVE_DATA")
    if named and not Path(named).is_dir():
        raise InputError(f"NARRATIVE_DATA is {named!r}, which is not a folder. Correct it or unset it.")
    return [Path(named), Path("assets")] if named else [Path("assets")]


def missing(corpus: str) -> InputError:
    folders = " or ".join(map(str, data_folders()))
    return InputError(f"{corpus} was not found in {folders}. docs/data.md says where to get it and put it.")


def _unpack(archive: Path, folder: Path) -> None:
    """Make `folder` from an archive of a repository, which holds one folder of its own."""
    try:
        with zipfile.ZipFile(archive) as zipped, atomic(folder) as draft:
            for member in zipped.infolist():
                member.filename = member.filename.partition("/")[2]
                if member.filename:
                    zipped.extract(member, draft)
    except zipfile.BadZipFile:
        raise InputError.at(archive, None, "is not a whole zip file. Delete it, and fetch it again.") from None


def find(relative: str) -> Path:
    """A corpus's file or folder. One that was fetched as NAME.zip is unpacked at first use."""
    for folder in data_folders():
        if not (folder / relative).exists() and (archive := folder / f"{relative}.zip").is_file():
            _unpack(archive, folder / relative)
        if (folder / relative).exists():
            return folder / relative
    raise missing(relative)


def _has_columns(path: Path, columns: Columns) -> bool:
    try:
        return next(scan_rows(path, columns), None) is not None
    except MissingColumns:
        return False


def _tables(columns: Columns) -> list[Path]:
    paths = (path for folder in data_folders() for depth in ("*", "*/*") for path in sorted(folder.glob(depth)))
    tables = (path for path in paths if path.is_file() and _TABLE_SUFFIXES & set(path.suffixes))
    return [path for path in tables if _has_columns(path, columns)]


def find_story_cloze() -> dict[str, list[Story]]:
    """Whichever of "2016 val", "2016 test", "2018 val" and "2018 test" are present."""
    found: dict[str, list[Story]] = {}
    for path in _tables(STORY_COLUMNS):
        stories = read_stories(path, all_or_no_labels=True)
        ids = {story.id for story in stories}
        sizes = {name: size for name, (size, known_id) in _CLOZE_SETS.items() if known_id in ids}
        # 2018 val holds a few stories of 2016 test, so the size decides between them.
        if name := next((name for name, size in sizes.items() if size == len(stories)), None):
            found.setdefault(name, stories)
        elif sizes:
            expected = " or ".join(f"{size:,} ({name})" for name, size in sizes.items())
            problem = f"looks like Story Cloze but has {len(stories):,} stories, not {expected}. Get a whole copy."
            raise InputError.at(path, None, problem)
    return found


def find_rocstories() -> list[Story]:
    stories = {tuple(story.parts): story for path in _tables(ROC_COLUMNS) for story in read_rocstories(path)}
    return list(stories.values())


def official(name: str, cloze: dict[str, list[Story]]) -> list[Story]:
    if name not in cloze:
        raise missing(f"The Story Cloze Test's {name} file")
    return [replace(story, source=f"Story Cloze Test, {name}") for story in cloze[name]]


def clean_rocstories(cloze: dict[str, list[Story]]) -> list[Story]:
    """ROCStories in a fixed random order, less those that share a sentence with any Story Cloze context."""
    stories = without_overlap(find_rocstories(), [story for part in cloze.values() for story in part])
    if not stories:
        raise missing("ROCStories")
    random.Random(0).shuffle(stories)
    return stories
