"""Kinds of name, speech and narrator that old novels lack, in model-written texts. These are tests, and no evidence."""

import pytest

from spacy_narrative import character_network


def doers(doc):
    return {event.lemma: event.agents[0]._.character for event in doc._.events if event.agents}


PEOPLE = {
    "family name first": (
        "Park Ji-woo opened the café at seven. Her brother, Park Ji-hoon, arrived late.\n\n“You overslept,” "
        "said Ji-woo."
        "\n\n“I missed the bus,” said Ji-hoon.\n\nJi-woo wiped the counter. Ji-hoon stacked the chairs.",
        "open wipe 0 | arrive stack 1",
    ),
    "narrators by chapter": (
        "Chapter 1: Tessa\n\nI unlocked the bakery at five. Marcus was waiting on the step.\n\n“You're early, "
        "Tessa,” he "
        "said.\n\n“The ovens are cold,” I said.\n\nChapter 2: Marcus\n\nI repaired the van that evening. Tessa "
        "brought me "
        "a coffee.\n\n“You look tired, Marcus,” she said.\n\n“The clutch is gone,” I said.",
        "unlock bring 1 2 | wait repair 0 3",
    ),
    "ranks": (
        "Detective Inspector Priya Nair entered the flat. Sgt. Tom Bell photographed the window.\n\n“Who found "
        "him?” asked "
        "DI Nair.\n\n“The neighbour,” said Sergeant Bell.\n\nNair searched the desk. Bell sealed the door.",
        "enter search 0 | photograph seal 1",
    ),
    "screenplay": (
        "INT. GARAGE - NIGHT\n\nNORA lifts the bonnet. FELIX holds a torch.\n\nNORA\nThe battery is dead.\n\nFELIX\n"
        "(quietly)\nI left the lights on.\n\nNora slams the bonnet.\n\nFELIX (CONT'D)\nI can call a taxi.\n\n"
        "EXT. ROAD - NIGHT\n\nNORA (V.O.)\nWe walked six miles.",
        "lift slam 0 3 | hold leave call 1 2",
    ),
    "singular they": (
        'Peter knocked, and Quinn opened the door with a towel round their neck.\n\n"I was in the shower," they said. '
        "They dried their hair while he waited.",
        "knock wait | open dry 0",
    ),
    "honorifics": (
        'Ishida locked the shop at nine. Emma was waiting outside.\n\n"Good evening, Ishida-san," she said.\n\n'
        "Ishida-san bowed. Then Ishida-san handed her an umbrella.",
        "lock bow hand | wait 0",
    ),
    "bystander": (
        "Megan, Paul and Alice sat in the van.\n\nPaul turned to Alice. “Did you bring the map?”\n\nMegan "
        "snorted before "
        "Alice could answer. “She never brings anything.”\n\n“That is unfair,” Alice said, and Paul laughed.",
        "turn laugh 0 | snort 1 | answer 2",
    ),
    "new subject": (
        "The maid swept the hall. She sighed. The baker lit the oven. She kneaded the dough.",
        "sweep sigh | light knead",
    ),
    "tag at the end": ('"I waited by the gate.\n\n"Nobody came," said Ruth.', "say wait 0 1"),
    "nickname": (
        "Walter ‘Spud’ Finch drove the cart. Walter stopped at the inn, and Finch ordered ale.",
        "drive stop order",
    ),
    "lower case": ("then mrs. abbot locked the gate and noah fed the hens.", "lock | feed"),
    "said I": ('I opened the door. "Come in," said I. Tom bowed.', "open 0 | bow"),
    "interview": (
        "((Naomi Reed)) I founded the club in May.\n\n((Paul Ames)) Why?\n\n((Naomi Reed)) I wanted a team.",
        "found want 0 2 | 1",
    ),
    "two owners": (
        "The German government said the envoy was poisoned. The German government protested. The Russian "
        "government dismissed the claim. The Russian government laughed.",
        "say protest | dismiss laugh",
    ),
    "a doctor who is a miss": (
        "Dr. Hale put down her bag. Miss Hale had been the town's only doctor for years. She yawned.",
        "put_down yawn",
    ),
}


@pytest.mark.parametrize("text, expected", PEOPLE.values(), ids=PEOPLE)
def test_each_group_of_verbs_and_quotes_is_one_persons(linker, text, expected):
    doc = linker(text)
    found = doers(doc) | {str(number): quote.speaker for number, quote in enumerate(doc._.quotes)}
    groups = [{found.get(key.replace("_", " ")) for key in group.split()} for group in expected.split(" | ")]
    assert all(len(group) == 1 and None not in group for group in groups), found
    assert len(set().union(*groups)) == len(groups), found


def test_single_quotes_with_apostrophes(linker):
    doc = linker(
        "‘That’s James’ coat on the chair,’ Nadia said. ‘He told me, “Don’t touch it,” and went out.’\n\n"
        "‘’Course he did,’ said Frank. ‘He’s been hidin’ somethin’ since the ’90s.’"
    )
    spoken = [quote.span.text for quote in doc._.quotes if quote.speaker.name == "Frank"]
    assert spoken == ["’Course he did,", "He’s been hidin’ somethin’ since the ’90s."]


def test_scare_quotes_are_no_speech(linker):
    doc = linker("Tommy met Julius. They gave up the name of “private inquiry agents,” and told him the whole history.")
    assert not doc._.quotes and not any(event.quoted for event in doc._.events)


def test_a_job_title_is_no_part_of_a_name(linker):
    doc = linker(
        "President of France Emmanuel Macron met Minister of Economy Richard Sulík. Macron spoke. Sulík nodded."
    )
    assert {one.name for one in doc._.characters if one.kind == "person"} == {"Emmanuel Macron", "Richard Sulík"}


def test_no_one_is_named_for_a_pronoun_and_talk_to_oneself_is_no_tie(linker):
    doc = linker(
        'They say that it rains, and they complain. We all know it, and we laugh. "How odd!" said Alice to herself.'
    )
    assert [one.name for one in doc._.characters] == ["Alice"] and not character_network(doc).edges
