"""A collection's results as rows: whole records for programs, flat ones for tables, and short ones for people."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any, NamedTuple

from .results import Hit, Match, Record, Schema, Similar, describe

FORMAT = 1
_EVENT_COLUMNS = ("doc_id", "event", "start", "end", "sentence")
_SHARED_SHOWN = 4


class Listing(NamedTuple):
    records: list[dict[str, Any]]
    columns: Sequence[str]
    rows: list[dict[str, Any]]
    header: Sequence[str]
    shown: list[list[Any]]


def _listing(
    records: list[dict[str, Any]],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    header: Sequence[str],
    shown: list[list[Any]],
) -> Listing:
    named = [dict(zip(("format", *columns), (FORMAT, *row), strict=True)) for row in rows]
    return Listing([{"format": FORMAT, **record} for record in records], ("format", *columns), named, header, shown)


def _cells(event: Record) -> list[Any]:
    return [describe(event) if column == "event" else event[column] for column in _EVENT_COLUMNS]


def _brief(event: Record, width: int = 60) -> str:
    return shorten(describe(event), width, placeholder="…")


def _ranked(results: Sequence[Hit | Similar]) -> list[dict[str, Any]]:
    return [{"rank": rank, **result.to_dict()} for rank, result in enumerate(results, 1)]


def _around(event: Record, margin: int = 45) -> str:
    text, start = event["sentence"], event["start"] - event["sentence_start"]
    part = " ".join(text[max(0, start - margin) : start + margin].split())
    return "…" * (start > margin) + part + "…" * (start + margin < len(text))


def of_hits(hits: Sequence[Hit]) -> Listing:
    rows = [[rank, hit.score, hit.row, *_cells(hit.event)] for rank, hit in enumerate(hits, 1)]
    shown = [[f"{hit.score:.2f}", hit.row, hit.doc_id, _around(hit.event)] for hit in hits]
    columns = ("rank", "score", "row", *_EVENT_COLUMNS)
    return _listing(_ranked(hits), columns, rows, ("Score", "Row", "Document", "Text"), shown)


def of_similar(found: Sequence[Similar]) -> Listing:
    rows, shown = [], []
    for rank, other in enumerate(found, 1):
        events = [describe(match.right) for match in other.events]
        rows.append([rank, other.doc_id, other.score, len(events), events])
        closest = sorted(other.events, key=lambda match: -match.score)[:_SHARED_SHOWN]
        verbs = ", ".join(match.right["lemma"] for match in other.events if match in closest)
        shown.append([f"{other.score:.2f}", other.doc_id, len(other.events), verbs])
    columns = ("rank", "doc_id", "score", "shared", "events")
    return _listing(_ranked(found), columns, rows, ("Score", "Document", "Shared events", "The closest"), shown)


def of_matches(matches: Sequence[Match]) -> Listing:
    places = [f"{side}_{column}" for side in ("left", "right") for column in _EVENT_COLUMNS[2:]]
    rows = [[describe(m.left), describe(m.right), m.score, *_cells(m.left)[2:], *_cells(m.right)[2:]] for m in matches]
    shown = [[f"{match.score:.2f}", _brief(match.left), _brief(match.right)] for match in matches]
    records = [match.to_dict() for match in matches]
    return _listing(records, ("left", "right", "score", *places), rows, ("Score", "Left", "Right"), shown)


def of_schemas(schemas: Sequence[Schema]) -> Listing:
    """A flat row is one event of one step."""
    rows = [
        [number, schema.label, place, step.label, step.support, hit.score, hit.row, *_cells(hit.event)]
        for number, schema in enumerate(schemas, 1)
        for place, step in enumerate(schema.steps, 1)
        for hit in step.hits
    ]
    columns = ("schema", "schema_label", "step", "step_label", "step_support", "score", "row", *_EVENT_COLUMNS)
    shown = [
        [*((schema.label, schema.support) if step is schema.steps[0] else ("", "")), step.label, step.support]
        + [", ".join(words) for words in step.participants.values()]
        for schema in schemas
        for step in schema.steps
    ]
    records = [{"schema": number, **schema.to_dict()} for number, schema in enumerate(schemas, 1)]
    return _listing(records, columns, rows, ("Schema", "Stories", "Step", "Stories", "Who", "Whom or what"), shown)
