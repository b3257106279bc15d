"""The `ending_scorer` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from scipy.special import log_softmax, softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..annotations import storage
from ..annotations.stories import get_endings
from ..errors import InputError, ModelError
from ..models.contract import Choice
from ..models.fingerprints import fingerprint
from ..models.weights import Weights
from ..models.wrapping import to_numpy
from .featurizing import choices_for
from .pretrained import PretrainedPipe

_CHOICES_AT_ONCE = 32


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

    def choices(self, docs: Sequence[Doc]) -> list[Choice]:
        return choices_for(self, docs, [get_endings(doc) for doc in docs])

    def predict(self, docs: Iterable[Doc]) -> list[tuple[list[float], list[list[float]]] | None]:
        docs = list(docs)
        stories = [doc for doc in docs if get_endings(doc)]
        choices = self.choices(stories) if stories else []
        results = {
            id(doc): (scores.tolist(), self._explanation(choice, scores) if self.explain else [])
            for doc, choice, scores in zip(stories, choices, self.probabilities(choices) if choices else [])
        }
        return [results.get(id(doc)) for doc in docs]

    def _explanation(self, choice: Choice, scores: numpy.ndarray) -> list[list[float]]:
        """For each sentence and ending: the ending's probability, less its probability without the sentence."""
        story = choice.story
        shorter = [Choice(story[:i] + story[i + 1 :], choice.endings) for i in range(len(story))]
        return [(scores - without).tolist() for without in self.probabilities(shorter)]

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        for doc, result in zip(docs, scores):
            if result is not None:
                doc._.ending_scores, doc._.ending_explanation = result
            else:
                for stale in ("ending_scores", "ending_explanation"):
                    doc.user_data.pop(storage.doc_key(stale), None)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]] | None = None, *, nlp: Language | None = None
    ) -> None:
        super().initialize(get_examples, nlp=nlp)
        if fit := self.model.attrs.get("fit"):  # a model that is solved at once, not by gradient steps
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
        return choices_for(self, [example.predicted for example in examples], endings), labels

    def learn(self, examples: list[Example]) -> float:
        if "fit" in self.model.attrs:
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
