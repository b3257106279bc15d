"""Adding to a stored collection loses nothing and stores nothing twice. A stand-in annotates, so no model loads."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy
import pytest
import srsly
from conftest import cli
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_narrative import Collection, NarrativeError, NarrativeWarning, read_documents
from spacy_narrative.analysis import indexing, nearest
from spacy_narrative.export import journal, run
from spacy_narrative.export.annotator import Result, Task
from spacy_narrative.formats import collection_folder, files
from spacy_narrative.formats.collection import text_digest, text_row


def vectors_of(words):
    return numpy.array([[len(word), ord(word[0])] for word in words], numpy.float16).reshape(-1, 2)


class WordsAsEvents:
    def __init__(self):
        self.read = []
        self.weights = {"recontextualizer": "story@1", "event_extractor": "reader@1", "character_linker": "linker@1"}

    def __call__(self, settings, batches, **workers):
        for batch in batches:
            documents = [item.document for item in batch if isinstance(item, Task)]
            self.read += [document.text for document in documents]
            errors = [str(item) for item in batch if not isinstance(item, Task)]
            yield Result(list(map(self.entry, documents)), errors, [], dict(self.weights), [])

    def entry(self, document):
        labels, words = {"doc_id": document.id, "meta": json.dumps(document.meta)}, document.text.split()
        event = {"start": 0, "sentence_start": 0, "sentence": document.text, **labels}
        return srsly.msgpack_dumps(
            {
                **labels,
                "digest": text_digest(document.text),
                "weights": self.weights,
                "text": text_row(document),
                "events": [{**event, "lemma": word} for word in words],
                "vectors": vectors_of(words) if words else None,
                "story_vector": vectors_of(words)[0] if words else None,
            }
        )


@pytest.fixture(autouse=True)
def model(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda file: None)
    monkeypatch.setattr(run, "annotate", stand_in := WordsAsEvents())
    return stand_in


def texts(folder="c"):
    """Each stored document's text by its id, once its events and vectors are seen to be its own."""
    collection, found = Collection.from_disk(folder), {}
    assert len(collection.data.documents) == len(collection)
    for doc_id in collection.doc_ids:
        words = [event["lemma"] for event in collection.events(doc_id) if event["doc_id"] == doc_id]
        assert collection.vectors(doc_id).tolist() == vectors_of(words).tolist()
        found[doc_id] = " ".join(words)
        assert collection.text(doc_id) == found[doc_id]
    return found


def write_rows(*rows):
    files.write_jsonl(Path("a.jsonl"), [{"text": row} if isinstance(row, str) else row for row in rows])


def index(*arguments):
    result = cli("index", *arguments, "--output", "c")
    assert result.exit_code == 0, result.stderr
    return result


def test_a_new_or_stale_object_keeps_what_the_folder_has(model):
    Collection.build({"a": "ran"}, path="c")
    stale, saved_later = Collection.from_disk("c"), Collection.from_disk("c")
    Collection().add({"b": "sat", "a": "ran"}, path="c")
    stale.add({"unsaved": "hid"})
    stale.add({"c": "won"}, path="c")
    saved_later.add({"d": "fell"})
    saved_later.to_disk("c")
    assert texts() == {"a": "ran", "b": "sat", "unsaved": "hid", "c": "won", "d": "fell"}
    assert saved_later.doc_ids == list(texts()) and len(model.read) == 5


def test_an_unrelated_collection_replaces_a_folder_but_does_not_add_a_clashing_id():
    Collection.build({"a": "ran", "b": "sat"}, path="c")
    other = Collection.build({"a": "slept"})
    with pytest.raises(NarrativeError, match="another text with the id 'a'"):
        other.add({}, path="c")
    assert texts() == {"a": "ran", "b": "sat"}
    other.to_disk("c")
    assert texts() == {"a": "slept"}


def test_removing_and_replacing():
    collection = Collection.build({"a": "ran far", "b": "sat", "c": "", "d": "won"}, path="c")
    stale = Collection.from_disk("c")
    with pytest.raises(NarrativeError, match="no document 'z'"):
        collection.remove(["a", "z"])
    collection.remove("b")
    with pytest.warns(NarrativeWarning, match="1 failed"):
        collection.add({"a": "slept"})
    collection.add({"a": "slept"}, replace=True)
    collection.to_disk("c")
    stale.add({"e": "hid"}, path="c")
    assert texts() == {"c": "", "d": "won", "a": "slept", "e": "hid"}
    stale.remove(stale.doc_ids)
    stale.to_disk("c")
    assert texts() == {}


def test_a_second_run_is_refused_while_the_first_lists_its_files(monkeypatch, saved):
    index(saved("ran", "a.txt").name)
    list_files, second = indexing.input_files, []

    def listing(*arguments):
        monkeypatch.setattr(indexing, "input_files", list_files)
        second.append(cli("index", saved("won", "c.txt").name, "--output", "c"))
        return list_files(*arguments)

    monkeypatch.setattr(indexing, "input_files", listing)
    index(saved("sat", "b.txt").name)
    assert second[0].exit_code == 1 and "Another run is writing" in second[0].stderr
    index("c.txt")
    assert texts() == {"a.txt": "ran", "b.txt": "sat", "c.txt": "won"} and not Path("c.partial").exists()


def test_a_reader_that_a_writer_overtakes_reads_the_new_collection(monkeypatch):
    Collection.build({"a": "ran"}, path="c")
    read_files = collection_folder._read_files

    def overtaken(*arguments):
        monkeypatch.setattr(collection_folder, "_read_files", read_files)
        Collection.build({"a": "sat"}, path="c", replace=True)
        return read_files(*arguments)

    monkeypatch.setattr(collection_folder, "_read_files", overtaken)
    assert texts() == {"a": "sat"}


def states_during(work, root):
    """What a kill would leave in `root`, at each line of the code that writes, and halfway through each new part."""
    watched, states = {module.__file__ for module in (collection_folder, files, journal, run)}, []

    def trace(frame, *_):
        if frame.f_code.co_filename not in watched:
            return None
        state = {path: path.read_bytes() if path.is_file() else None for path in root.rglob("*")}
        if not states or state != states[-1]:
            new = [path for path in state if states and path not in states[-1] and path.suffix in (".npy", ".parquet")]
            states.extend([*({**state, path: state[path][:50]} for path in new), state])
        return trace

    tracer = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(tracer)
    return states


@pytest.mark.parametrize("before", [{}, {"a": "ran", "b": "sat"}], ids=["first", "later"])
def test_a_kill_at_any_step_loses_nothing(monkeypatch, before):
    monkeypatch.setattr(run, "_BATCH_DOCUMENTS", 1)
    (root := Path("root")).mkdir()
    after = {**before, "b": "slept", "c": "won"}
    if before:
        Collection.build(before, path=root / "c")

    def work():
        Collection.build({"b": "slept", "c": "won"}, path=root / "c", replace=True)

    states = states_during(work, root)
    finished = sorted(root.rglob("*"))
    assert len(states) > 20
    for state in states:
        shutil.rmtree(root)
        root.mkdir()
        for path, content in sorted(state.items()):
            path.mkdir() if content is None else path.write_bytes(content)
        try:
            assert texts(root / "c") in (before or after, after)
        except NarrativeError as error:
            assert not before and "damaged" not in str(error)
        work()
        assert texts(root / "c") == after and sorted(root.rglob("*")) == finished


def test_only_the_manifest_is_replaced_and_other_files_stay(monkeypatch):
    Collection.build({"a": "ran"}, path="c")
    Path("c/notes.txt").write_text("Mine.")
    Path("c/collection.json").chmod(0o600)
    replace, replaced = os.replace, []
    monkeypatch.setattr(os, "rename", None)
    monkeypatch.setattr(os, "replace", lambda old, new: replaced.append(Path(new).name) or replace(old, new))
    Collection.build({"b": "sat"}, path="c")
    manifest = files.read_json(Path("c/collection.json"))
    parts = [manifest["axes"], *(name for segment in manifest["segments"] for name in segment.values())]
    assert replaced == ["collection.json"] and set(os.listdir("c")) == {"collection.json", "notes.txt", *parts}
    assert {Path("c", name).stat().st_mode & 0o777 for name in manifest["segments"][-1].values()} == {0o600}


def test_an_addition_leaves_the_files_of_the_rest_as_they_are():
    Collection.build({"a": "ran", "b": "sat"}, path="c")
    before = {path: path.stat().st_ino for path in Path("c").iterdir() if path.name != "collection.json"}
    Collection.build({"c": "won"}, path="c")
    assert cli("remove", "c", "c").exit_code == 0
    assert {path: path.stat().st_ino for path in before} == before and texts() == {"a": "ran", "b": "sat"}


def test_many_additions_are_joined_into_few_files():
    for number in range(45):
        Collection.build({str(number): "ran far"[: 3 + 4 * (number % 2)]}, path="c")
    assert list(texts()) == list(map(str, range(45))) and len(Collection.from_disk("c").data.segments) <= 32


def test_a_large_collections_sketch_follows_its_changes(monkeypatch):
    monkeypatch.setattr(nearest, "EXACT_UP_TO", 2)
    collection = Collection.build({"a": "ran far", "b": "sat", "c": "won"}, path="c")
    collection.remove("b")
    collection.add({"d": "hid it"}, path="c")
    assert len(Collection.from_disk("c").data.sketch) == 5


@pytest.mark.parametrize("component", ["recontextualizer", "event_extractor", "character_linker"])
@pytest.mark.parametrize("other", ["light@1", "{}@2"], ids=["name", "version"])
def test_events_from_other_weights_are_refused(model, component, other):
    Collection.build({"a": "ran"}, path="c")
    first = model.weights[component]
    model.weights[component] = other.format(first.partition("@")[0])
    for add in (Collection.from_disk("c").add, Collection.build({"b": "sat"}).add):
        with pytest.raises(NarrativeError, match=f"made with the {component} weights"):
            add({"c": "won"}, path="c")
    model.weights[component] = first
    Collection.build({"d": "hid"}, path="c")
    assert texts() == {"a": "ran", "d": "hid"}


def test_a_folder_is_stored_once_however_it_is_spelt(model, tmp_path, monkeypatch):
    Path("tales").mkdir()
    for name, text in {"fox.txt": "ran", "twin.txt": "ran", "rows.jsonl": '{"text": "sat"}'}.items():
        Path("tales", name).write_text(text)
    os.symlink("tales", "link")
    index("tales", tmp_path / "tales")
    for spelling in (tmp_path / "tales", "link", "tales/../tales/fox.txt"):
        index(spelling)
    Collection.build(read_documents(tmp_path / "tales"), path="c")
    monkeypatch.chdir("tales")
    Collection.build(".", path="../c")
    monkeypatch.chdir(tmp_path)
    assert texts() == {"tales/fox.txt": "ran", "tales/rows.jsonl:1": "sat", "tales/twin.txt": "ran"}
    Path("tales/fox.txt").write_text("slept")
    assert "--replace" in cli("index", tmp_path / "tales", "--output", "c").stderr and len(model.read) == 3
    index(tmp_path / "tales", "--replace")
    assert len(texts()) == 3 and texts()["tales/fox.txt"] == "slept"


def test_corrected_metadata_is_stored_without_encoding_again(model):
    for year in (1801, 1901):
        write_rows({"id": "a", "text": "ran", "year": year}, {"id": "b", "text": "sat far", "year": 1700})
        index("a.jsonl")
    collection = Collection.build({"a": "ran"}, path="c")
    assert [event["meta"]["year"] for key in "ab" for event in collection.events(key)] == [1901, 1700, 1700]
    assert [hit.doc_id for hit in collection.search(collection.hit(0), meta={"year": 1901})] == ["a"]
    assert model.read == ["ran", "sat far"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["ran", "sat far", "won", "hid it", "fell"]), min_size=2, max_size=6), st.data())
def test_rows_without_ids_may_be_inserted_and_reordered(model, rows, data):
    shutil.rmtree("c", ignore_errors=True)
    model.read.clear()
    for version in (rows[: data.draw(st.integers(1, len(rows)))], data.draw(st.permutations(rows))):
        write_rows(*version)
        Collection.build("a.jsonl", path="c")
    assert texts() == {f"a.jsonl:{line}": text for line, text in enumerate(version, 1)}
    assert sorted(model.read) == sorted(rows)


def test_a_story_whose_row_was_deleted_is_kept():
    write_rows("ran", "sat")
    index("a.jsonl")
    write_rows("sat", "won")
    assert "kept as a.jsonl:1~" in index("a.jsonl").stderr
    assert texts() == {"a.jsonl:1~": "ran", "a.jsonl:1": "sat", "a.jsonl:2": "won"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_file_name_that_is_not_utf_8(saved, tmp_path):
    name = saved("ran", os.fsdecode(b"caf\xe9.txt")).name
    index(name)
    index(tmp_path / name)
    [doc_id] = texts()
    assert doc_id.isascii() and doc_id.startswith("caf")


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("year=1901", "fox csv"),
        ("told=true", "fox csv"),
        ("told=False", "king"),
        ("tags=fable", "fox"),
        ("code=7", "king"),
    ],
)
def test_metadata_is_found_however_it_is_typed(wanted, expected):
    write_rows(
        {"id": "fox", "text": "ran", "year": 1901.0, "told": True, "tags": ["fable", "bird"], "code": "007"},
        {"id": "king", "text": "sat", "year": None, "told": False, "tags": ["court"], "code": 7},
        {"id": "csv", "text": "won", "year": "1901.0", "told": "TRUE", "tags": "fables"},
    )
    collection = Collection.build("a.jsonl")
    hits = collection.search(collection.hit(0), meta=dict([wanted.split("=")]))
    assert {hit.doc_id for hit in hits} == set(expected.split())


@pytest.mark.parametrize(
    "command",
    [
        "search c --event 0 -o c/events.parquet",
        "schemas c -o link/new.csv",
        "similar c a -o file.parquet",
        "map c -o c/pages/map.html",
        "extract a.txt -o c/events.parquet",
        "extract a.txt --texts c",
        "cast a.txt -o c/documents.parquet",
        "index a.txt -o c/inner",
    ],
)
def test_no_command_writes_in_a_collection(saved, command):
    Collection.build({"a": "ran"}, path="c")
    saved("sat", "a.txt")
    os.symlink("c", "link")
    os.symlink("c/events.parquet", "file.parquet")
    before = sorted(os.listdir("c"))
    result = cli(*command.split())
    assert result.exit_code == 1 and "written in the collection" in result.stderr
    assert sorted(os.listdir("c")) == before and texts() == {"a": "ran"}


def test_a_users_file_named_as_the_manifest_makes_no_collection(saved):
    saved('{"format": 1, "text": "ran"}', "collection.json")
    index(saved("sat", "a.txt").name)
    with pytest.raises(NarrativeError, match="is there already, and is not a collection"):
        Collection.build({}, path=".")
