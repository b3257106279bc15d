"""The `recontextualizer` component."""

import inspect
import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy
import torch
from sklearn.preprocessing import normalize
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, torch2xp, xp2torch

from ..annotations import storage
from ..annotations.records import CONTEXT, EVENT, STORY, ContextRecord, StoryRecord
from ..errors import InputError, ModelError, PipelineError
from ..extraction.draft import Draft
from ..models import hub
from ..models.clauses import Clause, clause_of
from ..models.contract import Choice
from ..models.encoder import EncoderSpec
from ..models.fingerprints import fingerprint
from ..models.recontext import build_recontext
from ..models.story import Contextualized, StoryModel
from ..models.vectors import Need, Vectors, check_encoder, encode
from ..models.weights import Weights
from ..models.wrapping import to_numpy
from ..nn.story import matching_loss
from .masked_windows import contextualize_windows, hidden_events, masked_windows
from .prepared import ready
from .pretrained import PretrainedPipe
from .reads_events import ReadsEvents, likely_events
from .stock import check_parsed


class Recontextualizer(PretrainedPipe, ReadsEvents):
    """Sets each event's `context_vector`, its vector among the events around it, and `doc._.story_vector`."""

    components = ("recontextualizer", "ending_scorer")
    shipped = ("story", "recontext")
    default_encoder = hub.DEFAULT_SENTENCE_ENCODER

    def __init__(
        self,
        nlp: Language,
        name: str = "recontextualizer",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        """The block alone, where the weights are those of an ending scorer that is built on one."""
        config = weights.meta["model"]
        if weights.meta["component"] == "recontextualizer":
            return dict(config)
        if not config["@architectures"].startswith("spacy_narrative.ReContext"):
            raise ModelError(f'{self.pretrained} has no Re-Context block for {self.name}. Use "story" or "recontext".')
        settings = {name: config[name] for name in inspect.signature(build_recontext).parameters if name in config}
        return {"@architectures": "spacy_narrative.ReContext.v1", **settings}

    @property
    def spec(self) -> EncoderSpec:
        assert self.built.encoder is not None, "every block reads an encoder"
        return self.built.encoder

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        drafts = super().prepare(docs)
        for draft in drafts:
            check_encoder(draft, self.spec, self.name)
        return drafts

    def needs(self, draft: Draft) -> list[Need]:
        if ready(draft.source, Choice):
            return []
        if isinstance(model := self.built, StoryModel):
            return model.clauses.needs_of(_clauses(draft))
        return [Need(self.spec, likely_events(draft))]

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterable[Contextualized | None]:
        return map(self._contexts, drafts, vectors)

    def _contexts(self, draft: Draft, vectors: Vectors) -> Contextualized | None:
        if not (events := draft.find(EVENT)):
            return None
        predicates, is_verb = [token for token, _ in events], numpy.array([own["kind"] == "verb" for _, own in events])
        if not isinstance(self.model, StoryModel):
            return contextualize_windows(self.model, vectors.of(self.spec, predicates), is_verb)
        chapters = numpy.searchsorted([span.start for span in draft.text.headings], [token.i for token in predicates])
        rows = self.model.clauses.rows(_clauses(draft), vectors)
        return self.model.contextualize(rows, chapters, is_verb, chain.from_iterable(draft.text.paragraphs))

    def annotate(self, draft: Draft, output: Contextualized | None, vectors: Vectors) -> None:
        draft.clear(STORY)
        if output is None:
            return
        vectors.keep(self.spec)
        predicates = [token for token, _ in draft.find(EVENT)]
        offsets = list(map(draft.text.offset, predicates))
        for offset, token, context, weights in zip(offsets, predicates, output.vectors, output.attention):
            attention = storage.pack_weights((offsets[row] - offset, weight) for row, weight in weights.items())
            record = ContextRecord(data=storage.pack_vector(context), attention=attention, weights=self.weights_name)
            draft.put(CONTEXT, token, record)
        draft.put(STORY, predicates[0], StoryRecord(data=storage.pack_vector(output.story_vector)))

    def phrase_vector(self, doc: Doc) -> numpy.ndarray:
        """To compare a parsed phrase with context vectors. It has no scene, and if it has no verb its head serves."""
        [draft], model = self.prepare([doc]), self.ready()
        found = [token for token, _ in draft.find(EVENT)] or [sentence.root for sentence in draft.text.sentences]
        if not found:
            raise InputError(f"The phrase {doc.text!r} has no words. Describe an event, such as 'a king returns'.")
        clauses = [clause_of(token, draft.text.sentence_of(token), {own.i for own in found}) for token in found]
        needs = model.clauses.needs_of(clauses) if isinstance(model, StoryModel) else [Need(self.spec, found)]
        [vectors] = encode([draft], [needs], partial(self.encoder_in, self.nlp))
        if isinstance(model, StoryModel):
            rows = model.alone(model.clauses.rows(clauses, vectors))
        else:
            rows = contextualize_windows(model, vectors.of(self.spec, found), numpy.ones(len(found), bool)).vectors
        return numpy.asarray(normalize(normalize(rows).sum(axis=0, keepdims=True))[0])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        """A new story model takes its statistics from the examples."""
        super().initialize(get_examples, nlp=nlp)
        if isinstance(self.model, StoryModel) and self.pretrained is None:
            if get_examples is None:
                raise PipelineError(f"A new story model is fitted to examples. Pass them to {self.name}.initialize.")
            examples = list(get_examples())
            texts = [example.reference.text for example in examples]
            self.model.fit_mix(_event_rows(self._stories(examples)), texts)
            self.seen.update(map(fingerprint, texts))

    def _stories(self, examples: Sequence[Example]) -> list[list[numpy.ndarray]]:
        """For each example, a unit for each sentence."""
        featurizer = self.ready().featurizer
        fresh = [example.predicted for example in examples if not ready(example.predicted, Choice)]
        check_parsed(fresh if featurizer.needs_parse else [], self.name)
        stories = featurizer(fresh, self.encoder_in(self.home.of(fresh), self.spec)) if fresh else []
        for example in examples:
            if choice := ready(example.predicted, Choice):
                stories.append([*choice.story, choice.endings[example.reference._.ending_label]])
        return stories

    def learn(self, examples: list[Example]) -> float:
        stories = self._stories(examples)
        self.seen.update(fingerprint(example.reference.text) for example in examples)
        if isinstance(self.model, StoryModel):
            return _learn_scenes(self.model, _event_rows(stories))
        if (batch := masked_windows(stories, random)) is None:
            return 0.0
        guesses, backprop = self.model.begin_update(batch)
        hidden: Any = hidden_events(batch)
        errors = guesses - self.model.ops.asarray(hidden)
        backprop(2 * errors / len(errors))
        return float((errors**2).mean())

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        model, stories, pairs = self.model, self._stories(list(examples)), None
        if isinstance(model, StoryModel):
            if model.has_block and (rows := _event_rows(stories)):
                pairs = numpy.concatenate([to_numpy(model, model.predict([own])) for own in rows], axis=1)
        elif (batch := masked_windows(stories, random.Random(0))) is not None:
            pairs = numpy.stack([to_numpy(model, model.predict(batch)), hidden_events(batch)])
        cosine = None if pairs is None else float((normalize(pairs[0]) * normalize(pairs[1])).sum(axis=1).mean())
        return {"reconstruction_cosine": cosine}


def _clauses(draft: Draft) -> list[Clause]:
    """Only a verb event ends another's clause, so asking for more kinds changes no verb's vector."""
    predicates = likely_events(draft)
    others = {token.i for token in predicates} - {token.i for token, own in draft.find(EVENT) if own["kind"] != "verb"}
    return [clause_of(token, draft.text.sentence_of(token), others) for token in predicates]


def _event_rows(stories: list[list[numpy.ndarray]]) -> list[numpy.ndarray]:
    return [numpy.concatenate(units) for units in stories if sum(map(len, units)) > 1]


def _learn_scenes(model: StoryModel, stories: list[numpy.ndarray]) -> float:
    if not (stories and model.has_block):
        return 0.0
    output, backprop = model.begin_update(stories)
    loss = matching_loss(pairs := xp2torch(output, requires_grad=True))
    backprop(torch2xp(torch.autograd.grad(loss, pairs)[0]))
    return float(loss.detach())
