"""One timeline of many documents, as rows."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from itertools import accumulate
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc

from ..annotations.views import get_characters
from ..errors import InputError
from ..export.records import event_records
from ..extraction.timeline.dates import Moment
from ..extraction.timeline.dating import own_date
from ..formats.documents import Document
from ..formats.exported import FORMAT
from .results import Record, describe

COLUMNS = (
    *("format", "doc_id", "date", "time_rank", "event", "status", "factuality", "source", "time", "place"),
    *(
        "characters",
        "causes",
        "sentence",
        "lemma",
        "text",
        "start",
        "end",
        "sentence_start",
        "chapter",
        "document_date",
    ),
)


def _source(event: Record) -> str | None:
    """Who says so, by name where the text has a pronoun. Speech in a story is on its speaker's word."""
    source = event["source"]
    if source is None:
        return event["speaker"] and str(event["speaker"])
    return str(source["character"] if source["character"] and source["text"] == source["head"] else source["text"])


def _row(event: Record, now: Moment | None) -> dict[str, Any]:
    texts = {name: event[name] and event[name]["text"] for name in ("time", "place")} | {"source": _source(event)}
    row = event | {name: text and " ".join(text.split()) for name, text in texts.items()}
    row |= {"format": FORMAT, "event": describe(event), "causes": [cause["lemma"] for cause in event["causes"]]}
    row["document_date"] = now and now.iso
    return {column: row[column] for column in COLUMNS}


def _days(events: list[Record], now: Moment | None) -> Iterator[date]:
    """Where each stands among other documents' events. One with no date goes as near to its document's as it can."""
    days = [event["date"] and Moment.from_iso(event["date"]).period[0] for event in events]
    floors = accumulate((day or date.min for day in days), max)
    ceilings = list(accumulate((day or date.max for day in reversed(days)), min))[::-1]
    for day, floor, ceiling in zip(days, floors, ceilings):
        yield day or max(floor, min(ceiling, now.day if now else date.max))


def _is_named(wanted: str, names: Iterable[str]) -> bool:
    words = re.compile(rf"(?<!\w){re.escape(' '.join(wanted.split()))}(?![\w'’])", re.IGNORECASE)
    return any(map(words.search, names))


def timeline_rows(
    found: Iterable[tuple[Document, Doc]], *, character: str | None, statuses: Collection[str], dated: bool
) -> list[dict[str, Any]]:
    """The earliest first. An event with no place in time is given only if its status is asked for, and comes last."""
    placed, is_known, documents = [], False, 0
    for document, doc in found:
        ids = {one.id for one in get_characters(doc) if character and _is_named(character, (one.name, *one.aliases))}
        records: list[Any] = list(event_records(document, doc, vectors=False))
        ranked = sorted((one for one in records if one["time_rank"] is not None), key=itemgetter("time_rank"))
        unranked = [(date.max, one) for one in records if one["time_rank"] is None and statuses]
        now, is_known, documents = own_date(doc), is_known or bool(ids), documents + 1
        for day, event in (*zip(_days(ranked, now), ranked), *unranked):
            has_part = not character or not ids.isdisjoint(event["character_ids"])
            if has_part and event["status"] in (statuses or [event["status"]]) and (event["date"] or not dated):
                placed.append((day, _row(event, now)))
    if character and not is_known:
        raise InputError(f"No character is called {character!r}. `spacy narrative cast` lists them.")
    return [row for _, row in (sorted(placed, key=itemgetter(0)) if documents > 1 else placed)]
