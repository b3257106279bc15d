"""The workflows and the installed package, end to end, in a copy of the project with no corpora."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import ROOT, python

SCORE = """
import spacy, spacy_narrative
nlp = {load}
doc = nlp(spacy_narrative.make_story(nlp, "Rafi won the race.", ["He was proud.", "He wept in shame."]))
print(spacy_narrative.__file__, len(doc._.events[0].context_vector), round(sum(doc._.ending_scores), 3))
"""
ADD_PIPES = 'spacy.load("en_core_web_sm"); nlp.add_pipe("recontextualizer"); nlp.add_pipe("ending_scorer")'
NO_CORPORA = {name: value for name, value in os.environ.items() if name != "NARRATIVE_DATA"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("spacy_narrative", "configs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "assets").mkdir()
    for name in ("assets/sample_stories.jsonl", "project.yml", "pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / name)
    return folder


def succeeds(*arguments, **options):
    result = python(*arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_git_url_gives_a_wheel_that_scores_a_story(project, tmp_path):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (("init",), ("add", "."), (*identity, "commit", "-m", "Test")):
        subprocess.run(["git", *command], cwd=project, check=True, capture_output=True)
    succeeds("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{project.as_uri()}")
    succeeds("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    path, *figures = succeeds("-c", SCORE.format(load=ADD_PIPES), cwd=tmp_path / "site").split()
    assert path.startswith(str(tmp_path)) and figures == ["768", "1.0"]
    assert (tmp_path / "site/spacy_narrative/visualize/page.js").exists()


def test_the_workflow_runs_on_the_sample_and_says_so(project, tmp_path):
    def run(name):
        return succeeds("-m", "spacy", "project", "run", name, cwd=project, env=NO_CORPORA)

    assert "SAMPLE" in run("all")
    metrics = json.loads((project / "metrics/all.json").read_text())
    assert "SAMPLE" in metrics["data"] and metrics["n"] == 30 and metrics["training_overlap"] == 0
    assert run("all").count("Skipping") == 7
    with (project / "configs/pipeline.cfg").open("a") as config:
        config.write("\n")
    assert "Skipping" not in run("assemble")

    succeeds("-m", "pip", "install", "--no-deps", "--target", tmp_path, *project.glob("packages/*/dist/*.whl"))
    shutil.rmtree(project / "training")  # the package must not need the weights where they were trained
    assert succeeds("-c", SCORE.format(load='spacy.load("en_narrative")'), cwd=tmp_path).split()[1:] == ["768", "1.0"]
