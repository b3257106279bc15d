import numpy
import pytest
import spacy
from conftest import ROOT, SAMPLE, SMALL_ENCODER, pipeline
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_narrative import NarrativeError, get_story_vector, make_story, read_stories
from spacy_narrative.evaluation.contexts import figure_one
from spacy_narrative.models import story
from spacy_narrative.models.wrapping import module_of
from spacy_narrative.training.cache import FeatureCache
from spacy_narrative.training.story_reader import story_examples

pytestmark = pytest.mark.slow
DINNER = "Ann walked into the restaurant. She read the menu. She ordered fish. She paid the waiter."
SMALL = {"@architectures": "spacy_narrative.StoryAttention.v1", "width": 96}


@pytest.fixture(scope="module")
def nlp():
    return pipeline("recontextualizer")


def contexts(doc):
    return numpy.stack([event.context_vector for event in doc._.events])


def test_the_story_vector_follows_the_plot_more_than_the_names(nlp):
    retold = "Boris entered a diner. He studied the menu, asked for a steak and settled the bill."
    other = "Ann climbed the mountain. She lost the path. She lit a fire. She waited for the rescuers."
    first, second, third = (nlp(text)._.story_vector for text in (DINNER, retold, other))
    assert first.shape == (4096,) and first @ second > first @ third + 0.1
    assert nlp("What a day!")._.story_vector is None and nlp("")._.story_vector is None


def test_vectors_and_attention_survive_saving_and_joining(nlp):
    doc, other = nlp(DINNER), nlp("Ivo fell.")
    [restored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert_array_equal(get_story_vector(restored), doc._.story_vector)
    assert [weight for _, weight in restored._.events[1].attention] == [w for _, w in doc._.events[1].attention]
    assert_allclose(Doc.from_docs([doc, other])._.story_vector, (doc._.story_vector + other._.story_vector) / 2)


def test_attention_lists_exactly_the_events_that_move_the_vector(nlp):
    def events(last):
        return nlp(" ".join([*(f"Ann counted {number} sheep." for number in range(60)), last]))._.events

    for before, after in zip(events("Tom sang."), events("Tom dug a well.")):
        reads_tom = any(event.lemma == "sing" for event, _ in before.attention)
        assert reads_tom == (numpy.abs(before.context_vector - after.context_vector).max() > 1e-5)
        assert sum(weight for _, weight in before.attention) == pytest.approx(1, abs=0.005)
    assert 0 < sum(len(event.attention) < 61 for event in events("Tom sang.")) < 61


def test_a_chapter_is_read_as_a_story_of_its_own(nlp):
    book = nlp(f"CHAPTER I.\n\nThe ship sank. Ivo swam ashore.\n\nCHAPTER II.\n\n{DINNER}")
    assert_allclose(contexts(book)[2:], contexts(nlp(DINNER)), atol=1e-5)


@pytest.fixture(scope="module", params=[4, 5])
def untrained(request):
    """Each kind of network, and the number of vectors in its rows."""
    if request.param == 5:
        return story.build_story_attention(width=96, reach=5), 5
    return story.build_story(SMALL_ENCODER, sentence_encoder=SMALL_ENCODER, reach=5, objective="masked"), 4


@settings(max_examples=15)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9)), min_size=1, max_size=70), st.integers(1, 9))
def test_the_size_of_a_chunk_changes_nothing(untrained, events, size):
    untrained, parts = untrained
    is_verb, draws = map(numpy.array, zip(*events))
    rows = numpy.random.default_rng(0).normal(size=(len(events), parts * 384)).astype("f")
    whole = untrained.contextualize_rows(rows, (draws == 0).cumsum(), is_verb, [])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(story, "_EVENTS_AT_ONCE", size)
        chunked = untrained.contextualize_rows(rows, (draws == 0).cumsum(), is_verb, [])
    assert_allclose(chunked.vectors, whole.vectors, atol=1e-5)
    assert_allclose(chunked.story_vector, whole.story_vector, atol=1e-5)
    assert list(map(set, chunked.attention)) == list(map(set, whole.attention))


def test_an_event_attends_to_its_cue_and_takes_its_sense(nlp):
    figures = figure_one(nlp, ROOT / "assets/ambiguous_events.jsonl")
    assert figures["cue"]["accuracy"] > 0.6 and figures["same_sense"]["accuracy"] > 0.6


def test_vector_is_the_recontextualizers_own_unless_an_embedder_has_set_it(nlp, full):
    own, berts = nlp(DINNER), pipeline("verb_embedder")(DINNER)
    assert own._.events[0].vector.shape == (768,) and not numpy.allclose(
        own._.events[0].vector, berts._.events[0].vector
    )
    assert_array_equal(nlp(f"{DINNER} " * 30)._.events[2].vector, nlp("She ordered fish.")._.events[0].vector)
    assert_array_equal(full(DINNER)._.events[0].vector, berts._.events[0].vector)
    assert_array_equal(contexts(full(DINNER)), contexts(own))
    assert len(full.get_pipe("ending_scorer")(nlp(make_story(nlp, DINNER, ["She left.", "Oh."])))._.ending_scores) == 2


@pytest.mark.parametrize("name", ["story-attention", "story"])
def test_a_scorer_is_built_on_any_recontextualizer(parser, name, tmp_path):
    spacy.util.fix_random_seed(0)
    config = {"model": {"@architectures": "spacy_narrative.ReContextScorer.v1"}, "pretrained": name}
    nlp, stories = pipeline("ending_scorer", ending_scorer=config), read_stories(SAMPLE)[:6]
    scorer = nlp.get_pipe("ending_scorer")
    scorer.initialize()
    examples = story_examples(nlp, stories, FeatureCache(tmp_path / "cache", scorer.built.featurizer))
    optimizer = scorer.create_optimizer()
    for _ in range(10):
        scorer.update(examples, sgd=optimizer)
    assert scorer.score(examples)["ending_accuracy"] == 1
    nlp.to_disk(tmp_path / "saved")
    loaded, endings = spacy.load(tmp_path / "saved"), ["She left.", "Oh!"]
    assert (
        loaded(make_story(loaded, DINNER, endings))._.ending_scores
        == nlp(make_story(nlp, DINNER, endings))._.ending_scores
    )
    assert numpy.isfinite(loaded(make_story(loaded, [], endings))._.ending_scores).all()
    inner, shipped = (
        parser.create_pipe("recontextualizer", config={"pretrained": at}) for at in (str(tmp_path / "saved"), name)
    )
    assert_array_equal(contexts(inner(parser(DINNER))), contexts(shipped(parser(DINNER))))


def test_a_new_model_is_fitted_learns_and_is_saved(parser, tmp_path):
    spacy.util.fix_random_seed(0)
    texts = [" ".join(own.parts) for own in read_stories(SAMPLE)[:100]]
    examples = [Example(doc, doc) for doc in parser.pipe(texts)]
    nlp = pipeline("recontextualizer", recontextualizer={"model": SMALL})
    pipe = nlp.get_pipe("recontextualizer")
    with pytest.raises(NarrativeError, match="a new model needs over 96"):
        pipe.initialize(lambda: examples[:3])
    pipe.initialize(lambda: examples)
    assert module_of(pipe.model).whitenings[0].mean.any()
    optimizer = pipe.create_optimizer()
    losses = [pipe.update(examples[:6], sgd=optimizer)["recontextualizer"] for _ in range(20)]
    assert numpy.mean(losses[-3:]) < 0.8 * losses[0]
    pipe.to_disk(tmp_path)
    restored = pipeline("recontextualizer", recontextualizer={"pretrained": str(tmp_path)})
    assert_allclose(contexts(restored(DINNER)), contexts(nlp(DINNER)), atol=1e-6)
