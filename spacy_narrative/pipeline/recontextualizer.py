"""The `recontextualizer` component."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy
from sklearn.preprocessing import normalize
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import storage
from ..annotations.records import CONTEXT, EVENT, STORY, VECTOR, ContextRecord, StoryRecord, VectorRecord, pack_weights
from ..errors import InputError, ModelError
from ..extraction.draft import Draft
from ..extraction.parsing.components import check_parsed
from ..models.context_scorer import CONTEXT_SCORER
from ..models.contexts import ContextModel, Contextualized, Events, Sentences
from ..models.fingerprints import fingerprint
from ..models.vectors import DISTILLED, Need, Vectors, check_encoder, encode
from ..models.weights import Weights
from .pretrained import PretrainedPipe
from .reads_events import ReadsEvents
from .samples import sample_of

_BLOCK = "spacy_narrative.ReContext.v1"


class Recontextualizer(PretrainedPipe, ReadsEvents):
    """Sets each event's `context_vector`, its vector among the events around it, and `doc._.story_vector`."""

    components = ("recontextualizer", "ending_scorer")
    shipped = ("story-attention", "story", "recontext")

    def pretrained_weights(self, name: str) -> Weights:
        """A scorer on context vectors holds the whole recontextualizer that it was built on."""
        weights = super().pretrained_weights(name)
        if (config := weights.meta["model"])["@architectures"] == CONTEXT_SCORER:
            base = {"@architectures": config["base"], **config["settings"]}
            weights.meta |= {"component": "recontextualizer", "model": base}
            weights.tensors = {key.removeprefix("network."): tensor for key, tensor in weights.tensors.items()}
        return weights

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        """The block alone, where the weights are those of an ending scorer that is built on one."""
        config = weights.meta["model"]
        if weights.meta["component"] == "recontextualizer":
            return dict(config)
        if not config["@architectures"].startswith("spacy_narrative.ReContext"):
            raise ModelError(f'{self.pretrained} has no Re-Context block for {self.name}. Use "story-attention".')
        settings = inspect.signature(registry.architectures.get(_BLOCK)).parameters
        return {"@architectures": _BLOCK, **{name: config[name] for name in settings if name in config}}

    @property
    def _context_model(self) -> ContextModel:
        model: Any = self.loaded()
        return model

    def needs(self, draft: Draft) -> list[Need]:
        if self._context_model.featurizer.shares_vectors:
            check_encoder(draft, self._context_model.encoder, self.name)
        return self._context_model.needs(_events(draft)) if draft.has(EVENT) else []

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[Contextualized | None]:
        for draft, found in zip(drafts, vectors):
            yield self._context_model.contextualize(_events(draft), found) if draft.has(EVENT) else None

    def annotate(self, draft: Draft, output: Contextualized | None, vectors: Vectors) -> None:
        draft.clear(STORY)
        if output is None:
            return
        predicates, name = [token for token, _ in draft.find(EVENT)], self.weights_name
        if output.plain is None:
            vectors.keep(self._context_model.encoder)
        for token, vector in zip(predicates, () if output.plain is None else output.plain):
            if (stored := draft.get(VECTOR, token)) is None or stored["encoder"].startswith(DISTILLED):
                data = storage.pack_vector(vector)
                draft.put(VECTOR, token, VectorRecord(encoder=f"{DISTILLED} {name}", precision="int8", data=data))
        offsets = list(map(draft.text.offset, predicates))
        for offset, token, context, weights in zip(offsets, predicates, output.vectors, output.attention):
            attention = pack_weights((offsets[row] - offset, weight) for row, weight in weights.items())
            draft.put(
                CONTEXT, token, ContextRecord(data=storage.pack_vector(context), attention=attention, weights=name)
            )
        draft.put(STORY, predicates[0], StoryRecord(data=storage.pack_vector(output.story_vector)))

    def phrase_vector(self, doc: Doc) -> numpy.ndarray:
        """To compare a phrase with context vectors. It has no scene, and if it has no verb its head serves."""
        [draft], model = self.prepare([doc]), self._context_model
        found = [token for token, _ in draft.find(EVENT)] or [sentence.root for sentence in draft.text.sentences]
        if not found:
            raise InputError(f"The phrase {doc.text!r} has no words. Describe an event, such as 'a king returns'.")
        events = Events(draft.text, found, numpy.ones(len(found), bool))
        rows = model.alone(events, *encode([draft], [model.needs(events)], self.encoder_for))
        return numpy.asarray(normalize(normalize(rows).sum(axis=0, keepdims=True))[0])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        super().initialize(get_examples, nlp=nlp)
        if self.pretrained is None:
            examples = list(get_examples()) if get_examples else []
            texts = [example.reference.text for example in examples]
            self._context_model.start_from(self.stories(examples), texts)
            self.seen.update(map(fingerprint, texts))

    def stories(self, examples: Sequence[Example]) -> list[Sentences]:
        featurizer = self._context_model.featurizer
        docs = [example.predicted for example in examples if sample_of(example) is None]
        check_parsed(docs if featurizer.needs_parse else [], self.name)
        stories: list[Sentences] = [*featurizer(docs, self.encoder_for(self._context_model.encoder))]
        for example in examples:
            if choice := sample_of(example):
                stories.append([*choice.story, choice.endings[example.reference._.ending_label]])
        return stories

    def learn(self, examples: list[Example]) -> float:
        self.seen.update(fingerprint(example.reference.text) for example in examples)
        return self._context_model.learn(self.stories(examples))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        scores = self._context_model.score(self.stories(list(examples)))
        return {"reconstruction_cosine": None, "same_story_accuracy": None, **scores}


def _events(draft: Draft) -> Events:
    found = draft.find(EVENT)
    return Events(
        draft.text, [token for token, _ in found], numpy.array([event["kind"] == "verb" for _, event in found])
    )
