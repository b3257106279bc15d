"""What a collection answers, on model-written stories. These are tests, and no evidence of accuracy."""

import json

import numpy
import pytest
from conftest import cli, pipeline
from hypothesis import given
from hypothesis import strategies as st

from spacy_narrative import Collection, NarrativeError, differences
from spacy_narrative.analysis.differences import _in_order
from spacy_narrative.analysis.passages import _cuts
from spacy_narrative.formats.documents import Document

pytestmark = pytest.mark.slow
MEAL = (
    "{0} entered the {1}. {0} read the menu. {0} ordered {2}. The waiter brought the food. {0} ate it. "
    "{0} paid the bill. {0} went home."
)
MEALS = [
    ("Ann", "restaurant", "fish"),
    ("Tom", "diner", "soup"),
    ("Mary", "cafe", "pasta"),
    ("John", "bistro", "steak"),
]
FILLER = "The road wound on between the hills, and the travellers talked of the weather. " * 12
TEXTS = {
    **{f"meal-{i}": MEAL.format(*words) for i, words in enumerate(MEALS)},
    "wolf": "The wolf killed the hunter.",
    "hunter": "The hunter killed the wolf.",
    "mercy": "The queen forgave her brother.",
    "grudge": "The queen never forgave her brother.",
    "long": f"🐸 {FILLER}At the bridge the miller's daughter dropped her golden spindle into the river. {FILLER}",
    "vote": "Angela Merkel opened the summit. Mrs. Merkel praised the hosts. Mr. Hale cheered.",
    "visit": "Merkel visited Paris. Merkel thanked the mayor. Mrs. Hale waved.",
}
FOX = "A crow stole some cheese and flew into a tree. A fox praised her voice. The crow sang, and dropped the cheese. "
STORM = "A storm wrecked a ship. The sailors swam to an island. They built a hut of palm leaves. "
FEAST = "The king held a feast. His cook roasted an ox. The guests danced until dawn. "


@pytest.fixture(scope="module")
def nlp():
    return pipeline("event_extractor", "character_linker", "recontextualizer")


@pytest.fixture(scope="module")
def collection(nlp):
    return Collection.build([Document(key, text, {"kind": key[:4]}) for key, text in TEXTS.items()], nlp)


@pytest.mark.parametrize(
    "phrase, first, second",
    [
        ("a hunter kills a wolf", "hunter", "wolf"),
        ("a hunter is killed by a wolf", "wolf", "hunter"),
        ("wolves kill hunters", "wolf", "hunter"),
        ("a queen does not forgive her brother", "grudge", "mercy"),
        ("a queen forgives her brother", "mercy", "grudge"),
    ],
)
def test_search_reads_who_does_it_and_whether(collection, phrase, first, second):
    assert [hit.doc_id for hit in collection.search(phrase, 2)] == [first, second]


def test_search_says_when_nothing_fits(collection):
    assert collection.search("a programmer compiles the software") == []
    assert len(collection.search("a programmer compiles the software", min_score=-1)) == 10


def test_a_hit_has_its_context(collection):
    [hit] = collection.search("a girl drops a spindle", 1)
    assert collection.text("long")[hit.context.start : hit.context.end] == hit.context.text
    assert hit.event["sentence"].strip() in hit.context.text.removeprefix("At").removesuffix("river.")


def test_passages_answer_a_question_and_do_not_overlap(collection):
    first, *others = collection.passages("Who lost the spindles?", 5)
    assert "spindle" in first.text and collection.text(first.doc_id)[first.start : first.end] == first.text
    assert len(first.text) < 800 and all(one.score <= first.score for one in others)
    found = sorted((one.start, one.end) for one in collection.passages("hills", 50) if one.doc_id == "long")
    assert found[1:] and all(end <= start for (_, end), (start, _) in zip(found, found[1:]))


@pytest.mark.parametrize("query", ['wolf" OR (', "NEAR(wolf) AND -*", "the wolf"])
def test_a_query_is_only_words(collection, query):
    assert [one.doc_id for one in collection.passages(query, meta={"kind": "hunt"})] == ["hunter"]


@given(st.text("ab \n", max_size=2500), st.lists(st.integers(0, 2500)))
def test_blocks_cover_a_text(text, starts):
    cuts = list(_cuts(text, 0, len(text), numpy.unique([at for at in starts if at < len(text)])))
    assert cuts == sorted(set(cuts)) and (cuts[0], cuts[-1]) == (0, len(text))


def test_next_events_are_steps_not_yet_told(collection, nlp):
    story = "Ruth entered the tavern. Ruth read the menu. Ruth ordered a pie."
    found = collection.next_events(story, 4)
    lemmas = [hit.event["lemma"] for hit in found]
    assert lemmas[0] in ("bring", "eat") and len(set(lemmas)) == len(lemmas) and not {"enter", "read"} & set(lemmas)
    assert found[0].support == 4 and collection.next_events(nlp(story), 4) == found
    with pytest.raises(NarrativeError, match="no events"):
        collection.next_events("Rain.")


def test_a_missing_event_has_its_place(collection):
    story = MEAL.format("Ruth", "tavern", "a pie").replace(" Ruth paid the bill.", "")
    [hit] = collection.missing_events(story, 3)
    assert (hit.event["lemma"], hit.support) == ("pay", 4) and story[: hit.after].endswith("ate it.")


def test_who_recurs(collection):
    found = {one.name: set(one.documents) for one in collection.characters() if one.is_named}
    assert found == {"Angela Merkel": {"vote", "visit"}}


def test_differences_are_by_episode(nlp):
    found = differences(nlp(FOX + STORM + MEAL.format(*MEALS[0])), nlp(FOX + FEAST + MEAL.format(*MEALS[1])))
    assert [[one.span.text for one in side] for side in (found.left_only, found.right_only)] == [
        [STORM.strip()],
        [FEAST.strip()],
    ]
    assert not found.moved and not {"wreck", "swim", "build"} & {match.left.lemma for match in found.matches}
    assert ("Ann", "Tom") in [(one.left.name, one.right.name) for one in found.characters]


def test_a_moved_episode_is_not_left_out(nlp):
    found = differences(nlp(STORM + FOX + MEAL.format(*MEALS[0])), nlp(FOX + MEAL.format(*MEALS[0]) + " " + STORM))
    assert [(left.span.text, right.span.text) for left, right in found.moved] == [(STORM.strip(), STORM.strip())]
    assert (
        found.left_only == found.right_only == []
        and differences(nlp(FOX), nlp("")).left_only[0].span.text == FOX.strip()
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=9).map(sorted))
def test_the_longest_run_in_order(pairs):
    longest = []
    for _, second in pairs:
        longest.append(1 + max((n for n, (_, other) in zip(longest, pairs) if other <= second), default=0))
    seconds = [pairs[place][1] for place in sorted(_in_order(pairs))]
    assert seconds == sorted(seconds) and len(seconds) == max(longest, default=0)


def test_the_commands(collection, saved, tmp_path):
    collection.to_disk(folder := tmp_path / "shelf")
    story = saved("Ruth entered the tavern. Ruth read the menu. Ruth ordered a pie.", "story.txt")
    asked = {"passages": ["the spindle"], "next-events": [story], "missing-events": [story], "characters": []}
    for (command, arguments), word in zip(asked.items(), ("golden", "food", "bill", "Merkel")):
        result = cli(command, folder, *arguments, "--output", output := tmp_path / f"{command}.json")
        assert word in result.stdout and json.loads(output.read_text())[0]["format"] == 1
    result = cli("search", folder, "a programmer compiles the software")
    assert result.exit_code == 0 and "No event fits" in result.stderr
