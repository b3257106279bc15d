"""Writing event records as JSON lines, CSV, Parquet or a DocBin."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import DocBin
from spacy.util import minibatch

from ..errors import InputError
from ..formats.files import json_line
from .records import FLAGS, HEADS, ROLES, VECTORS

Payloads = Callable[[], Iterable[bytes]]
"""Gives the packed records from the start, each time it is called."""
_ROW_GROUP = 2000
_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")


def as_text_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_risky = isinstance(value, str) and (
        value.startswith(_FORMULA_STARTS) or value.lstrip().startswith(_FORMULA_STARTS)
    )
    return f"'{value}" if is_risky else value


def _records(payloads: Iterable[bytes]) -> Iterator[Any]:
    return map(srsly.msgpack_loads, payloads)


def _plain(record: dict[str, Any]) -> dict[str, Any]:
    vectors = {name: record[name].astype(float).round(6).tolist() for name in VECTORS if name in record}
    return {**record, "meta": json.loads(record["meta"]), **vectors}


def json_lines(payloads: Iterable[bytes]) -> Iterator[str]:
    return (json_line(_plain(record)) for record in _records(payloads))


def _write_jsonl(path: Path, payloads: Payloads, vectors: bool) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json_lines(payloads()))


def _csv_row(record: dict[str, Any]) -> dict[str, Any]:
    def describe(span: dict[str, Any]) -> str:
        return f"{span['preposition']}={span['text']}" if "preposition" in span else str(span["text"])

    row = {name: value for name, value in record.items() if name != "meta"}
    row.update({head: record[head] and record[head]["text"] for head in HEADS})
    row.update({role: " | ".join(map(describe, record[role])) for role in ROLES})
    for role in ROLES:
        row[f"{role[:-1]}_characters"] = " | ".join(span["character"] for span in record[role] if span["character"])
    row["characters"] = " | ".join(record["characters"])
    row.update({f"meta_{key}": value for key, value in record["meta"].items()})
    return {
        name: as_text_cell(json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value)
        for name, value in row.items()
    }


def _write_csv(path: Path, payloads: Payloads, vectors: bool) -> None:
    meta = dict.fromkeys(f"meta_{key}" for record in _records(payloads()) for key in json.loads(record["meta"]))
    characters = ["characters", *(f"{role[:-1]}_characters" for role in ROLES)]
    columns = [
        "format",
        "doc_id",
        "lemma",
        "kind",
        "text",
        "start",
        "end",
        *HEADS,
        *ROLES,
        *FLAGS,
        *characters,
    ]
    columns += ["sentence", "sentence_start", *meta, *(VECTORS if vectors else ())]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(_csv_row(_plain(record)) for record in _records(payloads()))


def _write_parquet(path: Path, payloads: Payloads, vectors: bool) -> None:
    import pyarrow
    from pyarrow import parquet

    text, number = pyarrow.string(), pyarrow.int64()
    place = [("text", text), ("start", number), ("end", number)]
    span = [*place, ("head", text), ("character", text)]
    schema = pyarrow.schema(
        [
            *[("format", number), ("doc_id", text), ("lemma", text), ("kind", text), *place],
            *((head, pyarrow.struct(place)) for head in HEADS),
            *((role, pyarrow.list_(pyarrow.struct(span))) for role in ("agents", "patients")),
            ("obliques", pyarrow.list_(pyarrow.struct([("preposition", text), *span]))),
            *((flag, pyarrow.bool_()) for flag in FLAGS),
            *[
                ("characters", pyarrow.list_(text)),
                ("sentence", text),
                ("sentence_start", number),
                ("meta", text),
            ],
            *((name, pyarrow.list_(pyarrow.float32())) for name in VECTORS if vectors),
        ]
    )
    with parquet.ParquetWriter(path, schema) as writer:
        for records in minibatch(_records(payloads()), _ROW_GROUP):
            writer.write_table(pyarrow.Table.from_pylist(records, schema))


def _write_docbin(path: Path, payloads: Payloads, vectors: bool) -> None:
    docs = DocBin(store_user_data=True)
    for payload in payloads():
        docs.merge(DocBin(store_user_data=True).from_bytes(payload))
    docs.to_disk(path)


DOCBIN = ".spacy"
_WRITERS = {".jsonl": _write_jsonl, ".csv": _write_csv, ".parquet": _write_parquet, DOCBIN: _write_docbin}


def writer_for(path: Path) -> Callable[[Path, Payloads, bool], None]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError.at(path, None, f"names no format. End the name in one of: {', '.join(_WRITERS)}.")
    return _WRITERS[path.suffix.lower()]
