"""The character linker as a thinc model, on the reader's states."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model

from ..annotations.records import EvidenceRecord
from ..extraction.characters import cues
from ..extraction.characters.constraints import Constraints
from ..extraction.characters.cues import Inputs
from ..extraction.characters.deciding import Networks, decide
from ..extraction.characters.evidence import Scores
from ..extraction.characters.gold import gold_of
from ..extraction.characters.grounds import GROUNDS_WIDTH
from ..extraction.characters.merging import MERGE_WIDTH, Score
from ..extraction.characters.packing import pack_scores, rounded, unpack_scores
from ..extraction.characters.references import Candidates, find_references
from ..extraction.characters.resolving import OPTION_WIDTH
from ..extraction.characters.results import Linked
from ..extraction.characters.selection import KINDS, SEXES, pool_names, select
from ..extraction.text.tidy import Tidy
from ..nn.linker import Calibrator, Chooser, Linker, MentionClassifier, Pairs, PairScorer, References
from .linker_samples import (
    RUN,
    ChoiceSample,
    LabelledCandidates,
    MentionSample,
    MergeSample,
    OutcomeSample,
    PairSample,
    Sample,
    mention_sample,
    pair_inputs,
    pair_samples,
)
from .runtime import side_by_side
from .wrapping import TorchModel, architecture, module_of

_AHEAD, _RUNS_AT_ONCE, _CLASSIFIED_AT_ONCE = 24, 3, 500


def _joined(network: str, samples: list[Any]) -> tuple[Any, ...]:
    return network, *map(numpy.concatenate, zip(*samples))


def _in_numpy(module: Chooser) -> Score:
    """`Chooser.forward` without its factor. It runs once for every reference, on a few rows, where torch is slow."""
    parameters = module.hidden.weight, module.hidden.bias, module.output.weight[0], module.direct.weight[0]
    hidden, bias, output, direct = (tensor.detach().cpu().numpy().T.copy() for tensor in parameters)
    return lambda table: table @ direct + numpy.maximum(table @ hidden + bias, 0) @ output


class LinkerModel(TorchModel):
    """A `LinkingModel`. As a thinc model, it maps a network's name and arguments to that network's loss."""

    def __init__(self, module: Linker, reader: str) -> None:
        super().__init__(module, lambda arguments, is_train: arguments)
        self.reader = reader

    def link(self, text: Tidy, states: numpy.ndarray | None, constraints: Constraints) -> Linked:
        assert states is not None
        candidates = find_references(text)
        scores = self.scores(candidates, Inputs.of(candidates, states))
        linked, plain = decide(text, scores, constraints, self.networks())
        return linked._replace(evidence=pack_scores(scores, None if constraints.clusters else plain, text))

    def relink(self, text: Tidy, evidence: EvidenceRecord, constraints: Constraints) -> Linked:
        scores, plain = unpack_scores(evidence, text)
        linked, _ = decide(text, scores, constraints, self.networks(), None if constraints.clusters else plain)
        return linked._replace(evidence=evidence)

    def calibrate(self, cues: numpy.ndarray) -> numpy.ndarray:
        calibrator = module_of(self).calibrator.eval()
        [confidences] = side_by_side(lambda _: [calibrator(self.tensor(cues)).sigmoid().cpu().numpy()], [[cues]])
        return numpy.asarray(confidences)

    def samples(self, text: Tidy, states: numpy.ndarray | None, reference: Doc) -> list[Sample]:
        """A user's own examples train the mention classifier and the pair scorer."""
        assert states is not None
        labelled = LabelledCandidates.of(text, states, gold_of(reference))
        mentions, (kinds, _) = mention_sample(labelled), self.classify(labelled.candidates, labelled.inputs)
        return [mentions, *pair_samples(*pair_inputs(labelled, kinds))] if len(mentions.rows) else []

    def learn(self, samples: Sequence[Sample]) -> float:
        batches: dict[type, Any] = {MentionSample: self._mention_batch, PairSample: self._pair_batch}
        batches |= {ChoiceSample: partial(_joined, "chooser"), OutcomeSample: partial(_joined, "calibrator")}
        batches |= {MergeSample: partial(_joined, "merger")}
        total = 0.0
        for kind, collate in batches.items():
            alike: list[Any] = [sample for sample in samples if type(sample) is kind]
            if alike:
                loss, backprop = self.begin_update(collate(alike))
                backprop(self.ops.asarray1f([1.0]))
                total += float(loss[0])
        return total

    def _references(self, parts: Sequence[tuple[Inputs, Any]]) -> References:
        states = numpy.concatenate([inputs.states[inputs.words[rows]] for inputs, rows in parts])
        flags = numpy.concatenate([inputs.cues[rows] for inputs, rows in parts])
        return References(self.tensor(states), self.tensor(flags))

    def _pairs(self, runs: Sequence[tuple[Inputs, numpy.ndarray]]) -> Pairs:
        spans = [slice(max(0, rows[0] - cues.REACH), min(len(inputs.cues), rows[-1] + _AHEAD)) for inputs, rows in runs]
        lengths = [int(span.stop - span.start) for span in spans]
        depths = [rows - span.start for (_, rows), span in zip(runs, spans)]
        arrays = (
            [depth + start for depth, start in zip(depths, numpy.cumsum([0, *lengths]))],
            depths,
            [cues.pair_cues(inputs.table, rows) for inputs, rows in runs if inputs.table is not None],
        )
        references = self._references([(inputs, span) for (inputs, _), span in zip(runs, spans)])
        return Pairs(references, lengths, *(self.tensor(numpy.concatenate(parts)) for parts in arrays))

    def _mention_batch(self, samples: list[Any]) -> tuple[Any, ...]:
        kinds = numpy.concatenate([sample.labels.kinds[sample.rows] for sample in samples])
        sexes = numpy.concatenate([sample.labels.sexes[sample.rows] for sample in samples])
        return "spotter", self._references([sample[:2] for sample in samples]), kinds, sexes

    def _pair_batch(self, samples: list[Any]) -> tuple[Any, ...]:
        truth = numpy.concatenate([sample.truth() for sample in samples])
        return "pairs", self._pairs([sample[:2] for sample in samples]), truth

    def classify(self, candidates: Candidates, inputs: Inputs) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The probabilities of each reference's kind, and of its sex."""
        classifier, starts = module_of(self).spotter.eval(), range(0, max(1, len(inputs.cues)), _CLASSIFIED_AT_ONCE)

        def forward(batch: list[slice]) -> Iterator[list[numpy.ndarray]]:
            for rows in batch:
                yield [logits.softmax(1).cpu().numpy() for logits in classifier(self._references([(inputs, rows)]))]

        found = side_by_side(forward, ([slice(start, start + _CLASSIFIED_AT_ONCE)] for start in starts))
        kinds, sexes = map(numpy.concatenate, zip(*found))
        pool_names(candidates.references, kinds, sexes)
        return kinds, sexes

    def score_pairs(self, inputs: Inputs) -> tuple[numpy.ndarray, numpy.ndarray]:
        scorer, count = module_of(self).pairs.eval(), len(inputs.cues)

        def forward(batch: list[numpy.ndarray]) -> Iterator[tuple[numpy.ndarray, ...]]:
            ranks, logits = scorer(self._pairs([(inputs, rows) for rows in batch]))
            yield numpy.concatenate(batch), ranks.softmax(1).cpu().numpy(), logits.cpu().numpy()

        antecedents, sames = (numpy.empty((count, cues.REACH + extra), numpy.float32) for extra in (1, 0))
        runs = (numpy.arange(start, min(count, start + 2 * RUN)) for start in range(0, count, 2 * RUN))
        for rows, ranks, logits in side_by_side(forward, minibatch(runs, _RUNS_AT_ONCE)):
            antecedents[rows], sames[rows] = ranks, logits
        return antecedents, sames

    def scores(self, candidates: Candidates, inputs: Inputs) -> Scores:
        kinds, sexes = self.classify(candidates, inputs)
        rows = select(candidates, kinds)
        return rounded(Scores(candidates, rows, kinds, sexes, *self.score_pairs(inputs.chosen(rows, candidates))))

    def networks(self) -> Networks:
        choose, merge = _in_numpy(module_of(self).chooser), _in_numpy(module_of(self).merger)
        return Networks(lambda row, options, table: choose(table), merge, self.calibrate)


@architecture("spacy_narrative.Linker.v1")
def build_linker(reader: str = "reader", state_width: int = 768, width: int = 192, dropout: float = 0.3) -> Model:
    """Finds mentions, scores pairs of references, chooses an entity for each and says how surely, on a frozen reader.

    reader: the name or the path of that reader's weights. `state_width` is twice its encoder's width.
    """
    module = Linker(
        MentionClassifier(state_width, cues.REFERENCE_WIDTH, len(KINDS), len(SEXES), dropout),
        PairScorer(state_width, cues.REFERENCE_WIDTH, cues.PAIR_WIDTH, width, dropout),
        Chooser(OPTION_WIDTH, 96, dropout / 3),
        Chooser(MERGE_WIDTH, 64, dropout),
        Calibrator(GROUNDS_WIDTH, 64, dropout),
    )
    return LinkerModel(module, reader)
