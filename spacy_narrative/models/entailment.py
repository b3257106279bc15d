"""The entailment scorers: cross-encoders that read story and ending together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from spacy.tokens import Span

from ..errors import ModelError
from ..nn.entailment import AdaptedEntailment, InferenceModel, worst_parts
from ..nn.precision import at_precision
from . import hub, runtime
from .contract import Choice, EndingModel, Featurizer, Unit
from .indexed_passages import IndexedPassages, SentencesWithNames
from .premises import SENTENCE_BREAK, LastPieces, Premises, RetrievedPassages
from .runtime import Pieces
from .sharing import Shared
from .vectors import Vectors
from .weights import Weights
from .wrapping import TorchModel, architecture, module_of

PRECISIONS = ("float32", "bfloat16", "int8")


class SentenceTexts(Featurizer):
    key = "text"
    needs_parse = False

    def __init__(self, separator: str = " ") -> None:
        self.separator = separator

    def unit(self, sentence: Span, vectors: Vectors) -> str:
        return sentence.text

    def join(self, units: list[str]) -> str:
        return self.separator.join(units)


def _load_base(name: str, device: torch.device, precision: str, first_adapted: int | None) -> InferenceModel:
    """Gradients pass through the layers from `first_adapted` up."""
    base = InferenceModel(hub.load_deberta(name, device))
    for depth, layer in enumerate(base.layers):
        at_precision(layer, precision, passes_gradients=first_adapted is not None and depth >= first_adapted)
    return base


@dataclass(frozen=True)
class _Adapters:
    """Equal if their values are, so that pipelines with the same weights share one merged model."""

    digest: str
    module: AdaptedEntailment = field(compare=False)


def _load_merged(name: str, adapters: _Adapters) -> InferenceModel:
    adapters.module.merge_into(base := InferenceModel(hub.load_deberta(name, torch.device("cpu"))))
    at_precision(base.layers, "int8")
    return base


class CrossEncoder(TorchModel):
    """Gives the adapters their frozen model, which stays loaded as long as they do, and batches of piece ids."""

    precisions = PRECISIONS

    def __init__(self, module: AdaptedEntailment, premises: Premises, featurizer: Featurizer) -> None:
        super().__init__(module, self._collate, featurizer=featurizer, encoder_name=hub.repository(premises.encoder))
        self.premises, self._base = premises, Shared(_load_base)

    def _sequences(self, choices: list[Choice]) -> tuple[list[Pieces], list[int]]:
        """Those of all the endings, and how many each has."""
        endings = [parts for choice in choices for parts in self.premises.sequences(choice)]
        return [tuple(sequence) for parts in endings for sequence in parts], list(map(len, endings))

    def _collate(self, choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
        sequences, parts = self._sequences(choices)
        first_adapted = module_of(self).first_layer if self.precision == "int8" else None
        base = self._base(self.premises.encoder, self.device, self.precision, first_adapted)
        return base, runtime.batches(sequences), parts

    def weights_changed(self) -> None:
        self._merged, self._digest = Shared(_load_merged), ""

    def predict(self, X: list[Choice]) -> Any:
        """In int8 the adapters are merged first, as no sum in floats may then depend on the batch."""
        if self.precision != "int8":
            return super().predict(X)
        adapters, (sequences, parts) = module_of(self), self._sequences(X)
        self._digest = self._digest or Weights({}, adapters.state_dict()).digest()
        merged = self._merged(self.premises.encoder, _Adapters(self._digest, adapters))
        distinct = list(dict.fromkeys(sequences))
        leads = dict(zip(distinct, runtime.run(merged.leads, distinct, "int8")))
        return worst_parts(adapters.scale * torch.stack([leads[sequence] for sequence in sequences]), parts).numpy()

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        return self.premises.sentences_read(choice)


class Judge(CrossEncoder):
    judges_alone = finds_conflicts = True
    cpu_precision = "int8"
    premises: IndexedPassages

    def next_sentences(self, story: list[Unit]) -> Iterator[tuple[Sequence[int], Choice]]:
        return self.premises.next_sentences(story)


def _adapters(encoder: str, rank: int, adapted_layers: int, scale: float = 1.0) -> AdaptedEntailment:
    config = hub.load_deberta(encoder, torch.device("cpu")).config
    if not {"entailment", "contradiction"} <= {name.lower() for name in config.get("label2id", ())}:
        raise ModelError(
            f"The entailment scorer needs a DeBERTa-v3 model with entailment and contradiction labels, and "
            f"{encoder!r} is not one. Use {hub.DEFAULT_NLI_MODEL!r} or one of its other sizes."
        )
    layers = range(max(0, config["num_hidden_layers"] - adapted_layers), config["num_hidden_layers"])
    return AdaptedEntailment(
        width=config["hidden_size"], inner_width=config["intermediate_size"], layers=layers, rank=rank, scale=scale
    )


@architecture("spacy_narrative.Entailment.v1")
def build_entailment(encoder: str = hub.DEFAULT_NLI_MODEL, rank: int = 8, adapted_layers: int = 8) -> EndingModel:
    """Low-rank adapters on the top layers of a DeBERTa-v3 model that was trained for inference."""
    return CrossEncoder(_adapters(encoder, rank, adapted_layers), LastPieces(encoder), SentenceTexts())


@architecture("spacy_narrative.Entailment.v2")
def build_retrieving_entailment(
    encoder: str = hub.DEFAULT_NLI_MODEL,
    rank: int = 8,
    adapted_layers: int = 8,
    sentence_encoder: str = hub.DEFAULT_SENTENCE_ENCODER,
    story_pieces: int = 192,
) -> EndingModel:
    """As v1, but each ending also learns to be right or wrong alone, and story and ending may have any length.

    Of a story with more than `story_pieces`, `sentence_encoder` finds that many which bear on each ending.
    """
    premises = RetrievedPassages(encoder, sentence_encoder, story_pieces)
    model = CrossEncoder(_adapters(encoder, rank, adapted_layers, scale=0.5), premises, SentenceTexts(SENTENCE_BREAK))
    model.judges_alone = True
    return model


@architecture("spacy_narrative.Entailment.v3")
def build_judge(
    encoder: str = hub.DEFAULT_NLI_MODEL,
    rank: int = 16,
    adapted_layers: int = 8,
    sentence_encoder: str = hub.DEFAULT_SENTENCE_ENCODER,
    story_pieces: int = 192,
) -> EndingModel:
    """As v2, but it finds passages by their people and things too, and learns which endings contradict a story."""
    premises = IndexedPassages(encoder, sentence_encoder, story_pieces)
    return Judge(_adapters(encoder, rank, adapted_layers, scale=0.5), premises, SentencesWithNames())
