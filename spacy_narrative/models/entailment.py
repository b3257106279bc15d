"""The entailment scorer: a cross-encoder that reads story and ending together."""

import warnings
from typing import Any

import torch
from spacy.tokens import Span
from thinc.api import get_torch_default_device

from ..errors import InputError, ModelError, NarrativeWarning
from ..nn.deberta import PackedDeberta
from ..nn.entailment import AdaptedEntailment
from . import hub
from .contract import Choice, EndingModel, Featurizer
from .sharing import Shared
from .vectors import Vectors
from .wrapping import architecture, wrap

_BATCH_PIECES = 1024
_MIN_STORY_PIECES = 64


class SentenceTexts(Featurizer):
    key = "text"
    needs_parse = False

    def unit(self, sentence: Span, vectors: Vectors) -> str:
        return sentence.text

    def join(self, units: list[str]) -> str:
        return " ".join(units)


@architecture("spacy_narrative.Entailment.v1")
def build_entailment(encoder: str = hub.DEFAULT_NLI_MODEL, rank: int = 8, adapted_layers: int = 8) -> EndingModel:
    """Low-rank adapters on the top layers of a DeBERTa-v3 model that was trained for inference."""
    config = hub.load_config(encoder)
    labels = {name.lower() for name in config.label2id}
    is_v3 = config.model_type == "deberta-v2" and getattr(config, "share_att_key", False)
    if not is_v3 or getattr(config, "conv_kernel_size", None) or not {"entailment", "contradiction"} <= labels:
        raise ModelError(
            f"The entailment scorer needs a DeBERTa-v3 model with entailment and contradiction labels, and "
            f"{encoder!r} is not one. Use {hub.DEFAULT_NLI_MODEL!r} or one of its other sizes."
        )
    depth = config.num_hidden_layers
    module = AdaptedEntailment(
        width=config.hidden_size,
        inner_width=config.intermediate_size,
        layers=range(max(0, depth - adapted_layers), depth),
        rank=rank,
    )
    return wrap(module, _Collate(encoder), featurizer=SentenceTexts(), encoder_name=hub.repository(encoder))


def _load_base(name: str, device: torch.device) -> PackedDeberta:
    from transformers import AutoModelForSequenceClassification

    return PackedDeberta(hub.load_model(name, AutoModelForSequenceClassification).to(device))


def _sequences(name: str, tokenizer: Any, choice: Choice) -> list[list[int]]:
    """[CLS] story [SEP] ending [SEP] for each ending, all with the same part of the story."""
    texts = [" ".join(choice.story), *choice.endings]
    story, *endings = (tokenizer.encode(text, add_special_tokens=False).ids for text in texts)
    capacity = hub.load_config(name).max_position_embeddings - 3
    longest = max(map(len, endings))
    room = capacity - longest
    if room < min(len(story), _MIN_STORY_PIECES):
        raise InputError(
            f"An ending has {longest} word pieces, which leaves no room for the story among the {capacity} "
            'that the encoder reads. Shorten it, or use the "recontext" scorer.'
        )
    if len(story) > room:
        warnings.warn(
            f"The story that begins {texts[0][:40]!r} has {len(story):,} word pieces. Its endings were scored "
            f"on the last {room}, which is all that the encoder has room for.",
            NarrativeWarning,
            stacklevel=2,
        )
        story = story[-room:]
    first, separator = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    return [[first, *story, separator, *ending, separator] for ending in endings]


class _Collate:
    """Gives the adapters their frozen model, which stays loaded as long as they do, and batches of piece ids."""

    def __init__(self, name: str) -> None:
        self._name, self._base, self._tokenizer = name, Shared(_load_base), Shared(hub.load_tokenizer)

    def __call__(self, choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
        batches: list[list[list[int]]] = [[]]
        for choice in choices:
            for sequence in _sequences(self._name, self._tokenizer(self._name), choice):
                if sum(map(len, batches[-1])) + len(sequence) > _BATCH_PIECES:
                    batches.append([])
                batches[-1].append(sequence)
        return self._base(self._name, get_torch_default_device()), batches
