"""Table 1 of Wilner et al. 2021, with the controls for a leak that their section 4.4 suspects."""

from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy

from ..corpora.mcnc import SETTINGS
from ..evaluation.metrics import grouped_accuracy
from ..files import read_json, write_jsonl
from ..models.encoder import EncoderSpec
from ..models.featurizers import VerbVectors
from ..models.hub import DEFAULT_ENCODER
from ..training.mcnc_reader import TABLES, read_questions
from . import lab
from .lab import Figure, Row

_MODELS: dict[str, tuple[str, float | None, str, dict[str, Any]]] = {
    "verbs": ("EventComp, verbs only", 92.22, "eventcomp", {"unit": "verbs"}),
    "events": ("EventComp, full event", 92.13, "eventcomp", {"unit": "events"}),
    "recontext": ("Re-Context", 86.92, "recontext", {"head": "flattened", "training_combinations": 1}),
    "words": ("Word-vector EventComp, full event", 49.57, "word_eventcomp", {"verbs_only": False}),
    "word-verbs": ("Word-vector EventComp, verbs only", 24.57, "word_eventcomp", {"verbs_only": True}),
    "cosine": ("Cosine of verb vectors, untrained", None, "", {}),
}
_RECONTEXT_QUESTIONS, _DEV_QUESTIONS = 6000, 200


def _subset(path: Path, count: int) -> Path:
    """Questions at even intervals through a file."""
    questions = read_questions(path)
    subset = path.with_suffix(f".{count}.jsonl")
    write_jsonl(subset, (question._asdict() for question in questions[:: -(-len(questions) // count)]))
    return subset


def _trained(corpus: Path, key: str, setting: str) -> Path:
    _, _, config, model = _MODELS[key]
    name, data = f"mcnc-{corpus.name}-{setting}-{key}", corpus / f"{setting}.train.jsonl"
    dev = _subset(corpus / f"{setting}.dev.jsonl", _DEV_QUESTIONS)
    if key != "recontext":
        return lab.train(name, config, data, dev, model=model)
    data = _subset(data, _RECONTEXT_QUESTIONS)
    start = lab.train(f"{name}-masked", "masked", data, dev, epochs=1)
    return lab.train(name, config, data, dev, model=model, start=start, epochs=1, learn_rate=0.0003)


def _cosine_outcomes(test: Path) -> list[bool]:
    def directions(units: list[numpy.ndarray]) -> numpy.ndarray:
        vectors = numpy.concatenate(units, dtype=numpy.float32)
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    choices, labels = lab.labelled_choices(test, VerbVectors(EncoderSpec.resolve(DEFAULT_ENCODER, None)))
    guesses = ((directions(c.endings) @ directions(c.story).T).mean(axis=1).argmax() for c in choices)
    return [bool(guess == label) for guess, label in zip(guesses, labels)]


def _measure(corpus: Path, key: str, setting: str) -> Figure:
    test = corpus / f"{setting}.test.jsonl"
    if key == "recontext":
        test = _subset(test, _RECONTEXT_QUESTIONS // 4)
    if key == "cosine":
        outcomes = _cosine_outcomes(test)
    else:  # the two controls test the model of the paper's setting
        outcomes = lab.outcomes(_trained(corpus, key, "chains" if setting == "chains" else "windows"), test)
    by_document = defaultdict(list)
    for question, outcome in zip(read_questions(test), outcomes):
        by_document[question.document].append(outcome)
    documents = read_json(corpus / TABLES)["documents"]
    return {**grouped_accuracy(list(by_document.values())), "setting": setting, "documents": documents}


def mcnc_rows(corpora: list[Path]) -> list[Row]:
    return [
        Row(
            f"{corpus.name}-{key}-{setting}",
            f"mcnc-{corpus.name}",
            label,
            published if setting == "windows" else None,
            partial(_measure, corpus, key, setting),
            f"smaller: at most {_RECONTEXT_QUESTIONS:,} training questions" if key == "recontext" else "",
        )
        for corpus, (key, (label, published, _, _)), setting in product(corpora, _MODELS.items(), SETTINGS)
    ]
