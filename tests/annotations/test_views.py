import gc
import weakref
from unittest.mock import Mock

import pyarrow
import pytest
import srsly
from hypothesis import given
from hypothesis import strategies as st
from spacy.pipeline.functions import merge_entities, merge_noun_chunks
from spacy.tokens import Doc, DocBin

from spacy_narrative.annotations import index, storage, views
from spacy_narrative.annotations.records import CHAPTER, CONTENT, EVENT


def test_a_loop_over_indices_makes_each_view_once_though_it_stores_data(linker, monkeypatch):
    doc = linker("Ivo fell. Sana ran. " * 20)
    monkeypatch.setattr(views, "Event", event := Mock(wraps=views.Event))
    monkeypatch.setattr(index, "Index", indexing := Mock(wraps=index.Index))
    for i in range(len(doc._.events)):
        doc.user_data["._.", "mine", i, None] = doc._.events[i].lemma, doc[i * 3 : i * 3 + 1]._.character.name
    assert doc.user_data["._.", "mine", 39, None] == ("run", "Sana") and event.call_count + indexing.call_count <= 41


def test_lists_give_their_values_to_any_library(linker):
    doc = linker("Tom met Mary. Then Mary thanked Tom.")
    readers = (
        lambda values: srsly.json_loads(srsly.json_dumps(values)),
        lambda values: srsly.msgpack_loads(srsly.msgpack_dumps(values)),
        lambda values: pyarrow.array(values).to_pylist(),
    )
    assert [read(doc._.characters[0].roles) for read in readers] == [["agent", "patient"]] * 3
    tom = doc._.characters[0]
    assert {type(one) for one in (doc._.events, doc[:3]._.events, doc._.quotes, tom.mentions, tom.events)} == {list}


def test_changing_a_list_leaves_the_doc_alone(linker):
    doc = linker("Tom met Mary. Then Mary thanked Tom.")
    tom = doc._.characters[0]
    before = tom.to_dict()
    for values in (doc._.events, tom.mentions, tom.events, tom.roles):
        values.clear()
    assert len(doc._.events) == 2 and doc._.characters[0].to_dict() == before


def test_the_index_follows_the_records_and_goes_with_its_doc(linker):
    doc = linker("Ivo fell.")
    bare = Doc(doc.vocab).from_bytes(doc.to_bytes(exclude=["user_data"]))
    assert (len(doc._.events), bare._.events) == (1, [])
    bare.user_data.update(doc.user_data)
    doc.user_data.clear()
    assert (doc._.events, [event.predicate.doc is bare for event in bare._.events]) == ([], [True])
    gone = weakref.ref(bare)
    del bare
    gc.collect()
    assert gone() is None


def test_namesakes_of_joined_docs_stay_apart(linker):
    doc = Doc.from_docs([linker('"Go," said Ann.'), linker('"No," said Ann. She left.')], exclude=["tensor"])
    assert [(one.name, len(one.mentions)) for one in doc._.characters] == [("Ann", 1), ("Ann (2)", 2)]
    assert [quote.speaker for quote in doc._.quotes] == doc._.characters


def test_a_slice_knows_a_character_who_was_first_mentioned_before_it(linker):
    doc = linker("Ann Marsh and Tom came. They sat. She sang.")
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(doc.vocab)
    assert stored[:4]._.character.kind == "group"
    [ann] = stored[-3:].as_doc(copy_user_data=True)._.characters
    assert (ann.name, ann.gender, [event.lemma for event in ann.events]) == ("Ann Marsh", "she", ["sing"])


def test_relations_and_segments(linker):
    doc = linker("Ivo fell. Sana ran. Mary wept.")
    fall, run, _ = (at for at, _ in storage.find(doc, EVENT))
    storage.put(doc, CONTENT, run, {"targets": [fall - run]})
    storage.put(doc, CHAPTER, 0, {"heading": "I"})
    storage.put(doc, CHAPTER, 10, {"heading": "II", "length": 9})
    joined = Doc.from_docs([linker("Hm."), doc], exclude=["tensor"])
    assert [[one.lemma for one in event.content] for event in joined._.events] == [[], ["fall"], []]
    assert [(one.label_, one.text) for one in joined._.chapters] == [("I", "Ivo fell."), ("II", "Sana ran.")]


def test_events_are_a_list(linker):
    events = linker("Ivo fell. Sana ran. Mary wept.")._.events
    assert isinstance(events, list) and events[-1].lemma == "weep"
    assert [event.lemma for event in events[:1] + events] == ["fall", "fall", "run", "weep"]
    assert events == list(events) and events.index(events[1]) == 1


@given(start=st.integers(0, 12), length=st.integers(2, 4))
def test_events_are_right_after_any_merge(linker, start, length):
    doc = linker("The old miller sold his grey horse. Then Mary Smith bought a cart.")
    before = [(event.lemma, event.predicate.idx) for event in doc._.events]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : start + length])
    assert len(doc._.events) == len(before) == 2
    for event, (lemma, offset) in zip(doc._.events, before):
        assert event.lemma == lemma and event.predicate.idx <= offset < event.predicate.idx + len(event.predicate)


@pytest.mark.parametrize("merge", [merge_entities, merge_noun_chunks])
def test_characters_stay_when_tokens_are_merged(linker, merge):
    doc = linker("Sherlock Holmes greeted John Watson. Mary Morstan took her hat. She thanked Sherlock Holmes.")

    def cast():
        return [(c.name, len(c.mentions), [event.lemma for event in c.events], c.roles) for c in doc._.characters]

    before, length = cast(), len(doc)
    assert len(merge(doc)) < length and cast() == before and len(before) == 3
