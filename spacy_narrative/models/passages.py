"""The sentences of a long story that bear on an ending."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import get_torch_default_device

from .encoder import Encoder, EncoderSpec

_KEPT_VECTORS = 20_000
_RECENT_SHARE, _OPENING_SHARE = 0.35, 0.15


def _within(numbers: Sequence[int], lengths: Sequence[int], room: float) -> list[int]:
    totals = numpy.cumsum([lengths[i] for i in numbers])
    return list(numbers[: int(numpy.searchsorted(totals, room, side="right"))])


class SentenceVectors:
    def __init__(self, sentence_encoder: str) -> None:
        self._name, self._device = sentence_encoder, get_torch_default_device()
        self._encoder: Encoder | None = None
        self._vectors: dict[str, numpy.ndarray] = {}
        """Coherence and explanations ask about the same sentences many times."""

    def __call__(self, texts: Sequence[str]) -> numpy.ndarray:
        if self._encoder is None:
            self._encoder = Encoder(EncoderSpec.resolve(self._name, -1), device=self._device)
        if len(self._vectors) > _KEPT_VECTORS + len(texts):
            self._vectors = {}
        vectors, vocab = self._vectors, Vocab()
        if missing := [text for text in dict.fromkeys(texts) if text not in vectors]:
            for i, encoded in self._encoder([Doc(vocab, [text], [False])[:] for text in missing]):
                vectors[missing[i]] = encoded.sentence / numpy.linalg.norm(encoded.sentence)
        return numpy.array([vectors[text] for text in texts])

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_vectors": {}}


def alike_in_topic(
    sentences: Sequence[str], lengths: Sequence[int], ending: str, room: int, embed: SentenceVectors
) -> list[int]:
    """All the sentences if their lengths fit. Else the last, the first, and those most like the ending."""
    count = len(sentences)
    if sum(lengths) <= room:
        return list(range(count))
    vectors = embed([*sentences, ending])
    alike = numpy.argsort(-(vectors[:-1] @ vectors[-1]), kind="stable")[:room].tolist()
    recent = _within(range(count - 1, -1, -1)[:room], lengths, _RECENT_SHARE * room)
    opening = _within(range(count)[:room], lengths, _OPENING_SHARE * room)
    # A sentence often says "he" or "it" of the one before, so the best few bring their neighbours.
    around = [i + step for i in alike[:2] for step in (1, -1) if 0 <= i + step < count]
    return filling(chain([count - 1], alike[:2], recent, opening, around, alike[2:]), sentences, lengths, room)


def filling(wanted: Iterable[int], sentences: Sequence[str], lengths: Sequence[int], room: int) -> list[int]:
    """The first of the wanted sentences that fit the room, with no repeats, in the story's order."""
    chosen: dict[str, int] = {}
    for i in wanted:
        if sentences[i] not in chosen and lengths[i] <= room:
            chosen[sentences[i]], room = i, room - lengths[i]
    return sorted(chosen.values())
