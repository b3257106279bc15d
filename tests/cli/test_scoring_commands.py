import json

import numpy
import pytest
import spacy
from conftest import ROOT, SAMPLE, cli, python

from spacy_narrative import make_story
from spacy_narrative.datasets import locate
from spacy_narrative.datasets.holes import read_flips
from spacy_narrative.errors import InputError
from spacy_narrative.evaluation import comparison, endings, metrics
from spacy_narrative.formats.documents import ReadOptions
from spacy_narrative.formats.files import write_jsonl
from spacy_narrative.formats.stories import Story, read_stories, write_stories
from spacy_narrative.formats.whole_stories import read_whole_stories
from spacy_narrative.models.fingerprints import fingerprint
from spacy_narrative.models.weights import SHIPPED, Weights
from spacy_narrative.training.calibration import fit_temperature

STORY = {"id": "=a", "story": "Rafi won the race.", "endings": ["He wept in shame.", "He was proud."]}


@pytest.mark.slow
def test_score_reads_standard_input():
    result = python("-m", "spacy", "narrative", "score", "-", "--explain", input=json.dumps(STORY))
    record = json.loads(result.stdout)
    assert (record["id"], record["best"], len(record["explanation"])) == ("=a", 1, 1)


@pytest.mark.slow
def test_evaluate_compares_scorers(tmp_path):
    write_stories(path := tmp_path / "six.jsonl", read_stories(SAMPLE)[:6])
    result = cli(
        "evaluate", path, "--scorer", "entailment-base", "--scorer", "recontext", "--output", tmp_path / "m.json"
    )
    summary = json.loads((tmp_path / "m.json").read_text())
    assert summary["n"] == 6 and summary["ci95"][0] < summary["accuracy"] <= summary["ci95"][1]
    assert set(summary["controls"]) == {"no_story", "other_story"} and summary["data"] == "model-written"
    assert len(summary["comparisons"]) == 1 and "McNemar" in result.stdout and "overlap" not in result.stderr


@pytest.mark.slow
def test_evaluate_warns_of_training_stories(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    write_stories(path := tmp_path / "seen.jsonl", read_flips()[0])
    assert "2 of these 2 stories overlap" in cli("evaluate", path, "--no-controls").stderr


@pytest.mark.parametrize("name, trained", [("entailment-base", 1800), ("entailment-large", 700), ("recontext", 1800)])
def test_shipped_weights_never_saw_2016_test(data, name, trained):
    seen, cloze = Weights.from_disk(SHIPPED / name).seen, locate.find_story_cloze()
    counts = {key: sum(fingerprint(" ".join(s.parts)) in seen for s in cloze[key]) for key in ("2016 val", "2016 test")}
    assert counts["2016 test"] == 0 and counts["2016 val"] > trained


@pytest.mark.slow
def test_no_labels_gives_the_leaderboards_form(tmp_path):
    (path := tmp_path / "blind.jsonl").write_text(json.dumps(STORY))
    assert cli("evaluate", path).stdout == "InputStoryid,AnswerRightEnding\n'=a,2\n"


def test_mistakes_give_one_message_before_any_model_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(Weights, "from_disk", None)
    (bad := tmp_path / "bad.jsonl").write_text(json.dumps(STORY) + "\n{")
    (mixed := tmp_path / "mixed.jsonl").write_text(json.dumps(STORY) + "\n" + json.dumps({**STORY, "label": 0}))
    for arguments, message in [
        (("score", bad), "bad.jsonl, line 2"),
        (("score", tmp_path / "absent.csv"), "Check the path"),
        (("score", SAMPLE, "--scorer", "best"), "'entailment-large' or 'recontext'"),
        (("score", mixed, "--output", mixed), "is the input"),
        (("evaluate", mixed), "line 2: some stories have a label"),
        (("extract", bad, "--output", tmp_path / "out.doc"), ".parquet"),
        (("render", bad), "line 2"),
    ]:
        result = cli(*arguments)
        assert result.exit_code == 1 and message in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.slow
def test_help_loads_no_model():
    script = """
import sys
from spacy.cli import app
from typer.testing import CliRunner
import spacy_narrative.cli.app
for command in "download demo score evaluate extract render step".split():
    assert CliRunner().invoke(app, ["narrative", command, "--help"]).exit_code == 0
print([name for name in sys.modules if name.startswith(("spacy_narrative.models", "transformers", "en_core"))])
"""
    assert python("-c", script).stdout.strip() == "[]"


def test_metrics_against_values_worked_out_independently():
    assert metrics.accuracy([True] * 8 + [False] * 2)["ci95"] == pytest.approx([0.4902, 0.9433], abs=1e-4)
    assert metrics.calibration_error([0.95, 0.95, 0.6, 0.6], [True, False, True, True]) == pytest.approx(0.425)
    assert metrics.paired_test([True] * 5 + [False], [False] * 6)["p_value"] == pytest.approx(2 / 32)
    assert fit_temperature([numpy.array([2 * numpy.log(3), 0])] * 4, [0, 0, 0, 1]) == pytest.approx(2, abs=1e-3)
    assert metrics.f_score([({1, 2}, {2, 3, 4}), (set(), {5})])["f1"] == pytest.approx(1 / 3)


def test_a_bootstrap_interval_is_near_the_normal_one_and_takes_a_single_row():
    values = numpy.random.default_rng(0).normal(size=400)
    margin = 1.96 * values.std() / 20
    figure = metrics.bootstrapped("mean", numpy.mean, values)
    assert figure["ci95"] == pytest.approx([values.mean() - margin, values.mean() + margin], abs=0.01)
    assert metrics.grouped_accuracy([[True, False]]) == {"accuracy": 0.5, "n": 2, "ci95": [0.5, 0.5]}


def test_the_steps_are_hidden_from_help():
    assert "step" not in cli("--help").stdout.split() and "calibrate" in cli("step", "--help").stdout


def test_the_figures_do_not_depend_on_which_of_two_equal_endings_is_labelled(full):
    def figures(label):
        stories = [
            Story(i, text, ["He was proud.", "He wept.", "He was  proud."], label) for i, text in enumerate(texts)
        ]
        return endings.evaluate(full.get_pipe("ending_scorer"), "", stories)[0] | {"stories_per_second": None}

    texts = ["Rafi won the race.", "Rafi lost his dog."]
    assert figures(0) == figures(2)
    assert figures(0)["accuracy"] + figures(1)["accuracy"] == 1


def test_a_tie_between_unlike_endings_does_not_depend_on_their_order():
    forward, backward = Story(1, "", ["Won.", "Lost."], 0), Story(1, "", ["Lost.", "Won."], 1)
    assert endings.is_right(forward, numpy.zeros(2)) == endings.is_right(backward, numpy.zeros(2))


def test_stories_with_no_ids_pair_by_position(tmp_path, saved):
    def pair(*paths):
        sides = (read_whole_stories(path, ReadOptions()) for path in paths)
        return [story.story for story in comparison.paired(*sides, paths)]

    write_jsonl(first := tmp_path / "a.jsonl", [{"text": "One."}, {"text": "Two."}])
    assert pair(first, saved("text\nUn.\n\nDeux.\n", "b.csv")) == ["Un.", "Deux."]
    assert pair(first, saved("story\nUn.\nDeux.\n", "c.csv")) == ["Un.", "Deux."]
    with pytest.raises(InputError, match="lacks 1 of"):
        pair(first, saved("text\nUn.\n", "d.csv"))


@pytest.mark.parametrize("ending", [".", "...", "…", " “ ” ", "_"])
def test_an_ending_with_no_words_is_refused(saved, full, ending):
    story = {**STORY, "endings": ["1901.", ending], "label": 0}
    with pytest.raises(InputError, match="Ending 2 has no words"):
        make_story(spacy.blank("en"), story["story"], story["endings"])
    doc = full.make_doc(story["story"])
    doc._.endings = story["endings"]
    with pytest.raises(InputError, match="Ending 2 has no words"):
        full.get_pipe("ending_scorer")(doc)
    for command in (["score"], ["score", "--coherence"], ["evaluate"], ["render"]):
        result = cli(*command, saved(json.dumps(story), "a.jsonl"))
        assert result.exit_code == 1 and "line 1: Ending 2 has no words" in result.stderr
