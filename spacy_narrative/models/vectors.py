"""The way to an encoder's vectors. Those of events are kept on the Doc, and so are computed once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy
from spacy.tokens import Span, Token

from ..annotations import storage
from ..annotations.records import EVENT, VECTOR, VectorRecord
from ..errors import ModelError
from ..extraction.draft import Draft
from .encoder import Encoded, Encoder, EncoderSpec

Part: TypeAlias = Token | Span | tuple[Token, ...]
"""A word, a whole sentence, or the mean of some words of one sentence, in a draft's tidy text."""
DISTILLED = "distilled into"
"""Begins the `encoder` of a vector that is a recontextualizer's own. No other model reads those."""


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


def _pooled(part: Part, sentence: Span, encoded: Encoded) -> numpy.ndarray:
    if isinstance(part, tuple):
        return encoded.words[[token.i - sentence.start for token in part]].mean(axis=0)
    return encoded.words[part.i - sentence.start].copy() if isinstance(part, Token) else encoded.sentence


def _on_the_doc(draft: Draft, part: Part, encoder: Encoder) -> numpy.ndarray | None:
    record = draft.get(VECTOR, part) if isinstance(part, Token) else None
    if record is None or record["encoder"] != str(encoder.spec):
        return None
    is_fit = record["precision"] == encoder.precision or not encoder.is_precision_chosen
    return storage.unpack_vector(record["data"]) if is_fit else None


def encode(
    drafts: Sequence[Draft], needs: Sequence[Sequence[Need]], encoder_for: Callable[[EncoderSpec], Encoder]
) -> list[Vectors]:
    """Meet each draft's needs. Only the sentences that have a part which the Doc lacks are encoded."""
    results = [Vectors(draft) for draft in drafts]
    for spec in dict.fromkeys(need.encoder for asked in needs for need in asked):
        encoder, missing = encoder_for(spec), defaultdict[tuple[int, int], list[Part]](list)
        for number, draft in enumerate(drafts):
            for part in (part for need in needs[number] if need.encoder == spec for part in need.parts):
                if (vector := _on_the_doc(draft, part, encoder)) is not None:
                    results[number].add(spec, part, vector, None)
                else:
                    missing[number, draft.text.sentence_numbers[_place(part)[0]]].append(part)
        places = list(missing)
        sentences = [drafts[number].text.sentences[sentence] for number, sentence in places]
        for i, encoded in encoder(sentences, [draft.source for draft in drafts]):
            for part in missing[places[i]]:
                results[places[i][0]].add(spec, part, _pooled(part, sentences[i], encoded), encoder.precision)
    return results


def check_encoder(draft: Draft, spec: EncoderSpec, user: str) -> None:
    for _, record in storage.find(draft.source, VECTOR):
        if record["encoder"] != str(spec) and not record["encoder"].startswith(DISTILLED):
            raise ModelError(
                f"The weights of {user} were trained on {spec}, but the events' vectors come from "
                f"{record['encoder']}. Give verb_embedder the same encoder and layer, or train new weights."
            )
