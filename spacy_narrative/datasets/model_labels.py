"""Characters and speakers that a language model has labelled, as offsets into public or model-written texts."""

import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import srsly

from ..errors import InputError
from ..extraction.characters.gold import Gold, GoldMention, GoldSpeech
from . import litbank, locate
from .labelled_texts import LabelledText, from_passage

FOLDER = Path("assets/characters")
FORMAT = 1
KINDS = ("tales", "novels", "news", "stories")
Record = dict[str, Any]
"""A passage's `name` and `source`, with an `id` in it or a `start` and an `end`; and its labels, once it has them."""
_NO_LABELS = Gold(())


@cache
def _texts_by_id(source: str) -> dict[str, LabelledText]:
    if source == "litbank":
        passages = litbank.read_coreference(locate.find(source), "dev", organisations=True)
        return {passage.name: from_passage(passage) for passage in passages}
    rows: Iterator[Any] = srsly.read_jsonl(locate.find(source))
    return {row["id"]: LabelledText(row["id"], row["text"], _NO_LABELS) for row in rows}


def passage_of(record: Record) -> LabelledText:
    """With its corpus's own labels, if that is LitBank."""
    if "id" in record:
        return _texts_by_id(record["source"])[record["id"]]
    file = FOLDER / record["source"] if record["source"].startswith("stories/") else locate.find(record["source"])
    text = file.read_text(encoding="utf-8")[record.get("start") : record.get("end")]
    return LabelledText(record["name"], text, _NO_LABELS)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def labelled_text(record: Record) -> LabelledText:
    passage = passage_of(record)
    if checksum(passage.text) != record["checksum"]:
        raise InputError(f"{record['source']} is not the text that was labelled. docs/data.md says where to get it.")
    mentions = [
        GoldMention(start, end, key, kind=character["kind"])
        for key, character in record["characters"].items()
        for start, end in character["mentions"]
    ]
    mentions += [GoldMention(start, end, f"alone {start}") for start, end in record["alone"]]
    speeches = [
        GoldSpeech(start, end, speaker, tuple(filter(None, [addressee])))
        for start, end, speaker, addressee in record["speeches"]
    ]
    gold = Gold(mentions, speeches, has_all_speeches=True, unsure=[tuple(span) for span in record["unsure"]])
    return passage._replace(name=record["name"], gold=gold)


def read_records(name: str) -> list[Record]:
    records: list[Any] = list(srsly.read_jsonl(FOLDER / f"{name}.jsonl"))
    return records
