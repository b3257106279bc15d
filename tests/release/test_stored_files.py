"""What earlier releases stored opens whole, and gives the results that it gave then."""

import json
from pathlib import Path

import pandas
import pytest
import spacy
from conftest import cli
from numpy.testing import assert_allclose
from spacy.tokens import DocBin

from spacy_narrative import make_story
from spacy_narrative.evaluation.reports import ending_report

V1 = Path(__file__).parent / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_text())


@pytest.fixture(autouse=True)
def beside_the_encoder(monkeypatch):
    monkeypatch.chdir(V1)


def within(new, old):
    """The part of `new` that `old` has: a later release may add fields."""
    if isinstance(old, dict):
        return {key: within(new[key], value) for key, value in old.items()}
    if isinstance(old, list) and len(new) == len(old):
        return list(map(within, new, old))
    return new


def docs_in(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


@pytest.mark.parametrize(
    "path", ["v1/pipeline", "v1/pipeline_without_extractor", "v2/pipelines/default", "v2/pipelines/litbank"]
)
def test_a_pipeline_gives_the_same_results(path, monkeypatch):
    monkeypatch.chdir((folder := V1.parent / path).parent)
    story = json.loads(Path("expected.json").read_text())
    nlp, saved, expected = spacy.load("en_core_web_sm"), spacy.load(folder), story[folder.name]
    for component in saved.pipe_names:
        nlp.add_pipe(component, source=saved)
    doc = nlp(make_story(nlp, story["text"], story["endings"]))
    for field, views in (("events", doc._.events), ("characters", doc._.characters)):
        assert within([view.to_dict() for view in views], expected[field]) == expected[field]
    assert_allclose([event.vector for event in doc._.events], expected["vectors"], atol=1e-4)
    assert doc._.ending_scores == pytest.approx(expected["ending_scores"], abs=1e-4)
    if "recontextualizer" in saved.pipe_names:
        assert_allclose([event.context_vector for event in doc._.events], expected["context_vectors"], atol=1e-4)


def test_a_components_bytes_open(parser):
    linker = parser.create_pipe("character_linker").from_bytes((V1 / "linker.bytes").read_bytes())
    characters = linker(parser(EXPECTED["text"]))._.characters
    expected = EXPECTED["pipeline_without_extractor"]["characters"]
    assert [character.name for character in characters] == [character["name"] for character in expected]
    assert linker.meta["model"]["hidden_width"] == 4


def test_a_docbin_opens():
    [doc] = docs_in(V1 / "story.spacy")
    assert list(map(repr, doc._.events)) == ["train(Mary, -)", "not lose(She, the race)"]
    assert doc._.events[1].context_vector.shape == (768,) and len(doc._.events[0].attention) == 2
    assert doc._.characters[0].roles == ["agent", "agent"] and doc._.ending_scores[0] == pytest.approx(0.257277)


LATER_FIELDS = ("time", "place", "complement", "source", "content", "weights", "status", "factuality")


def _docbin_rows(path):
    [doc] = docs_in(path)
    rows = ({"doc_id": doc.user_data["doc_id"], **event.to_dict()} for event in doc._.events)
    return [{name: value for name, value in row.items() if name not in LATER_FIELDS} for row in rows]


READERS = {
    "jsonl": lambda path: list(map(json.loads, path.read_text(encoding="utf-8").splitlines())),
    "csv": lambda path: pandas.read_csv(path, keep_default_na=False).to_dict("records"),
    "parquet": lambda path: json.loads(pandas.read_parquet(path).to_json(orient="records")),
    "spacy": _docbin_rows,
}


@pytest.mark.parametrize("suffix", READERS)
def test_an_export_opens_and_is_written_the_same(suffix, tmp_path):
    old = READERS[suffix](V1 / f"events.{suffix}")
    assert [(row["doc_id"], row["lemma"]) for row in old] == [("mill", "sell"), ("mill", "say"), ("mill", "weep")]
    assert cli("extract", "documents.jsonl", "--events", "events", "-o", tmp_path / f"new.{suffix}").exit_code == 0
    assert within(READERS[suffix](tmp_path / f"new.{suffix}"), old) == old


def test_metrics_open_and_are_measured_the_same(tmp_path):
    old = json.loads((V1 / "metrics.json").read_text())
    assert "66.7 (20.8 to 93.9)" in ending_report(old)
    assert cli("evaluate", "stories.jsonl", "--scorer", "pipeline", "-o", tmp_path / "new.json").exit_code == 0
    new = json.loads((tmp_path / "new.json").read_text())
    assert new.pop("calibration_error") == pytest.approx(old.pop("calibration_error"), abs=1e-4)
    del old["stories_per_second"]
    assert within(new, old) == old
