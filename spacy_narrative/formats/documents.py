"""Documents from text files, books, PDFs, web pages, tables, JSON lines, Gigaword and saved readings."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..annotations.markings import marking_of
from ..errors import InputError, logger
from . import gigaword
from .dates import date_field, iso_date
from .delimited import starts_with_header
from .epub import epub_paragraphs
from .folders import list_files
from .gutenberg import books_in
from .kinds import TABLES, kind_of
from .markdown import read_markdown
from .matter import mark_matter
from .outputs import is_own_output
from .pdf import pdf_paragraphs
from .prose import Prose, Range, join_paragraphs
from .readings import is_reading, saved_docs
from .rows import Columns, FileRow, column_key
from .sources import Source, check_encoding, open_source
from .tables import or_raise, rows_in
from .typography import join_drop_caps
from .web import html_paragraphs
from .word import docx_paragraphs

StrPath = str | os.PathLike[str]
_ID_KEYS = ("id", "docid", "documentid")
_EXTRACTORS = {"html": html_paragraphs, "epub": epub_paragraphs, "docx": docx_paragraphs, "pdf": pdf_paragraphs}
_REPEATED_IDS_SHOWN = 10


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    offset: int = 0
    """Where `text` starts in the original, if a header was left out."""
    headings: tuple[Range, ...] = ()
    """The ranges of `text` that the file's format marks as headings."""
    markup: tuple[Range, ...] = ()
    """The ranges of `text` that are the format's own syntax, and no part of the story."""
    original: str | None = field(default=None, repr=False)
    """The text that `offset` indexes, where `text` is only a part of it."""
    reading: Doc | None = field(default=None, repr=False, compare=False)
    """The Doc, where the document comes from a saved reading."""


class UnreadRecords(InputError):
    """A file of records that could not be read to its end, so that nobody knows how many it holds."""


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about their files."""

    text_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None
    date_column: str | None = None
    needs_dates: bool = False
    """Whether a bad value in a field named "date" is an error, as it is in `date_column`."""

    def __post_init__(self) -> None:
        check_encoding(self.encoding)

    @property
    def takes_exports(self) -> bool:
        """Whether the sentences of an earlier run's output are wanted as documents."""
        return column_key(self.text_column or "") == "sentence"

    @property
    def columns(self) -> Columns:
        text = self.text_column or "text"
        names = [text, self.id_column] if self.id_column else [text]
        return Columns(
            {column_key(name) for name in names}.issubset,
            f"columns named {text} and {self.id_column}" if self.id_column else f"a column named {text}",
            "--text-column",
        )


def _within(ranges: Iterable[Range], start: int, end: int) -> tuple[Range, ...]:
    return tuple((max(a, start) - start, min(b, end) - start) for a, b in ranges if a < end and b > start)


def _documents(id: str, prose: Prose, meta: dict[str, Any]) -> Iterator[Document]:
    """The text as one document, or one for each of Project Gutenberg's books in it."""
    text, books = prose.text, books_in(prose.text)
    parts = {"header": books[0][0] > 0, "licence": books[-1][1] < len(text) or len(books) > 1}
    if left_out := " and ".join(part for part, is_there in parts.items() if is_there):
        several = f", and reading its {len(books)} books as #1 to #{len(books)}" if books[1:] else ""
        edges = [0, *chain.from_iterable(books), len(text)]
        size = sum(len(text[start:end].split()) for start, end in zip(edges[::2], edges[1::2]))
        logger.warning("%s: leaving out Project Gutenberg's %s (%s words)%s.", id, left_out, f"{size:,}", several)
    for number, (start, end) in enumerate(books, 1):
        headings, markup = _within(prose.headings, start, end), _within(prose.markup, start, end)
        name = f"{id}#{number}" if books[1:] else id
        yield Document(name, text[start:end], meta, start, headings, markup, text if left_out else None)


def documents_of_row(row: FileRow, reading: ReadOptions) -> list[Document] | list[InputError]:
    try:
        text_name = row.name_of(reading.text_column or "text")
        id_names = (reading.id_column,) if reading.id_column else _ID_KEYS
        id_name = row.first_filled(*id_names)
        used = (text_name, id_name or row.name_of(id_names[0]))
    except InputError as error:
        return [error]
    given = None if id_name is None else row.fields[id_name]
    if isinstance(given, float) and given.is_integer():  # pandas makes floats of whole numbers beside a gap
        given = int(given)
    id = f"{row.source}:{row.line}" if given is None else str(given).strip()
    if text_name is None or (reading.id_column and used[1] is None):
        return [row.error(f"document {id} lacks a field. {reading.columns.advice([row.fields])}")]
    if not isinstance(text := row.fields[text_name], str):
        return [row.error(f"document {id} has no text, or its text is not a string. Fill it in.")]
    return list(_documents(id, Prose(text), {name: value for name, value in row.fields.items() if name not in used}))


def holds_records(source: Source, columns: Columns) -> bool:
    """Whether a file is a table or JSON. Where nothing else tells, its first line does."""
    kind = kind_of(source)
    return kind in TABLES if kind else starts_with_header(source, columns)


def _prose(source: Source) -> Prose:
    kind = kind_of(source)
    if kind not in _EXTRACTORS:
        return read_markdown(source.whole(), source.name) if kind == "markdown" else Prose(source.whole())
    paragraphs = _EXTRACTORS[kind](source)
    join_drop_caps(paragraphs)
    mark_matter(paragraphs)
    prose = join_paragraphs(source.name, paragraphs)
    if not prose.text:
        raise source.error("holds no text outside its scripts, pictures, navigation and hidden parts. Check the file.")
    return prose


def documents_in(source: Source, reading: ReadOptions) -> Iterator[Document | InputError]:
    is_gigaword = kind_of(source) == "gigaword"
    if not (is_gigaword or holds_records(source, reading.columns)):
        yield from _documents(source.name, _prose(source), {})
        return
    row = None
    try:
        if is_gigaword:
            for article in gigaword.read_articles(source):
                yield article if isinstance(article, InputError) else Document(*article)
            return
        for row in rows_in(source, reading.columns):
            yield from [row] if isinstance(row, InputError) else documents_of_row(row, reading)
    except InputError as error:
        raise UnreadRecords(str(error)) from None
    if row is None:
        logger.warning("%s holds no documents. Check that it is the right file.", source.name)


def document_of(doc: Doc) -> Document:
    known, (headings, markup) = doc.user_data, marking_of(doc)
    id, meta = str(known.get("doc_id") or ""), json.loads(json.dumps(known.get("meta") or {}, default=str))
    return Document(id, doc.text, meta, known.get("offset", 0), tuple(headings), tuple(markup), reading=doc)


def _saved_documents(path: Path) -> Iterator[Document]:
    for number, doc in enumerate(saved_docs(path), 1):
        doc.user_data.setdefault("doc_id", f"{path}#{number}")
        yield document_of(doc)


def _scan(files: Iterable[Path], reading: ReadOptions) -> Iterator[Document | InputError]:
    for path in files:
        try:
            if is_reading(path):
                yield from _saved_documents(path)
                continue
            with open_source(path, reading.encoding) as source:
                if is_own_output(source) and not reading.takes_exports:
                    logger.warning("%s: passing over this file, which is an earlier run's output.", source.name)
                else:
                    yield from documents_in(source, reading)
        except InputError as error:
            yield error


def _dated(item: Document | InputError, reading: ReadOptions) -> Document | InputError:
    """With the date that the user has pointed to as its `date`, in ISO 8601."""
    if isinstance(item, InputError) or not (reading.date_column or reading.needs_dates):
        return item
    if (name := date_field(item.meta, reading.date_column)) is None:
        advice = f"It has: {', '.join(item.meta) or 'none'}. Check --date-column."
        return (
            InputError(f"Document {item.id} has no field {reading.date_column!r}. {advice}")
            if reading.date_column
            else item
        )
    try:
        return replace(item, meta={**item.meta, "date": iso_date(item.meta[name])})
    except InputError as error:
        return InputError(f"Document {item.id}, field {name!r}: {error}")


def scan_documents(files: Iterable[Path], reading: ReadOptions | None = None) -> Iterator[Document | InputError]:
    """Each document, or the error in its place, so that one bad record or file does not end a long run."""
    reading, repeated = reading or ReadOptions(), set[str]()
    # A temporary database moves to disk as it grows, which a set of a corpus's ids would not.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY) WITHOUT ROWID")
        for item in (_dated(item, reading) for item in _scan(files, reading)):
            if isinstance(item, Document) and len(repeated) < _REPEATED_IDS_SHOWN and item.id not in repeated:
                key = item.id.encode(errors="backslashreplace")
                if not seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", (key,)).rowcount:
                    repeated.add(item.id)
                    more = " Any others go unreported." if len(repeated) == _REPEATED_IDS_SHOWN else ""
                    logger.warning("Warning: more than one document has the id %r.%s", item.id, more)
            yield item


def read_documents(
    paths: StrPath | Iterable[StrPath],
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    date_column: str | None = None,
) -> Iterator[Document]:
    """Yield each document of these files and folders, as the commands read them. The first bad one raises."""
    files = list_files(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))
    return or_raise(scan_documents(files, ReadOptions(text_column, id_column, encoding, date_column)))
