"""Running the reader's event heads on a text, and making their training samples."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy
from scipy.special import expit, softmax
from spacy.tokens import Token

from ..annotations.records import STATUSES
from ..extraction.events.status import Status
from ..extraction.events.tree_inputs import Attachments, TreeInputs
from ..extraction.events.verdicts import CIRCUMSTANCES, MARKS, Verdict, time_phrase
from ..nn.event_heads import Predicates
from ..nn.tree_encoder import Words
from .runtime import side_by_side
from .wrapping import TorchModel, module_of

RUN_WORDS = 1000
_LEAST_LOGIT = -0.5
"""F1 is highest where the least probability is about half of it."""
_OF_STATUS = numpy.array([[status == name for name in STATUSES] for status in MARKS.values()], numpy.float32)


class EventSample(NamedTuple):
    """`nn.event_heads.Predicates` as arrays, with the targets where it is for training."""

    words: TreeInputs
    rows: numpy.ndarray
    pairs: numpy.ndarray
    truth: tuple[numpy.ndarray, ...] = ()

    def parts(self, size: int) -> Iterator["EventSample"]:
        """Those runs of whole sentences that have a predicate."""
        for run in self.words.runs(size):
            edges = [run.start, run.stop]
            rows, pairs = (slice(*numpy.searchsorted(column, edges)) for column in (self.rows, self.pairs[:, 0]))
            if rows.stop > rows.start:
                truth = tuple(values[part] for values, part in zip(self.truth, (rows, rows, rows, pairs)))
                shifted = self.pairs[pairs] - [*[run.start] * 3, 0]
                yield EventSample(self.words.part(run), self.rows[rows] - run.start, shifted, truth)


def word_tensors(model: TorchModel, parts: Sequence[TreeInputs]) -> tuple[Words, list[int]]:
    """End to end, with where each begins."""
    starts = list(accumulate((len(part.heads) for part in parts), initial=0))
    shifted = (part._replace(heads=part.heads + start) for part, start in zip(parts, starts))
    return Words(*(model.tensor(numpy.concatenate(arrays)) for arrays in zip(*shifted))), starts


def predicate_tensors(model: TorchModel, samples: Sequence[EventSample]) -> Predicates:
    words, starts = word_tensors(model, [sample.words for sample in samples])
    rows = [sample.rows + start for sample, start in zip(samples, starts)]
    pairs = [sample.pairs + [*[start] * 3, 0] for sample, start in zip(samples, starts)]
    return Predicates(words, model.tensor(numpy.concatenate(rows)), model.tensor(numpy.concatenate(pairs)))


def predict(model: TorchModel, samples: Sequence[EventSample]) -> list[numpy.ndarray]:
    """The arrays of `EventScores`."""
    reader = module_of(model).eval()

    def forward(batch: list[EventSample]) -> Iterator[list[numpy.ndarray]]:
        yield [scores.cpu().numpy() for scores in reader.judge(predicate_tensors(model, batch))]

    return list(map(numpy.concatenate, zip(*side_by_side(forward, ([sample] for sample in samples)))))


def event_sample(words: TreeInputs, attachments: Attachments, rows: Sequence[int]) -> EventSample:
    pairs = [pair for row in rows for pair in attachments.of(row)]
    return EventSample(words, numpy.array(rows, int), numpy.array(pairs, int).reshape(-1, 4))


def score_heads(model: TorchModel, samples: Sequence[EventSample]) -> dict[str, float]:
    """On what the samples label. Circumstances count only the phrases that were candidates."""
    scores, truths = predict(model, samples), map(numpy.concatenate, zip(*(sample.truth for sample in samples)))
    known = [(guess[kept], truth[kept]) for guess, truth in zip(scores, truths) for kept in [~numpy.isnan(truth)]]
    (marks, gold_marks), factuality, *binary = known
    realis, circumstances = (
        2 * (guess > 0) @ truth / max(1, (guess > 0).sum() + truth.sum()) for guess, truth in binary
    )
    figures = {
        "status_accuracy": (_OF_STATUS[marks.argmax(axis=1)] * _OF_STATUS[gold_marks.astype(int)]).sum(axis=1).mean(),
        "factuality_r": numpy.corrcoef(*factuality)[0, 1],
    }
    return {
        name: float(value) for name, value in {**figures, "realis_f": realis, "circumstance_f": circumstances}.items()
    }


class Verdicts:
    """What the heads make of these predicates, which are in text order."""

    def __init__(self, model: TorchModel, status: Status, states: numpy.ndarray, predicates: Sequence[Token]) -> None:
        rows, self._status = [token.i for token in predicates], status
        sample = event_sample(TreeInputs.of(status.text, states), Attachments(status.text), rows)
        marks, self._factuality, realis, circumstances = predict(model, list(sample.parts(RUN_WORDS)))
        self._statuses, self.realis = softmax(marks, axis=1) @ _OF_STATUS, expit(realis).tolist()
        self._places: Mapping[int, int] = {row: place for place, row in enumerate(rows)}
        self._phrases: dict[tuple[int, str], list[tuple[int, int]]] = {}
        best = circumstances.max(axis=1)
        likeliest = numpy.argsort(-best, kind="stable")[: (best > _LEAST_LOGIT).sum()]
        for (row, top, head, _), kind in zip(sample.pairs[likeliest].tolist(), circumstances[likeliest].argmax(axis=1)):
            self._phrases.setdefault((row, CIRCUMSTANCES[kind]), []).append((top, head))

    def __call__(self, predicate: Token) -> Verdict:
        doc, place = predicate.doc, self._places[predicate.i]
        beliefs = dict(zip(STATUSES, self._statuses[place].tolist()))
        if self._status.negated(predicate):
            beliefs["unreal"] += beliefs.pop("asserted") + beliefs.pop("reported")
        times, places, causes = (
            [(doc[top], doc[head]) for top, head in self._phrases.get((predicate.i, kind), ())]
            for kind in CIRCUMSTANCES
        )
        return Verdict(
            max(beliefs, key=beliefs.__getitem__),
            float(self._factuality[place]),
            time_phrase(times),
            places[0][1] if places else None,
            sorted(head for _, head in causes),
        )
