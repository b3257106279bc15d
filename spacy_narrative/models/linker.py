"""The character linker as a thinc model, on the reader's states."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from spacy.util import minibatch
from thinc.api import Model

from ..extraction.characters import cues
from ..extraction.characters.anchoring import listed_references
from ..extraction.characters.evidence import Evidence
from ..extraction.characters.labelling import UNKNOWN, Labels
from ..extraction.characters.options import OPTION_WIDTH
from ..extraction.characters.references import Reference, Scene
from ..extraction.characters.selection import KINDS, SEXES, pool_names, select
from ..formats.cast import Cast
from ..nn.linker import Chooser, Described, Linker, Pairs, PairScorer, Spotter
from .wrapping import TorchModel, architecture, module_of

RUN = 96
"""How many references are scored together. The GRU also reads those in their reach, and a few after them."""
_AHEAD, _RUNS_AT_ONCE, _SPOTTED_AT_ONCE = 24, 8, 2000


class Inputs(NamedTuple):
    """Of some references of one text."""

    states: numpy.ndarray
    anchors: numpy.ndarray
    cues: numpy.ndarray
    table: numpy.ndarray | None = None

    @classmethod
    def of(cls, references: Sequence[Reference], scene: Scene, states: numpy.ndarray) -> "Inputs":
        return cls(states, cues.anchors(references), cues.own_cues(references, scene))

    def chosen(self, rows: list[int], scene: Scene) -> "Inputs":
        table = cues.pair_table([scene.references[i] for i in rows], scene)
        return Inputs(self.states, self.anchors[rows], self.cues[rows], table)


class MentionLesson(NamedTuple):
    inputs: Inputs
    rows: numpy.ndarray
    labels: Labels


class PairLesson(NamedTuple):
    inputs: Inputs
    rows: numpy.ndarray
    """In order, and no further apart than `RUN`."""
    entities: numpy.ndarray


class ChoiceLesson(NamedTuple):
    options: numpy.ndarray
    truth: numpy.ndarray


Lesson = MentionLesson | PairLesson | ChoiceLesson


class LinkerModel(TorchModel):
    """Its own output, from lessons of one type, is the training loss."""

    def __init__(self, module: Linker, reader: str) -> None:
        super().__init__(module, self._collate)
        self.reader = reader

    def _tensor(self, array: numpy.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(module_of(self).chooser.output.weight.device)

    def _described(self, parts: Sequence[tuple[Inputs, Any]]) -> Described:
        states = numpy.concatenate([own.states[own.anchors[rows]] for own, rows in parts])
        return Described(self._tensor(states), self._tensor(numpy.concatenate([own.cues[rows] for own, rows in parts])))

    def _pairs(self, runs: Sequence[tuple[Inputs, numpy.ndarray]]) -> Pairs:
        spans = [range(max(0, rows[0] - cues.REACH), min(len(own.cues), rows[-1] + _AHEAD)) for own, rows in runs]
        starts = numpy.cumsum([0, *map(len, spans)])
        depths = [rows - span.start for (_, rows), span in zip(runs, spans)]
        arrays = (
            [own + start for own, start in zip(depths, starts)],
            depths,
            [cues.pair_cues(own.table, rows) for own, rows in runs if own.table is not None],
        )
        described = self._described([(own, slice(span.start, span.stop)) for (own, _), span in zip(runs, spans)])
        return Pairs(described, list(map(len, spans)), *(self._tensor(numpy.concatenate(own)) for own in arrays))

    def _collate(self, lessons: Sequence[Any], is_train: bool) -> tuple[Any, ...]:
        if isinstance(lessons[0], MentionLesson):
            truths = (numpy.concatenate([own.labels[i][own.rows] for own in lessons]) for i in (1, 2))
            return "spotter", self._described([own[:2] for own in lessons]), *truths
        if isinstance(lessons[0], PairLesson):
            return "pairs", self._pairs([own[:2] for own in lessons]), numpy.concatenate(list(map(_truth, lessons)))
        return "chooser", *(numpy.concatenate(arrays) for arrays in zip(*lessons))

    @torch.inference_mode()
    def spot(self, inputs: Inputs, scene: Scene) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The probabilities of each reference's kind, and of its sex."""
        spotter, starts = module_of(self).spotter.eval(), range(0, max(1, len(inputs.cues)), _SPOTTED_AT_ONCE)
        batches = [spotter(self._described([(inputs, slice(i, i + _SPOTTED_AT_ONCE))])) for i in starts]
        kinds, sexes = (torch.cat(logits).softmax(1).cpu().numpy() for logits in zip(*batches))
        pool_names(scene.references, kinds, sexes)
        return kinds, sexes

    @torch.inference_mode()
    def score_pairs(self, inputs: Inputs) -> tuple[numpy.ndarray, numpy.ndarray]:
        scorer, count = module_of(self).pairs.eval(), len(inputs.cues)
        antecedents, sames = (numpy.empty((count, cues.REACH + extra), numpy.float32) for extra in (1, 0))
        runs = (numpy.arange(start, min(count, start + 2 * RUN)) for start in range(0, count, 2 * RUN))
        for batch in minibatch(runs, _RUNS_AT_ONCE):
            ranks, logits = scorer(self._pairs([(inputs, rows) for rows in batch]))
            rows = numpy.concatenate(batch)
            antecedents[rows], sames[rows] = ranks.softmax(1).cpu().numpy(), logits.cpu().numpy()
        return antecedents, sames

    def weigh(self, scene: Scene, states: numpy.ndarray, cast: Cast) -> tuple[Evidence, list[int]]:
        """The evidence on those references that are to someone, and their places in the scene."""
        inputs = Inputs.of(scene.references, scene, states)
        kinds, sexes = self.spot(inputs, scene)
        rows = select(scene, kinds, *listed_references(scene.references, cast))
        pairs = self.score_pairs(inputs.chosen(rows, scene))
        return Evidence([scene.references[i] for i in rows], scene.speeches, kinds[rows], sexes[rows], *pairs), rows

    def chooser(self) -> Callable[[Any, Any, numpy.ndarray], numpy.ndarray]:
        """`Chooser.forward` in numpy, since it runs once for every reference, on a few rows."""
        module = module_of(self).chooser
        hidden, bias, output = (
            own.detach().cpu().numpy().T.copy()
            for own in (module.hidden.weight, module.hidden.bias, module.output.weight)
        )
        return lambda row, options, table: table[:, 0] + numpy.maximum(table @ hidden + bias, 0) @ output[:, 0]


def _truth(lesson: PairLesson) -> numpy.ndarray:
    before = lesson.rows[:, None] - numpy.arange(1, cues.REACH + 1)
    others = numpy.where(before >= 0, lesson.entities[before.clip(min=0)], UNKNOWN)
    return numpy.where(others == UNKNOWN, UNKNOWN, others == lesson.entities[lesson.rows, None])


@architecture("spacy_narrative.Linker.v1")
def build_linker(reader: str = "reader", state_width: int = 768, width: int = 192, dropout: float = 0.3) -> Model:
    """Finds mentions, scores pairs of references, and chooses an entity for each, on a frozen reader's states.

    reader: the name or the path of that reader's weights. `state_width` is twice its encoder's width.
    """
    module = Linker(
        Spotter(state_width, cues.OWN_WIDTH, len(KINDS), len(SEXES), dropout),
        PairScorer(state_width, cues.OWN_WIDTH, cues.PAIR_WIDTH, width, dropout),
        Chooser(OPTION_WIDTH, 96, dropout / 3),
    )
    return LinkerModel(module, reader)
