"""How well a story's index finds the sentence that a hole conflicts with, and the weights that do it best."""

import random
from typing import Any

import numpy
from scipy.optimize import minimize
from scipy.special import log_softmax

from ..datasets.holes import read_forks, read_planted, read_texts
from ..models import hub
from ..models.contract import Choice
from ..models.indexed_passages import IndexedPassages, Sentence
from ..models.passages import SentenceVectors, alike_in_topic
from . import metrics

_ROOM = 192


def _premises() -> IndexedPassages:
    return IndexedPassages(hub.DEFAULT_NLI_MODEL, hub.DEFAULT_SENTENCE_ENCODER, _ROOM)


def evaluate_retrieval() -> dict[str, Any]:
    """How often the sentence that a hole conflicts with is read, where not all can be."""
    embed, ours, by_topic = SentenceVectors(hub.DEFAULT_SENTENCE_ENCODER), [], []
    premises = _premises()
    for story in read_planted(read_texts("test")):
        before, hole = list(map(Sentence, story.sentences[: story.at])), story.hole
        runs, _ = premises.index(before)
        if sum(lengths := [len(run.pieces) for run in runs]) > _ROOM:
            ours.append(story.earlier in premises.sentences_read(Choice(before, [Sentence(hole)])))
            read = alike_in_topic([run.text for run in runs], lengths, hole, _ROOM, embed)
            by_topic.append(story.earlier in {runs[i].sentence for i in read})
    return {"index": metrics.accuracy(ours), "topic_alone": metrics.accuracy(by_topic)}


def fit_retrieval() -> list[float]:
    """The weights that best pick a hole's earlier sentence."""
    premises = _premises()
    forks = [left for left, _ in read_forks("train", random.Random(0))[::3]]
    tables = []
    for story in read_planted(read_texts("train")) + forks:
        runs, index = premises.index(list(map(Sentence, story.broken[: story.at + 1])))
        numbers, features = index.features(sum(run.sentence < story.at for run in runs), len(runs))
        tables.append((features, [runs[i].sentence for i in numbers].index(story.earlier)))

    def loss(weights: numpy.ndarray) -> float:
        return -float(numpy.mean([log_softmax(features @ weights)[right] for features, right in tables]))

    weights = minimize(loss, numpy.zeros(tables[0][0].shape[1])).x
    return list(weights.round(2).tolist())
