"""The recontextualizer's first weights: its statistics, and a head that imitates a larger encoder's verb vectors."""

from pathlib import Path
from typing import Any

import numpy
import spacy
import torch
from thinc.api import fix_random_seed
from tqdm import trange

from ..models import hub
from ..models.clauses import VerbRows
from ..models.contract import Featurizer
from ..models.encoder import EncoderSpec
from ..models.wrapping import module_of
from ..nn.scenes import Whitening
from .cache import DEFAULT_CACHE, FeatureCache
from .passages import read_passages
from .story_reader import story_examples

_BATCH, _RATE, _TEACHERS_POWER = 256, 0.002, 0.3


def distil(corpus: Path, output: Path, count: int, epochs: int) -> float:
    """Learn from the first `count` passages, and return the cosine to the teacher on the last twentieth of those."""
    fix_random_seed(0)
    nlp, passages = spacy.blank("en"), read_passages(corpus)[:count]
    pipe: Any = nlp.add_pipe(
        "recontextualizer", config={"model": {"@architectures": "spacy_narrative.StoryAttention.v1"}}
    )
    examples = story_examples(nlp, passages, FeatureCache(Path(DEFAULT_CACHE), pipe.built.featurizer))
    pipe.initialize(lambda: examples)

    def table(featurizer: Featurizer) -> torch.Tensor:
        choices = FeatureCache(Path(DEFAULT_CACHE), featurizer).choices(passages)
        return torch.from_numpy(numpy.concatenate([unit for c in choices for unit in (*c.story, *c.endings)])).float()

    network, teacher = module_of(pipe.model), table(VerbRows(EncoderSpec.resolve(hub.DEFAULT_ENCODER, None)))
    whitening = Whitening(teacher.shape[1], _TEACHERS_POWER)
    whitening.fit(teacher)
    inputs = network.word_inputs(network.whiten(table(pipe.model.featurizer)))
    cosine = _imitate(network.word, inputs, whitening(teacher), epochs)
    pipe.model.fit_axes(pipe.stories(examples))
    pipe.weights().to_disk(output)
    return cosine


def _imitate(head: Any, inputs: torch.Tensor, targets: torch.Tensor, epochs: int) -> float:
    head.kept.zero_()
    head.layers[-1].reset_parameters()
    size = len(inputs) * 19 // 20
    steps, optimizer = (
        epochs * -(-size // _BATCH),
        torch.optim.AdamW(head.layers.requires_grad_().parameters(), weight_decay=0.05),
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.05, anneal_strategy="linear")
    for _ in trange(steps, desc="Distilling", mininterval=10):
        rows = torch.randint(size, (_BATCH,))
        optimizer.zero_grad()
        (-(head.train()(inputs[rows]) * targets[rows]).sum(1).mean()).backward()
        optimizer.step()
        schedule.step()
    return float((head.requires_grad_(False).eval()(inputs[size:]) * targets[size:]).sum(1).mean())
