"""The event linker as a thinc model, on the reader's states."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from thinc.api import Model

from ..extraction.events.tree_inputs import FEATURES, TreeInputs
from ..extraction.text.tidy import Tidy
from ..extraction.timeline import scenes
from ..extraction.timeline.ordering import RELATIONS, compared, relations
from ..nn.event_linker import EventLinker, OrderScorer, SceneScorer
from ..nn.tree_encoder import TreeEncoder
from .event_heads import RUN_WORDS, word_tensors
from .runtime import side_by_side
from .wrapping import TorchModel, architecture, module_of

_EVENTS_AT_ONCE = 256


class OrderSample(NamedTuple):
    words: TreeInputs
    rows: numpy.ndarray
    pairs: numpy.ndarray
    """(pairs, 3): two places among `rows`, the first told first, and their relation in the text."""
    truth: numpy.ndarray
    weights: numpy.ndarray


class SceneSample(NamedTuple):
    views: numpy.ndarray
    cues: numpy.ndarray
    truth: numpy.ndarray


class EventLinkerModel(TorchModel):
    """As a thinc model, it maps a network's name and arguments to that network's loss."""

    def __init__(self, module: EventLinker, reader: str) -> None:
        super().__init__(module, lambda arguments, is_train: arguments)
        self.reader = reader

    def _vectors(self, words: TreeInputs, rows: numpy.ndarray) -> torch.Tensor:
        scorer = module_of(self).order.eval()

        def forward(runs: list[range]) -> Iterator[torch.Tensor]:
            for run in runs:
                inside = rows[slice(*numpy.searchsorted(rows, [run.start, run.stop]))] - run.start
                yield scorer.vectors(word_tensors(self, [words.part(run)])[0], self.tensor(inside))

        return torch.cat(list(side_by_side(forward, ([run] for run in words.runs(RUN_WORDS)))))

    def order_logits(self, text: Tidy, states: numpy.ndarray, rows: numpy.ndarray) -> numpy.ndarray:
        """For each pair of these predicates that is `compared`, that it happened in the order in which it is told."""
        if len(rows) < 2:
            return numpy.zeros(0)
        words, (firsts, seconds), scorer = TreeInputs.of(text, states), compared(len(rows)), module_of(self).order
        pairs = numpy.column_stack([firsts, seconds, relations(text, words.heads, rows[firsts], rows[seconds])])
        vectors, cuts = self._vectors(words, rows), range(_EVENTS_AT_ONCE, len(rows) - 1, _EVENTS_AT_ONCE)

        def forward(parts: list[numpy.ndarray]) -> Iterator[numpy.ndarray]:
            for part in parts:
                first, last = part[0, 0], part[:, 1].max()
                yield scorer(vectors[first : last + 1], self.tensor(part - [first, first, 0])).cpu().numpy()

        parts = numpy.split(pairs, numpy.searchsorted(firsts, cuts))
        return numpy.concatenate(list(side_by_side(forward, ([part] for part in parts))))

    def scene_logits(self, openings: scenes.Openings) -> numpy.ndarray:
        scorer = module_of(self).scenes.eval()
        [logits] = side_by_side(lambda _: [scorer(*map(self.tensor, openings)).cpu().numpy()], [[openings]])
        return numpy.asarray(logits)

    def _order_batch(self, samples: Sequence[OrderSample]) -> tuple[Any, ...]:
        words, starts = word_tensors(self, [sample.words for sample in samples])
        firsts = numpy.cumsum([0, *(len(sample.rows) for sample in samples)])
        shifted = (
            (one.rows + start, one.pairs + numpy.array([first, first, 0]), one.truth, one.weights)
            for one, start, first in zip(samples, starts, firsts)
        )
        return "order", words, *(self.tensor(numpy.concatenate(arrays)) for arrays in zip(*shifted))

    def learn(self, samples: Sequence[OrderSample | SceneSample]) -> float:
        order, openings = ([one for one in samples if isinstance(one, kind)] for kind in (OrderSample, SceneSample))
        batches: list[Any] = [self._order_batch(order)] if order else []  # type: ignore[arg-type]
        batches += [("scenes", *map(numpy.concatenate, zip(*openings)))] if openings else []
        total = 0.0
        for batch in batches:
            loss, backprop = self.begin_update(batch)
            backprop(self.ops.asarray1f([1.0]))
            total += float(loss[0])
        return total

    def score(self, samples: Sequence[OrderSample | SceneSample]) -> dict[str, float | None]:
        """The share of pairs that it orders rightly, each on its own, and F1 on the sampled paragraphs."""
        scorer, pairs, openings = module_of(self).order.eval(), list[numpy.ndarray](), list[numpy.ndarray]()
        for sample in samples:
            if isinstance(sample, OrderSample):
                with torch.no_grad():
                    logits = scorer(self._vectors(sample.words, sample.rows), self.tensor(sample.pairs)).cpu().numpy()
                pairs.append(numpy.stack([(logits > 0) == sample.truth, sample.weights]))
            else:
                openings.append(numpy.stack([self.scene_logits(scenes.Openings(*sample[:2])) > 0, sample.truth]))
        figures: dict[str, float | None] = {"order_accuracy": None, "scene_f": None}
        if pairs:
            is_right, weights = numpy.hstack(pairs)
            figures["order_accuracy"] = float(numpy.average(is_right, weights=weights))
        if openings:
            guesses, truth = numpy.hstack(openings)
            figures["scene_f"] = float(2 * guesses @ truth / max(1, guesses.sum() + truth.sum()))
        return figures


@architecture("spacy_narrative.EventLinker.v1")
def build_event_linker(reader: str = "reader", state_width: int = 768, width: int = 128, dropout: float = 0.2) -> Model:
    """Scores which of two events came first, and whether a paragraph begins a scene, on a frozen reader.

    reader: the name or the path of that reader's weights. `state_width` is twice its encoder's width.
    """
    order = OrderScorer(TreeEncoder(state_width, FEATURES, width, dropout), RELATIONS, dropout)
    return EventLinkerModel(EventLinker(order, SceneScorer(state_width, scenes.VIEWS, scenes.CUES, 0.5)), reader)
