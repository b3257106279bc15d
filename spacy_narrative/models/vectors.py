"""The one way to an encoder's vectors. A sentence goes through it once, whichever components need its words."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy
from spacy.tokens import Span, Token

from ..annotations import storage
from ..annotations.records import EVENT, VECTOR, VectorRecord
from ..annotations.scratch import scratch
from ..errors import ModelError
from ..extraction.draft import Draft
from .encoder import Encoded, Encoder, EncoderSpec

Part: TypeAlias = Token | Span | tuple[Token, ...]
"""A word, a whole sentence, or the mean of some words of one sentence, in a draft's tidy text."""
_Key = tuple[Hashable, ...] | None
_Pooled = dict[_Key, numpy.ndarray]


class Need(NamedTuple):
    encoder: EncoderSpec
    parts: Sequence[Part]


class Vectors:
    """What one draft's needs asked for."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._found: dict[tuple[EncoderSpec, int, Hashable], numpy.ndarray] = {}
        self._fresh: dict[EncoderSpec, dict[int, str]] = defaultdict(dict)

    def add(self, spec: EncoderSpec, part: Part, vector: numpy.ndarray, precision: str | None) -> None:
        """With no precision, the vector is on the Doc already."""
        self._found[spec, *_place(part)] = vector
        if precision and isinstance(part, Token):
            self._fresh[spec][part.i] = precision

    def of(self, spec: EncoderSpec, parts: Iterable[Part]) -> numpy.ndarray:
        """(parts, width)."""
        rows = [self._found[spec, *_place(part)] for part in parts]
        return numpy.stack(rows) if rows else numpy.zeros((0, spec.width), dtype=numpy.float32)

    def keep(self, spec: EncoderSpec) -> None:
        """Make this encoder's the `vector` of each event that it has read."""
        for token, _ in self._draft.find(EVENT) if self._fresh[spec] else ():
            if precision := self._fresh[spec].get(token.i):
                data = storage.pack_vector(self._found[spec, token.i, False])
                self._draft.put(VECTOR, token, VectorRecord(encoder=str(spec), precision=precision, data=data))


def _place(part: Part) -> tuple[int, Hashable]:
    if isinstance(part, tuple):
        return part[0].i, tuple(token.i for token in part)
    return (part.i, False) if isinstance(part, Token) else (part.start, True)


def _key(part: Part, sentence: Span) -> _Key:
    if isinstance(part, tuple):
        return tuple(_key(token, sentence) for token in part)
    return (part.idx - sentence.start_char, len(part)) if isinstance(part, Token) else None


def _pooled(part: Part, sentence: Span, encoded: Encoded) -> numpy.ndarray:
    if isinstance(part, tuple):
        return encoded.words[[token.i - sentence.start for token in part]].mean(axis=0)
    return encoded.words[part.i - sentence.start].copy() if isinstance(part, Token) else encoded.sentence


def _by_sentence(draft: Draft, needs: Iterable[Need], spec: EncoderSpec) -> dict[int, list[Part]]:
    grouped = defaultdict(list)
    for part in (part for need in needs if str(need.encoder) == str(spec) for part in need.parts):
        grouped[draft.text.sentence_numbers[_place(part)[0]]].append(part)
    return grouped


def _on_the_doc(draft: Draft, part: Part, encoder: Encoder) -> numpy.ndarray | None:
    record = draft.get(VECTOR, part) if isinstance(part, Token) else None
    if record is None or record["encoder"] != str(encoder.spec):
        return None
    is_fit = record["precision"] == encoder.precision or not encoder.is_precision_chosen
    return storage.unpack_vector(record["data"]) if is_fit else None


def encode(
    drafts: Sequence[Draft],
    needs: Sequence[Sequence[Need]],
    encoder_for: Callable[[EncoderSpec], Encoder],
    later_needs: Callable[[Draft], Sequence[Need]] = lambda draft: (),
) -> list[Vectors]:
    """Meet each draft's needs. What later components will need of the same sentences is put by for them."""
    results = [Vectors(draft) for draft in drafts]
    later = [later_needs(draft) if own else () for draft, own in zip(drafts, needs)]
    for spec in dict.fromkeys(need.encoder for own in needs for need in own):
        encoder = encoder_for(spec)
        pending = [
            sentence
            for draft, own, after, vectors in zip(drafts, needs, later, results)
            for sentence in _unmet(draft, own, after, encoder, vectors)
        ]
        sources = {id(own.draft): own.draft.source for own in pending}.values()
        for i, encoded in encoder([own.sentence for own in pending], sources):
            _, sentence, parts, later_parts, vectors, put_by = pending[i]
            pooled = {_key(part, sentence): _pooled(part, sentence, encoded) for part in (*parts, *later_parts)}
            for part in parts:
                vectors.add(spec, part, pooled[_key(part, sentence)], encoder.precision)
            if later_parts:
                put_by.setdefault(sentence.text, {}).update(pooled)
    return results


class _Unmet(NamedTuple):
    draft: Draft
    sentence: Span
    parts: list[Part]
    later_parts: list[Part]
    vectors: Vectors
    put_by: dict[str, _Pooled]


def _unmet(
    draft: Draft, needs: Sequence[Need], later: Sequence[Need], encoder: Encoder, vectors: Vectors
) -> Iterator[_Unmet]:
    """Take what the Doc has, or an earlier component has put by, and yield the sentences that still lack some."""
    spec, slot = encoder.spec, (str(encoder.spec), encoder.precision)
    put_by: dict[str, _Pooled] = scratch(draft.source).pop(slot, {})
    if later_parts := _by_sentence(draft, later, spec):
        scratch(draft.source)[slot] = put_by
    for number, parts in _by_sentence(draft, needs, spec).items():
        sentence, missing = draft.text.sentences[number], []
        known = put_by.get(sentence.text, {}) if put_by else {}
        for part in parts:
            if (vector := _on_the_doc(draft, part, encoder)) is not None:
                vectors.add(spec, part, vector, None)
            elif (vector := known.get(_key(part, sentence))) is not None:
                vectors.add(spec, part, vector, encoder.precision)
            else:
                missing.append(part)
        if missing:
            yield _Unmet(draft, sentence, missing, later_parts.get(number, []), vectors, put_by)


def check_encoder(draft: Draft, spec: EncoderSpec, user: str) -> None:
    for _, record in storage.find(draft.source, VECTOR):
        if record["encoder"] != str(spec):
            raise ModelError(
                f"The weights of {user} were trained on {spec}, but the events' vectors come from "
                f"{record['encoder']}. Give verb_embedder the same encoder and layer, or train new weights."
            )
