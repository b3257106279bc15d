"""Writing event records as JSON lines, CSV, Parquet or a DocBin."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import DocBin
from spacy.util import minibatch

from .exported import CLAUSES, FLAGS, HEADS, PHRASES, ROLES, SITUATION, TIMING, VECTORS, ExportedEvent, ExportedRole
from .files import json_line
from .readings import DOCBIN
from .row_writers import check_format, write_csv, write_parquet

Records = Callable[[], Iterable[ExportedEvent]]
"""Gives the records from the start, each time it is called."""
Writer = Callable[[Path, Records, Sequence[str]], None]
"""Also takes the optional fields that the records have, since a table names its columns even when it is empty."""
_ROW_GROUP = 2000


def _vectors(record: ExportedEvent) -> dict[str, list[float]]:
    return {name: record[name].astype(float).round(6).tolist() for name in VECTORS if name in record}


def json_lines(records: Iterable[ExportedEvent]) -> Iterator[str]:
    return (json_line({**record, **_vectors(record)}) for record in records)


def _write_jsonl(path: Path, records: Records, optional: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(json_lines(records()))


def _csv_row(record: ExportedEvent) -> dict[str, object]:
    def describe(span: ExportedRole) -> str:
        return f"{span['preposition']}={span['text']}" if "preposition" in span else span["text"]

    row: dict[str, object] = {name: value for name, value in record.items() if name != "meta"}
    row.update(_vectors(record))
    row.update({head: word["text"] if (word := record[head]) else None for head in HEADS})
    row.update({name: span["text"] if (span := record[name]) else None for name in PHRASES})
    row.update({name: " | ".join(clause["lemma"] for clause in record[name]) for name in CLAUSES})
    for role in ROLES:
        row[role] = " | ".join(map(describe, record[role]))
        row[f"{role[:-1]}_characters"] = " | ".join(span["character"] for span in record[role] if span["character"])
        ids = (str(span["character_id"]) for span in record[role] if span["character"])
        row[f"{role[:-1]}_character_ids"] = " | ".join(ids)
        confidences = (span["character_confidence"] for span in record[role] if span["character"])
        row[f"{role[:-1]}_character_confidences"] = " | ".join(str(each) for each in confidences if each is not None)
    row["characters"] = " | ".join(record["characters"])
    row["character_ids"] = " | ".join(map(str, record["character_ids"]))
    row.update({f"meta_{key}": value for key, value in record["meta"].items()})
    return {
        name: json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
        for name, value in row.items()
    }


def _write_csv(path: Path, records: Records, optional: Sequence[str]) -> None:
    meta = dict.fromkeys(f"meta_{key}" for record in records() for key in record["meta"])
    columns = ["format", "doc_id", "lemma", "kind", "text", "start", "end", *HEADS, *ROLES, *FLAGS]
    columns += ["characters", *(f"{role[:-1]}_characters" for role in ROLES), "sentence", "sentence_start"]
    columns += [*meta, *optional, "sentence_is_excerpt", *PHRASES, "content", "weights"]
    columns += ["character_ids", *(f"{role[:-1]}_character_ids" for role in ROLES), *SITUATION]
    columns += [f"{role[:-1]}_character_confidences" for role in ROLES]
    columns += [*TIMING, "causes", "effects"]
    write_csv(path, lambda: map(_csv_row, records()), columns)


def event_schema(optional: Sequence[str] = ()) -> Any:
    """`meta` is JSON text."""
    import pyarrow

    text, number, real = pyarrow.string(), pyarrow.int64(), pyarrow.float64()
    place = [("text", text), ("start", number), ("end", number)]
    span = [*place, ("head", text), ("character", text), ("character_id", number), ("character_confidence", real)]
    clauses = pyarrow.list_(pyarrow.struct([("lemma", text), *place]))
    return pyarrow.schema(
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
            *((name, pyarrow.list_(pyarrow.float32()) if name in VECTORS else text) for name in optional),
            ("sentence_is_excerpt", pyarrow.bool_()),
            *((name, pyarrow.struct(span)) for name in PHRASES),
            *[("content", clauses), ("weights", text)],
            ("character_ids", pyarrow.list_(number)),
            *zip(SITUATION, (text, number, text, number, real)),
            *zip((*TIMING, "causes", "effects"), (text, real, number, text, clauses, clauses)),
        ]
    )


def _write_parquet(path: Path, records: Records, optional: Sequence[str]) -> None:
    import pyarrow

    schema = event_schema(optional)
    rows = ({**record, "meta": json.dumps(record["meta"], ensure_ascii=False)} for record in records())
    write_parquet(path, (pyarrow.Table.from_pylist(group, schema) for group in minibatch(rows, _ROW_GROUP)), schema)


def write_docbin(path: Path, parts: Iterable[bytes]) -> None:
    docs = DocBin(store_user_data=True)
    for part in parts:
        docs.merge(DocBin(store_user_data=True).from_bytes(part))
    docs.to_disk(path)


WRITERS: dict[str, Writer] = {".jsonl": _write_jsonl, ".csv": _write_csv, ".parquet": _write_parquet}


def format_of(path: Path) -> str:
    check_format(path, (*WRITERS, DOCBIN))
    return path.suffix.lower()
