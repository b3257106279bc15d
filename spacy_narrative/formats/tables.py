"""Rows from any file that people keep records in: CSV, TSV, xlsx, Parquet, JSON lines or JSON."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from .. import limits
from ..errors import InputError
from .delimited import delimited_cells, starts_with_header
from .headers import TITLE_ROWS, Cells, header_index, no_header, with_header
from .json_rows import read_json_rows
from .kinds import kind_of
from .rows import Columns, FileRow, MissingColumns
from .sources import Source, open_source

__all__ = ["Columns", "MissingColumns", "or_raise", "read_rows", "rows_in", "scan_rows"]

T = TypeVar("T")
_ESCAPED_CONTROL = re.compile(r"_x(000[1-9A-F]|001[0-9A-F])_")
_PARQUET_BATCH_BYTES = 2**26
_BYTES_A_CHARACTER = 3
"""At most, in prose."""


def rows_in(source: Source, columns: Columns) -> Iterator[FileRow | InputError]:
    """Each record, or the error in its place where the rest of the file can still be read."""
    kind = kind_of(source)
    if kind == "xlsx":
        yield from with_header(source, _sheet_cells(source, columns), columns, short_rows_are_usual=True)
    elif kind == "parquet":
        yield from _parquet_rows(source, columns)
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


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), str(value))


def _check_cell_sizes(source: Source) -> None:
    """Refuse a huge cell while it is still packed, since openpyxl would hold it several times over."""
    longest = _BYTES_A_CHARACTER * limits.MAX_RECORD_CHARS
    for member in source.archive.infolist():
        if member.file_size > longest:
            with source.archive.open(member) as part:
                untagged = 0
                for block in iter(partial(part.read, 2**16), b""):
                    if (untagged := 0 if b"<" in block else untagged + len(block)) > longest:
                        raise source.too_long()


def _sheet_cells(source: Source, columns: Columns) -> Iterator[Cells]:
    import openpyxl

    with source.read_as("xlsx workbook"):
        _check_cell_sizes(source)
        tops, found = [], []
        for sheet in openpyxl.load_workbook(source.file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers record too small a size, which would hide rows
            tops.append([list(map(_cell_text, row)) for row in islice(sheet.values, TITLE_ROWS)])
            if (index := header_index(tops[-1], columns)) is not None:
                found.append((sheet, index))
        if not found:
            raise no_header(source, tops, columns)
        if len(found) > 1:
            titles = ", ".join(sheet.title for sheet, _ in found)
            raise source.error(f"has records on several sheets ({titles}). Save one to a file.")
        [(sheet, index)] = found
        for number, row in islice(enumerate(sheet.values, 1), index, None):
            cells = list(map(_cell_text, row))
            if sum(map(len, cells)) > limits.MAX_RECORD_CHARS:
                raise source.too_long(number)
            yield number, cells


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, str | int) else str(value)


def _parquet_rows(source: Source, columns: Columns) -> Iterator[FileRow]:
    from pyarrow import parquet

    with source.read_as("Parquet file"):
        table = parquet.ParquetFile(source.file)
        groups = [table.metadata.row_group(i) for i in range(table.num_row_groups)]
        sizes = [group.total_byte_size for group in groups]
        source.check_expansion(sizes, limits.MAX_GZIP_BYTES)
        for group in groups:
            # A list of equal values takes no room until it is read.
            values = sum(group.column(i).num_values for i in range(group.num_columns))
            size = max(group.total_byte_size // _BYTES_A_CHARACTER, values)
            if size > max(1, group.num_rows) * limits.MAX_RECORD_CHARS:
                raise source.too_long()
        # A value is stored once however often it occurs, so one row may be as large as its whole group.
        at_once = max(1, min(1000, _PARQUET_BATCH_BYTES // max([1, *sizes])))

        def rows_of(batch: Any) -> list[dict[str, Any]]:
            if batch.nbytes // _BYTES_A_CHARACTER > len(batch) * limits.MAX_RECORD_CHARS:
                raise source.too_long()
            return list(batch.to_pylist())

        rows = (row for batch in table.iter_batches(at_once, use_threads=False) for row in rows_of(batch))
        if not columns.in_row(table.schema_arrow.names):
            raise columns.missing(source.name, list(islice(rows, 3)) or [dict.fromkeys(table.schema_arrow.names)])
        for number, fields in enumerate(map(_as_json, rows), 1):
            if sum(len(value) for value in fields.values() if isinstance(value, str)) > limits.MAX_RECORD_CHARS:
                raise source.too_long(number)
            yield FileRow(source.name, number, fields)
