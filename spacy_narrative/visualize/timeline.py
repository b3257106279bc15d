"""A timeline as a page: a chart of when each event is told against when it happens, and the events in order."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

import numpy

from ..analysis.results import Record
from .pictures import html_list, marked_sentence, picture_page

_SIZE, _MARGIN = numpy.array([1000, 300]), numpy.array([30, 24])


def _chart(rows: Sequence[Record]) -> str:
    """Of one document, its order against the text's. Of several, which document tells of what."""
    documents = {doc_id: number for number, doc_id in enumerate(dict.fromkeys(row["doc_id"] for row in rows))}
    is_one, places = len(documents) == 1, numpy.arange(len(rows))
    told = [row["start"] if is_one else documents[row["doc_id"]] for row in rows]
    points = numpy.column_stack([told, places] if is_one else [places, told]).astype(float)
    points = (points - points.min(axis=0)) / numpy.ptp(points, axis=0).clip(min=1) * (_SIZE - 2 * _MARGIN) + _MARGIN
    dots = "".join(
        f'<a href="#event-{number}" tabindex="-1"><circle class="{row["status"]}" cx="{x:.1f}" cy="{y:.1f}" '
        f'r="{5 if len(rows) < 300 else 2}"><title>{escape(row["event"])}</title></circle></a>'
        for number, (row, (x, y)) in enumerate(zip(rows, points.tolist()))
    )
    caption = (
        "The text runs from left to right, and the story's time from top to bottom. A flashback lies above the line."
        if is_one
        else "Time runs from left to right, and each document has a row."
    )
    frame = 'class="chart" viewBox="0 0 {} {}" aria-hidden="true"'.format(*_SIZE)
    return f"<figure><svg {frame}>{dots}</svg><figcaption>{caption}</figcaption></figure>"


def _item(number: int, row: Record, has_several: bool) -> str:
    status = row["status"] + (f", on the word of {row['source']}" if row["source"] else "")
    notes = " · ".join(filter(None, (status, row["chapter"], row["doc_id"] if has_several else None)))
    title = f'<b id="event-{number}" class="{row["status"]}">{escape(row["event"])}</b>'
    return f"{title} <small>{escape(notes)}</small><br>{marked_sentence(row, 300)}"


def timeline_page(rows: Sequence[Record], title: str) -> str:
    has_several = len({row["doc_id"] for row in rows}) > 1
    days = groupby(enumerate(rows), lambda pair: pair[1]["date"] or "No date")
    lists = ((day, html_list((_item(*pair, has_several) for pair in group), "hits")) for day, group in days)
    sections = (f"<section><h2>{day}</h2>{items}</section>" for day, items in lists)
    body = f'{_chart(rows)}<div class="timeline">{"".join(sections)}</div>' if rows else ""
    return picture_page(title, f"{len(rows):,} events, the earliest first.", body)
