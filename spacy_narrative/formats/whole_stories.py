"""Files that may hold stories, with endings or without, or else documents."""

from pathlib import Path

from ..errors import InputError
from .documents import Document, ReadOptions, documents_in, holds_records
from .prose import without_markup
from .rows import Columns
from .sources import open_source
from .stories import WHOLE_STORY_COLUMNS, Story, at_least_one, stories_in
from .tables import or_raise, rows_in


def stories_or_documents(path: Path, reading: ReadOptions, wanted: Columns) -> tuple[list[Story], list[Document]]:
    """Standard input can be opened only once, so one opening serves both to tell which it is and to read it."""
    columns = reading.columns
    either = Columns(
        match=lambda keys: wanted.match(keys) or columns.match(keys),
        description=f"{columns.description}, or {wanted.description}",
        option=columns.option,
    )
    with open_source(path, reading.encoding) as source:
        if not reading.text_column and holds_records(source, either):
            first = next(or_raise(rows_in(source, either)), None)
            if first is not None and wanted.in_row(first.fields):
                return stories_in(
                    or_raise(rows_in(source, wanted)), needs_endings=wanted is not WHOLE_STORY_COLUMNS
                ), []
        return [], list(or_raise(documents_in(source, reading)))


def read_whole_stories(path: Path, reading: ReadOptions) -> list[Story]:
    """Stories that need no endings. Each document is one."""
    if path.is_dir():
        raise InputError.at(path, None, "is a folder. Give one file, such as JSONL with a story on each line.")
    stories, documents = stories_or_documents(path, reading, WHOLE_STORY_COLUMNS)
    wholes = [Story(document.id, without_markup(document.text, document.markup), []) for document in documents]
    return at_least_one(stories or wholes, path)
