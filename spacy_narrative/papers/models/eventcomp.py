"""Ending scorers that judge pairs of events, with no re-contextualisation."""

from functools import partial
from typing import Any

import numpy

from ...models import hub
from ...models.contract import Choice, EndingModel
from ...models.encoder import EncoderSpec
from ...models.wrapping import architecture, wrap
from ..nn.eventcomp import EventComp
from .featurizers import WordTuples, encoder_featurizer
from .windows import stack_units


@architecture("spacy_narrative.EventComp.v1")
def build_eventcomp(
    encoder: str = hub.DEFAULT_ENCODER,
    layer: int | None = None,
    unit: str = "verbs",
    average_verbs: bool = False,
    event_width: int = 768,
    hidden_width: int = 72,
    dropout: float = 0.1,
    product: bool = False,
) -> EndingModel:
    """EventComp on an encoder's vectors.

    unit: "events" (verb and arguments), "verbs", "predicates" (with copulas) or "sentences".
    product: add a weighted dot product of the two events, which the paper does not have.
    """
    spec = EncoderSpec.resolve(encoder, layer)
    featurizer = encoder_featurizer(unit, spec)
    width = spec.width * (4 if unit == "events" else 1)
    module = EventComp(
        input_width=width, event_width=event_width, hidden_width=hidden_width, dropout=dropout, product=product
    )
    return wrap(module, partial(_collate, width, average_verbs), featurizer=featurizer, encoder_name=str(spec))


@architecture("spacy_narrative.WordEventComp.v1")
def build_word_eventcomp(
    vectors: str = "en_core_web_lg",
    width: int = 300,
    verbs_only: bool = False,
    event_width: int = 300,
    hidden_width: int = 72,
    dropout: float = 0.1,
) -> EndingModel:
    """EventComp on static word vectors: the baseline of Granroth-Wilding and Clark."""
    inputs = width * (1 if verbs_only else 4)
    module = EventComp(input_width=inputs, event_width=event_width, hidden_width=hidden_width, dropout=dropout)
    return wrap(module, partial(_collate, inputs, False), featurizer=WordTuples(vectors, width), encoder_name=vectors)


def _collate(width: int, average_verbs: bool, choices: list[Choice], is_train: bool) -> tuple[Any, ...]:
    """Pair each context event with each candidate event, weighted so that every sentence counts the same."""

    def events(unit: numpy.ndarray) -> numpy.ndarray:
        flat = unit.reshape(len(unit), -1)[:, :width]  # the verb comes first in a tuple
        return flat.mean(axis=0, keepdims=True, dtype=numpy.float32) if average_verbs else flat

    stories = [[events(unit) for unit in choice.story] or [numpy.zeros((1, width))] for choice in choices]
    contexts, context_rows = stack_units([unit for story in stories for unit in story])
    candidates, candidate_rows = stack_units([events(unit) for choice in choices for unit in choice.endings])
    sentences, endings = iter(context_rows), enumerate(candidate_rows)
    pairs, weights = [], []
    for story, choice in zip(stories, choices):
        context_units = [next(sentences) for _ in story]
        for number, ending in (next(endings) for _ in choice.endings):
            for sentence in context_units:
                pairs += [(context, candidate, number) for context in sentence for candidate in ending]
                size = len(sentence) * len(ending)
                weights += [1 / (len(context_units) * size)] * size
    arrays = numpy.array(pairs, dtype=numpy.int64), numpy.array(weights, dtype=numpy.float32)
    return contexts, candidates, *arrays, len(candidate_rows)
