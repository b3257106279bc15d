"""Writing flat rows, and graphs, in the format that a file's name gives."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import InputError
from .cast import SEPARATOR
from .files import atomic, write_jsonl

TABLES = (".csv", ".jsonl", ".parquet")
GRAPHS = (".graphml", ".gexf")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
Row = dict[str, Any]


def check_format(path: Path | None, suffixes: Sequence[str]) -> None:
    if path is not None and path.suffix.lower() not in suffixes:
        raise InputError.at(path, None, f"names no format. End the name in one of: {', '.join(suffixes)}.")


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    value = SEPARATOR.join(map(str, value)) if isinstance(value, list) else value
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(
    path: Path | None, rows: Callable[[], Iterable[Row]], columns: Sequence[str], line_end: str = "\r\n"
) -> None:
    """Write to a file, or with no path to standard output. `rows` starts anew each time, so none need be held."""

    def cells() -> Iterable[Iterable[Any]]:
        return chain([columns], ([_cell(row.get(column)) for column in columns] for row in rows()))

    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")  # or Windows would add a second carriage return
        csv.writer(sys.stdout, lineterminator=line_end).writerows(cells())
        return
    # Without the byte-order mark, Excel misreads all that is not ASCII.
    is_ascii = all(str(cell).isascii() for row in cells() for cell in row)
    with path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator=line_end).writerows(cells())


def write_parquet(path: Path, tables: Any, schema: Any = None) -> None:
    """Write a pyarrow table, or with `schema` any number of them."""
    from pyarrow import parquet

    with parquet.ParquetWriter(path, tables.schema if schema is None else schema, write_page_checksum=True) as writer:
        for table in [tables] if schema is None else tables:
            writer.write_table(table)


def write_rows(path: Path, rows: Sequence[Row], columns: Sequence[str]) -> None:
    if path.suffix.lower() == ".jsonl":
        write_jsonl(path, ({column: row[column] for column in columns} for row in rows))
        return
    with atomic(path) as draft:
        if path.suffix.lower() == ".parquet":
            import pyarrow

            write_parquet(draft, pyarrow.table({column: [row[column] for row in rows] for column in columns}))
        else:
            write_csv(draft, lambda: rows, columns)


def write_graph(path: Path, graph: Any) -> None:
    import networkx

    for _, traits in graph.nodes(data=True):
        traits.update(
            {name: _NOT_IN_XML.sub("\ufffd", value) for name, value in traits.items() if isinstance(value, str)}
        )
    with atomic(path) as draft:
        (networkx.write_gexf if path.suffix.lower() == ".gexf" else networkx.write_graphml)(graph, draft)
