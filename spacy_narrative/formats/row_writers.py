"""Writing flat rows, and graphs, in the format that a file's name gives."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from .cast import SEPARATOR
from .files import atomic, json_line, write_text
from .writers import as_text_cell

TABLES = (".csv", ".jsonl", ".parquet")
GRAPHS = (".graphml", ".gexf")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
Row = dict[str, Any]


def check_format(path: Path | None, suffixes: Sequence[str]) -> None:
    if path is not None and path.suffix.lower() not in suffixes:
        raise InputError.at(path, None, f"names no format. End the name in one of: {', '.join(suffixes)}.")


def csv_text(rows: Iterable[Row], columns: Sequence[str]) -> str:
    def cell(value: Any) -> Any:
        return as_text_cell(SEPARATOR.join(map(str, value)) if isinstance(value, list) else value)

    writer = csv.writer(text := io.StringIO())
    writer.writerows([columns, *([cell(row[column]) for column in columns] for row in rows)])
    return text.getvalue()


def write_rows(path: Path, rows: Sequence[Row], columns: Sequence[str]) -> None:
    if path.suffix.lower() == ".parquet":
        import pyarrow
        from pyarrow import parquet

        with atomic(path) as draft:
            parquet.write_table(pyarrow.table({column: [row[column] for row in rows] for column in columns}), draft)
    elif path.suffix.lower() == ".jsonl":
        write_text(path, "".join(json_line({column: row[column] for column in columns}) for row in rows))
    else:
        text = csv_text(rows, columns)
        write_text(path, text if text.isascii() else f"\ufeff{text}")  # without the mark, Excel misreads accents


def write_graph(path: Path, graph: Any) -> None:
    import networkx

    for _, traits in graph.nodes(data=True):
        traits.update({name: _NOT_IN_XML.sub("\ufffd", own) for name, own in traits.items() if isinstance(own, str)})
    with atomic(path) as draft:
        (networkx.write_gexf if path.suffix.lower() == ".gexf" else networkx.write_graphml)(graph, draft)
