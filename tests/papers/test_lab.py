"""The shared code that trains, resumes and records the papers' rows."""

import json
import random

import numpy
import pytest
import spacy
from conftest import SAMPLE, cli

from spacy_narrative.formats.files import read_json, write_jsonl
from spacy_narrative.papers.experiments import mcnc_corpus
from spacy_narrative.papers.experiments.lab import PaperRow, run_rows

VERBS = ("found", "washed", "painted", "carried", "opened", "mended", "sold", "missed")


def test_measuring_some_rows_keeps_the_others_in_order(tmp_path):
    def row(key, accuracy):
        return PaperRow(key, key[0], key, None, lambda: {"accuracy": accuracy, "n": 1, "ci95": [0, 1]})

    output = tmp_path / "rows.json"
    run_rows([row("a1", 0.1), row("a2", 0.2)], output, ["a2"])
    run_rows([row("b1", 0.3)], output, [])
    run_rows([row("a1", 0.4), row("a2", 0.5)], output, ["a1"])
    figures = read_json(output)
    assert [(row["key"], row["accuracy"]) for row in figures["rows"]] == [("a1", 0.4), ("a2", 0.2), ("b1", 0.3)]


def test_a_row_that_another_run_adds_meanwhile_is_kept(tmp_path):
    output, figure = tmp_path / "rows.json", {"accuracy": 1, "n": 1, "ci95": [0, 1]}

    def measure_slowly():
        run_rows([PaperRow("quick", "a", "", None, lambda: figure)], output, [])
        return figure

    run_rows([PaperRow("slow", "b", "", None, measure_slowly)], output, [])
    assert [row["key"] for row in read_json(output)["rows"]] == ["quick", "slow"]


def test_preparing_a_corpus_spares_a_folder_of_other_files(tmp_path):
    (tmp_path / "novel.txt").write_text("Ann ran.")
    result = cli("step", "mcnc-corpus", SAMPLE, "--output", tmp_path)
    assert result.exit_code == 1 and "Name a new folder" in result.stderr
    assert (tmp_path / "novel.txt").read_text() == "Ann ran."


@pytest.mark.slow
def test_documents_become_a_scorer_of_next_events_that_is_trained_once(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    words = spacy.blank("en")
    words.vocab.set_vector("box", numpy.ones(4, dtype="f"))
    words.to_disk("words")
    monkeypatch.setattr(mcnc_corpus, "WORD_VECTORS", str(tmp_path / "words"))
    rng = random.Random(0)
    texts = (" ".join(f"Mary {verb} the box." for verb in rng.sample(VERBS, len(VERBS))) for _ in range(60))
    write_jsonl(tmp_path / "documents.jsonl", ({"id": i, "text": text} for i, text in enumerate(texts)))
    assert cli("step", "mcnc-corpus", "documents.jsonl", "--output", "own", "--rounds", 1).exit_code == 0
    assert "no same_document questions" in caplog.text  # these documents are too short for that control

    command = ("step", "mcnc", "own", "--row", "own-verbs-windows", "--output", "own.json")
    assert cli(*command).exit_code == 0
    [row] = read_json(tmp_path / "own.json")["rows"]
    assert sum(row["documents"].values()) == 60 and row["n"] == 4 * row["documents"]["test"]
    trained = tmp_path / "training/paper/mcnc-own-windows-verbs/model-last"
    written = trained.stat().st_mtime_ns
    assert cli(*command).exit_code == 0 and trained.stat().st_mtime_ns == written

    story = {"id": "a", "story": "Mary found the box.", "endings": ["Mary opened it.", "Mary sold it.", "It fell."]}
    write_jsonl(tmp_path / "candidates.jsonl", [story])
    assert len(json.loads(cli("score", "candidates.jsonl", "--scorer", trained).stdout)["scores"]) == 3
