"""The ending classifier of Wilner et al., on re-contextualised events."""

from functools import partial
from typing import Any

import numpy

from ...errors import check_option
from ...models import hub
from ...models.contract import Choice, EndingModel
from ...models.encoder import EncoderSpec
from ...models.wrapping import architecture, wrap
from ..nn.recontext import ReContext, WindowClassifier
from . import windows
from .featurizers import encoder_featurizer

AGGREGATES = ("average", "max", "top_quarter", "average_verb")


@architecture("spacy_narrative.ReContextScorer.v1")
def build_recontext_scorer(
    encoder: str = hub.DEFAULT_ENCODER,
    layer: int | None = None,
    unit: str = "verbs",
    heads: int = 4,
    head_width: int = 512,
    dropout: float = 0.1,
    hidden_width: int = 61,
    head: str = "pooled",
    aggregate: str = "average",
    max_combinations: int = 256,
    training_combinations: int = 2,
    read_story: bool = True,
    comparison_rank: int = 0,
    freeze_block: bool = False,
    share_events: bool = False,
    loss: str = "softmax",
) -> EndingModel:
    """Score windows of one event from each sentence, and aggregate them (section 4.5).

    head: "pooled" averages the context (A.3); "flattened" keeps each slot (A.2).
    aggregate: how the windows' log-odds are pooled. "average_verb" averages each sentence's verbs instead.
    comparison_rank: above 0, adds a bilinear match of the verb vectors, which the paper does not have.
    read_story: false makes the ending-only baseline.
    share_events: project an event once for all its windows. The scores are the same, and training is quicker.
    loss: "softmax" learns to choose among a story's endings; "binary" to call each right or wrong, as in the paper.
    """
    check_option("aggregate", aggregate, AGGREGATES)
    check_option("loss", loss, ("softmax", "binary"))
    check_option("head", head, ("pooled", "flattened"))
    check_option("unit", unit, ("verbs", "predicates", "sentences"))
    spec = EncoderSpec.resolve(encoder, layer)
    module = WindowClassifier(
        ReContext(width=spec.width, heads=heads, head_width=head_width, dropout=dropout),
        hidden_width=hidden_width,
        flatten=head == "flattened",
        aggregate="average" if aggregate == "average_verb" else aggregate,
        comparison_rank=comparison_rank,
        share_events=share_events,
    )
    module.block.requires_grad_(not freeze_block)
    collate = partial(_collate, aggregate == "average_verb", max_combinations, training_combinations, read_story)
    model = wrap(module, collate, featurizer=encoder_featurizer(unit, spec), encoder_name=str(spec))
    model.chooses, model.judges_alone = loss == "softmax", loss == "binary"
    return model


def _collate(
    average_verbs: bool, cap: int, sample_size: int, read_story: bool, choices: list[Choice], is_train: bool
) -> tuple[Any, ...]:
    stories = [choice.story if read_story else [] for choice in choices]
    units = [unit for story, choice in zip(stories, choices) for unit in (*story, *choice.endings)]
    if average_verbs:
        units = [unit.mean(axis=0, keepdims=True, dtype=numpy.float32) for unit in units]
    table, rows = windows.stack_units(units)
    remaining = iter(rows)
    chosen: list[list[int]] = []
    counts: list[int] = []
    for sentences, choice in zip(stories, choices):
        story, endings = [next(remaining) for _ in sentences], [next(remaining) for _ in choice.endings]
        if is_train:
            size = sample_size if any(len(unit) > 1 for unit in (*story, *endings)) else 1
            chosen += windows.training_sample(story, endings, size)
            counts += [size] * len(endings)
        else:
            for ending in endings:
                found = windows.combinations(story, ending, cap)
                chosen += found
                counts.append(len(found))
    return table, numpy.array(chosen, dtype=numpy.int64), counts
