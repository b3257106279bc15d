"""The cells of the one sheet of an xlsx workbook that holds the records."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from .. import limits
from ..errors import InputError, logger
from .headers import TITLE_ROWS, Cells, header_index, no_header
from .rows import BYTES_A_CHARACTER, Columns, column_key
from .sources import Source

_ESCAPED_CONTROL = re.compile(r"_x(000[1-9A-F]|001[0-9A-F])_")
_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml"
_CALCULATE = "Open the workbook in a spreadsheet and save it, which calculates its formulas."


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), str(value))


def _check_cell_sizes(source: Source) -> None:
    """Refuse a huge cell while it is still packed, since openpyxl would hold it several times over."""
    longest = BYTES_A_CHARACTER * limits.MAX_RECORD_CHARS
    for member in source.archive.infolist():
        if member.file_size > longest:
            with source.archive.open(member) as part:
                untagged = 0
                for block in iter(partial(part.read, 2**16), b""):
                    if (untagged := 0 if b"<" in block else untagged + len(block)) > longest:
                        raise source.too_long()


def _is_strict(source: Source) -> bool:
    """openpyxl finds no sheet in this variant of the format."""
    main = "xl/workbook.xml"
    return main in source.archive.namelist() and _STRICT in source.archive.open(main).read(2**12)


def _sheets(source: Source, *, calculated: bool) -> list[Any]:
    import openpyxl

    sheets = list(openpyxl.load_workbook(source.file, read_only=True, data_only=calculated).worksheets)
    for sheet in sheets:
        sheet.reset_dimensions()  # some writers record too small a size, which would hide rows
    return sheets


def _find_records(source: Source, sheets: list[Any], columns: Columns) -> tuple[int, int]:
    """The sheet, and its header's row. A hidden sheet counts only where no visible one has the columns."""
    tops = [[list(map(_cell_text, row)) for row in islice(sheet.values, TITLE_ROWS)] for sheet in sheets]
    headers = {i: index for i, top in enumerate(tops) if (index := header_index(top, columns)) is not None}
    if not headers:
        raise no_header(source, tops, columns)
    first, *others = [i for i in headers if sheets[i].sheet_state == "visible"] or headers
    if others:
        titles = ", ".join(sheets[i].title for i in (first, *others))
        raise source.error(f"has records on several sheets ({titles}). Save one to a file.")
    for hidden in headers.keys() - {first}:
        logger.warning("%s: passing over the hidden sheet %r.", source.name, sheets[hidden].title)
    return first, headers[first]


def _is_needed(header: list[str], place: int, columns: Columns) -> bool:
    """Whether there is no record without a column. Numbered ones, such as a story's sentences, count as one."""
    stems = [column_key(name).rstrip("0123456789") for name in header]
    return not columns.in_row(name for name, stem in zip(header, stems) if [stem] != stems[place : place + 1])


def sheet_cells(source: Source, columns: Columns) -> Iterator[Cells | InputError]:
    """The header, and each row after it."""
    with source.read_as("xlsx workbook"):
        _check_cell_sizes(source)
        if _is_strict(source):
            raise source.error('is a Strict Open XML workbook. Save it as a plain "Excel Workbook", or as CSV.')
        sheets = _sheets(source, calculated=True)
        sheet, top = _find_records(source, sheets, columns)
        # A formula that was never calculated reads as an empty cell, so the formulas are read beside the values.
        rows = enumerate(zip(sheets[sheet].rows, _sheets(source, calculated=False)[sheet].rows), 1)
        header, is_told = list[str](), False
        for number, (values, formulas) in islice(rows, top, None):
            cells = [_cell_text(cell.value) for cell in values]
            if sum(map(len, cells)) > limits.MAX_RECORD_CHARS:
                raise source.too_long(number)
            header = header or cells
            fault = None
            for place, (cell, formula) in enumerate(zip(values, formulas)):
                is_uncalculated = formula.data_type == "f" and cell.value is None and cell.data_type == "n"
                if cell.data_type == "e" and _is_needed(header, place, columns):
                    fault = f"cell {cell.coordinate} holds the error {cell.value}, and no text. Mend it."
                elif is_uncalculated and _is_needed(header, place, columns):
                    fault = f"cell {formula.coordinate} holds a formula with no value. {_CALCULATE}"
                elif is_uncalculated and not is_told:
                    notice = "%s: formulas with no value, as in cell %s, are read as empty. %s"
                    logger.warning(notice, source.name, formula.coordinate, _CALCULATE)
                    is_told = True
            yield source.error(fault, number) if fault else (number, cells)
