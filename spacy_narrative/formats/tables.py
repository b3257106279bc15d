"""Rows from any file that people keep records in: CSV, TSV, xlsx, Parquet, JSON lines or JSON."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from .delimited import delimited_cells, starts_with_header
from .headers import with_header
from .json_rows import read_json_rows
from .kinds import kind_of
from .parquet_rows import read_parquet_rows
from .rows import Columns, FileRow, MissingColumns
from .sources import Source, open_source
from .workbooks import sheet_cells

__all__ = ["Columns", "MissingColumns", "or_raise", "read_rows", "rows_in", "scan_rows"]

T = TypeVar("T")


def rows_in(source: Source, columns: Columns) -> Iterator[FileRow | InputError]:
    """Each record, or the error in its place where the rest of the file can still be read."""
    kind = kind_of(source)
    if kind == "xlsx":
        yield from with_header(source, sheet_cells(source, columns), columns, short_rows_are_usual=True)
    elif kind == "parquet":
        yield from read_parquet_rows(source, columns)
    elif kind in ("epub", "docx", "html"):
        raise MissingColumns.at(source.name, None, f"is {kind.upper()}, and no table. It needs {columns.description}.")
    elif source.head.startswith(("{", "[{")) or (kind == "json" and not starts_with_header(source, columns)):
        yield from read_json_rows(source)
    elif source.head:
        yield from with_header(source, delimited_cells(source, columns), columns)


def scan_rows(path: Path, columns: Columns, encoding: str | None = None) -> Iterator[FileRow | InputError]:
    with open_source(path, encoding) as source:
        yield from rows_in(source, columns)


def or_raise(items: Iterable[T | InputError]) -> Iterator[T]:
    for item in items:
        if isinstance(item, InputError):
            raise item
        yield item


def read_rows(path: Path, columns: Columns, encoding: str | None = None) -> Iterator[FileRow]:
    """Each record, stopping at the first bad one."""
    return or_raise(scan_rows(path, columns, encoding))
