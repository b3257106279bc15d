"""Wilner et al.'s rows: who trains on what, and whether the rivals are treated alike."""

from dataclasses import replace

import pytest
from conftest import ROOT, SAMPLE, cli
from next_event_corpus import write_next_event_corpus

from spacy_narrative.datasets import locate
from spacy_narrative.datasets.overlap import without_overlap
from spacy_narrative.formats.files import read_json
from spacy_narrative.formats.stories import Story, read_stories
from spacy_narrative.papers.experiments import cloze_folds, wilner


def numbered(numbers, endings=("Right.", "Wrong.")):
    def word(number):  # overlap is judged by letters alone
        return "".join(chr(ord("a") + int(digit)) for digit in str(number))

    return [Story(str(n), [f"Story {word(n)}."], [f"{word(n)} {ending}" for ending in endings], 0) for n in numbers]


def ids(path):
    return sorted(int(story.id) for story in read_stories(path))


def test_each_story_is_tested_once_by_a_fold_that_has_not_seen_it(tmp_path):
    spans = {"2018 val": (0, 20), "2016 val": (2, 25), "2018 test": (35, 45)}
    cloze = {name: numbered(range(*span)) for name, span in spans.items()}
    folds, dev = cloze_folds.write_folds(cloze | {"2016 test": numbered([0, 1, *range(30, 40)])}, tmp_path)
    assert sorted(number for fold in folds for number in ids(fold.test)) == list(range(20))
    for fold in folds:
        assert sorted(ids(fold.train) + ids(fold.test)) == [*range(20), *range(30, 35)]
    assert ids(dev) == [*range(20, 25), *range(35, 40)]


def test_the_real_folds_and_the_dev_set_share_no_sentence(data, tmp_path):
    folds, dev = cloze_folds.write_folds(locate.find_story_cloze(), tmp_path)
    dev, tests = read_stories(dev), [read_stories(fold.test) for fold in folds]
    assert (sum(map(len, tests)), len(dev)) == (1571, 1225)
    for fold, test in zip(folds, tests):
        train = read_stories(fold.train)
        assert without_overlap(train, test + dev) == train and without_overlap(dev, test) == dev


def test_each_pass_over_rocstories_has_other_wrong_endings(tmp_path):
    files = cloze_folds.write_passes(numbered(range(100), ["Right."]), 50, 3, tmp_path)
    assert (ids(files.dev), ids(files.stories), files.size) == (list(range(10)), list(range(10, 60)), 50)
    passes = read_stories(files.passes)
    assert len({(story.id, story.endings[1 - story.label]) for story in passes}) == len(passes) == 150


def test_each_published_row_can_be_run_again():
    fields = ("key", "table", "label", "published", "note")
    rows = wilner.cloze_rows("sentence-transformers/all-mpnet-base-v2", 49_255)
    published = read_json(ROOT / "metrics/wilner.json")["rows"]
    assert {tuple(getattr(row, f) for f in fields) for row in rows} == {
        tuple(map(row.get, fields)) for row in published
    }


def test_each_published_model_has_fitted_its_training_stories():
    rows = [row for row in read_json(ROOT / "metrics/wilner.json")["rows"] if row["table"] != "trials"]
    assert len(rows) == 15 and all(row["fitted"]["accuracy"] >= 0.85 for row in rows)


def lead_is_the_difference(row, rival):
    assert row["against"]["key"] == rival["key"] and row["n"] == rival["n"]
    assert row["against"]["difference"] == pytest.approx(row["accuracy"] - rival["accuracy"])


@pytest.mark.slow
def test_next_event_rivals_take_the_same_steps_and_both_learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_next_event_corpus(tmp_path / "own")
    assert cli("step", "mcnc", "own", "--row", "own-verbs-windows", "--row", "own-recontext-windows").exit_code == 0
    rival, recontext = rows = read_json(tmp_path / "metrics/mcnc.json")["rows"]
    lead_is_the_difference(recontext, rival)
    for row in rows:
        curve = row["curves"]["binary"]
        assert [point["step"] for point in curve] == list(range(0, 13, 2))
        assert curve[-1]["loss"] < curve[0]["loss"] / 2 and row["accuracy"] > 0.6


@pytest.mark.slow
def test_story_cloze_rivals_take_the_same_steps_and_are_tested_on_the_same_stories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample = read_stories(SAMPLE)
    cloze = {"2018 val": sample[:6], "2016 val": sample[:9], "2016 test": sample[9:12], "2018 test": sample[11:13]}
    rocstories = [replace(story, endings=[story.endings[story.label]], label=0) for story in sample[13:26]]
    monkeypatch.setattr(locate, "find_story_cloze", lambda: cloze)
    monkeypatch.setattr(locate, "find_rocstories", lambda: rocstories)
    monkeypatch.setattr("spacy_narrative.papers.experiments.cloze_systems._PRETRAINING_BATCH", 3)
    monkeypatch.setattr(cloze_folds, "FOLDS", 2)
    rows = ("--row", "full-base-average", "--row", "plain-base-average")
    assert cli("step", "wilner", "--rocstories", 40, *rows).exit_code == 0
    full, plain = read_json(tmp_path / "metrics/wilner.json")["rows"]
    lead_is_the_difference(full, plain)
    assert (full["n"], full["rocstories"], list(full["curves"])) == (6, 5, ["masked", "binary", "cloze"])
    for stage, curve in plain["curves"].items():
        assert [point["step"] for point in curve] == [point["step"] for point in full["curves"][stage]]
