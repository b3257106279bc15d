import json

import numpy
import pytest
import spacy
from conftest import cli
from holed_story import BEFORE, CLAPS, CROSSES, DIES, FERRY, MOURNS, ROWS, SMASHED
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_narrative import NarrativeError, make_story
from spacy_narrative.extraction.text.sentences import sentences_of, with_its_marks
from spacy_narrative.models.story_index import StoryIndex
from spacy_narrative.pipeline.loading import load_scorer

SOUND = f"{BEFORE.partition(SMASHED)[0]}In June she played in the town hall. {MOURNS}"
HOLED = SOUND.replace(MOURNS, CLAPS)


@pytest.fixture(scope="module")
def nlp():
    return load_scorer(None, coherence=True, continuity=True).nlp


@pytest.fixture(scope="module")
def holed(nlp):
    return nlp(HOLED)


@pytest.mark.slow
def test_a_dead_man_who_claps_is_named_with_his_death_and_lowers_coherence(nlp, holed):
    sound, first = nlp(SOUND), holed._.contradictions[0]
    assert (first.span.text, first.earlier.text) == (CLAPS, DIES) and 0 < first.score < 1
    assert sound._.contradictions == [] and sound._.story_coherence > holed._.story_coherence


@pytest.mark.slow
@pytest.mark.parametrize("story, endings", [(BEFORE, [CROSSES, ROWS]), (FERRY.partition(MOURNS)[0], [MOURNS, CLAPS])])
def test_an_impossible_paragraph_loses(story, endings):
    nlp = load_scorer(None).nlp
    assert numpy.argmax(nlp(make_story(nlp, story, endings))._.ending_scores) == 0


@pytest.mark.slow
def test_contradictions_survive_saving_and_joining_but_not_the_loss_of_a_side(nlp, holed):
    described = [found.to_dict() for found in holed._.contradictions]
    [loaded] = DocBin().from_bytes(DocBin(docs=[holed], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert [found.to_dict() for found in loaded._.contradictions] == json.loads(json.dumps(described))
    assert HOLED[described[0]["earlier"]["start"] : described[0]["earlier"]["end"]] == DIES
    with pytest.warns(UserWarning, match="W10"):
        joined = Doc.from_docs([nlp.make_doc("It rained."), holed])
    assert joined._.contradictions[0].earlier.text == DIES
    assert not holed[holed._.contradictions[0].span.start :].as_doc(copy_user_data=True)._.contradictions


@pytest.mark.slow
def test_a_story_that_was_not_checked_is_not_called_sound(nlp):
    assert [doc._.contradictions for doc in nlp.pipe(["Ann slept.", ""])] == [[], None]
    assert nlp.make_doc("Ann slept.")._.contradictions is None
    with pytest.raises(NarrativeError, match="not learned to find contradictions"):
        load_scorer("recontext", continuity=True)


@pytest.mark.slow
def test_the_default_judge_finds_a_plain_contradiction_too():
    nlp = load_scorer("entailment-base", continuity=True).nlp
    broken, sound = nlp.pipe([f"{DIES} {CLAPS}", f"{DIES} {MOURNS}"])
    assert [(found.earlier.text, found.span.text) for found in broken._.contradictions] == [(DIES, CLAPS)]
    assert sound._.contradictions == []


@pytest.mark.slow
def test_score_and_compare_name_both_sentences(saved, holed):
    def stories(*texts):
        return "".join(json.dumps({"id": i, "text": " ".join(text)}) + "\n" for i, text in enumerate(texts))

    good = saved(stories([DIES, MOURNS], [SMASHED, CROSSES]), "good.jsonl")
    bad = saved(stories([DIES, CLAPS], [SMASHED, ROWS]), "bad.jsonl")
    [found] = json.loads(cli("score", bad, "--continuity").stdout.splitlines()[0])["contradictions"]
    assert (found["text"], found["earlier"]["text"]) == (CLAPS, DIES)
    report = cli("compare", good, bad, "--continuity").stdout
    assert f"{good}: contradictions, 0" in report and f"Earlier: {DIES}\n    Later:   {CLAPS}" in report


@pytest.mark.slow
def test_the_linkers_names_go_with_pronouns(nlp, linker):
    [choice] = nlp.get_pipe("ending_scorer").choices([linker("Edvard caught a fever. He died. It rained.")])
    assert [sentence.names for sentence in choice.story] == ["Edvard", "Edvard", ""]


def index_of(texts, names=None):
    return StoryIndex(texts, names or [""] * len(texts), [10] * len(texts), lambda own: numpy.zeros((len(own), 1)))


def test_a_name_or_a_thing_finds_its_sentence_however_far_back():
    rain = [f"Rain fell on field{i}." for i in range(1000)]
    texts = [*rain[:300], "He died.", *rain[300:600], "The whistles sank.", *rain[600:], "Edvard blew a whistle."]
    names = ["Edvard" * (text == "He died.") for text in texts]
    assert {300, 601, 1001} <= set(index_of(texts, names).bearing_on(1002, 1003, 60))
    assert 300 not in index_of(texts).bearing_on(1002, 1003, 60)


def test_a_question_weighs_no_more_sentences_in_a_longer_story():
    index = index_of([f"Ann counted {i}." for i in range(5000)])
    assert len(index.features(1000, 1001)[0]) == len(index.features(4000, 4001)[0])


@given(st.lists(st.lists(st.sampled_from(["Ann", "boat", "the", "sank", "!"]), min_size=1).map(" ".join), min_size=3))
def test_what_is_read_fits_the_room_and_depends_on_nothing_later(texts):
    start = len(texts) - 2
    read = index_of(texts).bearing_on(start, start + 1, 30)
    assert read == index_of(texts[:-1]).bearing_on(start, start + 1, 30)
    assert len(read) <= 3 and read[-1] == start - 1


def test_a_sentence_keeps_its_own_quotation_marks():
    doc = spacy.blank("en")('He left. "Wait!" ("Why?") She ran.')
    assert [with_its_marks(one).text for one in sentences_of(doc)] == ["He left.", '"Wait!"', '("Why?")', "She ran."]
