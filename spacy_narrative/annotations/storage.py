"""How records are kept on a Doc.

Each is plain JSON data, under spaCy's key for an extension of the token at its character offset. That form survives
`to_bytes`, pickle, DocBin, `n_process`, `Doc.from_docs` and `Span.as_doc`; tokens, spans and arrays do not.
Merging tokens leaves the keys as they are, so a record is also found inside a token.
"""

import base64
import re
from collections.abc import Iterable
from typing import Any, Generic, NamedTuple

import numpy
from spacy.tokens import Doc, Span, Token

from ..errors import NarrativeError
from .records import Offsets, R, Slot
from .scratch import scratch

_WEIGHTS = numpy.dtype([("offset", "<i4"), ("weight", "<f4")])
_INNER_WORD = re.compile(r"(?<=[\W_])[^\W_]")


class Placed(NamedTuple, Generic[R]):
    offset: int
    record: R


class _HeadedSpan(Span):
    """A phrase that the reader has found, and that the Doc's parse heads wrongly or splits."""

    head: int

    @property
    def root(self) -> Token:
        return self.doc[self.head]


def _key(slot: Slot[R], offset: int) -> Any:
    # Going through `token._` is ten times slower.
    return ("._.", slot.name, offset, None)


def doc_key(extension: str) -> Any:
    """A Doc extension's key in `user_data`. Reading `doc._` stores the default, which `Doc.from_docs` warns of."""
    return ("._.", extension, None, None)


def put(doc: Doc, slot: Slot[R], offset: int, record: R) -> None:
    fields: Any = record
    doc.user_data[_key(slot, offset)] = {"format": slot.format, **fields}
    scratch(doc).pop(slot, None)


def get(doc: Doc, slot: Slot[R], offset: int) -> R | None:
    record = doc.user_data.get(_key(slot, offset))
    if record is not None and record["format"] > slot.format:
        raise NarrativeError(
            f"This Doc was saved in format {record['format']}, and this version of spacy_narrative reads "
            f"formats up to {slot.format}. Upgrade spacy_narrative."
        )
    return record


def _offsets(doc: Doc, slot: Slot[R]) -> list[int]:
    keys: Any = doc.user_data
    return sorted(key[2] for key in keys if isinstance(key, tuple) and key[:2] == ("._.", slot.name))


def clear(doc: Doc, slot: Slot[R]) -> None:
    for offset in _offsets(doc, slot):
        del doc.user_data[_key(slot, offset)]
    scratch(doc).pop(slot, None)


def token_at(doc: Doc, offset: int) -> Token | None:
    span = _char_span(doc, offset, offset + 1)
    return span[0] if span else None


def _places(token: Token) -> list[int]:
    """Where the token begins, and where the words that were merged into it do."""
    inner = () if token.is_alpha else _INNER_WORD.finditer(token.text)
    return [token.idx, *(token.idx + word.start() for word in inner)]


def within(token: Token, slot: Slot[R]) -> list[Placed[R]]:
    found = ((offset, get(token.doc, slot, offset)) for offset in _places(token))
    return [Placed(offset, record) for offset, record in found if record is not None]


def find(doc: Doc, slot: Slot[R]) -> list[Placed[R]]:
    """The slot's records in text order. `Span.as_doc` also copies those outside the span, which are left out."""
    found = []
    for offset in _offsets(doc, slot):
        token, record = token_at(doc, offset), get(doc, slot, offset)
        if record is not None and token is not None and (token.idx == offset or offset in _places(token)):
            found.append(Placed(offset, record))
    return found


def index(doc: Doc, slot: Slot[R]) -> list[Placed[R]]:
    """As `find`, but kept until the records change, for callers that ask again and again."""
    known: list[Placed[R]]
    size, known = scratch(doc).get(slot, (-1, []))
    # Others may replace `user_data` whole, as `from_bytes` does.
    is_stale = any(get(doc, slot, offset) is not record for offset, record in (*known[:1], *known[-1:]))
    if is_stale or (not known and size != len(doc.user_data)):
        known = find(doc, slot)
        scratch(doc)[slot] = len(doc.user_data), known
    return known


def _char_span(doc: Doc, start: int, end: int) -> Span | None:
    if not len(doc) or start < 0 or end > doc[-1].idx + len(doc[-1]):
        return None
    return doc.char_span(start, end, alignment_mode="expand")


def unpack_span(doc: Doc, anchor: int, offsets: Offsets) -> Span | None:
    """The span, or None if it lies outside this Doc, as it can after `Span.as_doc`."""
    span = _char_span(doc, anchor + offsets[0], anchor + offsets[1])
    if span is None or len(offsets) == 2 or (head := token_at(doc, anchor + offsets[2])) is None:
        return span
    headed = _HeadedSpan(doc, span.start, span.end)
    headed.head = head.i
    return headed


def pack_vector(vector: numpy.ndarray) -> str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode("ascii")


def unpack_vector(packed: str) -> numpy.ndarray:
    return numpy.frombuffer(base64.b64decode(packed), dtype="<f4").astype(numpy.float32)


def pack_weights(pairs: Iterable[tuple[int, float]]) -> str:
    """Offsets with their weights, heaviest first. As lists, those of a novel would outweigh its vectors."""
    table = numpy.fromiter(pairs, _WEIGHTS)
    return base64.b64encode(table[numpy.argsort(-table["weight"], kind="stable")].tobytes()).decode("ascii")


def unpack_weights(stored: str | list[list[float]]) -> list[tuple[int, float]]:
    pairs = numpy.frombuffer(base64.b64decode(stored), _WEIGHTS).tolist() if isinstance(stored, str) else stored
    return [(int(offset), round(weight, 4)) for offset, weight in pairs]
