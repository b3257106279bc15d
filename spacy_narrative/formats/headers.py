"""Finding a table's header below any title, and pairing it with the rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

from ..errors import InputError, logger
from .rows import Columns, FileRow, column_key
from .sources import Source

TITLE_ROWS = 50
Cells = tuple[int, list[str]]
"""A row's line, and its cells."""
_NAME = re.compile(r"(?:[^\W\d]|[_#%])\S{0,40}(?: \S{1,20}){0,3}(?<![.!?:\"”])")


def _width(cells: list[str]) -> int:
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _is_names(cells: list[str]) -> bool:
    """Whether a row could name several columns. pandas leaves the first, its index, with no name."""
    names = [cell.strip() for cell in cells[: _width(cells)]]
    names = names[1:] if names[:1] == [""] else names
    return len(names) > 1 and all(map(_NAME.fullmatch, names))


def header_index(rows: Sequence[list[str]], columns: Columns) -> int | None:
    """Which of a table's first rows is the header with these columns."""
    for index, cells in enumerate(rows):
        if columns.in_row(cells):
            return None if _is_data(rows, index, columns) else index
    return None


def _is_data(rows: Sequence[list[str]], index: int, columns: Columns) -> bool:
    """Whether a cell that reads "text" is a value: another header stands above it, and the prose is not below it."""
    cells = rows[index]
    places = [place for place, cell in enumerate(cells) if columns.in_row([cell])]
    if not places or not any(_is_names(row) and _width(row) >= _width(cells) for row in rows[:index]):
        return False
    words = Counter[int]()
    for row in rows[index + 1 :]:
        words.update({place: len(cell.split()) - 1 for place, cell in enumerate(row) if cell.strip()})
    has_prose_below = any(words[place] for place in places)
    return not (has_prose_below and (_is_names(cells) or words.most_common(1)[0][0] in places))


def no_header(source: Source, readings: Sequence[Sequence[list[str]]], columns: Columns) -> InputError:
    """The error for a table without the columns. It lists those of the likeliest header in any reading."""
    places = [(rows, index) for rows in readings for index in range(len(rows)) if _width(rows[index])]
    if not places:
        return columns.missing(source.name, [{}])

    def likelihood(place: tuple[Sequence[list[str]], int]) -> tuple[int, int, int]:
        cells = place[0][place[1]]
        return _width(cells) * _is_names(cells), -place[1], _width(cells)

    rows, index = max(places, key=likelihood)
    names = [cell.strip() for cell in rows[index]]
    sample = [
        {name: cell for name, cell in zip(names, cells + [""] * len(names)) if name} for cells in rows[index + 1 :]
    ]
    return columns.missing(source.name, sample or [dict.fromkeys(filter(None, names))])


def with_header(
    source: Source, rows: Iterator[Cells | InputError], columns: Columns, *, short_rows_are_usual: bool = False
) -> Iterator[FileRow | InputError]:
    """The rows after the first, which is the header."""
    header_line, cells = cast(Cells, next(rows))
    header = [cell.strip() for cell in cells[: _width(cells)]]
    by_key: dict[str, list[str]] = {}
    for name in filter(None, header):
        by_key.setdefault(column_key(name) or name, []).append(name)
    for key, names in by_key.items():
        if len(names) > 1 and (key not in names or len(set(names)) < len(names)):
            raise source.error(f"two columns are named {key!r}. Rename or remove one.", header_line)
    advice = "Quote any field that holds the delimiter or a line break."
    for row in rows:
        if isinstance(row, InputError):
            yield row
            continue
        line, cells = row
        filled = _width(cells)
        if not filled or (filled == len(header) and [cell.strip() for cell in cells[:filled]] == header):
            continue
        if filled > len(header):
            yield source.error(f"has more fields than the header's {len(header)}. {advice}", line)
            continue
        if len(cells) < len(header) and not short_rows_are_usual:
            if not columns.in_row(header[: len(cells)]):
                yield source.error(f"has only {len(cells)} of the header's {len(header)} fields. {advice}", line)
                continue
            notice = "%s, line %d: has fewer fields than the header. Those that a row lacks are read as empty."
            logger.warning(notice, source.name, line)
            short_rows_are_usual = True
        cells += [""] * (len(header) - len(cells))
        yield FileRow(source.name, line, {name: cell for name, cell in zip(header, cells) if name})
