import numpy
import pytest
import spacy
import torch
from conftest import SMALL_ENCODER, pipeline
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from transformers import AutoModel, AutoTokenizer

from spacy_narrative import NarrativeError, make_story
from spacy_narrative.models import encoder, hub
from spacy_narrative.models.encoder import Encoder, EncoderSpec


def cosine(first, second):
    return first @ second / numpy.linalg.norm(first) / numpy.linalg.norm(second)


@pytest.fixture(scope="module")
def small():
    return pipeline("verb_embedder", verb_embedder={"encoder": SMALL_ENCODER, "layer": 4})


@pytest.fixture(scope="module")
def direct():
    """Pieces and layer 4, straight from Hugging Face."""
    folder = hub.model_folder(SMALL_ENCODER)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)

    def encode(text):
        inputs = tokenizer(text, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs, output_hidden_states=True).hidden_states[4][0].numpy()
        return inputs.input_ids[0].tolist(), inputs.tokens(), states

    return encode


@pytest.fixture
def encoded(monkeypatch):
    """Every sequence that reaches an encoder."""
    seen, run = [], encoder._layer_states
    monkeypatch.setattr(encoder, "_layer_states", lambda *call: seen.extend(call[-1]) or run(*call))
    return seen


def test_pieces_and_vector_agree_with_the_library(small, direct):
    doc = small("Yara mended the net.")
    ids, pieces, states = direct(doc.text)
    assert Encoder(EncoderSpec(SMALL_ENCODER, 4)).tokenize(doc[:]).ids == ids
    assert_allclose(doc._.events[0].vector, states[pieces.index("men") : pieces.index("the")].mean(0), atol=1e-4)


def test_each_vector_pools_its_own_pieces(small, direct):
    text = "Zoë  couldn't sleep 😴.\n\nShe unscrambled the cipher."
    sleep, unscramble = small(text)._.events
    _, pieces, states = direct("Zoë couldn't sleep 😴.")
    assert_allclose(sleep.vector, states[pieces.index("sleep")], atol=1e-4)
    _, pieces, states = direct("She unscrambled the cipher.")
    assert_allclose(unscramble.vector, states[2 : pieces.index("the")].mean(0), atol=1e-4)
    batched = list(small.pipe(["The long day ended at last, and we all went home.", text]))[1]
    assert_allclose(batched._.events[1].vector, unscramble.vector, atol=1e-4)


@given(st.lists(st.sampled_from(["unscrambled", "a", "é", "😴", "\u200b", "\n", " ", "[SEP]", "net."]), min_size=1))
def test_tokens_own_their_pieces_in_order(parser, words):
    doc = parser.make_doc(" ".join(words))
    tokenized = Encoder(EncoderSpec(SMALL_ENCODER, 4)).tokenize(doc[:])
    owned = [piece for start, end in tokenized.pooling for piece in range(start, end)]
    assert owned == sorted(owned) and set(owned) == set(range(len(tokenized.ids))[tokenized.body])


def test_a_long_sentence_is_windowed(small, parser):
    words = "Pia counted " + "one more sheep, " * 200 + "and then she slept."
    count, sleep = small(make_story(small, [words], []))._.events
    short = small("Pia counted one more sheep, and then she slept.")._.events
    assert cosine(count.vector, short[0].vector) > 0.7 > cosine(count.vector, short[1].vector)
    assert cosine(sleep.vector, short[1].vector) > 0.7


@given(st.integers(505, 1600))
def test_windows_keep_each_piece_once(parser, length):
    encoder = Encoder(EncoderSpec(SMALL_ENCODER, 4))
    tokenized = encoder.tokenize(parser.make_doc(" ".join(str(i % 97) for i in range(length)))[:])
    windows = encoder._windows(tokenized)
    assert [piece for ids, kept in windows for piece in ids[kept]] == tokenized.ids
    assert max(len(ids) for ids, _ in windows) <= 512


@pytest.mark.slow
def test_the_same_sentence_in_two_stories():
    nlp = pipeline("recontextualizer")
    first = nlp("John walked into the restaurant. He read the menu. John ordered fish. He ate it.")._.events[2]
    second = nlp("John bought an aquarium. He filled it. John ordered fish. He fed them.")._.events[2]
    assert_array_equal(first.vector, second.vector)
    retold = nlp("John entered the diner. He studied the menu. John ordered fish. He devoured it.")._.events[2]
    assert cosine(first.context_vector, second.context_vector) < cosine(first.context_vector, retold.context_vector)
    assert {event.lemma for event, _ in first.attention} == {"walk", "read", "order", "eat"}


@pytest.mark.slow
def test_a_long_document_encodes_each_sentence_once(full, encoded):
    events = full("The tide rose. Gulls circled the pier. " * 1000)._.events
    assert len(events) == pytest.approx(2000, abs=5) and len(encoded) <= 4
    assert_allclose(events[200].context_vector, events[1800].context_vector, atol=1e-4)


@pytest.mark.slow
def test_components_share_the_events_vectors_and_other_kinds_change_no_input(full, encoded):
    names = ("event_extractor", "verb_embedder", "recontextualizer", "ending_scorer")
    extractor = {"kinds": ["verb", "state", "noun"]}
    nlp = pipeline(*names, event_extractor=extractor, ending_scorer={"pretrained": "recontext"})
    story = ("An explosion shook the mill. It was late. Ann ran.", ["She escaped.", "She slept."])
    doc = nlp(make_story(nlp, *story))
    encoded.clear()
    plain = full(make_story(full, *story))
    assert (len(set(encoded)), len(encoded)) == (5, 5 + 2)  # MiniLM reads the events too, in the same pieces
    assert doc._.ending_scores == pytest.approx(plain._.ending_scores)
    assert all(event.context_vector is not None for event in doc._.events)
    assert_allclose(doc._.events[-1].context_vector, plain._.events[-1].context_vector, atol=1e-4)


def test_a_transformers_output_is_reused(small, encoded):
    model = {
        "@architectures": "spacy-transformers.TransformerModel.v3",
        "name": str(hub.model_folder(SMALL_ENCODER)),
        "get_spans": {"@span_getters": "spacy-transformers.sent_spans.v1"},
        "transformer_config": {"output_hidden_states": True},
    }
    embedder = {"encoder": model["name"], "layer": 4}
    nlp = pipeline("transformer", "verb_embedder", transformer={"model": model}, verb_embedder=embedder)
    nlp.get_pipe("transformer").model.initialize()
    events = nlp("Ivo fell. Sana helped him up.")._.events
    assert not encoded
    assert_allclose(events[1].vector, small("Sana helped him up.")._.events[0].vector, atol=1e-4)


@pytest.mark.slow
def test_int8_is_close_to_float32_and_the_same_in_any_batch(full):
    texts = ["Yara mended the net.", "The old miller sold his horse.", "Olga painted the red door."]
    exact = pipeline("verb_embedder", verb_embedder={"precision": "float32"})
    for text, doc in zip(texts, full.pipe(texts)):
        assert 0.97 < cosine(doc._.events[0].vector, exact(text)._.events[0].vector) < 0.99999
        assert_array_equal(doc._.events[0].vector, full(text)._.events[0].vector)


@pytest.mark.parametrize(
    "config, message",
    [
        ({"encoder": "./no/such/folder"}, "could not be downloaded"),
        ({"encoder": SMALL_ENCODER, "layer": 7}, "has 6"),
        ({"precision": "int4"}, "'float32', 'int8'"),
    ],
)
def test_bad_settings_name_their_remedy(parser, config, message):
    with pytest.raises(NarrativeError, match=message):
        spacy.blank("en").add_pipe("verb_embedder", config=config)(parser("Ivo fell."))


@pytest.mark.slow
def test_an_encoder_that_is_not_the_weights_own_is_refused(small, full):
    with pytest.raises(NarrativeError, match="bert-base-uncased.*MiniLM"):
        small.create_pipe("recontextualizer", config={"pretrained": "recontext"})(small("Ivo fell."))


@pytest.mark.slow
def test_a_short_story_has_the_same_context_vectors_on_any_number_of_threads(full):
    def agrees(text):
        results, before = [], torch.get_num_threads()
        for threads in (1, 2):
            torch.set_num_threads(threads)
            results.append([event.context_vector.tolist() for event in full(text)._.events])
        torch.set_num_threads(before)
        return results[0] == results[1]

    if not agrees("Ivo fell. He wept. " * 6):
        pytest.skip("This processor's rounding depends on the number of threads at any length.")
    assert agrees("Ivo fell. He wept.")
