"""The components beside other people's: their corrections, their pipelines, their threads and their memory."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from conftest import SMALL_ENCODER, pipeline
from spacy.language import Language

from spacy_narrative import make_story
from spacy_narrative.extraction.parsing.paragraphs import run_by_paragraph
from spacy_narrative.models.encoder import EncoderSpec
from spacy_narrative.models.wrapping import module_of

WRAPPED = "The old miller had\nquietly sold his\nhorse. “I _saw_ him,” said Mary."
RULES = {"pretrained": "events"}


@pytest.mark.parametrize("name", ["event_extractor", "character_linker"])
def test_predict_writes_nothing(parser, linker, name):
    doc, pipe = parser(WRAPPED), linker.get_pipe(name)
    before = doc.to_bytes()
    drafts = pipe.predict([doc])
    assert doc.to_bytes() == before and not doc._.events
    pipe.set_annotations([doc], drafts)
    assert [event.lemma for event in doc._.events] == ["sell", "see", "say"]


@Language.component("correct_sold")
def correct_sold(doc):
    for token in doc:
        if token.text == "sold":
            token.lemma_ = "vend"
        if token.text == "horse":
            token.tag_, token.dep_ = "NNS", "dative"
    return doc


def test_a_users_corrections_outlast_the_second_parse():
    doc = pipeline("correct_sold", "event_extractor", event_extractor=RULES)(WRAPPED)
    [horse] = [token for token in doc if token.text == "horse"]
    assert doc._.events[0].lemma == "vend" and (horse.tag_, horse.dep_) == ("NNS", "dative")


def test_with_reparse_off_the_parse_stays(parser):
    extractor, doc = parser.create_pipe("event_extractor", config={"reparse": False}), parser(WRAPPED)
    before = doc.to_array(["ORTH", "TAG", "HEAD", "DEP", "LEMMA"]).tolist()
    assert extractor(doc).to_array(["ORTH", "TAG", "HEAD", "DEP", "LEMMA"]).tolist() == before and doc._.events


def test_a_commands_pipeline_parses_each_word_once(linker, monkeypatch):
    model, words = linker.get_pipe("tok2vec").model, []
    forward = model._func
    monkeypatch.setattr(model, "_func", lambda m, docs, is_train: words.extend(docs) or forward(m, docs, is_train))
    [doc] = run_by_paragraph(linker, [WRAPPED])
    assert [token.text for passage in words for token in passage].count("miller") == 1 and len(doc._.events) == 3


def test_a_sourced_component_uses_its_new_pipeline_and_lets_go_of_the_old(linker):
    other = spacy.blank("en")
    other.add_pipe("event_extractor")
    nlp = pipeline()
    assert nlp.add_pipe("event_extractor", source=other).nlp is nlp
    assert [token.dep_ for token in nlp(WRAPPED)] == [token.dep_ for token in linker(WRAPPED)]
    gone = weakref.ref(other)
    del other
    gc.collect()
    assert gone() is None


@pytest.mark.slow
def test_threads_that_share_a_pipeline_get_equal_scores(full):
    def scores(_):
        return full(make_story(full, "Rafi trained. He won the race.", ["He was proud.", "He wept."]))._.ending_scores

    expected = scores(0)
    assert not module_of(full.get_pipe("ending_scorer").model).training
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scores, range(12))) == [expected] * 12


def test_an_encoder_is_shared_and_freed_with_the_last_pipeline(parser):
    def embedder():
        nlp = spacy.blank("en")
        pipe = nlp.add_pipe("verb_embedder", config={"encoder": SMALL_ENCODER, "layer": 1})
        pipe(parser("Ivo fell."))
        return nlp, weakref.ref(pipe.encoder_in(nlp, EncoderSpec(SMALL_ENCODER, 1)).engine)

    (first, engine), (second, same) = embedder(), embedder()
    assert engine() is same() is not None
    del first
    gc.collect()
    assert engine() is not None
    del second
    gc.collect()
    assert engine() is None
