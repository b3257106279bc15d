"""The workflows and the installed package, end to end, in a copy of the project with no corpora."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from conftest import ROOT, SAMPLE, cli, pipeline, python
from next_event_corpus import write_next_event_corpus

from spacy_narrative import make_story
from spacy_narrative.formats.files import read_json
from spacy_narrative.formats.stories import read_stories, write_stories

pytestmark = pytest.mark.slow

STORY = ("Rafi trained hard. He won the race.", ["He wept in shame.", "He was proud."])
SCORE = f"""
import json, spacy, spacy_narrative
nlp = {{load}}
doc = nlp(spacy_narrative.make_story(nlp, *{STORY}))
characters = [[mention.text for mention in character.mentions] for character in doc._.characters]
vector = doc._.events[0].context_vector.tolist()
print(json.dumps([spacy_narrative.__file__, characters, vector, doc._.ending_scores]))
"""
ADD_PIPES = """spacy.load("en_core_web_sm")
for name in ("character_linker", "recontextualizer", "ending_scorer"):
    nlp.add_pipe(name)"""
NO_CORPORA = {name: value for name, value in os.environ.items() if name != "NARRATIVE_DATA"}


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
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


def install(wheel, folder):
    succeeds("-m", "pip", "install", "--no-deps", "--no-compile", "--target", folder, wheel)


def scores_as_the_source_does(load, site, weights):
    """Run a story through a pipeline that is installed in `site`, and return its package's path and its scores."""
    path, characters, vector, scores = json.loads(succeeds("-c", SCORE.format(load=load), cwd=site))
    nlp = pipeline("recontextualizer", "ending_scorer", ending_scorer={"pretrained": weights})
    doc = nlp(make_story(nlp, *STORY))
    assert characters == [["Rafi", "He"]]
    assert vector == pytest.approx(doc._.events[0].context_vector, abs=1e-3)
    assert vector != pytest.approx(doc._.events[1].context_vector, abs=1e-3)
    assert scores == pytest.approx(doc._.ending_scores, abs=1e-3)
    return path, scores


def test_a_git_url_gives_a_wheel_that_scores_a_story_and_trains_outside_a_clone(project, tmp_path):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "core.compression=0")
    for command in (("init",), ("add", "."), ("commit", "-m", "Test")):
        subprocess.run(["git", *identity, *command], cwd=project, check=True, capture_output=True)
    install(f"git+{project.as_uri()}", site := tmp_path / "site")
    path, (shame, pride) = scores_as_the_source_does(ADD_PIPES, site, "entailment-base")
    assert path.startswith(str(site)) and pride > 0.9 > shame
    assert (site / "spacy_narrative/visualize/static/reader.js").exists()

    write_next_event_corpus(site / "own")
    succeeds("-m", "spacy", "narrative", "step", "mcnc", "own", "--row", "own-verbs-windows", cwd=site)
    assert read_json(site / "metrics/mcnc.json")["rows"][0]["accuracy"] > 0.6


def test_the_workflow_runs_on_the_sample_and_says_so(project, tmp_path):
    def run(*arguments):
        return succeeds("-m", "spacy", "project", "run", *arguments, cwd=project, env=NO_CORPORA)

    assert "SAMPLE" in run("all")
    metrics = read_json(project / "metrics/all.json")
    assert "SAMPLE" in metrics["data"] and metrics["n"] == 30 and metrics["training_overlap"] == 0
    assert run("all").count("Skipping") == 7
    with (project / "configs/pipeline.cfg").open("a") as config:
        config.write("\n")
    assert "Skipping" not in run("assemble", "--dry")

    weights = shutil.move(project / "training/recontext/weights", tmp_path)
    shutil.rmtree(project / "training")  # the package must not need the weights where they were trained
    install(*project.glob("packages/*/dist/*.whl"), site := tmp_path / "site")
    scores_as_the_source_does('spacy.load("en_narrative")', site, weights)

    # The sample is too small to generalise from, but a sound model fits it.
    training = project / "corpus/cloze/train.jsonl"
    cli("evaluate", training, "--scorer", weights, "--no-controls", "--output", tmp_path / "fit.json")
    assert read_json(tmp_path / "fit.json")["accuracy"] > 0.75


def test_the_manuals_recipe_goes_from_texts_to_a_wheel(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    (tmp_path / "texts").mkdir()
    stories = read_stories(SAMPLE)[:24]
    for story in stories:
        (tmp_path / "texts" / f"{story.id}.txt").write_text(" ".join([*story.parts, story.endings[story.label]]))
    write_stories(tmp_path / "endings.jsonl", stories[:16])
    write_stories(tmp_path / "dev.jsonl", stories[16:])
    recipe = (ROOT / "docs/training.md").read_text().partition("## From your texts to a wheel")[2].split("```")[1]
    for command in recipe.replace("\\\n", "").splitlines()[1:]:
        succeeds(
            *shlex.split(command)[1:],
            cwd=tmp_path,
            env={**NO_CORPORA, "PIP_TARGET": str(tmp_path / "site")} if "pip" in command else NO_CORPORA,
        )
    shutil.rmtree(tmp_path / "training")
    script = """
import json, spacy, spacy_narrative as sn
nlp, stories = spacy.load("en_my_stories"), sn.read_stories("../endings.jsonl")
docs = list(nlp.pipe(sn.make_story(nlp, story.story, story.endings) for story in stories))
right = sum(doc._.ending_scores[story.label] > 0.5 for doc, story in zip(docs, stories))
print(json.dumps([right, docs[0]._.events[0].context_weights]))
"""
    right, weights = json.loads(succeeds("-c", script, cwd=tmp_path / "site"))
    assert right >= 13 and weights.startswith("custom-")
