"""The record that every table and JSON reader yields, and the columns that a caller needs of it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..errors import InputError

BYTES_A_CHARACTER = 3
"""At most, in prose."""
_LONGEST_NAME = 200
_NAMES_SHOWN = 20


@lru_cache(maxsize=1024)
def column_key(header: str) -> str:
    """A header without case, spaces or punctuation: "Input Sentence_1" gives "inputsentence1"."""
    return re.sub(r"[\W_]+", "", header).lower()


@dataclass
class FileRow:
    source: str
    line: int
    fields: dict[str, Any]

    @cached_property
    def names_by_key(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.fields:
            names.setdefault(column_key(name), []).append(name)
        return names

    def name_of(self, wanted: str) -> str | None:
        """The column that `wanted` means: the one with that very name, or else the one that is most like it."""
        if wanted in self.fields:
            return wanted
        alike = self.names_by_key.get(column_key(wanted), [])
        names = [name for name in alike if name.strip().lower() == wanted.lower()] or alike
        if len(names) > 1:
            raise self.error(f"{names[0]!r} and {names[1]!r} could both be {wanted}. Rename or remove one.")
        return names[0] if names else None

    def first_filled(self, *wanted: str) -> str | None:
        """The name of the first of these columns that is filled in."""
        for name in filter(None, map(self.name_of, wanted)):
            value = self.fields[name]
            if value is not None and not (isinstance(value, str) and not value.strip()):
                return name
        return None

    def first(self, *wanted: str) -> Any:
        """The value in the first of these columns that is filled in, else None."""
        name = self.first_filled(*wanted)
        return None if name is None else self.fields[name]

    def error(self, problem: str) -> InputError:
        return InputError.at(self.source, self.line, problem)


def cell_text(value: object) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    text = " ".join(str("" if value is None or value != value else value).split())  # pandas gives NaN for a gap
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def check_version(row: FileRow, latest: int) -> None:
    if (version := cell_text(row.first("format"))).isdecimal() and int(version[:9]) > latest:
        raise row.error(f"has format {version}, and this version reads up to {latest}. Upgrade spacy_narrative.")


class MissingColumns(InputError):
    """A table with no header that has the columns asked for."""


class Columns(NamedTuple):
    """How to tell a table's header from a title above it, and what to say when there is none."""

    match: Callable[[set[str]], bool]
    description: str
    option: str | None = None
    """The option with which the user can name the column of prose."""

    def in_row(self, cells: Iterable[str]) -> bool:
        return self.match({column_key(cell) for cell in cells if len(cell) < _LONGEST_NAME})

    def advice(self, rows: Sequence[dict[str, Any]]) -> str:
        """What is needed and what these rows have, with the column of most words as a suggestion."""
        names = list(rows[0])
        shown = ", ".join(name[:40] for name in names[:_NAMES_SHOWN]) + ("..." if names[_NAMES_SHOWN:] else "")
        advice = f"It needs {self.description}, and has: {shown or 'nothing'}."
        if not (self.option and names):
            return advice
        texts = {name: "".join(row[name] for row in rows if isinstance(row.get(name), str)) for name in names}
        best = max(names, key=lambda name: (texts[name].count(" "), len(texts[name])))[:_LONGEST_NAME]
        return f"{advice} Name the right one, as in {self.option} {best if best.isidentifier() else repr(best)}."

    def missing(self, name: str, rows: Sequence[dict[str, Any]]) -> InputError:
        return MissingColumns.at(name, None, f"no header row has the right columns. {self.advice(rows)}")
