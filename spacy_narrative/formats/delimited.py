"""The cells of CSV and TSV files. The delimiter is the one that gives the header."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from .. import limits
from .headers import TITLE_ROWS, Cells, header_index, no_header
from .rows import Columns
from .sources import Source

_QUOTED = re.compile(r'"((?:[^"]++|"")*+)("?)')
_HEADER_CHARS = 100_000


class _Lines:
    """A file's lines. Those that the current row took are kept, so that they can be read again in another way."""

    def __init__(self, source: Source, first: int) -> None:
        self._source, self._lines, self._again = source, islice(source.lines(), first - 1, None), deque[str]()
        self.number, self._size = first, 0
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._lines)[1])
        self._size += len(self.taken[-1])
        if self._size > limits.MAX_RECORD_CHARS or len(self.taken) > limits.MAX_ROW_LINES:
            bounds = f"{limits.MAX_RECORD_CHARS:,} characters or {limits.MAX_ROW_LINES:,} lines"
            raise self._source.error(
                f"this row runs past the limit of {bounds}. Check its quotation marks.", self.number
            )
        return self.taken[-1]

    def end_row(self, lines: int) -> None:
        """Close a row of this many lines, and put back any others."""
        self._again.extendleft(reversed(self.taken[lines:]))
        self.number, self._size, self.taken = self.number + lines, 0, []


def starts_with_header(source: Source, columns: Columns) -> bool:
    first = source.head.partition("\n")[0]
    return not first.startswith(("{", "[")) and columns.in_row(re.split("[,;\t]", first))


def delimited_cells(source: Source, columns: Columns) -> Iterator[Cells]:
    """The header, and each row after it."""
    csv.field_size_limit(limits.MAX_RECORD_CHARS)
    top = [line[:_HEADER_CHARS] for _, line in islice(source.lines(), TITLE_ROWS)]
    readings = {
        sign: [next(csv.reader([line], delimiter=sign, skipinitialspace=True)) for line in top]
        for sign in ("\t,;|" if source.suffix == ".tsv" else ",\t;|")
    }
    found = {sign: index for sign, rows in readings.items() if (index := header_index(rows, columns)) is not None}
    if not found:
        raise no_header(source, list(readings.values()), columns)
    delimiter = min(found, key=lambda sign: (found[sign], -len(readings[sign][found[sign]])))
    index = found[delimiter]
    header = readings[delimiter][index]
    yield index + 1, header
    is_padded = f"{delimiter} " in top[index]
    lines = _Lines(source, index + 2)
    for line in lines:
        number = lines.number
        if delimiter == "\t":
            yield number, _tab_row(source, line, lines, len(header), is_padded)
        else:
            yield number, _quoted_row(source, lines, delimiter, is_padded)


def _parse(lines: _Lines, delimiter: str, is_padded: bool) -> list[str] | None:
    """The row that starts at the line just taken, by CSV's rules. None if its quotation marks break them."""
    lines.end_row(0)
    try:
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    if is_padded or not any(line[0] == " " or f"{delimiter} " in line for line in lines.taken):
        return cells
    # A cell keeps its leading spaces, so that offsets index it, unless they stand before its opening quote.
    spaced = next(csv.reader(lines.taken, delimiter=delimiter))
    return spaced if [cell.lstrip(" ") for cell in spaced] == [cell.lstrip(" ") for cell in cells] else cells


def _quoted_row(source: Source, lines: _Lines, delimiter: str, is_padded: bool) -> list[str]:
    cells = _parse(lines, delimiter, is_padded)
    if cells is None:
        problem = 'a quotation mark is unbalanced. Wrap the field in "..." and double each " inside it.'
        raise source.error(problem, lines.number)
    lines.end_row(len(lines.taken))
    return cells


def _tab_row(source: Source, line: str, lines: _Lines, width: int, is_padded: bool) -> list[str]:
    """Tab-separated files come both with CSV quoting and with none, where dialogue opens a field with a quote."""
    cells = line.rstrip("\r\n").split("\t")
    if len(cells) != width:
        return _quoted_row(source, lines, "\t", is_padded)
    quoted = [_QUOTED.fullmatch(cell) for cell in cells]
    if any(match and not match[2] for match in quoted):
        joined = _parse(lines, "\t", is_padded)
        if joined is not None and len(joined) == width:
            if width > 1 and all(other.count("\t") == width - 1 for other in lines.taken if other.strip()):
                last = lines.number + len(lines.taken) - 1
                problem = f"a quotation mark opens here and closes on line {last}, so this is one row or several."
                raise source.error(f"{problem} Save the table as CSV or xlsx.", lines.number)
            lines.end_row(len(lines.taken))
            return joined
    lines.end_row(1)
    return [match[1].replace('""', '"') if match and match[2] else cell for match, cell in zip(quoted, cells)]
