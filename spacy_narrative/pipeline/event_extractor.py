"""The `event_extractor` component."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from scipy.special import expit
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Token
from spacy.training import Example
from thinc.api import Model

from ..annotations import storage
from ..errors import PipelineError, check_option
from ..extraction.events.records import candidates, event_record
from ..extraction.events.status import Status
from ..models.encoder import Encoder
from ..models.triggers import TriggerInputs, hashed_features, token_vectors
from ..models.vectors import keep
from ..models.wrapping import to_numpy
from .encoders import encoder_for
from .featurizing import READY_FEATURES
from .parsing import check_parsed, tidy_parse
from .pretrained import PretrainedPipe

KINDS = ("verb", "state", "noun")
GOLD_SPANS = "events"
"""The span group of a reference Doc that holds its realis triggers."""


class Found(NamedTuple):
    predicate: Token
    record: storage.Record
    vector: numpy.ndarray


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

    def encoder(self) -> Encoder | None:
        spec = self.model_attrs["encoder"]
        return spec and encoder_for(self.nlp, spec)

    def inputs(self, docs: Sequence[Doc], statuses: Sequence[Status], found: Sequence[Any]) -> list[TriggerInputs]:
        """What the model reads for the candidates `found` in each Doc."""
        ready = [doc.user_data.get(READY_FEATURES) for doc in docs]
        groups = [[] if given else [token for token, _ in own] for given, own in zip(ready, found)]
        vectors = token_vectors(groups, self.encoder())
        return [
            given or TriggerInputs(hashed_features(own, status), table)
            for given, own, status, table in zip(ready, found, statuses, vectors)
        ]

    def realis_probabilities(
        self, found: list[tuple[Token, str]], status: Status, inputs: TriggerInputs
    ) -> list[float]:
        """The model's estimates, overruled where the grammar settles the matter."""
        estimates = expit(to_numpy(self.model, self.model.predict([inputs]))) if found else []
        verdicts = (
            status.settled(token, kind, parse_only=self.model.attrs["encoder"] is None) for token, kind in found
        )
        return [float(estimate if verdict is None else verdict) for estimate, verdict in zip(estimates, verdicts)]

    def prepare(self, docs: Sequence[Doc]) -> tuple[list[Status], list[list[tuple[Token, str]]]]:
        check_parsed(docs, self.name)
        if self.reparse:
            tidy_parse(self.nlp, docs)
        return [Status(doc) for doc in docs], [candidates(doc, self.kinds) for doc in docs]

    def predict(self, docs: Iterable[Doc]) -> list[list[Found]]:
        self.ready()
        docs = list(docs)
        statuses, found = self.prepare(docs)
        threshold = self.meta.get("threshold", 0.5)
        results = []
        for own, status, inputs in zip(found, statuses, self.inputs(docs, statuses, found)):
            events = []
            probabilities = self.realis_probabilities(own, status, inputs)
            for (token, kind), probability, vector in zip(own, probabilities, inputs.vectors):
                realis = probability >= threshold
                if realis or kind != "noun":
                    events.append(Found(token, event_record(token, kind, realis, status), vector))
            results.append(events)
        return results

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        encoder = self.encoder()
        for doc, events in zip(docs, scores):
            for slot in (storage.EVENT, storage.CONTEXT):
                storage.clear(doc, slot)
            for predicate, record, vector in events:
                storage.put(predicate, storage.EVENT, record)
                if encoder is not None and record["kind"] != "verb":  # the encoder has left the verbs' own
                    keep(predicate, storage.VECTOR, vector, encoder)
            if len(doc):
                storage.put(doc[0], storage.EXTRACTED, {})

    def ensure(self, docs: Sequence[Doc]) -> None:
        """Annotate the Docs that no extractor has seen. Other components call this, so that each works alone."""
        pending = [
            doc
            for doc in docs
            if len(doc) and storage.get(doc[0], storage.EXTRACTED) is None and not any(storage.find(doc, storage.EVENT))
        ]
        if pending:
            self.set_annotations(pending, self.predict(pending))

    def learn(self, examples: list[Example]) -> float:
        examples = [example for example in examples if GOLD_SPANS in example.reference.spans]
        docs = [example.predicted for example in examples]
        statuses, found = self.prepare(docs)
        gold = [gold_offsets(example) for example in examples]
        truth = numpy.array([token.idx in offsets for own, offsets in zip(found, gold) for token, _ in own])
        if not len(truth):
            return 0.0
        logits, backprop = self.model.begin_update(self.inputs(docs, statuses, found))
        errors = expit(to_numpy(self.model, logits)) - truth
        backprop(self.model.ops.asarray1f(errors / len(errors)))
        return float((errors**2).mean())

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        score = PRFScore()
        labelled = [example for example in examples if GOLD_SPANS in example.reference.spans]
        for example in labelled:
            predicted = {event.predicate.idx for event in example.predicted._.events if event.realis}
            score.score_set(predicted, gold_offsets(example))
        values = {"realis_p": score.precision, "realis_r": score.recall, "realis_f": score.fscore}
        return values if labelled else dict.fromkeys(values)


def gold_offsets(example: Example) -> set[int]:
    return {span.root.idx for span in example.reference.spans[GOLD_SPANS]}
