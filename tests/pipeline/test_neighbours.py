"""The components beside other people's: their corrections, their pipelines, their threads and their memory."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from conftest import SMALL_ENCODER, pipeline
from spacy.language import Language

from spacy_narrative import make_story
from spacy_narrative.models.encoder import EncoderSpec
from spacy_narrative.models.reader import ReaderModel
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


@pytest.mark.parametrize("config", [{}, RULES])
@pytest.mark.parametrize("is_sourced", [False, True])
def test_a_users_corrections_outlast_the_new_parse(config, is_sourced):
    nlp, other = pipeline("correct_sold"), spacy.blank("en")
    (other if is_sourced else nlp).add_pipe("event_extractor", config=config)
    if is_sourced:
        nlp.add_pipe("event_extractor", source=other)
    doc = nlp(WRAPPED)
    [horse] = [token for token in doc if token.text == "horse"]
    assert doc._.events[0].lemma == "vend" and (horse.tag_, horse.dep_) == ("NNS", "dative")


@pytest.mark.parametrize("config", [{}, RULES])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_users_sentence_starts_hold_and_no_role_crosses_them(config, gap):
    nlp = pipeline("event_extractor", event_extractor=config)
    doc = nlp.make_doc(f"Mary opened the door{gap}and greeted the postman. He smiled.")
    next(token for token in doc if token.text == "and").is_sent_start = True
    assert [sentence[0].text for sentence in nlp(doc).sents] == ["Mary", "and", "He"]
    assert [[span.text for span in event.agents] for event in doc._.events] == [["Mary"], [], ["He"]]


def test_a_sentencizers_sentences_are_the_only_ones():
    nlp = pipeline("event_extractor")
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": [";"]})
    assert [len(sentence._.events) for sentence in nlp("Ivo fell. He\nwept; Sana came.").sents] == [2, 1]


def test_with_reparse_off_the_parse_stays(parser):
    extractor, doc = parser.create_pipe("event_extractor", config={"reparse": False}), parser(WRAPPED)
    before = doc.to_array(["ORTH", "TAG", "HEAD", "DEP", "LEMMA"]).tolist()
    assert extractor(doc).to_array(["ORTH", "TAG", "HEAD", "DEP", "LEMMA"]).tolist() == before and doc._.events


def test_the_parser_and_the_reader_each_take_a_text_once(linker, monkeypatch):
    seen, analyse = [], ReaderModel.analyse
    for name in ("tok2vec", "parser"):
        model = linker.get_pipe(name).model
        monkeypatch.setattr(
            model, "_func", lambda *call, run=model._func, **kw: seen.extend(call[1]) or run(*call, **kw)
        )
    monkeypatch.setattr(ReaderModel, "analyse", lambda *call: seen.extend(w.words for w in call[1]) or analyse(*call))
    assert len(linker(WRAPPED)._.quotes) == 1
    assert [str(word) for words in seen for word in words].count("miller") == 3


def test_the_linker_reads_for_itself_once_the_tokens_have_changed(parser, linker):
    doc = linker.get_pipe("event_extractor")(parser("Mary Ann sold the horse. She wept."))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    [mary, *_] = linker.get_pipe("character_linker")(doc)._.characters
    assert [event.lemma for event in mary.events] == ["sell", "weep"]


def test_a_sourced_component_gives_the_same_results(linker):
    other, nlp = spacy.blank("en"), pipeline()
    other.add_pipe("event_extractor")
    nlp.add_pipe("event_extractor", source=other)
    annotations = ["ORTH", "DEP", "HEAD", "LEMMA", "MORPH"]
    assert nlp(WRAPPED).to_array(annotations).tolist() == linker(WRAPPED).to_array(annotations).tolist()


def test_the_metadata_is_true(linker):
    analysis = linker.analyze_pipes()
    assert not any(analysis["problems"].values())
    assert analysis["summary"]["event_extractor"]["retokenizes"] and len(linker("a;--b")) != len(
        linker.make_doc("a;--b")
    )
    assert linker.get_pipe("event_extractor").listening_components == ["character_linker"]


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
        return nlp, weakref.ref(pipe.encoder_for(EncoderSpec(SMALL_ENCODER, 1)).model)

    (first, engine), (second, same) = embedder(), embedder()
    assert engine() is same() is not None
    del first
    gc.collect()
    assert engine() is not None
    del second
    gc.collect()
    assert engine() is None
