"""The reader that feeds next-event questions to `spacy train`."""

from pathlib import Path

import numpy
import srsly
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ...datasets.mcnc import DISTRACTORS, NextEventQuestion
from ...errors import ModelError
from ...formats.files import read_json
from ...models.contract import Choice, Featurizer
from ...training.story_reader import Reader, featurizer_of, given_path, make_example, read_once

VECTOR_INDEX = "tables.json"
"""Beside the questions: for each featurizer's key, its file of float16 event tuples and their width."""
ENCODER_TABLE = "encoder.f16"
TRAINING_EVENTS = "events.train.jsonl"
"""Each training document's events, from which questions can be made for any part of the corpus."""
_REMEDY = "Prepare the corpus again for this model, after `download --vectors` if it reads word vectors."


def read_questions(path: Path) -> list[NextEventQuestion]:
    return [NextEventQuestion(**record) for record in srsly.read_jsonl(path)]


def question_choices(path: Path, featurizer: Featurizer) -> list[Choice]:
    tables = read_json(path.parent / VECTOR_INDEX)["tables"]
    key = featurizer.key.replace("verbs ", "tuples ", 1)  # a verb's vector is the first of its tuple
    if key not in tables:
        raise ModelError(f"{path.parent} has {' and '.join(tables)}, not {key}. {_REMEDY}")
    file, width = tables[key]
    table = numpy.asarray(numpy.memmap(path.parent / file, dtype="<f2", mode="r")).reshape(-1, 1, 4, width)
    units = table if key == featurizer.key else table[:, :, 0]
    choices = []
    for question in read_questions(path):
        candidates = [units[row] for row in question.candidates]
        if question.protagonist and units is table:  # all five take the chain's protagonist, so none stands out
            row, own_slot, slots = question.protagonist
            candidates = [candidate.copy() for candidate in candidates]
            for candidate, slot in zip(candidates, slots):
                candidate[0, slot] = table[row, 0, own_slot]
        choices.append(Choice([units[row] for row in question.context], candidates))
    return choices


@registry.readers("spacy_narrative.MCNC.v1")
def create_mcnc_reader(path: str | None) -> Reader:
    """Questions as `step mcnc-corpus` writes them."""

    def read(nlp: Language) -> list[Example]:
        file = given_path(path)
        examples: list[Example] = []
        for question, choice in zip(read_questions(file), question_choices(file, featurizer_of(nlp))):
            reference = nlp.make_doc("question")
            reference._.endings = [f"event {number}" for number in range(DISTRACTORS + 1)]
            example = make_example(reference, question.label, choice)
            # Docs take most of the memory, and the one to predict is the same for every question.
            examples.append(Example(examples[0].predicted, reference) if examples else example)
        return examples

    return read_once(read)
