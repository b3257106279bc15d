"""The `event_extractor` component."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from scipy.special import expit
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations.records import CONTEXT, EVENT, EXTRACTED, STORY, Flag
from ..annotations.views import get_events
from ..errors import ModelError, PipelineError, check_option
from ..extraction.chapters import record_chapters
from ..extraction.draft import Draft
from ..extraction.events.read_text import ReadText
from ..extraction.events.reading import windows_of
from ..extraction.events.records import Candidate, Recorder, candidates
from ..extraction.events.status import Status
from ..models import hub
from ..models.reader import Labelled, ReaderModel
from ..models.triggers import TriggerInputs, hashed_features
from ..models.vectors import Need, Vectors
from ..models.wrapping import to_numpy
from .prepared import ready
from .pretrained import PretrainedPipe
from .reader_pass import ReaderPass, put_by
from .reader_windows import realis_windows, window_scores
from .reparsing import reparse
from .stock import check_parsed, lemmatizer_of

KINDS = ("verb", "state", "noun")
GOLD_SPANS = "events"
"""The span group of a reference Doc that holds its realis triggers."""


class Reading(NamedTuple):
    """A Doc's candidates, and what the grammar and a model of triggers know of each."""

    candidates: list[Candidate]
    status: Status
    inputs: TriggerInputs


class Judged(NamedTuple):
    candidates: list[Candidate]
    probabilities: list[float]
    """That each is realis."""
    record: Recorder


class EventExtractor(PretrainedPipe):
    """Sets `doc._.events`: by the reader, or from the parse with a small model for realis and noun events."""

    components = ("event_extractor",)
    shipped = ("reader", "events", "litbank")
    default_encoder = hub.READER_ENCODER

    def __init__(
        self,
        nlp: Language,
        name: str = "event_extractor",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
        kinds: Sequence[str] = ("verb",),
        reparse: bool = True,
        implied_roles: bool = False,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        if not kinds:
            raise PipelineError(f"kinds is empty. Name at least one of: {', '.join(KINDS)}.")
        for kind in kinds:
            check_option("A kind of event", kind, KINDS)
        self.kinds, self.reparse, self.implied_roles = tuple(kinds), reparse, implied_roles

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        self.ready()
        check_parsed([doc for doc in docs if not ready(doc, Labelled)], self.name)
        parsed = reparse(self.home.of(docs), docs, self.name) if self.reparse else [None] * len(docs)
        return list(map(Draft, docs, parsed))

    def needs(self, draft: Draft) -> list[Need]:
        encoder = self.built.encoder
        if encoder is None or ready(draft.source, TriggerInputs):
            return []
        return [Need(encoder, [token for token, _ in candidates(draft.text, self.kinds)])]

    def _read(self, draft: Draft, vectors: Vectors) -> Reading:
        found, status, encoder = candidates(draft.text, self.kinds), Status(draft.text), self.built.encoder
        if (inputs := ready(draft.source, TriggerInputs)) is None:
            table = vectors.of(encoder, (token for token, _ in found)) if encoder else numpy.zeros((len(found), 0))
            inputs = TriggerInputs(hashed_features(found, status), table)
        return Reading(found, status, inputs)

    def realis_probabilities(self, reading: Reading) -> list[float]:
        """The model's estimates, overruled where the grammar settles the matter."""
        model, (found, status, inputs) = self.ready(), reading
        estimates = expit(to_numpy(model, model.predict([inputs]))) if found else []
        verdicts = (status.settled(token, kind, parse_only=model.encoder is None) for token, kind in found)
        return [float(estimate if verdict is None else verdict) for estimate, verdict in zip(estimates, verdicts)]

    def read(self, draft: Draft, *, with_states: bool) -> tuple[ReadText, numpy.ndarray | None]:
        """One pass of the reader."""
        if not isinstance(model := self.ready(), ReaderModel):
            raise ModelError(f"The weights {self.pretrained!r} are no reader's.")
        states = numpy.empty((len(draft.text.doc), model.state_width), numpy.float16) if with_states else None
        analysis = model.read(list(windows_of(draft.text).values()), states)
        return ReadText(draft.text, analysis, lemmatizer_of(self.home.of([draft.source])), self.implied_roles), states

    def judge(self, draft: Draft, vectors: Vectors) -> Judged:
        if not isinstance(self.ready(), ReaderModel):
            found, status, _ = reading = self._read(draft, vectors)
            return Judged(found, self.realis_probabilities(reading), Recorder.of_parse(status, found))
        is_shared = any(pipe.reads_pass_of(self.weights_name) for pipe in self.pipes_from_here([draft]))
        text, states = self.read(draft, with_states=is_shared)
        if states is not None:
            put_by(draft, ReaderPass(text.text.doc, states), self.weights_name)
        found = list(text.candidates(self.kinds))
        return Judged(found, [text.realis_probability(*candidate) for candidate in found], text.record)

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[Judged | None]:
        for draft, own in zip(drafts, vectors):
            yield None if ready(draft.source, Labelled) or not len(draft.text.doc) else self.judge(draft, own)

    def annotate(self, draft: Draft, output: Judged | None, vectors: Vectors) -> None:
        draft.clear(EVENT)
        draft.clear(CONTEXT)
        draft.clear(STORY)
        draft.put(EXTRACTED, None, Flag())
        if output is None:
            return
        record_chapters(draft)
        for (token, kind), probability in zip(output.candidates, output.probabilities):
            if (realis := probability >= self.meta.get("threshold", 0.5)) or kind != "noun":
                draft.put(EVENT, token, output.record(token, kind, realis, self.weights_name))
        if self.built.encoder is not None:
            vectors.keep(self.built.encoder)

    def readings(self, docs: Sequence[Doc]) -> list[Reading]:
        drafts = self.prepare(docs)
        return list(map(self._read, drafts, self.encode(drafts)))

    def learn(self, examples: list[Example]) -> float:
        labelled = [example for example in examples if GOLD_SPANS in example.reference.spans]
        if not isinstance(self.model, ReaderModel):
            return self._learn_triggers(labelled)
        windows = _ready_windows(examples)
        for draft, example in zip(self.prepare([example.predicted for example in labelled]), labelled):
            windows += realis_windows(draft.text, gold_offsets(example))
        if not windows:
            return 0.0
        loss, backprop = self.model.begin_update(windows)
        backprop(self.model.ops.asarray1f([1.0]))
        return float(loss[0])

    def _learn_triggers(self, examples: list[Example]) -> float:
        readings = self.readings([example.predicted for example in examples])
        truth = numpy.array([is_gold for pair in zip(readings, examples) for is_gold in gold_labels(*pair)])
        if not len(truth):
            return 0.0
        logits, backprop = self.model.begin_update([reading.inputs for reading in readings])
        errors = expit(to_numpy(self.model, logits)) - truth
        backprop(self.model.ops.asarray1f(errors / len(errors)))
        return float((errors**2).mean())

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        if isinstance(self.model, ReaderModel) and (windows := _ready_windows(examples)):
            return window_scores(self.model, windows)
        score = PRFScore()
        labelled = [example for example in examples if GOLD_SPANS in example.reference.spans]
        for example in labelled:
            predicted = {event.predicate.idx for event in get_events(example.predicted) if event.realis}
            score.score_set(predicted, gold_offsets(example))
        values = {"realis_p": score.precision, "realis_r": score.recall, "realis_f": score.fscore}
        return values if labelled else dict.fromkeys(values)


def _ready_windows(examples: list[Example]) -> list[Labelled]:
    return [window for example in examples if (window := ready(example.predicted, Labelled))]


def gold_offsets(example: Example) -> set[int]:
    return {span.root.idx for span in example.reference.spans[GOLD_SPANS]}


def gold_labels(reading: Reading, example: Example) -> list[bool]:
    gold = gold_offsets(example)
    return [reading.status.text.offset(token) in gold for token, _ in reading.candidates]
