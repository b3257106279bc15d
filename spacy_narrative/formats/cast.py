"""The cast file: a table of characters that a user corrects in a spreadsheet."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, ModelError, NarrativeWarning
from .document_ids import DocumentIds
from .rows import Columns, FileRow, cell_text, check_version
from .tables import read_rows

FORMAT = 2
"""Format 1 has no `doc_id`, so its rows are for every document."""
KINDS = ("person", "animal", "organisation", "group")
GENDERS = ("he", "she", "they", "it")
NO_ONE = "none"
SEPARATOR = " | "
_ROWS_NAMED = 20
_COLUMNS = Columns(lambda keys: "name" in keys, 'a column "name", and perhaps "aliases", "kind" and "gender"')
_ALSO_WRITTEN = {"organization": "organisation", "male": "he", "m": "he", "female": "she", "f": "she"}


class CastRow(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()
    kind: str | None = None
    gender: str | None = None
    doc_id: str | None = None
    """The document that it is for, or None for all."""


@dataclass(frozen=True)
class Cast:
    rows: tuple[CastRow, ...] = ()
    is_whole: bool = False
    """Whether a name that it lacks was struck out, as in a file that began as the `cast` command's output."""

    @cached_property
    def _by_document(self) -> dict[str | None, list[CastRow]]:
        rows = defaultdict(list)
        for row in self.rows:
            rows[row.doc_id].append(row)
        return dict(rows)

    @cached_property
    def ids(self) -> DocumentIds:
        return DocumentIds(self._by_document, "cast")

    def for_document(self, doc_id: object) -> "Cast":
        """Its own rows, and those for all. Nothing is struck from a document that a cast of others leaves out."""
        known = self.ids.find(doc_id)
        rows = [*self._by_document.get(known or "", ()), *self._by_document.get(None, ())]
        return Cast(_merged(rows), self.is_whole and (known is not None or not self.ids))


def _merged(rows: Iterable[CastRow]) -> tuple[CastRow, ...]:
    """Rows with the same name are one character."""
    merged: dict[tuple[str, bool], CastRow] = {}
    for row in rows:
        first = merged.get(key := (row.name, row.kind == NO_ONE), row)
        aliases = tuple(dict.fromkeys((*first.aliases, *row.aliases)))
        merged[key] = first._replace(aliases=aliases, kind=first.kind or row.kind, gender=first.gender or row.gender)
    return tuple(merged.values())


def _choice(row: FileRow, column: str, allowed: tuple[str, ...]) -> str | None:
    value = cell_text(row.first(column)).lower()
    if (value := _ALSO_WRITTEN.get(value, value)) and value not in allowed:
        raise row.error(f"has the {column} {value!r}. Use {', '.join(allowed)}, or leave it empty.")
    return value or None


def _aliases(cell: object) -> tuple[str, ...]:
    """Commas part them only in a cell that has no bar or semicolon."""
    parts = (
        cell
        if isinstance(cell, list)
        else re.split("[|;]" if re.search("[|;]", cell_text(cell)) else ",", cell_text(cell))
    )
    return tuple(filter(None, map(cell_text, parts)))


def _row(row: FileRow) -> CastRow:
    if not (name := cell_text(row.first("name"))):
        raise row.error(f"has no name. Give it one, or strike it: delete the row, or set its kind to {NO_ONE}.")
    kind, gender = _choice(row, "kind", (*KINDS, NO_ONE)), _choice(row, "gender", GENDERS)
    return CastRow(name, _aliases(row.first("aliases")), kind, gender, cell_text(row.first("doc_id")) or None)


def read_cast(path: Path) -> Cast:
    if not path.is_file():
        raise InputError.at(path, None, "is no file. `spacy narrative cast BOOK --output cast.csv` makes a cast.")
    rows, is_whole = [], False
    for row in read_rows(path, _COLUMNS):
        check_version(row, FORMAT)
        is_whole |= row.name_of("format") is not None
        if any(cell_text(row.first(column)) for column in ("name", "aliases")):
            rows.append(_row(row))
    if not rows:
        raise InputError.at(path, None, "lists no one. Add a row for each character, or leave the cast out.")
    return Cast(tuple(rows), is_whole)


def named_rows(rows: Sequence[CastRow]) -> str:
    names = [f"{row.name} (doc_id {row.doc_id})" if row.doc_id else row.name for row in rows[:_ROWS_NAMED]]
    return ", ".join(names) + (f" and {len(rows) - len(names):,} more" if rows[_ROWS_NAMED:] else "")


def warn_of_unfit(rows: Sequence[CastRow]) -> None:
    if rows:
        message = f"These rows of the cast fit no one: {named_rows(rows)}. Check their aliases against the text."
        warnings.warn(message, NarrativeWarning, stacklevel=2)


def cast_to_bytes(cast: Cast) -> bytes:
    """For a saved pipeline."""
    return json.dumps({"format": FORMAT, **asdict(cast)}).encode()


def cast_from_bytes(data: bytes) -> Cast:
    try:
        fields = json.loads(data)
        if fields["format"] <= FORMAT:
            rows = (CastRow(name, tuple(aliases), *traits) for name, aliases, *traits in fields["rows"])
            return Cast(tuple(rows), fields["is_whole"])
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"This pipeline's cast is damaged ({error!r}). Get a fresh copy.") from None
    raise ModelError("This pipeline's cast is from a later version. Upgrade spacy_narrative.")
