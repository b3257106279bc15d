"""EventComp against the number of documents that it is trained on."""

import shutil

import numpy
import pytest
from conftest import cli
from next_event_corpus import DOCUMENTS, EVENTS, write_next_event_corpus

from spacy_narrative.formats.files import read_json
from spacy_narrative.papers.experiments import scaling
from spacy_narrative.papers.experiments.mcnc_reader import read_questions

ROWS = sum(DOCUMENTS.values()) * EVENTS


@pytest.mark.slow
def test_shares_are_nested_and_an_added_corpus_keeps_its_own_vectors_and_distractors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scaling, "_FEWEST_QUESTIONS", 200)
    monkeypatch.setattr(scaling, "_ROUNDS", 1)
    for seed, name in enumerate(("news", "tales")):
        write_next_event_corpus(tmp_path / name, seed)
    shutil.copy("news/windows.test.jsonl", "news/other_sentence.test.jsonl")
    keys = ("news-1-in-16", "news-1-in-4", "with-tales")
    assert cli("step", "mcnc-scaling", "news", "tales", *(f"--row={key}" for key in keys)).exit_code == 0
    rows = read_json(tmp_path / "metrics/scaling.json")["rows"]
    assert [(row["documents"], row["questions"], row["n"]) for row in rows] == [
        (7, 28, 40),
        (25, 100, 40),
        (200, 800, 40),
    ]

    folder = tmp_path / "corpus/paper/scaling"
    few, more, both = (read_questions(folder / f"{key}.jsonl") for key in keys)
    used = [{row // EVENTS for q in questions for row in (*q.context, *q.candidates)} for questions in (few, more)]
    assert len(used[0]) == 7 and used[0] < used[1] and len(few) >= 200
    assert {frozenset(row // ROWS for row in (*q.context, *q.candidates)) for q in both} == {
        frozenset([0]),
        frozenset([1]),
    }
    joined, tales = (numpy.fromfile(part / "encoder.f16", "<f2") for part in (folder, tmp_path / "tales"))
    assert numpy.array_equal(joined[len(tales) :], tales)


def test_a_folder_with_no_training_events_is_named(tmp_path):
    result = cli("step", "mcnc-scaling", tmp_path)
    assert result.exit_code != 0 and "has no training events" in result.output
