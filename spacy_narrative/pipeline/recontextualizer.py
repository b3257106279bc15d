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
from ..annotations.records import CONTEXT, EVENT, ContextRecord
from ..errors import ModelError
from ..extraction.draft import Draft
from ..models import windows
from ..models.encoder import EncoderSpec
from ..models.fingerprints import fingerprint
from ..models.recontext import MaskedWindows, build_recontext, recontextualize
from ..models.vectors import Need, Vectors, check_encoder
from ..models.weights import Weights
from ..models.wrapping import to_numpy
from ..nn.recontext import WINDOW
from .prepared import ready_choice
from .pretrained import PretrainedPipe
from .reads_events import ReadsEvents, likely_events
from .stock import check_parsed

Contexts = tuple[list[Token], numpy.ndarray, list[dict[int, float]]]


class Recontextualizer(PretrainedPipe, ReadsEvents):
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

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        """The block alone, where the weights are those of an ending scorer that is built on one."""
        config = weights.meta["model"]
        if not config["@architectures"].startswith("spacy_narrative.ReContext"):
            raise ModelError(f'{self.pretrained} has no Re-Context block for {self.name}. Use "recontext".')
        settings = {name: config[name] for name in inspect.signature(build_recontext).parameters}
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
        return [] if ready_choice(draft.source) else [Need(self.spec, likely_events(draft))]

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterable[Contexts | None]:
        return map(self._contexts, drafts, vectors)

    def _contexts(self, draft: Draft, vectors: Vectors) -> Contexts | None:
        events = draft.find(EVENT)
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
        return predicates, *recontextualize(self.model, vectors.of(self.spec, predicates), inputs, outputs)

    def annotate(self, draft: Draft, output: Contexts | None, vectors: Vectors) -> None:
        if output is None:
            return
        vectors.keep(self.spec)
        offsets = [draft.text.offset(token) for token in output[0]]
        for offset, token, context, weights in zip(offsets, *output):
            heaviest = sorted(weights.items(), key=lambda pair: -pair[1])
            attended = [[offsets[row] - offset, round(weight, 4)] for row, weight in heaviest]
            draft.put(CONTEXT, token, ContextRecord(data=storage.pack_vector(context), attention=attended))

    def _masked_windows(self, examples: Sequence[Example], rng: Any) -> MaskedWindows | None:
        """Windows of one event from each of five sentences in a row, each with one slot to hide."""
        featurizer = self.ready().featurizer
        fresh = [example.predicted for example in examples if not ready_choice(example.predicted)]
        check_parsed(fresh if featurizer.needs_parse else [], self.name)
        stories = featurizer(fresh, self.encoder_in(self.home.of(fresh), self.spec)) if fresh else []
        for example in examples:
            if choice := ready_choice(example.predicted):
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
