"""The `event_extractor` component."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from scipy.special import expit
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Token
from spacy.training import Example
from thinc.api import Model

from ..annotations import storage
from ..annotations.records import CONTEXT, EVENT, EXTRACTED, EventRecord, Flag
from ..annotations.views import get_events
from ..errors import PipelineError, check_option
from ..extraction.draft import Draft
from ..extraction.events.predicates import verbs
from ..extraction.events.records import Candidate, candidates, event_record
from ..extraction.events.status import Status
from ..models.triggers import TriggerInputs, hashed_features
from ..models.vectors import Need, Vectors
from ..models.wrapping import to_numpy
from .component import Component
from .prepared import PreparedDoc, ready_triggers
from .pretrained import PretrainedPipe
from .reparsing import reparse
from .stock import check_parsed

KINDS = ("verb", "state", "noun")
GOLD_SPANS = "events"
"""The span group of a reference Doc that holds its realis triggers."""


class Reading(NamedTuple):
    """A Doc's candidates, and what the grammar and the model know of each."""

    candidates: list[Candidate]
    status: Status
    inputs: TriggerInputs


class EventExtractor(PretrainedPipe):
    """Sets `doc._.events`. Roles and negation come from the parse; a model judges realis and noun events."""

    components = ("event_extractor",)
    shipped = ("events", "litbank")

    def __init__(
        self,
        nlp: Language,
        name: str = "event_extractor",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
        kinds: Sequence[str] = ("verb",),
        reparse: bool = True,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        if not kinds:
            raise PipelineError(f"kinds is empty. Name at least one of: {', '.join(KINDS)}.")
        for kind in kinds:
            check_option("A kind of event", kind, KINDS)
        self.kinds, self.reparse = tuple(kinds), reparse

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        self.ready()
        check_parsed(docs, self.name)
        parsed = reparse(self.home.of(docs), docs, self.name) if self.reparse else [None] * len(docs)
        return list(map(Draft, docs, parsed))

    def needs(self, draft: Draft) -> list[Need]:
        encoder = self.built.encoder
        if encoder is None or ready_triggers(draft.source):
            return []
        return [Need(encoder, [token for token, _ in candidates(draft.text, self.kinds)])]

    def _read(self, draft: Draft, vectors: Vectors) -> Reading:
        found, status, encoder = candidates(draft.text, self.kinds), Status(draft.text), self.built.encoder
        if (inputs := ready_triggers(draft.source)) is None:
            table = vectors.of(encoder, (token for token, _ in found)) if encoder else numpy.zeros((len(found), 0))
            inputs = TriggerInputs(hashed_features(found, status), table)
        return Reading(found, status, inputs)

    def realis_probabilities(self, reading: Reading) -> list[float]:
        """The model's estimates, overruled where the grammar settles the matter."""
        model, (found, status, inputs) = self.ready(), reading
        estimates = expit(to_numpy(model, model.predict([inputs]))) if found else []
        verdicts = (status.settled(token, kind, parse_only=model.encoder is None) for token, kind in found)
        return [float(estimate if verdict is None else verdict) for estimate, verdict in zip(estimates, verdicts)]

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[list[tuple[Token, EventRecord]]]:
        for reading in map(self._read, drafts, vectors):
            are_realis = [p >= self.meta.get("threshold", 0.5) for p in self.realis_probabilities(reading)]
            yield [
                (token, event_record(token, kind, realis, reading.status))
                for (token, kind), realis in zip(reading.candidates, are_realis)
                if realis or kind != "noun"
            ]

    def annotate(self, draft: Draft, output: list[tuple[Token, EventRecord]], vectors: Vectors) -> None:
        draft.clear(EVENT)
        draft.clear(CONTEXT)
        draft.put(EXTRACTED, None, Flag())
        for predicate, record in output:
            draft.put(EVENT, predicate, record)
        if self.built.encoder is not None:
            vectors.keep(self.built.encoder)

    def readings(self, docs: Sequence[Doc]) -> list[Reading]:
        drafts = self.prepare(docs)
        return list(map(self._read, drafts, self.encode(drafts)))

    def learn(self, examples: list[Example]) -> float:
        examples = [example for example in examples if GOLD_SPANS in example.reference.spans]
        readings = self.readings([example.predicted for example in examples])
        truth = numpy.array([is_gold for pair in zip(readings, examples) for is_gold in gold_labels(*pair)])
        if not len(truth):
            return 0.0
        logits, backprop = self.model.begin_update([reading.inputs for reading in readings])
        errors = expit(to_numpy(self.model, logits)) - truth
        backprop(self.model.ops.asarray1f(errors / len(errors)))
        return float((errors**2).mean())

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        score = PRFScore()
        labelled = [example for example in examples if GOLD_SPANS in example.reference.spans]
        for example in labelled:
            predicted = {event.predicate.idx for event in get_events(example.predicted) if event.realis}
            score.score_set(predicted, gold_offsets(example))
        values = {"realis_p": score.precision, "realis_r": score.recall, "realis_f": score.fscore}
        return values if labelled else dict.fromkeys(values)


def gold_offsets(example: Example) -> set[int]:
    return {span.root.idx for span in example.reference.spans[GOLD_SPANS]}


def gold_labels(reading: Reading, example: Example) -> list[bool]:
    gold = gold_offsets(example)
    return [reading.status.text.offset(token) in gold for token, _ in reading.candidates]


class ReadsEvents(Component):
    """A component that works alone: it finds the events of any Doc that no extractor has seen."""

    _extractor: EventExtractor | None = None

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        drafts = super().prepare(docs)
        check_parsed([doc for doc in docs if not isinstance(doc, PreparedDoc)], self.name)
        unseen = [i for i, doc in enumerate(docs) if len(doc) and not (isinstance(doc, PreparedDoc) or _is_seen(doc))]
        if unseen:
            if self._extractor is None:
                self._extractor = EventExtractor(self.nlp, **self.defaults.extractor)
            self._extractor.home, self._extractor.name = self.home, self.name
            for i, draft in zip(unseen, self._extractor.predict(docs[i] for i in unseen)):
                drafts[i] = draft
        return drafts

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        super().from_files(files, origin)
        self._extractor = None


def _is_seen(doc: Doc) -> bool:
    return storage.get(doc, EXTRACTED, 0) is not None or bool(storage.index(doc, EVENT))


def likely_events(draft: Draft) -> list[Token]:
    """The events' predicates. An earlier component may ask before they are known, and gets the verbs."""
    is_known = draft.has(EXTRACTED) or draft.has(EVENT)
    return [token for token, _ in draft.find(EVENT)] if is_known else verbs(draft.text.doc)
