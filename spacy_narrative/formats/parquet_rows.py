"""Rows from a Parquet file, with the values that JSON can hold."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .. import limits
from .rows import BYTES_A_CHARACTER, Columns, FileRow
from .sources import Source

_BATCH_BYTES = 2**26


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


def _without_nanoseconds(kind: Any, *, as_text: bool) -> Any:
    """This type, with microseconds or else text wherever it has nanoseconds."""
    import pyarrow
    from pyarrow import types

    fields = [kind.field(i) for i in range(kind.num_fields)]
    changed = [field.with_type(_without_nanoseconds(field.type, as_text=as_text)) for field in fields]
    if changed != fields:
        if types.is_map(kind):
            return pyarrow.map_(*changed[0].type)
        return pyarrow.struct(changed) if types.is_struct(kind) else pyarrow.large_list(changed[0])
    if getattr(kind, "unit", None) != "ns":
        return kind
    if as_text:
        return pyarrow.string()
    if types.is_timestamp(kind):
        return pyarrow.timestamp("us", kind.tz)
    return pyarrow.duration("us") if types.is_duration(kind) else pyarrow.time64("us")


def _values(column: Any) -> list[Any]:
    """Python's times have no nanoseconds, so those that need them become text."""
    import pyarrow

    try:
        return list(column.cast(_without_nanoseconds(column.type, as_text=False)).to_pylist())
    except pyarrow.ArrowInvalid:
        return list(column.cast(_without_nanoseconds(column.type, as_text=True)).to_pylist())


def read_parquet_rows(source: Source, columns: Columns) -> Iterator[FileRow]:
    from pyarrow import parquet

    with source.read_as("Parquet file"):
        table = parquet.ParquetFile(source.file)
        groups = [table.metadata.row_group(i) for i in range(table.num_row_groups)]
        sizes = [group.total_byte_size for group in groups]
        source.check_expansion(sizes, limits.MAX_GZIP_BYTES)
        for group in groups:
            # A list of equal values takes no room until it is read.
            values = sum(group.column(i).num_values for i in range(group.num_columns))
            size = max(group.total_byte_size // BYTES_A_CHARACTER, values)
            if size > max(1, group.num_rows) * limits.MAX_RECORD_CHARS:
                raise source.too_long()
        # A value is stored once however often it occurs, so one row may be as large as its whole group.
        at_once = max(1, min(1000, _BATCH_BYTES // max([1, *sizes])))

        def rows_of(batch: Any) -> list[dict[str, Any]]:
            if batch.nbytes // BYTES_A_CHARACTER > len(batch) * limits.MAX_RECORD_CHARS:
                raise source.too_long()
            return [dict(zip(batch.schema.names, row)) for row in zip(*map(_values, batch.columns))]

        rows = (row for batch in table.iter_batches(at_once, use_threads=False) for row in rows_of(batch))
        if not columns.in_row(table.schema_arrow.names):
            raise columns.missing(source.name, list(islice(rows, 3)) or [dict.fromkeys(table.schema_arrow.names)])
        for number, fields in enumerate(map(_as_json, rows), 1):
            if sum(len(value) for value in fields.values() if isinstance(value, str)) > limits.MAX_RECORD_CHARS:
                raise source.too_long(number)
            yield FileRow(source.name, number, fields)
