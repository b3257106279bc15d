"""A collection in format 1, as release 19e5757 wrote it, opens whole and takes additions."""

import shutil
from pathlib import Path

import numpy
import pytest
from pyarrow import parquet

from spacy_narrative import Collection, NarrativeError, render
from spacy_narrative.models.weights import versioned

STORED = Path(__file__).parent / "v2" / "collection"
IDS = ["tales/fox.txt", "tales/rows.jsonl:1", "tales/rows.jsonl:2"]


def test_it_opens_whole():
    collection = Collection.from_disk(STORED)
    events = [event for doc_id in collection.doc_ids for event in collection.events(doc_id)]
    assert collection.doc_ids == IDS and [event["lemma"] for event in events] == ["steal", "praise", "ride", "betray"]
    assert events[-1]["meta"] == {"year": 1901}
    for event, stored in zip(events, parquet.read_table(STORED / "events.parquet").to_pylist()):
        for role in (role for name in ("agents", "patients") for role in event[name]):
            assert role.pop("character_confidence") is None
        assert {name: event[name] for name in stored} == {**stored, "meta": event["meta"]}
    assert numpy.array_equal(collection.vectors(IDS[1]), numpy.load(STORED / "vectors.npy")[2:])


def test_it_knows_its_weights():
    data = Collection.from_disk(STORED).data
    assert data.weights == {"recontextualizer": versioned("story"), "event_extractor": "reader@601fbdb29c5d"}
    data.check_weights({"event_extractor": versioned("reader")})
    with pytest.raises(NarrativeError, match="'reader', and the new events with 'events'"):
        data.check_weights({"event_extractor": versioned("events")})


@pytest.mark.parametrize("left", [("old", "tmp"), ("old",)], ids=["killed", "interrupted"])
def test_one_that_was_left_between_two_renames_is_recovered(tmp_path, left):
    for suffix in left:
        shutil.copytree(STORED, tmp_path / f".c.0123abcd.{suffix}")
        (tmp_path / f".c.0123abcd.{suffix}" / "notes.txt").write_text(suffix)
    (tmp_path / "c.partial").mkdir()
    (tmp_path / "c.partial" / "journal.sqlite").write_text("The killed run's.")
    assert Collection.from_disk(tmp_path / "c").doc_ids == IDS
    assert Collection.build({}, path=tmp_path / "c").doc_ids == IDS
    assert list(tmp_path.iterdir()) == [tmp_path / "c"] and (tmp_path / "c" / "notes.txt").read_text() == left[-1]


@pytest.mark.slow
def test_it_takes_additions(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "c")
    Collection.build({"new": "A sailor mended his net."}, path=folder)
    collection = Collection.from_disk(folder)
    assert collection.doc_ids == [*IDS, "new"]
    assert [collection.search(phrase, 1)[0].doc_id for phrase in ("he repairs a net", "a bird steals")] == [
        "new",
        IDS[0],
    ]


def test_what_needs_the_texts_says_how_to_add_them(tmp_path):
    collection = Collection.from_disk(folder := shutil.copytree(STORED, tmp_path / "c"))
    for ask in (lambda: collection.text(IDS[0]), lambda: collection.passages("crow")):
        with pytest.raises(NarrativeError, match="Run `spacy narrative index` on the same files"):
            ask()
    assert collection.hit(0).context is None and "crow" in render(collection)
    text = " ".join(dict.fromkeys(event["sentence"].strip() for event in collection.events(IDS[0])))
    collection.add({IDS[0]: text}, path=folder)
    assert Collection.from_disk(folder).text(IDS[0]) == text and len(collection) == len(IDS)
