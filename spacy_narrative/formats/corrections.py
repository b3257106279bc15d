"""The corrections file: a table whose rows each say who one mention, speaker or addressee is."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, ModelError
from ..lang.en import answers
from .document_ids import DocumentIds
from .documents import Document
from .rows import Columns, FileRow, cell_text, check_version
from .tables import read_rows

FORMAT = 1
KINDS = MENTION, SPEAKER, ADDRESSEE = "mention", "speaker", "addressee"
COLUMNS = Columns({"kind", "start", "end", "character"}.issubset, 'columns "kind", "start", "end" and "character"')
_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]0{1,2})?|(\d{1,3}(?:[.,'’ ]\d{3})+)")
_LONGEST_NAME, SHOWN = 200, 60
Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Mapping[str, Any]]
"""A file, several files, or rows."""


def _is_same_text(given: str, found: str) -> bool:
    """A spreadsheet may change its spaces, marks and case, and `review` shortens a long one."""
    ours, theirs = (re.sub(r"[\W_]", "", text).casefold() for text in (given, found))
    return theirs.startswith(ours) if given.endswith(("…", "...")) else ours == theirs


class Correction(NamedTuple):
    kind: str
    start: int
    end: int
    character: str | None
    """None is no one, or for a speaker, no speech."""
    origin: str
    """Its file and line."""
    text: str | None = None
    doc_id: str | None = None
    is_everywhere: bool = False
    """Whether it is about every use of this name, or about all of this unnamed character."""
    character_at: int | None = None
    """Where the character was mentioned. A name such as "the king (2)" may be another's in another reading."""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.origin}: {problem}")

    def check_fits(self, content: str, offset: int) -> None:
        """`offset` is where the content starts in the original."""
        place = f"{self.start} to {self.end}"
        if not offset <= self.start < self.end <= offset + len(content):
            whole = f"{offset} to {offset + len(content)}"
            raise self.error(f"{place} is no part of the text, which runs from {whole}. Check that it is this book's.")
        found = " ".join(content[self.start - offset : self.end - offset].split())
        if self.text is not None and not _is_same_text(self.text, found):
            raise self.error(
                f"has the text {self.text[:SHOWN]!r}, and the book has {found[:SHOWN]!r} at {place}. Check that it is "
                "this book's, and this edition's."
            )


@dataclass(frozen=True)
class Corrections:
    rows: tuple[Correction, ...] = ()
    """A later row overrules an earlier one."""

    @cached_property
    def ids(self) -> DocumentIds:
        return DocumentIds((row.doc_id for row in self.rows), "table of corrections")

    @cached_property
    def _by_document(self) -> dict[str | None, list[int]]:
        places = defaultdict(list)
        for place, row in enumerate(self.rows):
            places[row.doc_id].append(place)
        return dict(places)

    def for_document(self, doc_id: object) -> tuple[Correction, ...]:
        places = {place for key in (self.ids.find(doc_id), None) for place in self._by_document.get(key, ())}
        return tuple(self.rows[place] for place in sorted(places))

    def check(self, documents: Sequence[Document]) -> None:
        """Before any long work, refuse a row that fits no document, or that could be for several."""
        found = {self.ids.find(document.id) for document in documents}
        for row in self.rows:
            if row.doc_id is None and len(documents) > 1:
                raise row.error("has no doc_id, and there are several documents. Fill it in.")
            if row.doc_id is not None and row.doc_id not in found:
                raise row.error(f"is for the document {row.doc_id!r}, which is not in the input. Mend its doc_id.")
        for document in documents:
            for row in self.for_document(document.id):
                row.check_fits(document.text, document.offset)


def _offset(row: FileRow, column: str) -> int:
    if not (number := _WHOLE_NUMBER.fullmatch(cell := cell_text(row.first(column))[:30])):
        raise row.error(f"has the {column} {cell!r}. Give the offset that `review`, `quotes` or `extract` wrote.")
    return int(re.sub(r"\D", "", number[1] or number[2]))


def list_in(row: FileRow, column: str) -> list[str]:
    cell = row.first(column)
    return [
        text for part in (cell if isinstance(cell, list) else cell_text(cell).split("|")) if (text := cell_text(part))
    ]


def kind_in(row: FileRow) -> str:
    if (kind := cell_text(row.first("kind")).lower()) not in KINDS:
        raise row.error(f"has the kind {kind!r}. Use {', '.join(KINDS)}.")
    return kind


def answer_in(row: FileRow) -> str | None:
    """The name that the row gives, or "none". None if it gives no answer."""
    check_version(row, FORMAT)
    if not (answer := cell_text(row.first("character"))) or answer.lower() in answers.UNSURE:
        return None
    if answer.lower() in answers.AGREEING and row.name_of("predicted"):
        return cell_text(row.first("predicted")) or "none"
    if answer.lower() in answers.AGREEING | answers.DISAGREEING or len(answer) > _LONGEST_NAME:
        raise row.error(f"has the character {answer[:SHOWN]!r}. Give the right one's name, or none, or leave it empty.")
    return "none" if answer.lower() in answers.NO_ONE else answer


def _is_everywhere(row: FileRow, kind: str) -> bool:
    scope = cell_text(row.first("scope")).lower() or "here"
    if scope not in answers.HERE and (scope not in answers.EVERYWHERE or kind != MENTION):
        raise row.error(f"has the scope {scope!r}. Use here, or for a mention, everywhere.")
    return scope not in answers.HERE


def _character_at(row: FileRow, name: str) -> int | None:
    offered = [*list_in(row, "predicted"), *list_in(row, "alternatives")]
    places = [re.sub(r"\D", "", place)[:18] for place in list_in(row, "mentioned_at")]
    known = dict(zip(map(str.casefold, offered), places)) if len(offered) == len(places) else {}
    return int(place) if (place := known.get(name.casefold())) else None


def _corrections(rows: Iterable[FileRow]) -> Iterator[Correction]:
    seen: dict[tuple[Any, ...], tuple[str, int]] = {}
    for row in rows:
        if (answer := answer_in(row)) is None:
            continue
        place = (kind := kind_in(row)), _offset(row, "start"), _offset(row, "end")
        text, doc_id = (cell_text(row.first(column)) or None for column in ("text", "doc_id"))
        is_everywhere = _is_everywhere(row, kind)
        other, line = seen.setdefault((*place, doc_id, is_everywhere), (answer, row.line))
        if other.casefold() != answer.casefold():
            raise row.error(f"says {answer!r} where line {line} says {other!r}. Keep one of them.")
        character, origin = None if answer == "none" else answer, f"{row.source}, line {row.line}"
        yield Correction(*place, character, origin, text, doc_id, is_everywhere, _character_at(row, answer))


def tables_in(source: Source) -> Iterator[Iterable[FileRow]]:
    """The rows of each file, and then those that are given as mappings."""
    parts: list[Any] = [source] if isinstance(source, str | os.PathLike | Mapping) else list(source)
    for path in (Path(part) for part in parts if not isinstance(part, Mapping)):
        if not path.is_file():
            raise InputError.at(path, None, "is no file. `spacy narrative review BOOK --output fixes.csv` makes one.")
        yield read_rows(path, COLUMNS)
    mappings = (part for part in parts if isinstance(part, Mapping))
    yield (FileRow("The rows", number, dict(fields)) for number, fields in enumerate(mappings, 1))


def read_corrections(source: Source) -> Corrections:
    return Corrections(tuple(correction for rows in tables_in(source) for correction in _corrections(rows)))


def corrections_to_bytes(corrections: Corrections) -> bytes:
    """For a saved pipeline."""
    return json.dumps({"format": FORMAT, "rows": corrections.rows}).encode()


def corrections_from_bytes(data: bytes) -> Corrections:
    try:
        if (fields := json.loads(data))["format"] <= FORMAT:
            return Corrections(tuple(Correction(*row) for row in fields["rows"]))
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"This pipeline's corrections are damaged ({error!r}). Get a fresh copy.") from None
    raise ModelError("This pipeline's corrections are from a later version. Upgrade spacy_narrative.")
