"""Rows from any file that people keep records in: CSV, TSV, xlsx, JSON lines or JSON."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from .. import limits
from ..errors import InputError
from .json_rows import read_json_document, read_json_lines
from .rows import Row, column_key
from .sources import bounded_lines, decode, open_bytes, source_name, too_long

_TITLE_ROWS = 50
Cells = tuple[int, list[str]]


class Columns(NamedTuple):
    """How to tell a table's header from a title above it, and what to say when there is none."""

    match: Callable[[set[str]], bool]
    description: str

    def in_row(self, cells: Iterable[str]) -> bool:
        return self.match({column_key(cell) for cell in cells if len(cell) < 200})

    def missing(self, name: str) -> InputError:
        return InputError.at(name, None, f"no header row was found. It needs {self.description}.")


def scan_rows(path: Path, columns: Columns) -> Iterator[Row | InputError]:
    """Each record, or the error in its place where the rest of the file can still be read."""
    name = source_name(path)
    with open_bytes(path) as file:
        magic = file.read(4)
        if magic == b"PK\x03\x04":
            yield from _with_header(_sheet_cells(file, name, columns), name, columns)
            return
        if magic == b"\xd0\xcf\x11\xe0":
            raise InputError.at(name, None, "is in the old Office format. Save it as xlsx or CSV.")
        text = decode(file, name)
        head = text.read(4096).lstrip()
        text.seek(0)
        if re.match(r"\[\s*[{\[\]]|\{[ \t]*[\r\n]", head):
            yield from read_json_document(text, name)
        elif head.startswith("{") or {".jsonl", ".ndjson"} & set(path.suffixes):
            yield from read_json_lines(text, name)
        elif head:
            yield from _with_header(_delimited_cells(text, name, columns), name, columns)


def read_rows(path: Path, columns: Columns) -> Iterator[Row]:
    """Each record, stopping at the first bad one."""
    for row in scan_rows(path, columns):
        if isinstance(row, InputError):
            raise row
        yield row


def _delimited_cells(text: IO[str], name: str, columns: Columns) -> Iterator[Cells]:
    csv.field_size_limit(limits.MAX_RECORD_CHARS)
    lines = bounded_lines(text, name)
    for number, header in enumerate(islice(lines, _TITLE_ROWS), 1):
        readings = {sign: next(csv.reader([header], delimiter=sign, skipinitialspace=True)) for sign in ",\t;|"}
        if signs := [sign for sign, cells in readings.items() if columns.in_row(cells)]:
            delimiter = max(signs, key=lambda sign: len(readings[sign]))
            yield number, readings[delimiter]
            split = _split_tabs if delimiter == "\t" else _split_quoted
            yield from split(enumerate(lines, number + 1), name, delimiter, len(readings[delimiter]))
            return


def _split_quoted(lines: Iterator[tuple[int, str]], name: str, delimiter: str, width: int) -> Iterator[Cells]:
    def continued(line: str) -> Iterator[str]:
        yield line
        yield from (line for _, line in lines)

    for number, line in lines:
        try:
            yield (
                number,
                next(csv.reader(continued(line), delimiter=delimiter, skipinitialspace=True, strict=True)),
            )
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(name, number) from None
            problem = 'a quotation mark is unbalanced. Wrap the field in "..." and double each " inside it.'
            raise InputError.at(name, number, problem) from None


def _split_tabs(lines: Iterator[tuple[int, str]], name: str, delimiter: str, width: int) -> Iterator[Cells]:
    """Tab-separated files come both with CSV quoting and with none, where dialogue opens a field with a quote."""
    for number, line in lines:
        cells = line.rstrip("\r\n").split(delimiter)
        open_ended = re.fullmatch(r'"(?:[^"]|"")*', cells[-1])
        if len(cells) == width and not open_ended:
            whole = (re.fullmatch(r'"((?:[^"]|"")*)"', cell) for cell in cells)
            yield (
                number,
                [match[1].replace('""', '"') if match else cell for match, cell in zip(whole, cells)],
            )
        else:
            rest = (pair for part in ([(number, line)], lines) for pair in part)
            yield next(_split_quoted(rest, name, delimiter, width))


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _sheet_cells(file: IO[bytes], name: str, columns: Columns) -> Iterator[Cells]:
    import openpyxl

    allowed = limits.allowed_expansion(file.seek(0, 2), limits.MAX_XLSX_BYTES)
    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > allowed:
            raise InputError.at(name, None, f"expands past the limit of {allowed:,} bytes. Save it as CSV.")
        sheets = []
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers record too small a size, which would hide rows
            if any(columns.in_row(map(_cell_text, row)) for row in islice(sheet.values, _TITLE_ROWS)):
                sheets.append(sheet)
        if len(sheets) > 1:
            titles = ", ".join(sheet.title for sheet in sheets)
            raise InputError.at(name, None, f"has records on several sheets ({titles}). Save one to a file.")
        for number, row in enumerate(sheets[0].values if sheets else [], 1):
            yield number, [_cell_text(value) for value in row]
    except InputError:
        raise
    except Exception as error:  # a damaged workbook can fail anywhere in the zip and XML libraries
        raise InputError.at(name, None, f"is not a readable xlsx workbook ({error}). Save it again.") from None


def _with_header(rows: Iterator[Cells], name: str, columns: Columns) -> Iterator[Row | InputError]:
    found = next(((line, cells) for line, cells in rows if columns.in_row(cells)), None)
    if found is None:
        raise columns.missing(name)
    header = [cell.strip() for cell in found[1]]
    keys = [key for key in map(column_key, header) if key]
    if len(set(keys)) < len(keys):
        repeated = next(key for key in keys if keys.count(key) > 1)
        raise InputError.at(name, found[0], f"two columns are named {repeated!r}. Rename or remove one.")
    width = max(number for number, title in enumerate(header, 1) if title)
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            problem = f"has more fields than the header's {width}. Quote any field that holds the delimiter."
            yield InputError.at(name, line, problem)
        elif any(cell.strip() for cell in cells) and [cell.strip() for cell in cells] != header:
            cells += [""] * (width - len(cells))
            yield Row(name, line, {title: cell for title, cell in zip(header, cells) if title})
