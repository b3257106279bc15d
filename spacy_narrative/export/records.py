"""The exported record of an event, and its packed form in the journal."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, cast

import numpy
import srsly
from spacy.tokens import Doc, Span

from ..annotations.views import get_chapters, get_events, get_quotes, get_story_vector
from ..extraction.text.marks import LINE_END
from ..extraction.text.sentences import sentences_of
from ..extraction.text.tokens import MARKUP_TAG
from ..formats.collection import Entry, text_digest, text_row
from ..formats.documents import Document
from ..formats.exported import CLAUSES, FORMAT, HEADS, PHRASES, ROLES, VECTORS, ExportedEvent
from ..formats.prose import Range
from ..models.weights import versioned

# Repeating a sentence for each of its events is quadratic, so a longer one is given whole only once.
WHOLE_SENTENCE_CHARS = 2_000
_EXCERPT_MARGIN = 250


def place_of(sentence: Span, document: Document) -> Range:
    """Where a sentence is, without the lines of code or other markup that hang on either end of it."""
    start, end = sentence.start_char, sentence.end_char
    if not document.markup:
        return start, end
    words = [token for token in sentence if not token.is_space and token.tag_ != MARKUP_TAG]
    if not words:
        return start, start
    line_end = LINE_END.search(document.text, words[-1].idx + len(words[-1]), end)
    line_starts = (found.end() for found in LINE_END.finditer(document.text, start, words[0].idx))
    return max(line_starts, default=start), line_end.start() if line_end else end


class Chapters:
    def __init__(self, doc: Doc) -> None:
        self._chapters = get_chapters(doc)

    def at(self, offset: int) -> dict[str, Any]:
        """The heading, and the number from 1. What comes before the first chapter has neither."""
        number = bisect_right(self._chapters, offset, key=lambda chapter: chapter.start_char)
        return {"chapter": self._chapters[number - 1].label_ if number else None, "chapter_number": number or None}


def _speaker(quotes: list[dict[str, Any]], offset: int) -> dict[str, Any]:
    i = bisect_right(quotes, offset, key=itemgetter("start")) - 1
    quote = quotes[i] if i >= 0 and offset < quotes[i]["end"] else {}
    return {name: quote.get(name) for name in ("speaker", "speaker_id")} | {
        "speaker_confidence": quote.get("confidence")
    }


def event_records(document: Document, doc: Doc, *, vectors: bool) -> Iterator[ExportedEvent]:
    """One record an event, with offsets into the original text."""
    sentences, sentence, place = iter(sentences_of(doc)), doc[:0], (0, 0)
    chapters, quotes = Chapters(doc), [quote.to_dict() for quote in get_quotes(doc)]
    for event in get_events(doc):
        is_first = event.predicate.i >= sentence.end
        while event.predicate.i >= sentence.end:
            sentence = next(sentences)
        fields: Any = event.to_dict()
        start, end = place = place_of(sentence, document) if is_first else place
        if is_excerpt := end - start > WHOLE_SENTENCE_CHARS and not is_first:
            start, end = max(start, fields["start"] - _EXCERPT_MARGIN), min(end, fields["end"] + _EXCERPT_MARGIN)
        situation = _speaker(quotes, fields["start"]) | chapters.at(fields["start"])
        characters = event.characters
        spans = [span for role in (*ROLES, *CLAUSES) for span in fields[role]]
        for part in filter(None, (fields, *(fields[name] for name in (*HEADS, *PHRASES)), *spans)):
            part["start"] += document.offset
            part["end"] += document.offset
        record = {
            "format": FORMAT,
            "doc_id": document.id,
            **fields,
            "characters": [character.name for character in characters],
            "character_ids": [character.id for character in characters],
            **situation,
            "sentence": document.text[start:end],
            "sentence_start": start + document.offset,
            "sentence_is_excerpt": is_excerpt,
            "meta": document.meta,
            **({name: getattr(event, name) for name in VECTORS} if vectors else {}),
        }
        yield cast(ExportedEvent, record)


def pack(record: ExportedEvent) -> bytes:
    """`meta` travels as JSON, which holds integers of any size."""
    return srsly.msgpack_dumps({**record, "meta": json.dumps(record["meta"])})


def unpack(payload: bytes) -> ExportedEvent:
    record: Any = srsly.msgpack_loads(payload)
    return cast(ExportedEvent, {**record, "meta": json.loads(record["meta"])})


def pack_entry(document: Document, doc: Doc, weights: dict[str, str]) -> bytes:
    """All that a collection keeps of one document."""
    from sklearn.preprocessing import normalize  # which takes over a second to import

    events, meta = get_events(doc), json.dumps(document.meta, ensure_ascii=False)
    if events and events[0].weights:  # in a pipeline with no extractor, another component has run one
        weights = {**weights, "event_extractor": versioned(events[0].weights)}
    entry = Entry(
        doc_id=document.id,
        meta=meta,
        digest=text_digest(document.text),
        weights=weights,
        text=text_row(document),
        story_vector=get_story_vector(doc),
        events=[{**record, "meta": meta} for record in event_records(document, doc, vectors=False)],
        vectors=normalize([event.context_vector for event in events]).astype(numpy.float16) if events else None,
    )
    return srsly.msgpack_dumps(entry)


def unpack_entry(payload: bytes) -> Entry:
    return cast(Entry, srsly.msgpack_loads(payload))
