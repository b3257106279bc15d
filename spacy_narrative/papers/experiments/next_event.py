"""Table 1 of Wilner et al. 2021, with the controls for a leak that their section 4.4 suspects."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy

from ...datasets.mcnc import SETTINGS
from ...errors import InputError
from ...evaluation.metrics import Figure, grouped, grouped_accuracy
from ...formats.files import read_json, write_jsonl
from ...models.encoder import EncoderSpec
from ...models.hub import DEFAULT_ENCODER
from ..models.featurizers import VerbVectors, WordTuples
from . import lab
from .lab import PaperRow
from .mcnc_reader import VECTOR_INDEX, read_questions

_MODELS: dict[str, tuple[str, float | None, str, dict[str, Any]]] = {
    "verbs": ("EventComp, verbs only", 92.22, "eventcomp", {"unit": "verbs"}),
    "events": ("EventComp, full event", 92.13, "eventcomp", {"unit": "events"}),
    "product": ("EventComp, verbs only, with our product term", None, "eventcomp", {"unit": "verbs", "product": True}),
    "recontext": ("Re-Context", 86.92, "recontext", {"head": "flattened", "training_combinations": 1}),
    "words": ("Word-vector EventComp, full event", 49.57, "word_eventcomp", {"verbs_only": False}),
    "word-verbs": ("Word-vector EventComp, verbs only", 24.57, "word_eventcomp", {"verbs_only": True}),
    "cosine": ("Cosine of centred verb vectors, untrained", None, "", {}),
}
_DEV_QUESTIONS = 200
CURVE_QUESTIONS, CURVE_POINTS = 1000, 6
BATCH = 64
# A document has one chain and many windows.
_CHAIN_EPOCHS = 3
_RECONTEXT_RATE = 0.0003


def _has_curve(key: str, setting: str) -> bool:
    return key in ("verbs", "recontext") and setting == "windows"


def _trained(corpus: Path, key: str, setting: str) -> Path:
    """Every model gets the same questions, in batches of one size, for as many steps."""
    _, _, config, model = _MODELS[key]
    name, data = f"mcnc-{corpus.name}-{setting}-{key}", corpus / f"{setting}.train.jsonl"
    points, watched = (CURVE_POINTS, CURVE_QUESTIONS) if _has_curve(key, setting) else (None, _DEV_QUESTIONS)
    dev = lab.subset(corpus / f"{setting}.dev.jsonl", watched)
    epochs = _CHAIN_EPOCHS if setting == "chains" else 1
    train = partial(lab.train, name, config, data, dev, epochs=epochs, batch_size=BATCH, curve_points=points)
    if key != "recontext":
        return train(model=model)
    # The rounds of a file differ only in their distractors, which the masked task does not read.
    windows = data.with_suffix(".distinct.jsonl")
    distinct = {(*q.context, q.candidates[q.label]): q for q in read_questions(data)}
    write_jsonl(windows, (question._asdict() for question in distinct.values()))
    start = lab.train(f"{name}-masked", "masked", windows, dev, model={"reconstruction": "linear"}, epochs=epochs)
    return train(model={**model, "share_events": True}, start=start, learn_rate=_RECONTEXT_RATE)


def _cosine_outcomes(test: Path) -> list[bool]:
    choices, labels = lab.labelled_choices(test, VerbVectors(EncoderSpec.resolve(DEFAULT_ENCODER, None)))
    mean = numpy.concatenate([choice.story[0] for choice in choices], dtype=numpy.float32).mean(axis=0)

    def directions(units: list[numpy.ndarray]) -> numpy.ndarray:
        vectors = numpy.concatenate(units, dtype=numpy.float32) - mean
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    guesses = ((directions(c.endings) @ directions(c.story).T).mean(axis=1).argmax() for c in choices)
    return [bool(guess == label) for guess, label in zip(guesses, labels)]


def _measure(corpus: Path, key: str, setting: str) -> Figure:
    test = corpus / f"{setting}.test.jsonl"
    trained_on = "chains" if setting == "chains" else "windows"  # the two controls test the paper's setting's model
    figure = {"setting": setting, "documents": read_json(corpus / VECTOR_INDEX)["documents"]}
    if key == "cosine":
        outcomes = _cosine_outcomes(test)
    else:
        trained = _trained(corpus, key, trained_on)
        outcomes = lab.outcomes(trained, test)
        if _has_curve(key, setting):
            figure["curves"] = {"binary": lab.curve(trained)}
    documents = [question.document for question in read_questions(test)]
    if key == "recontext":
        theirs = lab.outcomes(_trained(corpus, "verbs", trained_on), test)
        figure["against"] = lab.against(f"{corpus.name}-verbs-{setting}", outcomes, theirs, documents)
    return {**grouped_accuracy(grouped(outcomes, documents)), **figure}


def _has_word_vectors(corpus: Path) -> bool:
    return any(key.startswith(WordTuples.name) for key in read_json(corpus / VECTOR_INDEX)["tables"])


def mcnc_rows(corpora: list[Path]) -> list[PaperRow]:
    """A row for each model, in each setting that the corpus has questions and vectors for."""
    for corpus in corpora:
        if not (corpus / VECTOR_INDEX).exists():
            raise InputError.at(corpus, None, "is not a next-event corpus. Make one with `step mcnc-corpus`.")
    return [
        PaperRow(
            f"{corpus.name}-{key}-{setting}",
            f"mcnc-{corpus.name}",
            label,
            published if setting == "windows" else None,
            partial(_measure, corpus, key, setting),
        )
        for corpus, (key, (label, published, config, _)), setting in product(corpora, _MODELS.items(), SETTINGS)
        if (corpus / f"{setting}.test.jsonl").exists() and (config != "word_eventcomp" or _has_word_vectors(corpus))
    ]
