"""The entailment scorers: cross-encoders that read story and ending together."""

from collections.abc import Sequence
from typing import Any

import torch
from spacy.tokens import Span

from ..errors import ModelError
from ..nn.entailment import AdaptedEntailment, InferenceModel
from ..nn.precision import at_precision
from . import hub, runtime
from .contract import Choice, EndingModel, Featurizer
from .premises import SENTENCE_BREAK, LastPieces, Premises, RetrievedPassages
from .sharing import Shared
from .vectors import Vectors
from .wrapping import TorchModel, architecture

PRECISIONS = ("float32", "bfloat16")


class SentenceTexts(Featurizer):
    key = "text"
    needs_parse = False

    def __init__(self, separator: str = " ") -> None:
        self.separator = separator

    def unit(self, sentence: Span, vectors: Vectors) -> str:
        return sentence.text

    def join(self, units: list[str]) -> str:
        return self.separator.join(units)


def _load_base(name: str, device: torch.device, precision: str) -> InferenceModel:
    base = InferenceModel(hub.load_deberta(name, device))
    at_precision(base.layers, precision)
    return base


class CrossEncoder(TorchModel):
    """Gives the adapters their frozen model, which stays loaded as long as they do, and batches of piece ids."""

    precisions = PRECISIONS

    def __init__(self, module: AdaptedEntailment, premises: Premises, separator: str = " ") -> None:
        featurizer, name = SentenceTexts(separator), hub.repository(premises.encoder)
        super().__init__(module, self._collate, featurizer=featurizer, encoder_name=name)
        self.premises, self._base = premises, Shared(_load_base)

    def _collate(self, choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
        endings = [parts for choice in choices for parts in self.premises.sequences(choice)]
        batches = runtime.batches([sequence for parts in endings for sequence in parts])
        return self._base(self.premises.encoder, self.device, self.precision), batches, list(map(len, endings))

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        return self.premises.sentences_read(choice)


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
    return CrossEncoder(_adapters(encoder, rank, adapted_layers), LastPieces(encoder))


@architecture("spacy_narrative.Entailment.v2")
def build_judge(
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
    model = CrossEncoder(_adapters(encoder, rank, adapted_layers, scale=0.5), premises, SENTENCE_BREAK)
    model.judges_alone = True
    return model
