import itertools
from types import SimpleNamespace

import numpy
import pytest
import spacy
import torch
from conftest import SMALL_NLI_MODEL, pipeline
from spacy.tokens import Doc
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_narrative import NarrativeError, NarrativeWarning, make_story
from spacy_narrative.models import hub
from spacy_narrative.models.contract import Choice
from spacy_narrative.models.entailment import build_entailment
from spacy_narrative.models.wrapping import module_of
from spacy_narrative.nn.precision import Int8Backward
from spacy_narrative.papers.models import windows
from spacy_narrative.pipeline.ending_loss import ending_loss

STORY = "Rafi trained all winter. He won the race."
ENDINGS = ["He was proud.", "He was ashamed.", "What a day!"]


@pytest.fixture(scope="module")
def entailment():
    nlp = spacy.blank("en")
    nlp.add_pipe("ending_scorer")
    return nlp


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in ("full", "entailment")])
def nlp(request):
    return request.getfixturevalue(request.param)


def scores(nlp, story, endings):
    return nlp(make_story(nlp, story, endings))._.ending_scores


def test_endings_with_no_verb_get_distinct_probabilities(nlp):
    found = scores(nlp, STORY, ENDINGS)
    assert len(set(found)) == 3 and sum(found) == pytest.approx(1) and found[0] > found[1]


def test_order_and_batch_do_not_matter(nlp):
    alone = scores(nlp, STORY, ENDINGS)
    assert scores(nlp, STORY, ENDINGS[::-1]) == pytest.approx(alone[::-1], abs=1e-5)
    docs = [make_story(nlp, "Ann ran and ran, and fell.", ["She got up.", "She flew."]), "No endings here."]
    _, plain, batched = nlp.pipe([*docs, make_story(nlp, STORY, ENDINGS)])
    assert batched._.ending_scores == pytest.approx(alone, abs=1e-5) and plain._.ending_scores == []


@pytest.mark.parametrize("sentences, count", [(0, 2), (1, 20), (21, 2), (2, 1)])
def test_any_number_of_sentences_and_endings(nlp, sentences, count):
    story = [f"Ann walked and sang {i}." for i in range(sentences)]
    endings = [f"She rested. She counted {i} stars." for i in range(count)]
    found = scores(nlp, story, endings)
    assert len(set(found)) == count
    # Each ending's logit is its own, so the odds of two do not depend on the rest.
    pair = scores(nlp, story, [endings[-1], endings[0]]) if count > 2 else found[::-1]
    assert found[-1] / found[0] == pytest.approx(pair[0] / pair[-1], rel=1e-3)


@pytest.mark.slow
def test_the_default_scorer_reads_the_story(entailment):
    endings = ["He was proud.", "He wept in shame."]
    assert scores(entailment, "Rafi won the race.", endings)[0] > 0.8
    assert scores(entailment, "Rafi was caught cheating in the race.", endings)[1] > 0.8


@pytest.mark.slow
def test_the_first_scorer_keeps_the_end_of_a_story_past_its_limit_and_says_so():
    entailment = spacy.blank("en")
    model = {"@architectures": "spacy_narrative.Entailment.v1", "encoder": SMALL_NLI_MODEL}
    entailment.add_pipe("ending_scorer", config={"model": model}).initialize()
    filler = ["The clock ticked in the hall."] * 90
    with pytest.warns(NarrativeWarning, match="last 50"):
        first, second = (scores(entailment, [opening, *filler], ENDINGS[:2]) for opening in ("He won.", "He lost."))
    assert first == second
    with pytest.raises(NarrativeError, match="no room for the story"):
        scores(entailment, STORY, ["word " * 600, "No."])


@pytest.mark.slow
def test_an_explanation_is_the_change_without_each_sentence(entailment, monkeypatch):
    story = ["It was Tuesday.", "Rafi was caught cheating in the race."]
    with monkeypatch.context() as patched:
        patched.setattr(entailment.get_pipe("ending_scorer"), "explain", True)
        doc = entailment(make_story(entailment, story, ENDINGS[:2]))
    without_last = scores(entailment, story[:1], ENDINGS[:2])
    assert doc._.ending_explanation[1] == pytest.approx(numpy.subtract(doc._.ending_scores, without_last), abs=1e-5)
    assert doc._.ending_explanation[1][1] > abs(doc._.ending_explanation[0][1])


@pytest.mark.slow
def test_the_fast_forward_pass_equals_the_librarys_and_adapters_merge():
    model, folder = build_entailment(SMALL_NLI_MODEL), hub.model_folder(SMALL_NLI_MODEL)
    choices = [Choice([STORY], ENDINGS), Choice([STORY] * 30, ENDINGS[:1])]
    pairs = [(" ".join(choice.story), ending) for choice in choices for ending in choice.endings]
    inputs = AutoTokenizer.from_pretrained(folder)(pairs, padding=True, return_tensors="pt")
    logits = AutoModelForSequenceClassification.from_pretrained(folder)(**inputs).logits.detach()
    before = model.predict(choices)
    assert before[:, 0] == pytest.approx((logits[:, 1] - logits[:, 0]).numpy(), abs=1e-3)
    for adapter in module_of(model).adapters.values():
        torch.nn.init.normal_(adapter.up, std=0.1)
    unmerged, _ = model.begin_update(choices)
    assert model.predict(choices) == pytest.approx(unmerged, abs=1e-3)
    assert abs(unmerged - before).max() > 0.01
    model.precision = "int8"
    assert abs(model.predict(choices) - unmerged).mean() < abs(unmerged - before).mean() / 2
    assert model.predict(choices[:1]) == pytest.approx(model.predict(choices)[:3], abs=1e-5)


def test_gradients_through_int8_are_near_the_true_ones():
    layer = torch.nn.Linear(64, 48).requires_grad_(False)
    inputs, weights = (torch.randn(5, width, generator=torch.manual_seed(0)) for width in (64, 48))
    [ours] = torch.autograd.grad((Int8Backward(layer)(inputs.requires_grad_()) * weights).sum(), inputs)
    assert torch.allclose(ours, weights @ layer.weight, atol=0.03)


@pytest.mark.parametrize("contradicts, sign", [(True, -1), (False, 1), (None, 0)])
def test_only_a_known_contradiction_raises_an_endings_conflict(contradicts, sign):
    model = SimpleNamespace(chooses=True, judges_alone=True, finds_conflicts=True)
    choice = Choice([], ["a", "b"], False, contradicts)
    scores, step = numpy.array([[0.3, -0.2], [0.1, 0.4]]), numpy.array([[1, 2], [3, 4]]) * 1e-6
    loss, gradient = ending_loss(model, scores, choice, 0)
    assert numpy.sign(gradient).tolist() == [[-1, 1], [1, sign]]
    assert ending_loss(model, scores + step, choice, 0)[0] - loss == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_combinations_are_exact_up_to_the_cap_and_fixed_past_it():
    story, ending = [range(2), range(2, 5)], range(5, 7)
    exact = [[-1, -1, *rows] for rows in itertools.product(*story, ending)]
    assert windows.combinations(story, ending, cap=12) == exact
    sampled = windows.combinations(story, ending, cap=11)
    assert len(sampled) == 11 and sampled == windows.combinations(story, ending, cap=11)
    assert all(window in exact for window in sampled)
    long = [range(i, i + 1) for i in range(6)]
    assert windows.combinations(long, range(6, 7), cap=1) == [[2, 3, 4, 5, 6], [-1, -1, 0, 1, 6]]


@pytest.mark.slow
def test_a_list_of_sentences_keeps_its_boundaries(full):
    sentences = ["Ann didn’t wait. She left", "Bo stayed."]
    assert [span.text for span in full(make_story(full, sentences, [])).sents] == sentences


@pytest.mark.parametrize("endings", ["He won.", ["He won.", " "], ["He won.", 3], ["a"] * 1001])
def test_bad_endings_are_refused(parser, endings):
    with pytest.raises(NarrativeError, match="[Ee]nding"):
        make_story(parser, STORY, endings)


@pytest.mark.parametrize("name", ["event_extractor", "character_linker", "verb_embedder", "recontextualizer"])
def test_no_parser(name):
    nlp = spacy.blank("en")
    nlp.add_pipe(name)
    with pytest.raises(NarrativeError, match="no parser.*en_core_web_sm"):
        nlp("Ivo fell.")


@pytest.mark.parametrize("name", ["event_extractor", "character_linker", "recontextualizer", "ending_scorer"])
def test_english_weights_in_another_language(name):
    nlp = spacy.blank("de")
    nlp.add_pipe(name)
    doc = Doc(nlp.vocab, words=["Ivo", "fiel"], heads=[1, 1], deps=["sb", "ROOT"], pos=["PROPN", "VERB"])
    doc._.endings = ["Ja.", "Nein."]
    with pytest.raises(NarrativeError, match="'en'.*'de'"):
        nlp(doc)


@pytest.mark.parametrize(
    "config, message",
    [
        ({"pretrained": "entailmint"}, "no ending_scorer weights named 'entailmint'"),
        ({"model": {"@architectures": "spacy_narrative.ReContextScorer.v1"}}, "no weights"),
        (
            {"model": {"@architectures": "spacy_narrative.EventComp.v1"}, "pretrained": "recontext"},
            "do not fit",
        ),
    ],
)
def test_it_never_runs_on_random_weights(config, message):
    nlp = pipeline("ending_scorer", ending_scorer=config)
    with pytest.raises(NarrativeError, match=message):
        scores(nlp, STORY, ENDINGS)
