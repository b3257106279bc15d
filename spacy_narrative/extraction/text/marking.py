"""Docs that know what a file's format says of their text."""

import json
from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations import storage
from ...annotations.records import CONSTRAINTS, MARKING, MarkingRecord
from ...annotations.tokenizing import tokenize
from ...formats.documents import Document
from ...formats.prose import Range


def mark_text(doc: Doc, *, headings: Iterable[Range] = (), markup: Iterable[Range] = ()) -> None:
    """Say, before the Doc is parsed, which ranges of its characters are headings, and which are to go unread."""
    ranges = [sorted([start, end] for start, end in given if end > start) for given in (headings, markup)]
    if any(ranges) and len(doc):
        storage.put(doc, MARKING, 0, MarkingRecord(headings=ranges[0], markup=ranges[1]))


def storable(meta: dict[str, Any]) -> Any:
    """A DocBin holds plain data and integers of 64 bits, so all else becomes text."""
    text = json.dumps(meta, default=str)
    return json.loads(text, parse_int=lambda digits: int(digits) if -(2**63) <= int(digits) < 2**64 else digits)


def make_document(nlp: Language, document: Document) -> Doc:
    """Make a Doc of what `read_documents` yields, ready to be passed to `nlp`.

    Unlike its plain text, the Doc knows the document's id, offset and fields, and the file's headings and markup.
    """
    doc = tokenize(nlp, document.text)
    if document.id:
        doc.user_data["doc_id"] = document.id
    if document.meta:
        doc.user_data["meta"] = storable(document.meta)
    if document.offset:
        doc.user_data["offset"] = document.offset
    if document.reading is not None and (edits := storage.get(document.reading, CONSTRAINTS, 0)) and len(doc):
        storage.put(doc, CONSTRAINTS, 0, edits)
    mark_text(doc, headings=document.headings, markup=document.markup)
    return doc
