"""The `recontextualizer` component."""

import bisect
import inspect
import random
from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example
from thinc.api import Model

from ..annotations import storage
from ..errors import ModelError
from ..models import vectors, windows
from ..models.fingerprints import fingerprint
from ..models.recontext import MaskedWindows, build_recontext, recontextualize
from ..models.weights import Weights
from ..models.wrapping import to_numpy
from ..nn.recontext import WINDOW
from .encoders import encoder_for
from .event_extractor import EventExtractor
from .featurizing import READY_FEATURES, story_units
from .pretrained import PretrainedPipe

Contexts = tuple[list[Token], numpy.ndarray, list[dict[int, float]]]


class Recontextualizer(PretrainedPipe):
    """Sets each event's `context_vector`: its vector after attending to the events around it."""

    components = ("recontextualizer", "ending_scorer")
    shipped = ("recontext",)

    def __init__(
        self,
        nlp: Language,
        name: str = "recontextualizer",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        self.extractor = EventExtractor(nlp, name)

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        """The block alone, where the weights are those of an ending scorer that is built on one."""
        config = weights.meta["model"]
        if not config["@architectures"].startswith("spacy_narrative.ReContext"):
            raise ModelError(f'{self.pretrained} has no Re-Context block for {self.name}. Use "recontext".')
        settings = {name: config[name] for name in inspect.signature(build_recontext).parameters}
        return {"@architectures": "spacy_narrative.ReContext.v1", **settings}

    def predict(self, docs: Iterable[Doc]) -> list[Contexts | None]:
        model, docs = self.ready(), list(docs)
        fresh = [doc for doc in docs if READY_FEATURES not in doc.user_data]
        self.extractor.ensure(fresh)
        encoder = encoder_for(self.nlp, model.attrs["featurizer"].encoder)
        vectors.check_encoder(fresh, encoder, self.name)
        vectors.embed(fresh, encoder)
        return [self._contexts(doc) for doc in docs]

    def _contexts(self, doc: Doc) -> Contexts | None:
        events = list(storage.find(doc, storage.EVENT))
        if not events:
            return None
        verbs = [row for row, (_, record) in enumerate(events) if record["kind"] == "verb"]
        inputs = windows.sliding(verbs)
        outputs = list(inputs)
        # Other kinds of event read the verbs around them, but leave the verbs' own vectors as they were.
        for row in sorted(set(range(len(events))) - set(verbs)):
            at = bisect.bisect(verbs, row)
            inputs.append(windows.padded([*verbs[max(0, at - 2) : at], row, *verbs[at : at + 2]]))
            outputs.append([row if slot == row else windows.EMPTY for slot in inputs[-1]])
        predicates = [token for token, _ in events]
        table = numpy.stack([vectors.stored(token) for token in predicates])
        return predicates, *recontextualize(self.model, table, inputs, outputs)

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        for predicates, contexts, attention in filter(None, scores):
            for token, context, weights in zip(predicates, contexts, attention):
                heaviest = sorted(weights.items(), key=lambda pair: -pair[1])
                attended = [[predicates[row].idx - token.idx, round(weight, 4)] for row, weight in heaviest]
                storage.put(token, storage.CONTEXT, {"data": storage.pack_vector(context), "attention": attended})

    def _masked_windows(self, examples: Sequence[Example], rng: Any) -> MaskedWindows | None:
        """Windows of one event from each of five sentences in a row, each with one slot to hide."""
        fresh = [example.predicted for example in examples if READY_FEATURES not in example.predicted.user_data]
        stories = story_units(self.nlp, self.ready().attrs["featurizer"], fresh, self.name) if fresh else []
        for example in examples:
            if choice := example.predicted.user_data.get(READY_FEATURES):
                stories.append([*choice.story, choice.endings[example.reference._.ending_label]])
        events = [[rng.choice(unit) for unit in story] for story in stories if len(story) > 1]
        if not events:
            return None
        table, rows = windows.stack_units([numpy.stack(story) for story in events])
        chosen = numpy.array([window for story in rows for window in windows.sliding(story)])
        masked = [rng.randrange(WINDOW - count, WINDOW) for count in (chosen >= 0).sum(axis=1)]
        return MaskedWindows(table[chosen], chosen >= 0, numpy.array(masked, dtype=numpy.int64))

    def learn(self, examples: list[Example]) -> float:
        batch = self._masked_windows(examples, random)
        if batch is None:
            return 0.0
        self.seen.update(fingerprint(example.reference.text) for example in examples)
        guesses, backprop = self.model.begin_update(batch)
        hidden: Any = _hidden_events(batch)
        errors = guesses - self.model.ops.asarray(hidden)
        backprop(2 * errors / len(errors))
        return float((errors**2).mean())

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        batch = self._masked_windows(list(examples), random.Random(0))
        if batch is None:
            return {"reconstruction_cosine": None}
        guesses, truth = to_numpy(self.model, self.model.predict(batch)), _hidden_events(batch)
        norms = numpy.linalg.norm(guesses, axis=1) * numpy.linalg.norm(truth, axis=1)
        return {"reconstruction_cosine": float(((guesses * truth).sum(axis=1) / norms).mean())}


def _hidden_events(batch: MaskedWindows) -> numpy.ndarray:
    return batch.events[numpy.arange(len(batch.masked)), batch.masked]
