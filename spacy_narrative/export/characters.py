"""The rows of the `cast` and `quotes` commands, and how well a cast has fitted a run's documents."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from spacy.tokens import Doc

from ..annotations import storage
from ..annotations.records import CAST
from ..annotations.roster import roster_of
from ..annotations.views import get_quotes
from ..errors import InputError
from ..formats import cast
from ..formats.cast import Cast, named_rows, warn_of_unfit
from ..formats.documents import Document
from ..formats.exported import FORMAT
from .records import Chapters

CAST_COLUMNS = ("format", "id", "name", "aliases", "kind", "gender", "mentions", "events", "quotes", "doc_id")
QUOTE_COLUMNS = (
    *("format", "doc_id", "speaker", "speaker_id", "addressees", "addressee_ids"),
    *("text", "start", "end", "chapter", "chapter_number", "confidence", "addressee_confidence"),
)
RowKey = tuple[str | None, str]
"""A cast row's `doc_id` and name."""


def cast_rows(docs: Iterable[Doc]) -> list[dict[str, Any]]:
    """Document by document, the most mentioned first."""
    return [
        {
            "format": cast.FORMAT,
            "id": entry.number,
            "name": entry.name,
            "aliases": list(entry.record["cast_aliases"]),
            "kind": entry.record["kind"],
            "gender": entry.record["gender"],
            "mentions": len(entry.mentions),
            "events": len(entry.roles),
            "quotes": len(entry.quotes),
            "doc_id": doc.user_data.get("doc_id"),
        }
        for doc in docs
        for entry in sorted(roster_of(doc).values(), key=lambda entry: -len(entry.mentions))
        if entry.record["cast_aliases"]
    ]


def fitting_rows(given: Cast, doc: Doc) -> set[RowKey]:
    doc_ids = None, given.ids.find(doc.user_data.get("doc_id"))
    return {(doc_id, name) for _, record in storage.find(doc, CAST) for name in record["fitting"] for doc_id in doc_ids}


def check_fit(given: Cast, fitting: Collection[RowKey]) -> None:
    """At the end of a run, with the `fitting_rows` of all its Docs."""
    if not fitting:
        remedy = "Clear the doc_id of a row that is for any document." if given.rows[0].doc_id else ""
        raise InputError(
            f"The cast fits no one. It has {named_rows(given.rows)}. Check that it is this text's. {remedy}".strip()
        )
    warn_of_unfit([row for row in given.rows if (row.doc_id, row.name) not in fitting])


def checking_fit(given: Cast | None, found: Iterable[tuple[Document, Doc]]) -> Iterator[tuple[Document, Doc]]:
    """The same pairs, with `check_fit` after the last."""
    fitting: set[RowKey] = set()
    for document, doc in found:
        fitting |= fitting_rows(given, doc) if given else set()
        yield document, doc
    if given:
        check_fit(given, fitting)


def is_sure(confidence: float | None, least: float) -> bool:
    if least and confidence is None:
        raise InputError('A threshold needs confidences, which only the default "linker" gives. Read the text with it.')
    return (confidence or 0) >= least


def quote_rows(document: Document, doc: Doc) -> Iterator[dict[str, Any]]:
    """With offsets into the original text."""
    chapters = Chapters(doc)
    for quote in get_quotes(doc):
        fields = quote.to_dict()
        place = {edge: fields[edge] + document.offset for edge in ("start", "end")}
        row = {"format": FORMAT, "doc_id": document.id, **fields, **place, **chapters.at(fields["start"])}
        yield {column: row[column] for column in QUOTE_COLUMNS}
