"""Word vectors from a Hugging Face encoder, one sentence at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy
from spacy.tokens import Span
from thinc.api import get_torch_default_device

from ..errors import ModelError, PipelineError, check_option
from ..extraction.text.prose import straighten
from . import hub
from .engines import Int8Engine, Pieces, TorchEngine, check_int8

PRECISIONS = ("float32", "int8")
_PIECES_AT_ONCE = 32_768


@dataclass(frozen=True)
class EncoderSpec:
    """An encoder and the layer that is read from it. Weights are tied to one."""

    name: str
    layer: int

    @classmethod
    def resolve(cls, name: str, layer: int | None) -> "EncoderSpec":
        """With no layer, take the one five sixths of the way up: 10 of 12. Negative ones count from the top."""
        name = hub.canonical_name(name)
        config = hub.load_config(name)
        if config.is_encoder_decoder:
            raise ModelError(f"{name!r} has a decoder too. Choose an encoder, such as {hub.DEFAULT_ENCODER!r}.")
        depth = config.num_hidden_layers
        layer = round(depth * 5 / 6) if layer is None else layer
        if not -depth - 1 <= layer <= depth:
            raise PipelineError(f"layer is {layer}, but {name} has {depth}. Choose one from 0 to {depth}.")
        return cls(name, layer % (depth + 1))

    @property
    def width(self) -> int:
        return int(hub.load_config(self.name).hidden_size)

    def __str__(self) -> str:
        return f"{self.name} (layer {self.layer})"


class Encoded(NamedTuple):
    words: numpy.ndarray
    """One row a token, the mean of its pieces. A token with no pieces gets `sentence`."""
    sentence: numpy.ndarray
    """The mean of all the pieces, special ones included, as Sentence-BERT pools them."""


class Tokenized(NamedTuple):
    ids: list[int]
    body: slice
    """Where the text's own pieces lie, between the special ones."""
    pooling: numpy.ndarray
    """For each token, its first piece and the one after its last."""


def pool(states: numpy.ndarray, ranges: numpy.ndarray) -> Encoded:
    sentence = states.mean(axis=0)
    words = [states[start:end].mean(axis=0) if end > start else sentence for start, end in ranges]
    return Encoded(numpy.stack(words), sentence)


@cache
def _engine(spec: EncoderSpec, precision: str, device: str) -> TorchEngine | Int8Engine:
    return (Int8Engine if precision == "int8" else TorchEngine)(spec.name, spec.layer)


class Encoder:
    """A light handle: the model behind it loads at first use, once in a process."""

    def __init__(self, spec: EncoderSpec, precision: str | None = None) -> None:
        on_cpu = get_torch_default_device().type == "cpu"
        if precision is None:  # int8 is the default only where its accuracy has been measured
            precision = "int8" if on_cpu and spec.name == hub.DEFAULT_ENCODER and spec.layer else "float32"
        check_option("precision", precision, PRECISIONS)
        if precision == "int8":
            check_int8(spec.name)
            if not on_cpu or not spec.layer:
                raise PipelineError('int8 runs on the CPU, from layer 1 up. Set precision to "float32".')
        self.spec, self.precision = spec, precision

    @property
    def engine(self) -> TorchEngine | Int8Engine:
        return _engine(self.spec, self.precision, str(get_torch_default_device()))

    def tokenize(self, sentence: Span) -> Tokenized:
        """The pieces of the sentence as if it were on one line, aligned to its tokens by characters."""
        text, bounds, gap = "", [], False
        for token in sentence:
            word = "" if token.is_space else straighten(token.text)
            text += " " * bool(gap and word and text) + word
            bounds.append((len(text) - len(word), len(text)))
            gap = token.is_space or bool(token.whitespace_)
        encoding = hub.load_tokenizer(self.spec.name).encode(text)
        own = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        body = slice(own[0], own[-1] + 1) if own else slice(0, 0)
        offsets = numpy.array(encoding.offsets[body], dtype=int).reshape(-1, 2)
        starts, ends = numpy.array(bounds).T
        first = numpy.searchsorted(offsets[:, 1], starts, side="right")
        last = numpy.where(ends > starts, numpy.searchsorted(offsets[:, 0], ends, side="left"), first)
        return Tokenized(encoding.ids, body, numpy.stack([first, last], axis=1) + body.start)

    def __call__(self, sentences: Sequence[Span]) -> Iterator[tuple[int, Encoded]]:
        """Encode each sentence alone, shortest first, and yield it with its index. Repeats are encoded once."""
        tokenized = [self.tokenize(sentence) for sentence in sentences]
        repeats: dict[Pieces, list[int]] = {}
        for i, sentence in enumerate(tokenized):
            repeats.setdefault(tuple(sentence.ids), []).append(i)
        pending = sorted(repeats, key=len, reverse=True)
        while pending:
            group, size = [], 0
            while pending and size < _PIECES_AT_ONCE:
                group.append(pending.pop())
                size += len(group[-1])
            for ids, states in zip(group, self._states([tokenized[repeats[ids][0]] for ids in group])):
                yield from ((i, pool(states, tokenized[i].pooling)) for i in repeats[ids])

    def _states(self, sentences: list[Tokenized]) -> Iterator[numpy.ndarray]:
        windows = [self._windows(sentence) for sentence in sentences]
        states = self.engine(list(dict.fromkeys(ids for parts in windows for ids, _ in parts if ids)))
        empty = numpy.zeros((1, self.spec.width), dtype=numpy.float32)
        for parts in windows:
            yield numpy.concatenate([states[ids][kept] if ids else empty for ids, kept in parts])

    def _windows(self, sentence: Tokenized) -> list[tuple[Pieces, slice]]:
        """Overlapping windows that fit the encoder, each with the part of its output that is kept."""
        config = hub.load_config(self.spec.name)
        positions = getattr(config, "max_position_embeddings", 512)
        limit = positions - 2 * (config.model_type in ("roberta", "xlm-roberta", "camembert", "mpnet"))
        ids, body = sentence.ids, sentence.body
        if len(ids) <= limit:
            return [(tuple(ids), slice(None))]
        before, text, after = ids[: body.start], ids[body], ids[body.stop :]
        size = limit - len(before) - len(after)
        margin = size // 4
        windows = []
        for keep in range(0, len(text), size - 2 * margin):
            start = min(max(0, keep - margin), len(text) - size)
            stop = keep + size - 2 * margin
            shift = len(before) - start
            kept = slice(keep + shift if keep else 0, stop + shift if stop < len(text) else None)
            windows.append(((*before, *text[start : start + size], *after), kept))
        return windows
