"""How records are kept on a Doc.

Each is plain JSON data, under spaCy's key for an extension of the token at its character offset. That form survives
`to_bytes`, pickle, DocBin, `n_process`, `Doc.from_docs` and `Span.as_doc`; tokens, spans and arrays do not.
Merging tokens leaves the keys as they are, so a record is also found inside a token.
"""

import base64
import re
from typing import Any, Generic, NamedTuple

import numpy
from spacy.tokens import Doc, Span, Token

from .index import check_format, drop_index, index_of
from .records import Offsets, R, Slot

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
    drop_index(doc)


def get(doc: Doc, slot: Slot[R], offset: int) -> R | None:
    """As it is stored, which may be in an earlier format. This needs no index."""
    if (record := doc.user_data.get(_key(slot, offset))) is not None:
        check_format(slot, record["format"])
    return record


def clear(doc: Doc, slot: Slot[R]) -> None:
    keys: Any = doc.user_data
    for key in [key for key in keys if isinstance(key, tuple) and key[:2] == ("._.", slot.name)]:
        del keys[key]
    drop_index(doc)


def token_at(doc: Doc, offset: int) -> Token | None:
    span = _char_span(doc, offset, offset + 1)
    return span[0] if span else None


def _places(token: Token) -> list[int]:
    """Where the token begins, and where the words that were merged into it do."""
    inner = () if token.is_alpha else _INNER_WORD.finditer(token.text)
    return [token.idx, *(token.idx + word.start() for word in inner)]


def within(token: Token, slot: Slot[R]) -> list[Placed[R]]:
    table = index_of(token.doc).table(slot)
    return [Placed(offset, table[offset]) for offset in _places(token) if offset in table]


def find(doc: Doc, slot: Slot[R]) -> list[Placed[R]]:
    """The slot's records that lie in the Doc, in text order. The list is shared, and not to be changed."""

    def inside() -> list[Placed[R]]:
        table = index_of(doc).table(slot)
        starts = index_of(doc).derived(Token, lambda: set(doc.to_array("IDX").tolist())) if table else set()
        offsets = (
            at for at in sorted(table) if at in starts or ((token := token_at(doc, at)) and at in _places(token))
        )
        return [Placed(at, table[at]) for at in offsets]

    return index_of(doc).derived(slot, inside)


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
