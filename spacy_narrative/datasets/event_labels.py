"""The status, order, times, places and causes of events that a language model has labelled, as offsets."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import srsly

from ..errors import InputError
from ..extraction.characters.gold import Gold
from . import locate
from .conllu import read_roles
from .event_corpora import EventText, GoldEvent, Range
from .labelled_texts import from_tokens
from .model_labels import Record, checksum

FOLDER = Path("assets/events")
FORMAT = 1
KINDS = ("web", "news", "novels", "tales", "plots", "everyday", "written")


@cache
def texts_of(source: str) -> dict[str, str]:
    """By id. A file of one text has the empty id."""
    if source == "rocstories":
        return {str(story.id): " ".join(story.parts) for story in locate.find_rocstories()}
    file = FOLDER / source if source.startswith("written") else locate.find(source)
    if file.suffix == ".jsonl":
        rows: Iterator[Any] = srsly.read_jsonl(file)
        return {row["id"]: row["text"] for row in rows}
    if file.suffix != ".conllu":
        return {"": file.read_text(encoding="utf-8")}
    lines = (from_tokens("", one.words, Gold(()), one.spaces).text.strip() for one in read_roles(file))
    return {"": "\n\n".join(lines)}


def passage_of(record: Record) -> str:
    return texts_of(record["source"])[record.get("id", "")][record.get("start") : record.get("end")]


def event_text(record: Record) -> EventText:
    if checksum(text := passage_of(record)) != record["checksum"]:
        raise InputError(f"{record['source']} is not the text that was labelled. docs/data.md says where to get it.")
    events, ranks = [], []
    for at, mark, rank, *phrases in record["events"]:
        circumstances: list[list[Range]] = [[(start, end) for start, end in spans] for spans in phrases]
        events.append(GoldEvent(at, mark=mark, circumstances=circumstances))
        ranks += [] if rank is None else [(rank, at)]
    order = [(at, later) for rank, at in ranks for later_rank, later in ranks if rank < later_rank]
    return EventText(record["name"], text, events, order)


def read_records(kind: str) -> list[Record]:
    records: list[Any] = list(srsly.read_jsonl(FOLDER / f"{kind}.jsonl"))
    return records


def labelled_texts(split: str) -> Iterator[EventText]:
    """Every tenth is for "dev", and the others for "train"."""
    for kind in KINDS:
        records = enumerate(read_records(kind))
        yield from (event_text(record) for i, record in records if (i % 10 == 9) == (split == "dev"))
