"""A collection's results as rows: whole records for programs, flat ones for tables, and short ones for people."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any, NamedTuple

from .results import Hit, Inference, Match, Passage, Record, RecurringCharacter, Schema, Similar, describe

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


def _ranked(results: Sequence[Hit | Similar | Passage | RecurringCharacter]) -> list[dict[str, Any]]:
    return [{"rank": rank, **result.to_dict()} for rank, result in enumerate(results, 1)]


def _around(event: Record, margin: int = 45) -> str:
    text, start = event["sentence"], event["start"] - event["sentence_start"]
    part = " ".join(text[max(0, start - margin) : start + margin].split())
    return "…" * (start > margin) + part + "…" * (start + margin < len(text))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def of_hits(hits: Sequence[Hit], *, context: bool = False) -> Listing:
    passages = [hit.context.text if hit.context else None for hit in hits]
    rows = [[i + 1, hit.score, hit.row, *_cells(hit.event), passages[i]] for i, hit in enumerate(hits)]
    texts = (_one_line(passage) if context and passage else _around(hit.event) for hit, passage in zip(hits, passages))
    shown = [[f"{hit.score:.2f}", hit.row, hit.doc_id, text] for hit, text in zip(hits, texts)]
    columns = ("rank", "score", "row", *_EVENT_COLUMNS, "context")
    return _listing(_ranked(hits), columns, rows, ("Score", "Row", "Document", "Text"), shown)


def of_passages(found: Sequence[Passage]) -> Listing:
    rows = [[rank, one.score, one.doc_id, one.start, one.end, one.text] for rank, one in enumerate(found, 1)]
    shown = [[f"{one.score:.2f}", one.doc_id, _one_line(one.text)] for one in found]
    columns = ("rank", "score", "doc_id", "start", "end", "text")
    return _listing(_ranked(found), columns, rows, ("Score", "Document", "Passage"), shown)


def of_inferences(found: Sequence[Inference], story: str, offset: int) -> Listing:
    """`offset` is where the story starts in its file."""
    rows = [
        [rank, one.score, one.support, one.after + offset, one.row, *_cells(one.event)]
        for rank, one in enumerate(found, 1)
    ]
    places = ("…" + _one_line(story[: one.after][-30:]) if one.after else "(the start)" for one in found)
    shown = [[f"{one.score:.2f}", one.support, _brief(one.event), at, one.doc_id] for one, at in zip(found, places)]
    records = [record | {"after": record["after"] + offset} for record in _ranked(found)]
    columns = ("rank", "score", "support", "after", "row", *_EVENT_COLUMNS)
    return _listing(records, columns, rows, ("Score", "Stories", "Event", "After", "As in"), shown)


def of_characters(found: Sequence[RecurringCharacter]) -> Listing:
    rows = [
        [rank, one.name, one.is_named, one.support, one.events, list(one.names), list(one.documents)]
        for rank, one in enumerate(found, 1)
    ]
    shown = [[one.name, one.support, one.events, shorten(", ".join(one.names), 60, placeholder="…")] for one in found]
    columns = ("rank", "name", "is_named", "support", "events", "names", "doc_ids")
    return _listing(_ranked(found), columns, rows, ("Character", "Documents", "Events", "Names"), shown)


def of_differences(found: dict[str, Any], offsets: Sequence[int]) -> Listing:
    """From `Differences.to_dict`. `offsets` are where the two tellings start in their files."""
    pairs = [("left only", one, {}) for one in found["left_only"]] + [
        ("right only", {}, one) for one in found["right_only"]
    ]
    pairs += [("moved", one["left"], one["right"]) for one in found["moved"]]
    pairs += [("same part", {"text": one["left"]}, {"text": one["right"]}) for one in found["characters"]]
    rows = [
        [kind, *(side.get("text") for side in sides)]
        + [
            side[edge] + offset if edge in side else None
            for side, offset in zip(sides, offsets)
            for edge in ("start", "end")
        ]
        for kind, *sides in pairs
    ]
    columns = ("difference", "left", "right", "left_start", "left_end", "right_start", "right_end")
    shown = [
        [kind, *(shorten(text or "", 70, placeholder="…") for text in (left, right))] for kind, left, right, *_ in rows
    ]
    return _listing([dict(zip(columns, row)) for row in rows], columns, rows, ("Difference", "Left", "Right"), shown)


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
