"""Table 1 of Wilner et al. 2021, with the controls for a leak that their section 4.4 suspects."""

from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy

from ..datasets.mcnc import SETTINGS
from ..errors import InputError
from ..evaluation.metrics import grouped_accuracy
from ..formats.files import read_json, write_jsonl
from ..models.encoder import EncoderSpec
from ..models.featurizers import VerbVectors
from ..models.hub import DEFAULT_ENCODER
from ..training.mcnc_reader import VECTOR_INDEX, read_questions
from . import lab
from .lab import Figure, PaperRow

_MODELS: dict[str, tuple[str, float | None, str, dict[str, Any]]] = {
    "verbs": ("EventComp, verbs only", 92.22, "eventcomp", {"unit": "verbs"}),
    "events": ("EventComp, full event", 92.13, "eventcomp", {"unit": "events"}),
    "product": ("EventComp, verbs only, with our product term", None, "eventcomp", {"unit": "verbs", "product": True}),
    "recontext": ("Re-Context", 86.92, "recontext", {"head": "flattened", "training_combinations": 1}),
    "words": ("Word-vector EventComp, full event", 49.57, "word_eventcomp", {"verbs_only": False}),
    "word-verbs": ("Word-vector EventComp, verbs only", 24.57, "word_eventcomp", {"verbs_only": True}),
    "cosine": ("Cosine of centred verb vectors, untrained", None, "", {}),
}
_DEV_QUESTIONS, _RECONTEXT_TEST_QUESTIONS = 200, 1000
# A document has one chain and many windows.
_CHAIN_EPOCHS = 3


def _subset(path: Path, count: int) -> Path:
    """Questions at even intervals through a file."""
    questions = read_questions(path)
    subset = path.with_suffix(f".{count}.jsonl")
    write_jsonl(subset, (question._asdict() for question in questions[:: -(-len(questions) // count)]))
    return subset


def _trained(corpus: Path, key: str, setting: str, recontext_questions: int) -> Path:
    _, _, config, model = _MODELS[key]
    name, data = f"mcnc-{corpus.name}-{setting}-{key}", corpus / f"{setting}.train.jsonl"
    dev = _subset(corpus / f"{setting}.dev.jsonl", _DEV_QUESTIONS)
    if key != "recontext":
        return lab.train(name, config, data, dev, model=model, epochs=_CHAIN_EPOCHS if setting == "chains" else 1)
    data = _subset(data, recontext_questions)
    start = lab.train(f"{name}-masked", "masked", data, dev, epochs=1)
    return lab.train(name, config, data, dev, model=model, start=start, epochs=1, learn_rate=0.0003)


def _cosine_outcomes(test: Path) -> list[bool]:
    choices, labels = lab.labelled_choices(test, VerbVectors(EncoderSpec.resolve(DEFAULT_ENCODER, None)))
    mean = numpy.concatenate([choice.story[0] for choice in choices], dtype=numpy.float32).mean(axis=0)

    def directions(units: list[numpy.ndarray]) -> numpy.ndarray:
        vectors = numpy.concatenate(units, dtype=numpy.float32) - mean
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    guesses = ((directions(c.endings) @ directions(c.story).T).mean(axis=1).argmax() for c in choices)
    return [bool(guess == label) for guess, label in zip(guesses, labels)]


def _measure(corpus: Path, key: str, setting: str, recontext_questions: int) -> Figure:
    test = corpus / f"{setting}.test.jsonl"
    if key == "recontext":
        test = _subset(test, _RECONTEXT_TEST_QUESTIONS)
    if key == "cosine":
        outcomes = _cosine_outcomes(test)
    else:  # the two controls test the model of the paper's setting
        trained = _trained(corpus, key, "chains" if setting == "chains" else "windows", recontext_questions)
        outcomes = lab.outcomes(trained, test)
    by_document = defaultdict(list)
    for question, outcome in zip(read_questions(test), outcomes):
        by_document[question.document].append(outcome)
    documents = read_json(corpus / VECTOR_INDEX)["documents"]
    return {**grouped_accuracy(list(by_document.values())), "setting": setting, "documents": documents}


def mcnc_rows(corpora: list[Path], recontext_questions: int) -> list[PaperRow]:
    """A row for each model, in each setting that the corpus has questions for."""
    for corpus in corpora:
        if not (corpus / VECTOR_INDEX).exists():
            raise InputError.at(corpus, None, "is not a next-event corpus. Make one with `step mcnc-corpus`.")
    return [
        PaperRow(
            f"{corpus.name}-{key}-{setting}",
            f"mcnc-{corpus.name}",
            label,
            published if setting == "windows" else None,
            partial(_measure, corpus, key, setting, recontext_questions),
            f"smaller: at most {recontext_questions:,} training questions" if key == "recontext" else "",
        )
        for corpus, (key, (label, published, _, _)), setting in product(corpora, _MODELS.items(), SETTINGS)
        if (corpus / f"{setting}.test.jsonl").exists()
    ]
