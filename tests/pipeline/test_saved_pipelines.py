import json
import pickle
from dataclasses import replace

import pytest
import spacy
from conftest import SMALL_ENCODER, python
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_narrative import NarrativeError, make_story
from spacy_narrative.annotations import storage
from spacy_narrative.annotations.records import EVENT
from spacy_narrative.models import hub
from spacy_narrative.models.weights import SHIPPED, Weights
from spacy_narrative.pipeline import defaults

SUMMARY = """
def summary(doc):
    vectors = [[e.vector.tolist(), e.context_vector.tolist()] for e in doc._.events]
    return [[e.to_dict() for e in doc._.events], vectors, [c.to_dict() for c in doc._.characters], doc._.ending_scores]
"""
exec(SUMMARY, scope := {})
summary = scope["summary"]
STORY = ("Mary trained all winter. She didn't lose the race.", ["She was proud.", "She wept."])


@pytest.mark.slow
def test_docs_are_whole_in_a_new_process(full, tmp_path):
    doc = full(make_story(full, *STORY))
    (tmp_path / "bytes").write_bytes(doc.to_bytes())
    (tmp_path / "pickle").write_bytes(pickle.dumps(doc))
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "bin")
    script = f"""{SUMMARY}
import json, pickle, spacy
from spacy.tokens import Doc, DocBin
vocab = spacy.blank("en").vocab
docs = [Doc(vocab).from_bytes(open("bytes", "rb").read()), pickle.load(open("pickle", "rb"))]
print(json.dumps([summary(doc) for doc in [*docs, *DocBin().from_disk("bin").get_docs(vocab)]]))
"""
    assert json.loads(python("-c", script, cwd=tmp_path).stdout) == [summary(doc)] * 3


@given(
    st.lists(
        st.sampled_from(["Ivo fell.", "Mary didn’t help\nhim.", "Hm.", "It was sold by Ann."]),
        min_size=1,
        max_size=4,
    )
)
@pytest.mark.slow
def test_events_survive_merging_and_slicing(linker, texts):
    docs = list(linker.pipe(texts))
    merged = Doc.from_docs(docs)
    assert list(map(repr, merged._.events)) == [repr(event) for doc in docs for event in doc._.events]
    last = merged[len(merged) - len(docs[-1]) :].as_doc(copy_user_data=True)
    assert [event.to_dict() for event in last._.events] == [event.to_dict() for event in docs[-1]._.events]


@pytest.mark.slow
def test_a_saved_pipeline_gives_equal_results(full, tmp_path):
    full.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert summary(loaded(make_story(loaded, *STORY))) == summary(full(make_story(full, *STORY)))
    scorer = spacy.blank("en").add_pipe("ending_scorer").from_bytes(full.get_pipe("ending_scorer").to_bytes())
    assert scorer.to_bytes() == full.get_pipe("ending_scorer").to_bytes()


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.slow
def test_two_processes(method, tmp_path):
    (tmp_path / "run.py").write_text(f"""
import multiprocessing, spacy, torch
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    torch.set_num_threads(2)
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("recontextualizer")
    nlp("Warm up the threads.")
    docs = nlp.pipe(["Ivo fell.", "", "Sana helped him."], n_process=2, batch_size=1)
    print([[len(event.context_vector) for event in doc._.events] for doc in docs])
""")
    result = python(tmp_path / "run.py")
    assert result.stdout.strip() == "[[768], [], [768]]", result.stderr


def test_later_defaults_do_not_change_a_saved_pipeline(parser, tmp_path, monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("verb_embedder", config={"encoder": SMALL_ENCODER})
    before = summary_of(nlp(parser("Ivo was tired. He fell.")))
    nlp.to_disk(tmp_path)
    extractor = {"pretrained": "events", "kinds": ["verb", "state"], "reparse": True}
    monkeypatch.setattr(defaults, "CURRENT", replace(defaults.CURRENT, extractor=extractor, int8=[SMALL_ENCODER]))
    monkeypatch.setitem(hub.REVISIONS, SMALL_ENCODER, "a-later-commit")
    loaded = spacy.load(tmp_path)
    assert summary_of(loaded(parser("Ivo was tired. He fell."))) == before
    assert loaded.get_pipe("verb_embedder").spec.name == f"{SMALL_ENCODER}@{hub.model_folder(SMALL_ENCODER).name}"
    assert len(spacy.blank("en").add_pipe("character_linker")(parser("Ivo was tired. He fell."))._.events) == 2


def summary_of(doc):
    return [(event.to_dict(), event.vector.tolist()) for event in doc._.events]


def test_newer_formats_ask_for_an_upgrade(linker, tmp_path):
    doc = linker("Ivo fell.")
    storage.get(doc, EVENT, doc[1].idx)["format"] += 1
    with pytest.raises(NarrativeError, match="Upgrade"):
        len(doc._.events)
    (tmp_path / "meta.json").write_text('{"format": 2}')
    with pytest.raises(NarrativeError, match="Upgrade"):
        Weights.from_disk(tmp_path)


def test_shipped_weights_are_small():
    sizes = [file.stat().st_size for file in SHIPPED.rglob("*.safetensors")]
    assert sum(sizes) < 89_000_000 and max(sizes) < 40_000_000
