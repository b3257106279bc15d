"""The `ending_scorer` component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy
from scipy.special import expit, softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model
from tqdm import tqdm

from ..annotations import judgements
from ..annotations.records import CONTRADICTION, ContradictionRecord
from ..annotations.stories import get_endings
from ..errors import InputError, ModelError, PipelineError, check_option
from ..extraction.draft import Draft
from ..extraction.parsing.components import check_parsed
from ..extraction.text.sentences import with_its_marks
from ..models.context_scorer import CONTEXT_SCORER
from ..models.contract import Choice
from ..models.entailment import PRECISIONS
from ..models.fingerprints import fingerprint
from ..models.vectors import Need, Vectors, check_encoder, encode
from ..models.weights import SHIPPED, Weights
from ..models.wrapping import TorchModel, to_numpy
from .continuity import Conflict, SentenceScores, find_conflicts
from .ending_loss import ending_loss
from .featurizing import text_units
from .pretrained import PretrainedPipe
from .samples import sample_of

T = TypeVar("T")
_CHOICES_AT_ONCE, _VARIANTS_AT_ONCE = 32, 8
CONTINUITY_WEIGHTS = "entailment-large"
"""The shipped ones that are best at it."""
CALIBRATIONS = ("temperature", "plausibility", "continuity")
"""What is fitted after training, and holds no longer once the weights change."""
_SCENE_MODELS = "spacy_narrative.Story"


class Verdict(NamedTuple):
    scores: list[float]
    explanation: list[list[float]]
    plausibility: list[float]
    sentences: list[float]
    conflicts: list[Conflict]


def story_coherence(sentences: Sequence[float] | numpy.ndarray) -> float | None:
    """A mean, so that length alone changes nothing."""
    return float(numpy.mean(sentences)) if len(sentences) else None


class EndingScorer(PretrainedPipe):
    """Gives each of `doc._.endings` a probability, among the others and alone, and judges the story itself."""

    components = ("ending_scorer", "recontextualizer")
    shipped = ("entailment-base", "entailment-large", "recontext")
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
        continuity: bool = False,
        precision: str | None = None,
    ) -> None:
        if precision is not None:
            check_option("precision", precision, PRECISIONS)
        if continuity and model is None:
            pretrained = pretrained or CONTINUITY_WEIGHTS
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        self.explain, self.coherence, self.continuity, self.dense_precision = explain, coherence, continuity, precision

    def loaded(self) -> TorchModel:
        model = super().loaded()
        is_cpu = model.device.type == "cpu"
        model.precision = self.dense_precision or (model.cpu_precision if is_cpu else "float32")
        if model.precision not in model.precisions or (model.precision == "int8" and not is_cpu):
            raise PipelineError(f'These weights do not run in {model.precision} here. Set precision to "float32".')
        if self.continuity and "continuity" not in self.meta:
            raise PipelineError(
                f"The weights of {self.name} have not learned to find contradictions, or have not been calibrated "
                f'for it. Use "{CONTINUITY_WEIGHTS}", or turn continuity off.'
            )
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

    def scores(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        """For each choice, a row an ending, before calibration: its fit, and its conflict if the model has one."""
        model = self.loaded()
        return [
            scores
            for batch in minibatch(choices, _CHOICES_AT_ONCE)
            for scores in _by_choice(to_numpy(model, model.predict(batch)), batch)
        ]

    def logits(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        return [scores[:, 0] for scores in self.scores(choices)]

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
        return bool(get_endings(draft.source)) or (
            (self.coherence or self.continuity) and bool(draft.source.text.strip())
        )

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
        judged = self.sentence_scores(choice) if self.coherence or self.continuity else []
        sentences = [float(self.plausibility(one.scores[0])) for one in judged] if self.coherence else []
        conflicts = find_conflicts(judged, self.meta["continuity"], self.scores) if self.continuity else []
        return Verdict(scores.tolist(), explanation, self.plausibility(logits).tolist(), sentences, conflicts)

    def annotate(self, draft: Draft, output: Verdict | None, vectors: Vectors) -> None:
        draft.set_value("ending_scores", output and output.scores)
        draft.set_value("ending_explanation", output and output.explanation)
        judgement = output and judgements.Judgement(
            format=judgements.FORMAT,
            plausibility=output.plausibility,
            story=story_coherence(output.sentences),
            sentences=output.sentences,
            continuity=self.continuity,
        )
        draft.set_value(judgements.EXTENSION, judgement)
        draft.clear(CONTRADICTION)
        for conflict in output.conflicts if output else ():
            later, earlier = (with_its_marks(draft.text.sentences[i]) for i in (conflict.sentence, conflict.earlier))
            span, before = (draft.text.offsets(later[0], sentence) for sentence in (later, earlier))
            draft.put(CONTRADICTION, later[0], ContradictionRecord(span=span, earlier=before, score=conflict.score))
        if output and self.built.encoder and self.built.featurizer.needs_parse and self.built.featurizer.shares_vectors:
            vectors.keep(self.built.encoder)

    def _by_sentence(self, variants: Iterable[T], count: int, task: str) -> Iterable[list[T]]:
        hidden = not self.shows_progress
        shown = tqdm(variants, task, count, unit=" sentences", delay=2, leave=False, disable=hidden)
        return minibatch(shown, _VARIANTS_AT_ONCE)

    def _explanation(self, choice: Choice, scores: numpy.ndarray) -> list[list[float]]:
        """For each sentence and ending: the ending's probability, less its probability without the sentence.

        A model reads a bounded number of sentences, and the others cannot have moved it.
        """
        story, read = choice.story, self.built.sentences_read(choice)
        variants = (Choice(story[:i] + story[i + 1 :], choice.endings, True) for i in read)
        without = (
            logits for batch in self._by_sentence(variants, len(read), "Explaining") for logits in self.logits(batch)
        )
        moves = numpy.zeros((len(story), len(scores)))
        for i, logits in zip(read, without):
            moves[i] = scores - self._shares(logits)
        return list(moves.tolist())

    def sentence_scores(self, choice: Choice) -> list[SentenceScores]:
        """Each sentence after the first, as the ending of those before it."""
        judged = []
        for batch in self._by_sentence(self.built.next_sentences(choice.story), len(choice.story) - 1, "Judging"):
            asked = [replace(step, is_variant=step.is_variant or bool(choice.endings)) for _, step in batch]
            judged += [SentenceScores(*step, scores[0]) for step, scores in zip(batch, self.scores(asked))]
        return judged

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
        for calibration in CALIBRATIONS:
            self.meta.pop(calibration, None)
        scores, backprop = self.model.begin_update(choices)
        rows = _by_choice(to_numpy(self.model, scores), choices)
        losses, gradients = zip(*map(partial(ending_loss, self.built), rows, choices, labels))
        gradient: Any = numpy.concatenate(gradients).reshape(scores.shape) / len(choices)
        backprop(self.model.ops.asarray_f(gradient))
        return float(numpy.mean(losses))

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
    return numpy.split(scores.astype(numpy.float64).reshape(ends[-1], -1), ends[:-1])
