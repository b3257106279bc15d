"""The stored form of a text's scores: one compressed record."""

import base64
import zlib
from collections.abc import Iterator
from dataclasses import fields
from itertools import starmap
from operator import attrgetter
from typing import Any

import numpy
import srsly
from spacy.tokens import Doc

from ...annotations.records import EvidenceRecord
from ...errors import InputError
from ..text.layout import layout_of
from ..text.tidy import Tidy
from .evidence import Scores
from .names import Name
from .references import Candidates, Reference
from .results import Linked, LinkedCharacter, LinkedMention, LinkedQuote
from .speech import Speech

_PROBABILITY, _LOGIT = ("<u2", 2**16 - 1), ("i1", 8)
_FIXED_POINT = {"kinds": _PROBABILITY, "sexes": _PROBABILITY, "antecedents": _PROBABILITY, "sames": _LOGIT}
"""Each array's integer type, and the integer that stands for 1."""


def _to_integers(scores: Scores, name: str) -> numpy.ndarray:
    dtype, one = _FIXED_POINT[name]
    bounds = numpy.iinfo(dtype)
    return numpy.asarray((getattr(scores, name) * one).round().clip(bounds.min, bounds.max), dtype)


def _to_floats(integers: numpy.ndarray, name: str) -> numpy.ndarray:
    return integers.astype(numpy.float32) / _FIXED_POINT[name][1]


def rounded(scores: Scores) -> Scores:
    """As they will be stored, so that deciding now and deciding later agree."""
    arrays: dict[str, Any] = {name: _to_floats(_to_integers(scores, name), name) for name in _FIXED_POINT}
    return scores._replace(**arrays)


def _columns(items: list[Any], kind: Any) -> dict[str, list[Any]]:
    return {field.name: list(map(attrgetter(field.name), items)) for field in fields(kind) if field.name != "place"}


def _checksum(doc: Doc) -> int:
    return zlib.crc32("\0".join(layout_of(doc).words.forms).lower().encode(errors="replace"))


def is_about(record: EvidenceRecord, doc: Doc) -> bool:
    return record["words"] == _checksum(doc)


def _pack_linked(linked: Linked) -> Any:
    numbers: dict[Any, int] = {character: number for number, character in enumerate(linked.characters)}
    characters = [(one.name, one.kind, one.gender, one.is_narrator, one.mentions) for one in linked.characters]
    return characters, [(quote.start, quote.end, numbers.get(quote.speaker)) for quote in linked.quotes]


def _unpack_linked(characters: Any, quotes: Any) -> Linked:
    """With no members and no addressees, which no edit is compared with."""
    found = [
        LinkedCharacter(name, kind, gender, list(starmap(LinkedMention, mentions)), is_narrator)
        for name, kind, gender, is_narrator, mentions in characters
    ]
    return Linked(found, [LinkedQuote(start, end, None if i is None else found[i], []) for start, end, i in quotes])


def pack_scores(scores: Scores, plain: Linked | None, text: Tidy) -> EvidenceRecord:
    """`plain` is what the scores give under no constraints."""
    references = _columns(scores.candidates.references, Reference)
    references["modifiers"] = list(map(sorted, references["modifiers"]))
    content = {
        "references": references,
        "speeches": _columns(scores.candidates.speeches, Speech),
        "has_paragraphs": scores.candidates.has_paragraphs,
        "headings": scores.candidates.headings,
        "paired": scores.paired,
        "plain": plain and _pack_linked(plain),
        "arrays": {name: (getattr(scores, name).shape, _to_integers(scores, name).tobytes()) for name in _FIXED_POINT},
    }
    data = base64.b64encode(zlib.compress(srsly.msgpack_dumps(content), level=3)).decode("ascii")
    return EvidenceRecord(words=_checksum(text.source), weights="", data=data)


def unpack_scores(record: EvidenceRecord, text: Tidy) -> tuple[Scores, Linked | None]:
    if not is_about(record, text.source):
        raise InputError("This Doc's words have changed since its characters were linked. Run the pipeline again.")
    content: Any = srsly.msgpack_loads(zlib.decompress(base64.b64decode(record["data"])), use_list=False)
    columns = content["references"]
    columns["name"] = [name and Name(*name) for name in columns["name"]]
    columns["modifiers"] = list(map(frozenset, columns["modifiers"]))
    references = [Reference(**fields) for fields in _rows(columns)]
    speeches = [Speech(**fields) for fields in _rows(content["speeches"])]
    arrays = {
        name: _to_floats(numpy.frombuffer(data, _FIXED_POINT[name][0]).reshape(shape), name)
        for name, (shape, data) in content["arrays"].items()
    }
    candidates = Candidates(references, speeches, content["has_paragraphs"], content["headings"])
    scores = Scores(candidates, list(content["paired"]), **arrays)
    return scores, content["plain"] and _unpack_linked(*content["plain"])


def _rows(columns: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row)) for row in zip(*columns.values()))
