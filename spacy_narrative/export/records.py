"""The exported record of an event."""

import json
from collections.abc import Iterator
from typing import Any

from spacy.tokens import Doc

from ..extraction.text.prose import sentences_of
from ..formats.documents import Document

FORMAT = 1
HEADS = ("subject", "object", "prep")
ROLES = ("agents", "patients", "obliques")
FLAGS = ("negated", "passive", "quoted", "realis")
VECTORS = ("vector", "context_vector")


def event_records(document: Document, doc: Doc, *, vectors: bool) -> Iterator[dict[str, Any]]:
    """One record an event, with offsets into the original text. `meta` is JSON text until it is written."""
    meta = json.dumps(document.meta, ensure_ascii=False)
    for sentence in sentences_of(doc):
        text = sentence.text
        for event in sentence._.events:
            record = event.to_dict()
            spans = [span for role in ROLES for span in record[role]]
            for part in filter(None, (record, *(record[head] for head in HEADS), *spans)):
                part["start"] += document.offset
                part["end"] += document.offset
            yield {
                "format": FORMAT,
                "doc_id": document.id,
                **record,
                "characters": list(dict.fromkeys(span["character"] for span in spans if span["character"])),
                "sentence": text,
                "sentence_start": sentence.start_char + document.offset,
                "meta": meta,
                **({name: getattr(event, name) for name in VECTORS} if vectors else {}),
            }
