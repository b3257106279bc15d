"""The `event_extractor` component."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations.records import CAUSES, CONTEXT, EVENT, EXTRACTED, SCENE, STORY, TIMING, Flag
from ..annotations.views import get_events
from ..errors import PipelineError, check_option
from ..extraction.chapters import record_chapters
from ..extraction.draft import Draft
from ..extraction.parsing.components import PARSERS, check_parsed, pipes_made_by
from ..extraction.parsing.corrections import Reparsing
from ..models.extracting import EventModel, Judged, Options, ReadDraft
from ..models.runtime import PRECISIONS
from ..models.vectors import Need, Vectors
from .listening import ListenedTo
from .pretrained import PretrainedPipe
from .samples import sample_of

KINDS = ("verb", "state", "noun")
GOLD_SPANS = "events"
"""The span group of a reference Doc that holds its realis triggers."""


class EventExtractor(PretrainedPipe, ListenedTo):
    """Sets `doc._.events`: by the reader, or from the parse with a small model for realis and noun events."""

    components = ("event_extractor",)
    shipped = ("reader", "events")
    light = "events"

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
        precision: str | None = None,
    ) -> None:
        check_option("precision", precision, (*PRECISIONS, None))
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        if not kinds:
            raise PipelineError(f"kinds is empty. Name at least one of: {', '.join(KINDS)}.")
        for kind in kinds:
            check_option("A kind of event", kind, KINDS)
        self.kinds, self.reparse, self.implied_roles, self.precision = tuple(kinds), reparse, implied_roles, precision
        self.listener_map = {}

    @property
    def _extractor(self) -> EventModel:
        model: Any = self.loaded()
        return model

    @property
    def _options(self) -> Options:
        return Options(self.kinds, self.implied_roles, self.precision, self.defaults.int8)

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        states = any(listener.upstream() == self.weights_name for listener in self.listeners)
        return [*self.read(docs, replace=self.reparse, states=states)]

    def read(self, docs: Sequence[Doc], *, replace: bool, states: bool) -> list[ReadDraft]:
        """With `replace`, the drafts have a new parse wherever the Docs' own was made of untidy text."""
        if not (self._extractor.parses and pipes_made_by(self.nlp, "lemmatizer")):
            check_parsed(docs, self.name)
        was_parsed = next((doc for doc in docs if replace and doc.tensor.size and doc.has_annotation("DEP")), None)
        nlp = self.nlp if was_parsed is None else self.parser_for(was_parsed.vocab)
        is_home = bool(pipes_made_by(self.nlp, *PARSERS)) and all(doc.vocab is self.nlp.vocab for doc in docs)
        reparsing = Reparsing(nlp, docs, self.name, replace=replace, is_home=is_home)
        readings = self._extractor.read(nlp, reparsing.texts, self._options, states)
        return [
            ReadDraft(doc, parsed, nlp, reading) for doc, parsed, reading in zip(docs, reparsing.parses(), readings)
        ]

    def needs(self, draft: Any) -> list[Need]:
        return self._extractor.needs(draft, self._options)

    def forward(self, drafts: Sequence[Any], vectors: Sequence[Vectors]) -> Iterator[Judged | None]:
        for draft, found in zip(drafts, vectors):
            yield self._extractor.judge(draft, found, self._options) if len(draft.text.doc) else None

    def annotate(self, draft: Any, output: Judged | None, vectors: Vectors) -> None:
        draft.clear(EVENT, CONTEXT, STORY, TIMING, CAUSES, SCENE)
        draft.put(EXTRACTED, None, Flag())
        if output is None:
            return
        record_chapters(draft)
        threshold, weights = self.meta.get("threshold", 0.5), self.weights_name
        for (token, kind), probability in zip(output.candidates, output.probabilities):
            if (realis := probability >= threshold) or kind != "noun":
                draft.put(EVENT, token, output.record(token, kind, realis, weights))
        if self._extractor.encoder is not None:
            vectors.keep(self._extractor.encoder)
        for listener in self.listeners if draft.reading else ():
            if listener.upstream() == weights:
                listener.receive(draft.source, draft.reading)

    def learn(self, examples: list[Example]) -> float:
        samples = [sample for example in examples if (sample := sample_of(example))]
        labelled = [example for example in examples if GOLD_SPANS in example.reference.spans]
        drafts = self.read([eg.predicted for eg in labelled], replace=self.reparse, states=False) if labelled else []
        for draft, vectors, example in zip(drafts, self.encode(drafts), labelled):
            samples += self._extractor.samples(draft, vectors, self._options, gold_offsets(example))
        return self._extractor.learn(samples) if samples else 0.0

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        if samples := [sample for example in examples if (sample := sample_of(example))]:
            return self._extractor.score(samples)
        score = PRFScore()
        labelled = [example for example in examples if GOLD_SPANS in example.reference.spans]
        for example in labelled:
            predicted = {event.predicate.idx for event in get_events(example.predicted) if event.realis}
            score.score_set(predicted, gold_offsets(example))
        values = {"realis_p": score.precision, "realis_r": score.recall, "realis_f": score.fscore}
        return values if labelled else dict.fromkeys(values)


def gold_offsets(example: Example) -> set[int]:
    return {span.root.idx for span in example.reference.spans[GOLD_SPANS]}
