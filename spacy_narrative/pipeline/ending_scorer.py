"""The `ending_scorer` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from scipy.special import expit, log_expit, log_softmax, softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model
from tqdm import tqdm

from ..annotations import judgements
from ..annotations.stories import get_endings
from ..errors import InputError, ModelError, PipelineError, check_option
from ..extraction.draft import Draft
from ..extraction.parsing.components import check_parsed
from ..models.context_scorer import CONTEXT_SCORER
from ..models.contract import Choice
from ..models.entailment import PRECISIONS
from ..models.fingerprints import fingerprint
from ..models.vectors import Need, Vectors, check_encoder, encode
from ..models.weights import SHIPPED, Weights
from ..models.wrapping import TorchModel, to_numpy
from .featurizing import text_units
from .pretrained import PretrainedPipe
from .samples import sample_of

_CHOICES_AT_ONCE, _VARIANTS_AT_ONCE = 32, 4
_SCENE_MODELS = "spacy_narrative.Story"


class Verdict(NamedTuple):
    scores: list[float]
    explanation: list[list[float]]
    plausibility: list[float]
    sentences: list[float]


def story_coherence(sentences: Sequence[float] | numpy.ndarray) -> float | None:
    """A mean, so that length alone changes nothing."""
    return float(numpy.mean(sentences)) if len(sentences) else None


class EndingScorer(PretrainedPipe):
    """Gives each of `doc._.endings` a probability, among the others and alone, and judges a story's coherence."""

    components = ("ending_scorer", "recontextualizer")
    shipped = ("entailment-base", "entailment-large", "entailment", "recontext")
    shows_progress = False

    def __init__(
        self,
        nlp: Language,
        name: str = "ending_scorer",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
        explain: bool = False,
        coherence: bool = False,
        precision: str = "float32",
    ) -> None:
        check_option("precision", precision, PRECISIONS)
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        self.explain, self.coherence, self.dense_precision = explain, coherence, precision

    def loaded(self) -> TorchModel:
        if self.dense_precision not in (model := super().loaded()).precisions:
            raise PipelineError(f'These weights do not run in {self.dense_precision}. Set precision to "float32".')
        model.precision = self.dense_precision
        return model

    def overrules_config(self, weights: Weights) -> bool:
        is_recontext = self.built.config["@architectures"].startswith("spacy_narrative.ReContext")
        return is_recontext and weights.meta["model"]["@architectures"] == CONTEXT_SCORER

    def architecture_for(self, weights: Weights) -> dict[str, Any]:
        if weights.meta["component"] != "ending_scorer":  # a recontextualizer's can only start off training
            raise ModelError(f"{self.pretrained} holds a recontextualizer, which scores no endings. Train a scorer.")
        return super().architecture_for(weights)

    def pretrained_weights(self, name: str) -> Weights:
        """Those of a recontextualizer that reads whole scenes start a scorer on its context vectors."""
        weights = super().pretrained_weights(str(SHIPPED / name) if name in ("story-attention", "story") else name)
        settings = dict(weights.meta["model"])
        if weights.meta["component"] == "recontextualizer" and settings["@architectures"].startswith(_SCENE_MODELS):
            base = settings.pop("@architectures")
            weights.meta["model"] = {"@architectures": CONTEXT_SCORER, "base": base, "settings": settings}
            weights.tensors = {f"network.{key}": tensor for key, tensor in weights.tensors.items()}
        return weights

    def logits(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        """The model's scores for each choice, before calibration."""
        model = self.loaded()
        return [
            scores
            for batch in minibatch(choices, _CHOICES_AT_ONCE)
            for scores in _by_choice(to_numpy(model, model.predict(batch)), batch)
        ]

    def probabilities(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        return list(map(self._shares, self.logits(choices)))

    def _shares(self, logits: numpy.ndarray) -> numpy.ndarray:
        return numpy.asarray(softmax(logits / self.meta.get("temperature", 1.0)))

    def plausibility(self, logits: numpy.ndarray) -> numpy.ndarray:
        """Weights that were never calibrated for it have only their temperature."""
        slope, intercept = self.meta.get("plausibility", (1 / self.meta.get("temperature", 1.0), 0.0))
        return numpy.asarray(expit(slope * logits + intercept))

    def choices(self, docs: Sequence[Doc], endings: Sequence[list[str]] | None = None) -> list[Choice]:
        """What the model reads of each Doc, with its own endings or with these."""
        drafts = [Draft(doc) for doc in docs]
        needs = [self._story_needs(draft) for draft in drafts]
        vectors = encode(drafts, needs, self.encoder_for)
        return self._choices(drafts, vectors, [get_endings(doc) for doc in docs] if endings is None else endings)

    def _story_needs(self, draft: Draft) -> list[Need]:
        featurizer = self.loaded().featurizer
        if featurizer.needs_parse:
            check_parsed([draft.source], self.name)
            if featurizer.encoder is not None and featurizer.shares_vectors:
                check_encoder(draft, featurizer.encoder, self.name)
        return featurizer.needs(draft)

    def _choices(
        self, drafts: Sequence[Draft], vectors: Sequence[Vectors], endings: Sequence[list[str]]
    ) -> list[Choice]:
        featurizer, units = self.loaded().featurizer, {}
        if texts := list(dict.fromkeys(text for candidates in endings for text in candidates)):
            nlp = self.parser_for(drafts[0].source.vocab) if featurizer.needs_parse else self.nlp
            encoder = self.encoder_for(featurizer.encoder) if featurizer.encoder else None
            units = dict(zip(texts, text_units(nlp, featurizer, encoder, texts, self.name)))
        return [
            Choice(featurizer.units(draft, found), [units[text] for text in texts])
            for draft, found, texts in zip(drafts, vectors, endings)
        ]

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        return [Draft(doc) for doc in docs]  # the weights wait for a Doc that has endings

    def _is_asked(self, draft: Draft) -> bool:
        return bool(get_endings(draft.source)) or (self.coherence and bool(draft.source.text.strip()))

    def needs(self, draft: Draft) -> list[Need]:
        return self._story_needs(draft) if self._is_asked(draft) else []

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> list[Verdict | None]:
        verdicts: list[Verdict | None] = [None] * len(drafts)
        if asked := [i for i, draft in enumerate(drafts) if self._is_asked(draft)]:
            endings = [get_endings(drafts[i].source) for i in asked]
            choices = self._choices([drafts[i] for i in asked], [vectors[i] for i in asked], endings)
            logits = iter(self.logits([choice for choice in choices if choice.endings]))
            for i, choice in zip(asked, choices):
                verdicts[i] = self._verdict(choice, next(logits) if choice.endings else numpy.empty(0))
        return verdicts

    def _verdict(self, choice: Choice, logits: numpy.ndarray) -> Verdict:
        scores = self._shares(logits) if choice.endings else logits
        explanation = self._explanation(choice, scores) if self.explain and choice.endings else []
        sentences = self._sentence_coherence(choice) if self.coherence else []
        return Verdict(scores.tolist(), explanation, self.plausibility(logits).tolist(), sentences)

    def annotate(self, draft: Draft, output: Verdict | None, vectors: Vectors) -> None:
        draft.set_value("ending_scores", output and output.scores)
        draft.set_value("ending_explanation", output and output.explanation)
        judgement = output and judgements.Judgement(
            format=judgements.FORMAT,
            plausibility=output.plausibility,
            story=story_coherence(output.sentences),
            sentences=output.sentences,
        )
        draft.set_value(judgements.EXTENSION, judgement)
        if output and self.built.encoder and self.built.featurizer.needs_parse and self.built.featurizer.shares_vectors:
            vectors.keep(self.built.encoder)

    def _by_sentence(self, variant: Callable[[int], Choice], numbers: Sequence[int], task: str) -> list[numpy.ndarray]:
        shown = tqdm(numbers, task, unit=" sentences", delay=2, leave=False, disable=not self.shows_progress)
        return [logits for batch in minibatch(map(variant, shown), _VARIANTS_AT_ONCE) for logits in self.logits(batch)]

    def _explanation(self, choice: Choice, scores: numpy.ndarray) -> list[list[float]]:
        """For each sentence and ending: the ending's probability, less its probability without the sentence.

        A model reads a bounded number of sentences, and the others cannot have moved it.
        """
        story, read = choice.story, self.built.sentences_read(choice)
        without = self._by_sentence(
            lambda i: Choice(story[:i] + story[i + 1 :], choice.endings, True), read, "Explaining"
        )
        moves = numpy.zeros((len(story), len(scores)))
        for i, logits in zip(read, without):
            moves[i] = scores - self._shares(logits)
        return list(moves.tolist())

    def _sentence_coherence(self, choice: Choice) -> list[float]:
        """Each sentence as the ending of those before it."""
        story = choice.story

        def step(i: int) -> Choice:
            return Choice(story[:i], [story[i]], is_variant=i + 1 < len(story) or bool(choice.endings))

        return [
            float(self.plausibility(logits)[0]) for logits in self._by_sentence(step, range(1, len(story)), "Judging")
        ]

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
        fresh = [i for i, example in enumerate(examples) if sample_of(example) is None]
        read = iter(self.choices([examples[i].predicted for i in fresh], [endings[i] for i in fresh]))
        return [sample_of(example) or next(read) for example in examples], labels

    def learn(self, examples: list[Example]) -> float:
        if self.built.fit:
            return 0.0
        choices, labels = self._labelled(examples)
        if not choices:
            return 0.0
        self.seen.update(fingerprint(example.reference.text) for example in examples)
        self.meta.pop("temperature", None)
        self.meta.pop("plausibility", None)
        scores, backprop = self.model.begin_update(choices)
        loss, gradients = 0.0, []
        for logits, label in zip(_by_choice(to_numpy(self.model, scores), choices), labels):
            loss -= log_softmax(logits)[label]
            truth = numpy.eye(1, len(logits), label)[0]
            gradients.append(softmax(logits) - truth)
            if self.built.judges_alone:  # the right ending weighs as much as the wrong ones together
                weights = 0.5 * numpy.where(truth, 1, 1 / max(1, len(logits) - 1))
                loss -= weights @ log_expit(logits * (2 * truth - 1))
                gradients[-1] += weights * (expit(logits) - truth)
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
