"""The default linker's grouping of names, on references that are made up, so that no network runs."""

import numpy
import pytest

from spacy_narrative.extraction.characters.aliases import find_bearers
from spacy_narrative.extraction.characters.cues import REACH
from spacy_narrative.extraction.characters.evidence import Evidence
from spacy_narrative.extraction.characters.names import Name
from spacy_narrative.extraction.characters.references import Reference

SEXES = {"m": [0.9, 0.05, 0.05], "f": [0.05, 0.9, 0.05], None: [0.45, 0.45, 0.1]}


def groups(sentences, same=-4.0, sexes=None):
    """Each sentence is its names, with "+" between them. `same` is the pair scorer's logit for every pair."""
    uses = [(number, label) for number, sentence in enumerate(sentences) for label in sentence.split(" + ")]
    references = [
        Reference("name", i, i, i + 1, number, 0, -1, i, label=label, name=Name.parse(label.split()))
        for i, (number, label) in enumerate(uses)
    ]
    beliefs = [SEXES[(sexes or {}).get(reference.label, reference.name.gender)] for reference in references]
    kinds, antecedents = numpy.tile([0.0, 1, 0, 0], (len(uses), 1)), numpy.zeros((len(uses), 1 + REACH))
    evidence = Evidence(
        references, [], [()], kinds, numpy.array(beliefs), antecedents, numpy.full((len(uses), REACH), same)
    )
    return {frozenset(uses[row][1] for row in bearer.rows) for bearer in find_bearers(evidence).values()}


def as_sets(text):
    return {frozenset(group.split(", ")) for group in text.split(" | ")}


@pytest.mark.parametrize(
    "expected",
    [
        "Sherlock Holmes, Mr. Holmes, Holmes, Sherlock",
        "Mr. Bennet, Bennet | Mrs. Bennet | Elizabeth Bennet, Elizabeth, Lizzy | Jane Bennet, Jane",
        "Dr. Grey, Mr. Grey | Miss Grey | Mrs. Grey",
        "Sir Walter Elliot, Sir Walter | William Walter Elliot | Anne Elliot, Anne",
        "John Henry Watson, John Watson, J. Watson | Mary Watson",
        "Captain Eldridge, Captain | Miss Eldridge",
        "Tom Reed | Tom Baker",
        "World Health Organization, WHO",
    ],
)
def test_forms_of_a_name_in_either_order(expected):
    labels = expected.replace(" | ", ", ").split(", ") * 3
    assert groups(labels) == groups(labels[::-1]) == as_sets(expected)


def test_names_that_share_sentences_are_two_people():
    assert groups(["Mr. Oakes", "Oakes"] * 5) == as_sets("Mr. Oakes, Oakes")
    assert groups(["Mr. Oakes + Oakes"] * 5) == as_sets("Mr. Oakes | Oakes")


def test_a_bare_surname_is_a_mans_unless_it_is_taken_for_a_womans():
    labels = ["Mrs. Thorne", "Mr. Thorne", "Thorne"] * 10
    assert groups(labels) == as_sets("Mr. Thorne, Thorne | Mrs. Thorne")
    assert groups(labels, sexes={"Thorne": "f"}) == as_sets("Mr. Thorne | Mrs. Thorne, Thorne")


def test_a_narrator_who_keeps_to_two_forms_means_two_people():
    assert groups(["Tom Harker", *["Tom", "Mr. Harker"] * 3]) == as_sets("Tom Harker, Tom, Mr. Harker")
    assert groups(["Tom Harker", *["Tom", "Mr. Harker"] * 30]) == as_sets("Tom Harker, Tom | Mr. Harker")


def test_unlike_names_are_joined_only_if_the_pair_scorer_keeps_linking_them():
    labels = ["Quillon", "Quillon", "Sparrow"] * 6
    assert groups(labels) == as_sets("Quillon | Sparrow")
    assert groups(labels, same=4.0) == as_sets("Quillon, Sparrow")
