"""The entailment scorers: cross-encoders that read story and ending together."""

from collections.abc import Sequence
from typing import Any

import torch
from spacy.tokens import Span
from thinc.api import get_torch_default_device

from ..errors import ModelError
from ..nn.deberta import PackedDeberta
from ..nn.entailment import AdaptedEntailment
from . import hub
from .contract import Choice, EndingModel, Featurizer
from .premises import SENTENCE_BREAK, LastPieces, Premises, RetrievedPassages
from .sharing import Shared
from .vectors import Vectors
from .wrapping import TorchModel, architecture

PRECISIONS = ("float32", "bfloat16")
_BATCH_PIECES = 1024


class SentenceTexts(Featurizer):
    key = "text"
    needs_parse = False

    def __init__(self, separator: str = " ") -> None:
        self.separator = separator

    def unit(self, sentence: Span, vectors: Vectors) -> str:
        return sentence.text

    def join(self, units: list[str]) -> str:
        return self.separator.join(units)


def _load_base(name: str, device: torch.device, precision: str) -> PackedDeberta:
    from transformers import AutoModelForSequenceClassification

    return PackedDeberta(hub.load_model(name, AutoModelForSequenceClassification).to(device), getattr(torch, precision))


class CrossEncoder(TorchModel):
    """Gives the adapters their frozen model, which stays loaded as long as they do, and batches of piece ids."""

    precision = PRECISIONS[0]

    def __init__(self, module: AdaptedEntailment, premises: Premises, separator: str = " ") -> None:
        featurizer, name = SentenceTexts(separator), hub.repository(premises.encoder)
        super().__init__(module, self._collate, featurizer=featurizer, encoder_name=name)
        self.premises, self._base = premises, Shared(_load_base)

    def _collate(self, choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
        endings = [parts for choice in choices for parts in self.premises.sequences(choice)]
        batches: list[list[list[int]]] = [[]]
        for sequence in (sequence for parts in endings for sequence in parts):
            if sum(map(len, batches[-1])) + len(sequence) > _BATCH_PIECES:
                batches.append([])
            batches[-1].append(sequence)
        base = self._base(self.premises.encoder, get_torch_default_device(), self.precision)
        return base, batches, list(map(len, endings))

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        return self.premises.sentences_read(choice)


def _adapters(encoder: str, rank: int, adapted_layers: int, scale: float = 1.0) -> AdaptedEntailment:
    config = hub.load_config(encoder)
    labels = {name.lower() for name in config.label2id}
    is_v3 = config.model_type == "deberta-v2" and getattr(config, "share_att_key", False)
    if not is_v3 or getattr(config, "conv_kernel_size", None) or not {"entailment", "contradiction"} <= labels:
        raise ModelError(
            f"The entailment scorer needs a DeBERTa-v3 model with entailment and contradiction labels, and "
            f"{encoder!r} is not one. Use {hub.DEFAULT_NLI_MODEL!r} or one of its other sizes."
        )
    layers = range(max(0, config.num_hidden_layers - adapted_layers), config.num_hidden_layers)
    return AdaptedEntailment(
        width=config.hidden_size, inner_width=config.intermediate_size, layers=layers, rank=rank, scale=scale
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
