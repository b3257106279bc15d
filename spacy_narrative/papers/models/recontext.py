"""The recontextualizer's model: masked-event reconstruction, and context vectors for a whole document."""

import bisect
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
import torch
from sklearn.preprocessing import normalize
from thinc.api import Model

from ...errors import check_option
from ...models import hub
from ...models.contexts import Contextualized, Events, Sentences
from ...models.encoder import EncoderSpec
from ...models.vectors import Need, Vectors
from ...models.wrapping import TorchModel, architecture, module_of, to_numpy
from ..nn.recontext import WINDOW, MaskedEventModel, ReContext
from .featurizers import encoder_featurizer
from .windows import EMPTY, padded, sliding, stack_units

_WINDOWS_AT_ONCE = 256
# BLAS splits the sums of a very short matrix between threads, so its rounding would depend on their number.
_FEWEST_WINDOWS = 8


class MaskedWindows(NamedTuple):
    events: numpy.ndarray
    present: numpy.ndarray
    masked: numpy.ndarray

    @classmethod
    def of(cls, stories: Sequence[Sentences], rng: Any) -> "MaskedWindows | None":
        """Windows of one event from each of five sentences in a row, each with one slot to hide."""
        events = [[rng.choice(unit) for unit in story] for story in stories if len(story) > 1]
        if not events:
            return None
        table, rows = stack_units([numpy.stack(story) for story in events])
        chosen = numpy.array([window for story in rows for window in sliding(story)])
        masked = [rng.randrange(WINDOW - count, WINDOW) for count in (chosen >= 0).sum(axis=1)]
        return cls(table[chosen], chosen >= 0, numpy.array(masked, dtype=numpy.int64))

    @property
    def hidden(self) -> Any:
        return self.events[numpy.arange(len(self.masked)), self.masked]


class ReContextModel(TorchModel):
    """A `ContextModel`, which reads windows of five events."""

    encoder: EncoderSpec

    def needs(self, events: Events) -> list[Need]:
        return [Need(self.encoder, events.predicates)]

    def contextualize(self, events: Events, vectors: Vectors) -> Contextualized:
        verbs = numpy.flatnonzero(events.is_verb).tolist()
        inputs = sliding(verbs)
        outputs = list(inputs)
        # Other kinds of event read the verbs around them, but leave the verbs' own vectors as they were.
        for row in numpy.flatnonzero(~events.is_verb).tolist():
            at = bisect.bisect(verbs, row)
            inputs.append(padded([*verbs[max(0, at - 2) : at], row, *verbs[at : at + 2]]))
            outputs.append([row if slot == row else EMPTY for slot in inputs[-1]])
        contexts, attention = _recontextualize(self, vectors.of(self.encoder, events.predicates), inputs, outputs)
        return Contextualized(contexts, attention, contexts.mean(axis=0))

    def alone(self, events: Events, vectors: Vectors) -> numpy.ndarray:
        return self.contextualize(events, vectors).vectors

    def start_from(self, stories: Sequence[Sentences], texts: Sequence[str]) -> None:
        """Its random weights are all that it needs."""

    def learn(self, stories: Sequence[Sentences]) -> float:
        if (batch := MaskedWindows.of(stories, random)) is None:
            return 0.0
        guesses, backprop = self.begin_update(batch)
        errors = guesses - self.ops.asarray(batch.hidden)
        backprop(2 * errors / len(errors))
        return float((errors**2).mean())

    def score(self, stories: Sequence[Sentences]) -> dict[str, float]:
        if (batch := MaskedWindows.of(stories, random.Random(0))) is None:
            return {}
        cosines = (normalize(to_numpy(self, self.predict(batch))) * normalize(batch.hidden)).sum(axis=1)
        return {"reconstruction_cosine": float(cosines.mean())}


@architecture("spacy_narrative.ReContext.v1")
def build_recontext(
    encoder: str = hub.DEFAULT_ENCODER,
    layer: int | None = None,
    unit: str = "verbs",
    heads: int = 4,
    head_width: int = 512,
    dropout: float = 0.1,
    reconstruction: str = "tanh",
) -> Model:
    """The attention block of Wilner et al., A.2. It maps `MaskedWindows` to a guess at each masked event.

    reconstruction: "tanh" ends the guess as the paper does; "linear" can reach vectors that lie outside ±1.
    """
    check_option("unit", unit, ("verbs", "predicates", "sentences"))
    check_option("reconstruction", reconstruction, ("tanh", "linear"))
    spec = EncoderSpec.resolve(encoder, layer)
    is_bounded = reconstruction == "tanh"
    block = ReContext(width=spec.width, heads=heads, head_width=head_width, dropout=dropout, bounded=is_bounded)
    featurizer = encoder_featurizer(unit, spec)
    return ReContextModel(MaskedEventModel(block), _collate, featurizer=featurizer, encoder_name=str(spec))


def _collate(windows: MaskedWindows, is_train: bool) -> tuple[Any, ...]:
    return tuple(windows)


def _recontextualize(
    model: Model, table: numpy.ndarray, windows: list[list[int]], outputs: list[list[int]]
) -> tuple[numpy.ndarray, list[dict[int, float]]]:
    """For each row of `table`, its mean vector over the windows that output it, and the rows it attended to.

    `outputs` repeats `windows`, with -1 in the slots whose result is not wanted.
    """
    block = module_of(model).block.eval()
    device = block.positions.device
    totals, counts = numpy.zeros_like(table), numpy.zeros((len(table), 1), dtype=numpy.float32)
    attention: list[dict[int, float]] = [{} for _ in table]
    for start in range(0, len(windows), _WINDOWS_AT_ONCE):
        part = slice(start, start + _WINDOWS_AT_ONCE)
        rows, kept = numpy.array(windows[part]), numpy.array(outputs[part])
        rows = numpy.resize(rows, (max(len(rows), _FEWEST_WINDOWS), WINDOW))
        with torch.inference_mode():
            results = block(torch.from_numpy(table[rows]).to(device), torch.from_numpy(rows >= 0).to(device))
        vectors, weights = (result.cpu().numpy() for result in results)
        for window, slot in zip(*numpy.nonzero(kept >= 0)):
            row = kept[window, slot]
            totals[row] += vectors[window, slot]
            counts[row] += 1
            for other, weight in zip(windows[start + window], weights[window, slot, :WINDOW].tolist()):
                if other >= 0:
                    attention[row][other] = attention[row].get(other, 0.0) + weight
    shares = [{row: weight / float(count[0]) for row, weight in sums.items()} for sums, count in zip(attention, counts)]
    totals /= counts.clip(min=1)
    return totals, shares
