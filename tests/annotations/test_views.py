import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.pipeline.functions import merge_entities, merge_noun_chunks

from spacy_narrative.annotations import storage, views


def test_a_loop_over_indices_looks_at_each_record_a_bounded_number_of_times(linker, monkeypatch):
    doc, reads, get = linker("Ivo fell. Sana ran. " * 100), [], storage.get
    monkeypatch.setattr(storage, "get", lambda *arguments: reads.append(1) or get(*arguments))
    monkeypatch.setattr(views, "Event", lambda *arguments, make=views.Event: reads.append(1) or make(*arguments))
    lemmas = [doc._.events[i].lemma for i in range(len(doc._.events))]
    assert lemmas == ["fall", "run"] * 100 and len(reads) < 10 * len(lemmas)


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
