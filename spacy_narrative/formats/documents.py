"""Documents from text files, folders, tables, JSON lines and Gigaword."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError, logger
from . import gigaword
from .rows import Row, column_key
from .sources import STDIN, bounded_lines, decode, open_bytes, read_whole, source_name
from .tables import Columns, scan_rows

DOCUMENT_COLUMNS = Columns(lambda keys: "text" in keys, "a column named text")
_RECORD_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx"}
_TEXT_SUFFIXES = {".txt", ".text", ".md"}
_ID_KEYS = ("id", "docid", "documentid")
_GUTENBERG_START = re.compile(r"^\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,500}\*{3}", re.M | re.I)
_GUTENBERG_END = re.compile(r"^(?:\*{3} ?)?END OF (?:THE |THIS )?PROJECT GUTENBERG", re.M | re.I)


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    offset: int = 0
    """Where `text` starts in the original, if a header was left out."""


def _document(id: str, text: str, meta: dict[str, Any]) -> Document:
    start, end = _GUTENBERG_START.search(text), _GUTENBERG_END.search(text)
    if start or end:
        logger.warning("%s: leaving out Project Gutenberg's header and licence.", id)
    offset = start.end() if start else 0
    return Document(id, text[offset : end.start() if end and end.start() >= offset else None], meta, offset)


def _from_row(row: Row) -> Document | InputError:
    given = row.first(*_ID_KEYS)
    id = f"{row.source}:{row.line}" if given is None else str(given).strip()
    if not isinstance(text := row.by_key.get("text"), str):
        return row.error(f"document {id} has no text, or its text is not a string. Fill it in.")
    used = ("text", next((key for key in _ID_KEYS if row.first(key) is not None), "id"))
    return _document(id, text, {name: value for name, value in row.fields.items() if column_key(name) not in used})


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def holds_records(path: Path, columns: Columns) -> bool:
    """Whether a file is a table or JSON, by its name, or by its first line where the name says nothing."""
    if _suffix(path) in _RECORD_SUFFIXES | _TEXT_SUFFIXES:
        return _suffix(path) in _RECORD_SUFFIXES
    with open_bytes(path) as file:
        if file.read(4) == b"PK\x03\x04":
            return True
        first = decode(file, source_name(path)).read(4096).lstrip().partition("\n")[0]
    return bool(re.match(r'\[?\s*\{\s*("|$)|\[\s*$', first)) or columns.in_row(re.split("[,;\t]", first))


def _read_file(path: Path) -> Iterator[Document | InputError]:
    name = source_name(path)
    if holds_records(path, DOCUMENT_COLUMNS):
        row = None
        for row in scan_rows(path, DOCUMENT_COLUMNS):
            yield row if isinstance(row, InputError) else _from_row(row)
        if row is None:
            logger.warning("%s holds no documents. Check that it is the right file.", name)
        return
    with open_bytes(path) as file:
        text = decode(file, name)
        is_gigaword = gigaword.is_gigaword(text.read(100))
        text.seek(0)
        if is_gigaword:
            for article in gigaword.read_articles(bounded_lines(text, name), name):
                yield article if isinstance(article, InputError) else Document(*article)
        else:
            yield _document(name, read_whole(text, name), {})


def list_files(paths: Iterable[Path]) -> list[Path]:
    """The files that the paths name. Folders are searched, in sorted order, for the kinds that can be read."""
    files = []
    for path in paths:
        if path != STDIN and not path.exists():
            raise InputError.at(path, None, "does not exist. Check the path.")
        if not path.is_dir():
            files.append(path)
            continue
        inside = [file for file in sorted(path.rglob("*")) if file.is_file()]
        visible = [file for file in inside if not any(part[0] == "." for part in file.relative_to(path).parts)]
        known = [file for file in visible if _suffix(file) in {"", *_RECORD_SUFFIXES, *_TEXT_SUFFIXES}]
        if not known:
            raise InputError.at(path, None, "holds no text, JSONL, CSV or xlsx files. Check the path.")
        if others := sorted(set(visible) - set(known)):
            logger.warning("%s: passing over %d files of other kinds, such as %s.", path, len(others), others[0].name)
        files += known
    return files


def scan_documents(files: Iterable[Path]) -> Iterator[Document | InputError]:
    """Each document, or the error in its place, so that one bad record or file does not end a long run."""
    for path in files:
        try:
            yield from _read_file(path)
        except InputError as error:
            yield error


def read_documents(paths: Iterable[Path]) -> Iterator[Document]:
    """Each document, stopping at the first bad one."""
    for document in scan_documents(list_files(paths)):
        if isinstance(document, InputError):
            raise document
        yield document
