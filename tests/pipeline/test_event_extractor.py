import json
import textwrap

import pytest
import spacy
from conftest import describe, pipeline, with_states
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_narrative import NarrativeError

CASES = {
    "The ferryman rowed toward the island. His dog barked.": "row(ferryman, -; toward=island) bark(dog, -)",
    "Odile was arrested in Lyon.": "arrest(-, Odile; in=Lyon)^",
    "A wasp stung the baker. The baker was stung by a wasp.": "sting(wasp, baker) sting(wasp, baker)^",
    "Imre and Paloma carried the piano.": "carry(Imre+Paloma, piano)",
    "The clerk locked the safe, pocketed the key and fainted.": "lock(clerk, safe) pocket(clerk, key) faint(clerk, -)",
    "The nurse who bandaged Tomas lost the ring that he had bought.": (
        "bandage(nurse, Tomas) lose(nurse, ring) buy(he, ring)"
    ),
    "The guard stopped Wen from boarding the train.": "stop(guard, Wen) board(Wen, train)?",
    "Greta hoped to start selling honey.": "hope(Greta, -) start(Greta, -)? sell(Greta, honey)?",
    "Noor turned the offer down. Later she turned the page.": "turn down(Noor, offer) turn(she, page)",
    "The crop failed because the rain didn’t come. Nobody answered. She never wrote.": (
        "fail(crop, -) come(rain, -)! answer(Nobody, -)! write(She, -)!"
    ),
    "She not only sang but danced.": "sing(She, -) dance(She, -)",
    "Hugo believed that the maid had stolen the spoons.": "believe(Hugo, -) steal(maid, spoons)?",
    "If Ada sells the farm, we will leave.": "sell(Ada, farm)? leave(we, -)?",
    '"Who moved my ladder?" shouted Bram.': 'move(Who, ladder)?" shout(Bram, -)',
    '"Who took my hat?" asked Ines.': 'take(Who, hat)?" ask(Ines, -)',
    "‘Close the gate,’ whispered the old shepherd.": 'close(-, gate)?" whisper(shepherd, -)',
    "Laughing, Piet gave Sana the key.": "laugh(Piet, -) give(Piet, key; to=Sana)",
    "The letter, written by Ines, was burned.": "write(Ines, letter)^ burn(-, letter)^",
    "Kofi was praised by the mayor and given a medal.": "praise(mayor, Kofi)^ give(-, medal; to=Kofi)^",
    "Neither Ola nor Sven ate or slept.": "eat(Ola+Sven, -)! sleep(Ola+Sven, -)!",
    "She managed to escape without waking the dog.": "manage(She, -) escape(She, -) wake(She, dog)!",
    "Ravi knew that Mina had left.": "know(Ravi, -) leave(Mina, -)",
    "Had she known, she would have stayed.": "know(she, -)? stay(she, -)?",
    "The girl he loved married a sailor.": "love(he, girl) marry(girl, sailor)",
    "There was a knock. He was proud.": "be(knock, -)",
}
WITH_IMPLIED_ROLES = [text for text in CASES if text.startswith(("Laughing", "The letter", "She managed"))]


@pytest.fixture(scope="module")
def rules():
    return pipeline("event_extractor", event_extractor={"pretrained": "events"})


@pytest.fixture(scope="module")
def implying():
    return pipeline("event_extractor", event_extractor={"implied_roles": True})


@pytest.mark.parametrize("text", CASES)
def test_roles_and_status(linker, implying, rules, text):
    assert " ".join(map(describe, rules(text)._.events)) == CASES[text]
    for reader in (implying,) if text in WITH_IMPLIED_ROLES else (implying, linker):
        assert " ".join(map(with_states, reader(text)._.events)) == CASES[text]


@pytest.mark.parametrize("text", WITH_IMPLIED_ROLES)
def test_implied_roles_only_add_to_those_that_are_stated(linker, implying, text):
    for stated, whole in zip(linker(text)._.events, implying(text)._.events, strict=True):
        assert (stated.lemma, stated.realis) == (whole.lemma, whole.realis)
        for role in ("agents", "patients"):
            assert {span.text for span in getattr(stated, role)} <= {span.text for span in getattr(whole, role)}


def test_a_speaker_parsed_as_an_object_is_the_agent(rules):
    doc = Doc(
        rules.vocab,
        words=["“", "Run", "!", "”", "shouted", "Bram", "."],
        spaces=[False, False, False, True, True, False, False],
        heads=[1, 4, 1, 4, 4, 4, 4],
        deps=["punct", "ccomp", "punct", "punct", "ROOT", "dobj", "punct"],
        pos=["PUNCT", "VERB", "PUNCT", "PUNCT", "VERB", "PROPN", "PUNCT"],
        tags=["``", "VB", ".", "''", "VBD", "NNP", "."],
        lemmas=["“", "run", "!", "”", "shout", "Bram", "."],
    )
    shout = rules.get_pipe("event_extractor")(doc)._.events[1]
    assert describe(shout) == "shout(Bram, -)"
    assert (shout.subject, shout.object.text) == (None, "Bram")  # the papers' tuple follows the given tree


def test_the_papers_tuple_is_syntactic(linker):
    [event] = linker("Odile was arrested in Lyon.")._.events
    assert (event.subject.text, event.object, event.prep.text) == ("Odile", None, "Lyon")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hard_wraps_keep_offsets_into_the_original(linker, line_end):
    text = "The old miller had\nquietly sold his\nhorse to a stranger.".replace("\n", line_end)
    [event] = linker(text)._.events
    assert describe(event) == "sell(miller, horse; to=stranger)"
    record = json.loads(json.dumps(event.to_dict()))
    for part in (record, record["subject"], *record["agents"], *record["patients"], *record["obliques"]):
        assert text[part["start"] : part["end"]] == part["text"]


PROSE = (
    'The tide had turned by the time Maren reached the boat. "I won\'t go back," she said, and she pushed it '
    "into the water. Her brother, who had followed her from the house, didn't try to stop her."
)


@given(
    width=st.integers(15, 80),
    line_end=st.sampled_from(["\n", "\r\n", " \n  "]),
    curly=st.booleans(),
    heading=st.sampled_from(["", "CHAPTER IV.\n\n", "Chapter 2. Maren Takes the Boat\n", "CHAPTER I\nShe Runs\n\n"]),
)
@pytest.mark.slow
def test_layout_does_not_change_events(linker, width, line_end, curly, heading):
    text = PROSE.replace(' "', " “").replace('" ', "” ").replace("'", "’") if curly else PROSE
    text = heading + line_end.join(textwrap.wrap(text, width))
    doc = linker(text)
    assert doc.text == text
    assert list(map(describe, doc._.events)) == list(map(describe, linker(PROSE)._.events))


def test_a_sentence_about_a_chapter_is_no_heading(linker):
    assert [event.lemma for event in linker("Chapter 3 explains it.\n\nWe read on.")._.events][0] == "explain"


@given(st.text(alphabet=" \n\r\t\"'“’.?-aI😴", max_size=25))
def test_any_paragraph_leaves_the_next_as_it_is(linker, text):
    doc = linker(text := f"{text}\n\nMary sold the horse.")
    assert all(text[e.predicate.idx :].startswith(e.to_dict()["text"]) for e in doc._.events)
    assert describe(doc._.events[-1]) == "sell(Mary, horse)"
    assert [character.events[-1:] for character in doc._.characters if character.name == "Mary"] == [doc._.events[-1:]]


def test_a_chain_of_verbs_longer_than_the_stack(rules):
    count = 1200
    doc = Doc(
        rules.vocab,
        words=["Ann", *["ran"] * count],
        heads=[1, 1, *range(1, count)],
        deps=["nsubj", "ROOT", *["conj"] * (count - 1)],
        pos=["PROPN", *["VERB"] * count],
        tags=["NNP", *["VBD"] * count],
    )
    assert rules.get_pipe("event_extractor")(doc)._.events[-1].agents[0].text == "Ann"


def test_other_kinds_come_on_request():
    config = {"kinds": ["verb", "state", "noun"]}
    nlp = pipeline("event_extractor", event_extractor=config)
    events = nlp("The house was quiet. A sudden explosion shook the windows. It might rain.")._.events
    assert [(e.lemma, e.kind, e.realis) for e in events] == [
        ("be", "state", False),
        ("explosion", "noun", True),
        ("shake", "verb", True),
        ("rain", "verb", False),
    ]


def test_a_noun_is_an_event_only_if_it_happened_and_has_its_own_roles():
    nlp = pipeline("event_extractor", event_extractor={"kinds": ["noun"]})
    [arrival] = nlp("The captain's arrival at the inn woke the whole street.")._.events
    assert (describe(arrival), arrival.kind) == ("arrival(captain, -; at=inn)", "noun")
    assert nlp("There was no explosion. A table stood in the hall.")._.events == []


def test_spans_have_their_own_events(linker):
    assert [len(sentence._.events) for sentence in linker("Ivo fell. Sana came and helped him.").sents] == [
        1,
        2,
    ]


def test_an_unknown_kind_is_refused():
    with pytest.raises(NarrativeError, match="'adverb'.*'verb', 'state', 'noun'"):
        spacy.blank("en").add_pipe("event_extractor", config={"kinds": ["adverb"]})
