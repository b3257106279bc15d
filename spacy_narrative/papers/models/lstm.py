"""The conditional LSTM of Mihaylov and Frank, section 4."""

from functools import partial
from typing import Any

import numpy

from ...errors import check_option
from ...models.contract import Choice, EndingModel
from ...models.wrapping import architecture, wrap
from ..nn.pairwise import ConditionalLSTM
from .featurizers import WordVectors


@architecture("spacy_narrative.ConditionalLSTM.v1")
def build_conditional_lstm(
    vectors: str = "en_core_web_lg", width: int = 300, hidden_width: int = 384, representation: str = "raw"
) -> EndingModel:
    """`representation` is the ending's last output ("raw"), its attention to the story, or "both"."""
    check_option("representation", representation, ("raw", "attention", "both"))
    module = ConditionalLSTM(
        input_width=width,
        hidden_width=hidden_width,
        raw=representation != "attention",
        attention=representation != "raw",
    )
    return wrap(module, partial(_collate, width), featurizer=WordVectors(vectors, width), encoder_name=vectors)


def _padded(texts: list[numpy.ndarray], width: int) -> tuple[numpy.ndarray, list[int]]:
    table = numpy.zeros((len(texts), max(map(len, texts)), width), dtype=numpy.float32)
    for row, words in zip(table, texts):
        row[: len(words)] = words[:, :width]
    return table, [len(words) for words in texts]


def _collate(width: int, choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
    stories = [numpy.concatenate(choice.story or [numpy.zeros((1, width))]) for choice in choices]
    endings = [ending for choice in choices for ending in choice.endings]
    owners = numpy.array([row for row, choice in enumerate(choices) for _ in choice.endings], dtype=numpy.int64)
    return *_padded(stories, width), *_padded(endings, width), owners
