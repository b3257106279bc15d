"""How EventComp's accuracy on next events grows with the number of documents that it is trained on."""

import math
import random
import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import srsly

from ...datasets import mcnc
from ...errors import InputError
from ...evaluation.metrics import Figure, grouped, grouped_accuracy
from ...formats.files import atomic, read_json, write_json, write_jsonl
from . import lab
from .lab import PaperRow
from .mcnc_reader import ENCODER_TABLE, TRAINING_EVENTS, VECTOR_INDEX, read_questions
from .next_event import BATCH, CURVE_POINTS, CURVE_QUESTIONS

_FOLDER = lab.CORPORA / "scaling"
_DIVISORS = (64, 16, 4)
_ROUNDS, _FEWEST_QUESTIONS = 3, 40_000
"""A small corpus gets more rounds of distractors, so that no model lacks the steps to fit it."""
_EVENT_BYTES = 4 * 2
"""For each dimension of an event: four slots in float16."""


def _training_documents(corpus: Path, first_row: int) -> mcnc.Corpus:
    """In a fixed random order, so that each smaller share lies within the larger ones."""
    records = list(srsly.read_jsonl(corpus / TRAINING_EVENTS))
    return {
        record["document"]: [mcnc.Occurrence(first_row + row, *rest) for row, *rest in record["events"]]
        for record in random.Random(0).sample(records, len(records))
    }


def _join(corpora: Sequence[Path]) -> list[mcnc.Corpus]:
    """Put the corpora's vectors in one table, and return their documents with the rows that they have there."""
    index = read_json(corpora[0] / VECTOR_INDEX)
    [(key, (_, width))] = [entry for entry in index["tables"].items() if entry[1][0] == ENCODER_TABLE]
    parts = []
    with atomic(_FOLDER / ENCODER_TABLE) as draft, draft.open("wb") as joined:
        for corpus in corpora:
            if key not in read_json(corpus / VECTOR_INDEX)["tables"]:
                raise InputError.at(corpus, None, f"was made with another encoder than {corpora[0]}. Prepare it again.")
            parts.append(_training_documents(corpus, joined.tell() // (_EVENT_BYTES * width)))
            with (corpus / ENCODER_TABLE).open("rb") as table:
                shutil.copyfileobj(table, joined)
    write_json(_FOLDER / VECTOR_INDEX, {"format": index["format"], "tables": {key: [ENCODER_TABLE, width]}})
    return parts


def _round(parts: Sequence[mcnc.Corpus], seed: int) -> Iterator[mcnc.NextEventQuestion]:
    """Distractors come from the question's own corpus, or its genre would give the answer away."""
    return (question for part in parts for question in mcnc.make_questions(part, "windows", set(), seed))


def _measure(key: str, corpora: Sequence[Path], divisor: int) -> Figure:
    parts = [dict(list(part.items())[: math.ceil(len(part) / divisor)]) for part in _join(corpora)]
    distinct, data = sum(1 for _ in _round(parts, 0)), _FOLDER / f"{key}.jsonl"
    rounds = max(_ROUNDS, math.ceil(_FEWEST_QUESTIONS / distinct))
    write_jsonl(data, (question._asdict() for seed in range(rounds) for question in _round(parts, seed)))
    dev = lab.subset(corpora[0] / "windows.dev.jsonl", CURVE_QUESTIONS)
    trained = lab.train(
        f"scaling-{key}",
        "eventcomp",
        data,
        dev,
        keep="model-best",
        curve_points=CURVE_POINTS,
        epochs=1,
        batch_size=BATCH,
    )

    def tested(setting: str) -> Figure:
        test = corpora[0] / f"{setting}.test.jsonl"
        documents = [question.document for question in read_questions(test)]
        return grouped_accuracy(grouped(lab.outcomes(trained, test), documents))

    return {
        **tested("windows"),
        "other_sentence": tested("other_sentence"),
        "documents": sum(map(len, parts)),
        "questions": distinct,
        "curves": {"binary": lab.curve(trained)},
    }


def scaling_rows(corpora: Sequence[Path]) -> list[PaperRow]:
    """Growing shares of the first corpus, and then each of the others added in turn. All are tested on the first."""
    for corpus in corpora:
        if not (corpus / TRAINING_EVENTS).exists():
            raise InputError.at(corpus, None, "has no training events. Make it with `step mcnc-corpus`.")
    first = corpora[0].name
    runs = [(f"{first}-1-in-{divisor}", f"1/{divisor} of {first}", corpora[:1], divisor) for divisor in _DIVISORS]
    runs.append((first, f"All of {first}", corpora[:1], 1))
    runs += [(f"with-{c.name}", f"And {c.name}", corpora[:count], 1) for count, c in enumerate(corpora[1:], 2)]
    return [PaperRow(key, "scaling", label, None, partial(_measure, key, used, n)) for key, label, used, n in runs]
