"""Word vectors from a Hugging Face encoder, one sentence at a time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy
import torch
from spacy.tokens import Doc, Span
from thinc.api import get_torch_default_device

from ..errors import ModelError, PipelineError
from ..nn.precision import at_precision
from . import hub, runtime
from .runtime import Pieces
from .sharing import Shared
from .transformer_output import stored_states

# These end on a layer's own output, so dropping the layers above it changes nothing.
_CAN_STOP_EARLY = {"bert", "distilbert", "roberta", "xlm-roberta", "camembert", "mpnet", "electra"}
# RoBERTa and its many kin number their pieces from 2.
_NUMBERED_FROM_ZERO = {"albert", "bert", "deberta", "deberta-v2", "distilbert", "electra", "modernbert"}


@dataclass(frozen=True)
class EncoderSpec:
    """An encoder and the layer that is read from it. Weights are tied to one."""

    name: str
    layer: int
    lower: tuple[int, ...] = ()
    """Other layers, whose states stand before that one's in each vector."""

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
        return int(hub.load_config(self.name).hidden_size) * (1 + len(self.lower))

    def __str__(self) -> str:
        return f"{hub.repository(self.name)} (layer {', '.join(map(str, (*self.lower, self.layer)))})"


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


def _first_layers(name: str, layer: int, precision: str, device: torch.device) -> Any:
    from transformers import AutoModel

    config = hub.load_config(name)
    depth = config.attribute_map.get("num_hidden_layers", "num_hidden_layers")
    # With no layer at all, a model reports no states.
    model = hub.load_model(name, AutoModel, **({depth: max(1, layer)} if config.model_type in _CAN_STOP_EARLY else {}))
    return at_precision(model.to(device), precision)


def _layer_states(model: Any, layers: Sequence[int], batch: list[Pieces]) -> Iterator[numpy.ndarray]:
    """Sequences of one length go together, as padding would change how sums are rounded."""
    for _, alike in groupby(batch, key=len):
        output = model(input_ids=torch.tensor(list(alike), device=model.device), output_hidden_states=True)
        yield from torch.cat([output.hidden_states[layer] for layer in layers], dim=2).cpu().numpy()


class Encoder:
    """A light handle. The model behind it loads at first use, and is freed with the last handle that has used it."""

    def __init__(
        self,
        spec: EncoderSpec,
        precision: str | None = None,
        *,
        int8_by_default: Collection[str] = hub.INT8_BY_DEFAULT,
        reuses: bool = False,
        device: torch.device | None = None,
    ) -> None:
        """With `reuses`, it takes what it can from the output of a pipeline's `transformer`."""
        self.spec, self._reuses = spec, reuses
        self.device, self.is_precision_chosen = device or get_torch_default_device(), precision is not None
        self.precision = runtime.precision_of(
            str(spec) if spec.lower else spec.name, precision, int8_by_default, self.device
        )
        self._model, self._tokenizer = Shared(_first_layers), Shared(hub.load_tokenizer)

    def share_models_with(self, other: "Encoder") -> None:
        """Let `other` keep loaded what this one loads."""
        self._model, self._tokenizer = other._model, other._tokenizer

    @property
    def model(self) -> Any:
        return self._model(self.spec.name, self.spec.layer, self.precision, self.device)

    def tokenize(self, sentence: Span) -> Tokenized:
        """The pieces of a tidy sentence, aligned to its tokens by characters."""
        encoding = self._tokenizer(self.spec.name).encode(sentence.text)
        places = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        body = slice(places[0], places[-1] + 1) if places else slice(0, 0)
        offsets = numpy.array(encoding.offsets[body], dtype=int).reshape(-1, 2)
        starts, ends = numpy.array([(t.idx, t.idx + len(t)) for t in sentence]).T - sentence.start_char
        first = numpy.searchsorted(offsets[:, 1], starts, side="right")
        last = numpy.searchsorted(offsets[:, 0], ends, side="left")
        return Tokenized(encoding.ids, body, numpy.stack([first, last], axis=1) + body.start)

    def __call__(self, sentences: Sequence[Span], sources: Iterable[Doc] = ()) -> Iterator[tuple[int, Encoded]]:
        """Encode each sentence alone, shortest first, and yield it with its index. Repeats are encoded once.

        `sources` are the Docs on which a `transformer` may have left the states of the very same pieces.
        """
        tokenized = [self.tokenize(sentence) for sentence in sentences]
        repeats: dict[Pieces, list[int]] = {}
        for i, sentence in enumerate(tokenized):
            repeats.setdefault(tuple(sentence.ids), []).append(i)
        for doc in sources if self._reuses and not self.spec.lower else ():
            depth = hub.load_config(self.spec.name).num_hidden_layers
            for ids, states in stored_states(doc, self.spec.layer, depth).items():
                yield from ((i, pool(states, tokenized[i].pooling)) for i in repeats.pop(ids, []))
        windows = {ids: self._windows(tokenized[numbers[0]]) for ids, numbers in repeats.items()}
        for ids, states in self._states(windows) if windows else ():
            yield from ((i, pool(states, tokenized[i].pooling)) for i in repeats[ids])

    def _states(self, windows: dict[Pieces, list[tuple[Pieces, slice]]]) -> Iterator[tuple[Pieces, numpy.ndarray]]:
        """Each sentence's, as soon as its last window is done. Sorting keeps a sentence's windows in order."""
        if windows.pop((), None):
            yield (), numpy.zeros((1, self.spec.width), dtype=numpy.float32)
        parts = sorted(((ids, *part) for ids in windows for part in windows[ids]), key=lambda part: len(part[1]))
        forward = partial(_layer_states, self.model, (*self.spec.lower, self.spec.layer))
        done: dict[Pieces, list[numpy.ndarray]] = {}
        for (ids, _, kept), states in zip(parts, runtime.run(forward, [part[1] for part in parts], self.precision)):
            done.setdefault(ids, []).append(states[kept])
            if len(done[ids]) == len(windows[ids]):
                yield ids, numpy.concatenate(done.pop(ids))

    def _windows(self, sentence: Tokenized) -> list[tuple[Pieces, slice]]:
        """Overlapping windows that fit the encoder, each with the part of its output that is kept."""
        config = hub.load_config(self.spec.name)
        positions = getattr(config, "max_position_embeddings", -1)  # XLNet has no limit, and says -1
        limit = 512 if positions < 0 else positions - 2 * (config.model_type not in _NUMBERED_FROM_ZERO)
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
