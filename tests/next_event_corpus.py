"""A made-up next-event corpus that needs no encoder, and that a sound model learns in a few steps."""

import numpy

from spacy_narrative.datasets import mcnc
from spacy_narrative.formats.files import write_json, write_jsonl

DOCUMENTS = {"train": 100, "dev": 5, "test": 10}
EVENTS, WIDTH = 8, 768


def write_next_event_corpus(folder, seed=0):
    """Each document opens with four events of one kind and goes on with another kind, which is the one to pick."""
    rng, first = numpy.random.default_rng(seed), 0
    for split, count in DOCUMENTS.items():
        starts = range(first, first := first + count * EVENTS, EVENTS)
        questions = []
        for start in starts:
            others = [other for other in starts if other != start]
            for target in range(start + 4, start + EVENTS):
                candidates, label = [int(row) for row in rng.choice(others, 4, replace=False)], int(rng.integers(5))
                candidates.insert(label, target)
                questions.append(mcnc.NextEventQuestion(str(start), list(range(start, start + 4)), candidates, label))
        write_jsonl(folder / f"windows.{split}.jsonl", (question._asdict() for question in questions))
    events = [[row, str(row), row % EVENTS, [None] * 3] for row in range(DOCUMENTS["train"] * EVENTS)]
    documents = ({"document": str(at), "events": events[at : at + EVENTS]} for at in range(0, len(events), EVENTS))
    write_jsonl(folder / "events.train.jsonl", documents)
    kinds = rng.normal(size=(2, 1, WIDTH))[numpy.arange(first) % EVENTS // 4]
    (kinds + rng.normal(size=(first, 4, WIDTH))).astype("<f2").tofile(folder / "encoder.f16")
    tables = {"tuples google-bert/bert-base-uncased (layer 10)": ["encoder.f16", WIDTH]}
    write_json(folder / "tables.json", {"format": 1, "tables": tables, "documents": DOCUMENTS})
