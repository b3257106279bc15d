"""How annotations are kept on a Doc.

Each is a plain JSON record on a token, with character offsets relative to that token. That form survives
`to_bytes`, pickle, DocBin, `n_process`, `Doc.from_docs` and `Span.as_doc`; tokens, spans and arrays do not.
"""

import base64
from collections.abc import Iterator
from typing import Any

import numpy
from spacy.tokens import Doc, Span, Token

from ..errors import NarrativeError

FORMAT = 1

EVENT = "narrative_event"
EXTRACTED = "narrative_extracted"
VECTOR = "narrative_vector"
SENTENCE_VECTOR = "narrative_sentence_vector"
CONTEXT = "narrative_context"
MENTION = "narrative_mention"
FIXED_START = "narrative_fixed_start"
SLOTS = (EVENT, EXTRACTED, VECTOR, SENTENCE_VECTOR, CONTEXT, MENTION, FIXED_START)

Record = dict[str, Any]


def _key(token: Token, slot: str) -> Any:
    # spaCy's own key for a token extension; going through `token._` is ten times slower.
    return ("._.", slot, token.idx, None)


def doc_key(extension: str) -> Any:
    """A Doc extension's key in `user_data`. Reading `doc._` stores the default, which `Doc.from_docs` warns of."""
    return ("._.", extension, None, None)


def put(token: Token, slot: str, record: Record) -> None:
    token.doc.user_data[_key(token, slot)] = {"format": FORMAT, **record}


def get(token: Token, slot: str) -> Record | None:
    record: Record | None = token.doc.user_data.get(_key(token, slot))
    if record is not None and record["format"] > FORMAT:
        raise NarrativeError(
            f"This Doc was saved in format {record['format']}, and this version of spacy_narrative reads "
            f"formats up to {FORMAT}. Upgrade spacy_narrative."
        )
    return record


def find(tokens: Doc | Span, slot: str) -> Iterator[tuple[Token, Record]]:
    for token in tokens:
        if (record := get(token, slot)) is not None:
            yield token, record


def clear(doc: Doc, slot: str) -> None:
    for token in doc:
        doc.user_data.pop(_key(token, slot), None)


def pack_span(anchor: Token, span: Span) -> list[int]:
    return [span.start_char - anchor.idx, span.end_char - anchor.idx]


def unpack_span(anchor: Token, offsets: list[int]) -> Span | None:
    """The span, or None if it lies outside this Doc, as it can after `Span.as_doc`."""
    start, end = anchor.idx + offsets[0], anchor.idx + offsets[1]
    last = anchor.doc[-1]
    if start < 0 or end > last.idx + len(last):
        return None
    return anchor.doc.char_span(start, end, alignment_mode="expand")


def pack_vector(vector: numpy.ndarray) -> str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode("ascii")


def unpack_vector(packed: str) -> numpy.ndarray:
    return numpy.frombuffer(base64.b64decode(packed), dtype="<f4").astype(numpy.float32)
