import json

import numpy
import pytest
import spacy
from conftest import cli
from holed_story import FERRY
from spacy.tokens import Doc

from spacy_narrative import NarrativeError, make_story
from spacy_narrative.pipeline.loading import load_scorer

pytestmark = pytest.mark.slow
STORY = "Mina left a cake in the oven. She lay down on the sofa. She fell asleep for three hours."
GOOD = "She woke to a kitchen full of smoke."
COHERENT = ["Omar wanted a dog.", "He went to the shelter.", "He chose a small brown puppy.", "He took it home."]
BROKEN = [*COHERENT[:2], "The glacier filed its taxes.", COHERENT[1]]
FILLER = [
    f"The {who} {did} {where}."
    for who in ("baker", "neighbours", "postman", "children", "farmer")
    for did in ("walked slowly", "waited a while", "talked about the rain")
    for where in ("by the river", "in the square", "near the old mill", "outside the school")
]


@pytest.fixture(scope="module")
def judge():
    return load_scorer(None).nlp


def test_bad_endings_score_low_each_alone(judge):
    bad = ["Xq zzv plorb wug.", "Sofa the of cake and hours she.", "She lay down on the sofa.", STORY]
    bad += ["The senate passed the farm bill.", "She woke and woke and woke and woke and woke."]
    doc = judge(make_story(judge, STORY, [GOOD, *bad]))
    assert doc._.ending_plausibility[0] > 0.5 and max(doc._.ending_plausibility[1:]) < 0.3
    alone = judge(make_story(judge, STORY, bad[:1]))
    assert alone._.ending_scores == [1.0]
    assert alone._.ending_plausibility == pytest.approx(doc._.ending_plausibility[1:2], abs=1e-4)
    assert Doc(judge.vocab).from_bytes(doc.to_bytes())._.ending_plausibility == doc._.ending_plausibility


def test_coherence_needs_no_endings_and_finds_the_break(judge):
    nlp = spacy.blank("en")
    nlp.add_pipe("ending_scorer", config={"coherence": True})
    good, bad, short, empty = nlp.pipe([" ".join(COHERENT), " ".join(BROKEN), "Omar slept.", ""])
    assert good._.story_coherence > 0.6 > bad._.story_coherence
    assert [score > 0.5 for score in bad._.sentence_coherence] == [True, False, False]
    assert [(doc._.story_coherence, doc._.sentence_coherence) for doc in (short, empty)] == [(None, [])] * 2


@pytest.mark.filterwarnings("error::spacy_narrative.NarrativeWarning")
@pytest.mark.parametrize("fact, label", [("could not swim at all", 0), ("was a champion swimmer", 1)])
def test_the_first_paragraph_of_a_long_story_counts(judge, fact, label):
    endings = ["Nora had never learned to swim.", "Nora had won many swimming medals."]
    doc = judge(make_story(judge, f"Nora {fact}. {FERRY}", endings))
    assert numpy.argmax(doc._.ending_scores) == label


def test_an_ending_may_be_a_paragraph_and_its_worst_part_decides(judge):
    ending = f"{GOOD} She ran to the oven and turned it off. The cake was black. She opened all the windows wide. "
    ending += "It took an hour for the smell to fade. She threw the cake away, and sighed. She decided to start again."
    good, bad = judge(make_story(judge, STORY, [ending, f"{ending} {'Wug plorb zzv xq. ' * 9}"]))._.ending_plausibility
    assert good > bad and bad < 0.2


def test_an_explanation_costs_no_more_for_a_longer_story(judge):
    scorer = judge.get_pipe("ending_scorer")
    [choice] = scorer.choices([make_story(judge, FILLER * 5, [GOOD])])
    assert len(scorer.built.sentences_read(choice)) <= 30


def lines(*stories):
    return "".join(json.dumps({"id": i, "story": story}) + "\n" for i, story in enumerate(stories))


def test_score_and_compare(judge, saved, tmp_path):
    good = saved(lines(COHERENT, COHERENT[:3], COHERENT[1:]), "good.jsonl")
    bad = saved(lines(BROKEN, [COHERENT[0]] * 3, BROKEN[1:]), "bad.jsonl")
    records = [json.loads(line) for line in cli("score", good, "--coherence").stdout.splitlines()]
    assert [len(own["sentence_coherence"]) for own in records] == [3, 2, 2]
    assert f"{good} is more coherent" in cli("compare", bad, good, "--output", tmp_path / "out.json").stdout
    assert json.loads((tmp_path / "out.json").read_text())["ci95"][1] < 0
    assert "lacks 2 of the other" in cli("compare", good, saved(lines(BROKEN), "short.jsonl")).stderr


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_other_precisions_are_near_the_default_and_only_for_entailment(judge, precision):
    other = load_scorer(None, precision=precision).nlp
    ours, default = (nlp(make_story(nlp, STORY, [GOOD]))._.ending_plausibility for nlp in (other, judge))
    assert ours != default and ours == pytest.approx(default, abs=0.05)
    with pytest.raises(NarrativeError, match="do not run in int8"):
        load_scorer("recontext", precision="int8")


@pytest.mark.parametrize(
    "story, wrong, right",
    [
        (
            "Mina left the cake in the oven and fell asleep. She woke three hours later.",
            "The cake was perfect.",
            "Smoke filled the kitchen.",
        ),
        (
            "Owen hated flying. His sister was getting married overseas. He booked a cabin on a ship instead. "
            "The crossing took six calm days.",
            "He missed the wedding because his plane was late.",
            "He arrived rested, in time for the wedding.",
        ),
    ],
)
def test_an_ending_that_fits_only_the_topic_loses(judge, story, wrong, right):
    assert numpy.argmax(judge(make_story(judge, story, [wrong, right]))._.ending_scores) == 1


def test_compare_names_no_winner_past_the_length_that_people_have_rated(judge, saved, monkeypatch):
    monkeypatch.setattr("spacy_narrative.evaluation.comparison._RATED_WORDS", 5)
    good = saved(lines(COHERENT, COHERENT[:3], COHERENT[1:]), "good.jsonl")
    report = cli("compare", good, saved(lines(BROKEN, [COHERENT[0]] * 3, BROKEN[1:]), "bad.jsonl")).stdout
    assert "There is no verdict" in report and "is more coherent" not in report
