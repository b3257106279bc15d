from collections import Counter

import pytest
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam

from spacy_narrative.extraction.characters.names import Name, group_names


def chains(doc):
    return {c.name: [f"{role} {e.lemma}" for e, role in zip(c.events, c.roles)] for c in doc._.characters}


def test_a_joint_event_is_in_both_chains(linker):
    assert chains(linker("Imre and Paloma carried the piano.")) == {
        "Imre": ["agent carry"],
        "Paloma": ["agent carry"],
    }


@pytest.mark.slow
def test_a_far_mention_is_the_same_character(linker):
    doc = linker("Edda left home. " + "The snow fell. " * 1900 + "Edda returned. Jonas greeted Edda.")
    assert chains(doc) == {"Edda": ["agent leave", "agent return", "patient greet"], "Jonas": ["agent greet"]}


def test_pronouns_follow_gender_and_places_are_not_people(linker):
    assert chains(linker("Mr. Bennet teased Mrs. Bennet in London. She scolded him.")) == {
        "Mr. Bennet": ["agent tease", "patient scold"],
        "Mrs. Bennet": ["patient tease", "agent scold"],
    }


def test_i_is_the_narrator_or_the_speaker(linker):
    assert chains(linker('I opened the door.\n\n"I sold the horse," said Mary.')) == {
        "narrator": ["agent open"],
        "Mary": ["agent sell", "agent say"],
    }


def test_someone_unnamed_counts_once_referred_to_again(linker):
    assert chains(linker("A princess met a farmer. She laughed.")) == {"the princess": ["agent meet", "agent laugh"]}


@pytest.mark.parametrize("weights", ["linker", "characters"])
def test_given_coreference_is_followed(parser, linker, weights):
    doc, pipe = (
        parser("Anna met Mary. She smiled."),
        linker.create_pipe("character_linker", config={"pretrained": weights}),
    )
    for name, i in (("Anna", 0), ("Mary", 2)):
        doc.spans["coref_clusters_1"] = [doc[i : i + 1], doc[4:5]]
        assert "agent smile" in chains(pipe(doc))[name]


def with_clusters(parser, text, *clusters):
    """Each cluster is the words of its mentions, which are sought one after another."""
    doc = parser(text)
    for number, mentions in enumerate(clusters):
        spans, start = [], 0
        for words in mentions:
            spans.append(doc.char_span(start := text.index(words, start), start := start + len(words)))
        doc.spans[f"coref_clusters_{number}"] = spans
    return doc


def test_clusters_anchor_the_default_linker_which_does_the_rest(parser, linker):
    text = '"Where is the key?" asked Ida.\n\n"In the barn," said Joel.\n\n"Is it safe?"\n\nThen Mr. Pike left.'
    doc = linker.get_pipe("character_linker")(with_clusters(parser, text, ["Joel", "Mr. Pike"], ["the key", "it"]))
    assert [set(character.aliases) for character in doc._.characters] == [{"Ida"}, {"Joel", "Mr. Pike"}]
    assert [quote.speaker.name for quote in doc._.quotes] == ["Ida", "Mr. Pike", "Ida"]


def test_a_cluster_with_no_name_is_a_character(parser, linker):
    doc = with_clusters(parser, "A sailor met a farmer. He laughed. He sang.", ["a farmer", "He", "He"])
    assert chains(linker.get_pipe("character_linker")(doc))["the farmer"] == [
        "patient meet",
        "agent laugh",
        "agent sing",
    ]


def test_the_default_linker_learns_from_a_users_clusters(parser):
    pipe = parser.create_pipe("character_linker")
    reference = with_clusters(parser, "Anna met Mary. She smiled.", ["Anna"], ["Mary", "She"])
    examples, optimizer = [Example(parser(reference.text), reference)], Adam(0.002)
    for _ in range(8):
        pipe.update(examples, sgd=optimizer)
    assert "agent smile" in chains(pipe(parser(reference.text)))["Mary"]


@pytest.fixture
def fastcoref():
    Doc.set_extension("coref_clusters", default=None)
    yield
    Doc.remove_extension("coref_clusters")


@pytest.mark.parametrize("name, offsets", [("Anna", (0, 4)), ("Mary", (9, 13))])
def test_fastcorefs_clusters_are_followed(parser, linker, fastcoref, name, offsets):
    doc = parser("Anna met Mary. She smiled.")
    doc._.coref_clusters = [[offsets, (15, 18)]]
    assert "agent smile" in chains(linker.get_pipe("character_linker")(doc))[name]


def test_a_plural_cluster_swallows_no_one(parser, linker):
    doc = parser("Anna and Tom arrived. They ate. Anna left.")
    doc.spans["coref_clusters_1"] = [doc[0:3], doc[5:6]]
    doc.spans["coref_clusters_2"] = [doc[0:1], doc[8:9]]
    found = chains(linker.get_pipe("character_linker")(doc))
    assert (found["Anna"], found["Tom"]) == (
        ["agent arrive", "agent eat", "agent leave"],
        ["agent arrive", "agent eat"],
    )


@pytest.mark.parametrize(
    "groups",
    [
        [["Sherlock Holmes", "Mr. Holmes", "Holmes", "Sherlock"]],
        [["Mr. Bennet", "Bennet"], ["Mrs. Bennet"], ["Elizabeth Bennet", "Elizabeth"], ["Jane Bennet"]],
        [["Captain Eldridge", "Captain"], ["Miss Eldridge"]],
        [["Sir Walter Elliot", "Sir Walter"], ["William Walter Elliot"], ["Lady Elliot"], ["Anne Elliot"]],
    ],
)
def test_forms_of_a_name(groups):
    names = {form: Name.parse(form.split()) for group in groups for form in group}
    found = group_names(Counter(names.values()), {})
    assert [len({found[names[form]] for form in group}) for group in groups] == [1] * len(groups)
    assert len(set(found.values())) == len(groups)
