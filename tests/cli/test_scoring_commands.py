import json

import numpy
import pytest
from conftest import SAMPLE, cli, python

from spacy_narrative.datasets import locate
from spacy_narrative.evaluation import metrics
from spacy_narrative.formats.stories import read_stories, write_stories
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
    result = cli("evaluate", path, "--scorer", "entailment", "--scorer", "recontext", "--output", tmp_path / "m.json")
    summary = json.loads((tmp_path / "m.json").read_text())
    assert summary["n"] == 6 and summary["ci95"][0] < summary["accuracy"] <= summary["ci95"][1]
    assert set(summary["controls"]) == {"no_story", "other_story"} and summary["data"] == "model-written"
    assert len(summary["comparisons"]) == 1 and "McNemar" in result.stdout and "overlap" not in result.stderr


@pytest.mark.slow
def test_evaluate_warns_of_training_stories(tmp_path):
    write_stories(path := tmp_path / "seen.jsonl", read_stories(SAMPLE.with_name("contrast_stories.jsonl"))[:2])
    assert "2 of these 2 stories overlap" in cli("evaluate", path, "--scorer", "entailment", "--no-controls").stderr


@pytest.mark.parametrize(
    "name, trained", [("entailment-base", 1800), ("entailment-large", 700), ("entailment", 1800), ("recontext", 1800)]
)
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
        (("score", SAMPLE, "--scorer", "best"), "'entailment' or 'recontext'"),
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
