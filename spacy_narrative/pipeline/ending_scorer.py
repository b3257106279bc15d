"""The `ending_scorer` component."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy
from scipy.special import log_softmax, softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..annotations.stories import get_endings
from ..errors import InputError, ModelError
from ..extraction.draft import Draft
from ..models.contract import Choice
from ..models.fingerprints import fingerprint
from ..models.vectors import Need, Vectors, check_encoder, encode
from ..models.weights import Weights
from ..models.wrapping import to_numpy
from .featurizing import text_units
from .prepared import ready
from .pretrained import PretrainedPipe
from .stock import check_parsed

_CHOICES_AT_ONCE = 32


class Verdict(NamedTuple):
    scores: list[float]
    explanation: list[list[float]]


class EndingScorer(PretrainedPipe):
    """Gives each of `doc._.endings` a probability, in `doc._.ending_scores`."""

    components = ("ending_scorer", "recontextualizer")
    shipped = ("entailment", "recontext")

    def __init__(
        self,
        nlp: Language,
        name: str = "ending_scorer",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
        explain: bool = False,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        self.explain = explain

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        if weights.meta["component"] != "ending_scorer":  # a recontextualizer's can only start off training
            raise ModelError(f"{self.pretrained} holds a recontextualizer, which scores no endings. Train a scorer.")
        return super().architecture_for(weights)

    def logits(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        """The model's scores for each choice, before calibration."""
        model = self.ready()
        return [
            scores
            for batch in minibatch(choices, _CHOICES_AT_ONCE)
            for scores in _by_choice(to_numpy(model, model.predict(batch)), batch)
        ]

    def probabilities(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        return [softmax(scores / self.meta.get("temperature", 1.0)) for scores in self.logits(choices)]

    def choices(self, docs: Sequence[Doc], endings: Sequence[list[str]] | None = None) -> list[Choice]:
        """What the model reads of each Doc, with its own endings or with these."""
        drafts = [Draft(doc) for doc in docs]
        needs = [self._story_needs(draft) for draft in drafts]
        vectors = encode(drafts, needs, partial(self.encoder_in, self.home.of(docs)))
        return self._choices(drafts, vectors, [get_endings(doc) for doc in docs] if endings is None else endings)

    def _story_needs(self, draft: Draft) -> list[Need]:
        if ready(draft.source, Choice):
            return []
        featurizer = self.ready().featurizer
        if featurizer.needs_parse:
            check_parsed([draft.source], self.name)
            if featurizer.encoder is not None:
                check_encoder(draft, featurizer.encoder, self.name)
        return featurizer.needs(draft)

    def _choices(
        self, drafts: Sequence[Draft], vectors: Sequence[Vectors], endings: Sequence[list[str]]
    ) -> list[Choice]:
        featurizer, ready = self.ready().featurizer, [ready(draft.source, Choice) for draft in drafts]
        units = {}
        if texts := list(dict.fromkeys(text for choice, own in zip(ready, endings) if not choice for text in own)):
            nlp = self.home.of([drafts[0].source])
            encoder = self.encoder_in(nlp, featurizer.encoder) if featurizer.encoder else None
            units = dict(zip(texts, text_units(nlp, featurizer, encoder, texts, self.name)))
        return [
            choice or Choice(featurizer.units(draft, own), [units[text] for text in texts])
            for choice, draft, own, texts in zip(ready, drafts, vectors, endings)
        ]

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        return [Draft(doc) for doc in docs]  # the weights wait for a Doc that has endings

    def needs(self, draft: Draft) -> list[Need]:
        return self._story_needs(draft) if get_endings(draft.source) else []

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> list[Verdict | None]:
        endings = [get_endings(draft.source) for draft in drafts]
        verdicts: list[Verdict | None] = [None] * len(drafts)
        if asked := [i for i, own in enumerate(endings) if own]:
            choices = self._choices(
                [drafts[i] for i in asked], [vectors[i] for i in asked], [endings[i] for i in asked]
            )
            for i, choice, scores in zip(asked, choices, self.probabilities(choices)):
                verdicts[i] = Verdict(scores.tolist(), self._explanation(choice, scores) if self.explain else [])
        return verdicts

    def annotate(self, draft: Draft, output: Verdict | None, vectors: Vectors) -> None:
        draft.set_value("ending_scores", output and output.scores)
        draft.set_value("ending_explanation", output and output.explanation)
        if output and self.built.encoder and self.built.featurizer.needs_parse:
            vectors.keep(self.built.encoder)

    def _explanation(self, choice: Choice, scores: numpy.ndarray) -> list[list[float]]:
        """For each sentence and ending: the ending's probability, less its probability without the sentence."""
        story = choice.story
        shorter = [Choice(story[:i] + story[i + 1 :], choice.endings) for i in range(len(story))]
        return [(scores - without).tolist() for without in self.probabilities(shorter)]

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        super().initialize(get_examples, nlp=nlp)
        if fit := self.built.fit:  # a model that is solved at once, not by gradient steps
            examples = list(get_examples()) if get_examples else []
            fit(self.model, *self._labelled(examples))
            self.seen.update(fingerprint(example.reference.text) for example in examples)

    def _labelled(self, examples: Sequence[Example]) -> tuple[list[Choice], list[int]]:
        # `spacy evaluate` makes `predicted` from the text alone, so the candidates come from `reference`.
        examples = [example for example in examples if example.reference._.ending_label is not None]
        endings = [get_endings(example.reference) for example in examples]
        labels = [example.reference._.ending_label for example in examples]
        for label, candidates in zip(labels, endings):
            if label not in range(len(candidates)):
                raise InputError(f"ending_label is {label!r} for {len(candidates)} endings. Count from 0.")
        return self.choices([example.predicted for example in examples], endings), labels

    def learn(self, examples: list[Example]) -> float:
        if self.built.fit:
            return 0.0
        choices, labels = self._labelled(examples)
        if not choices:
            return 0.0
        self.seen.update(fingerprint(example.reference.text) for example in examples)
        self.meta.pop("temperature", None)
        scores, backprop = self.model.begin_update(choices)
        loss, gradients = 0.0, []
        for logits, label in zip(_by_choice(to_numpy(self.model, scores), choices), labels):
            loss -= log_softmax(logits)[label]
            gradients.append(softmax(logits) - numpy.eye(1, len(logits), label)[0])
        backprop(self.model.ops.asarray1f(numpy.concatenate(gradients) / len(choices)))
        return float(loss / len(choices))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        choices, labels = self._labelled(list(examples))
        if not choices:
            return {"ending_accuracy": None, "ending_log_loss": None}
        pairs = list(zip(self.probabilities(choices), labels))
        return {
            "ending_accuracy": float(numpy.mean([scores.argmax() == label for scores, label in pairs])),
            "ending_log_loss": float(-numpy.mean([numpy.log(scores[label] + 1e-12) for scores, label in pairs])),
        }


def _by_choice(scores: numpy.ndarray, choices: Sequence[Choice]) -> list[numpy.ndarray]:
    ends = numpy.cumsum([len(choice.endings) for choice in choices])
    return numpy.split(scores.astype(numpy.float64), ends[:-1])
