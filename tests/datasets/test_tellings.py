import numpy
import pytest

from spacy_narrative.datasets.overlap import apart_from
from spacy_narrative.datasets.tellings import Folktale, read_fable_pairs, read_inscript
from spacy_narrative.errors import InputError
from spacy_narrative.evaluation.tellings import Embedded, event_type, fable_event, tale_type
from spacy_narrative.formats.documents import Document

STORY = "▁I _ _ O no _\n▁sc _ _ #ScrEv_wash yes _\nrubbed _ _ #ScrEv_wash no _\n▁and _ _ #ScrEv_other single _\n"
END = "<end_of_story>\n"
FABLE = """sent1,sent2,manual_alignments
A fox ran.,It ate.,"[(0, 1)]"
It ate.,A fox fled.,"[(1, 0)]"
So be it.,,"[(2, -1)]"
"""


def test_inscript_gives_words_and_the_types_of_heads(tmp_path):
    (file := tmp_path / "data_val/bath_inscript").parent.mkdir()
    file.write_text(2 * (STORY + END), encoding="utf-8")
    stories = read_inscript(tmp_path)
    assert [(story.text, story.types) for story in stories] == 2 * [("I scrubbed and", {2: "wash"})]
    stories[1].types[11] = "dry"
    texts = [Embedded([2], numpy.array([[1.0, 0]])), Embedded([2, 11], numpy.array([[1.0, 1], [1, 0.1]]))]
    assert [outcome.is_right for outcome in event_type(stories, texts, within_scenario=True)] == [False, True, False]
    file.write_text(STORY, encoding="utf-8")
    with pytest.raises(InputError, match="stops before"):
        read_inscript(tmp_path)


def test_fable_events_count_only_in_linked_sentences(tmp_path):
    (tmp_path / "fox_1.csv").write_text(FABLE)
    [pair] = read_fable_pairs(tmp_path)
    assert (pair.links, pair.right.starts) == ({(0, 1), (1, 0)}, [0, 8])
    left, right = Embedded([6, 14, 22], numpy.array([[0.0, 1], [0, 1], [1, 0]])), Embedded([3, 14], numpy.eye(2))
    assert [outcome.is_right for outcome in fable_event([pair], [left, right])] == [True, False]


def test_a_tale_is_not_its_own_neighbour():
    tales = [Folktale("", kind, False) for kind in "aab"]
    outcomes = tale_type(tales, numpy.array([[1, 0], [1, 0.1], [0, 1]]))
    assert [outcome.is_right for outcome in outcomes] == [True, True, False]


def test_a_reprint_of_a_measured_tale_is_not_trained_on():
    measured = "Once upon a time there was a poor miller who had a daughter."
    documents = [
        Document("reprint", f"The Miller.\n{measured.upper()}"),
        Document("other", "Once upon a time, a king."),
    ]
    assert [document.id for document in apart_from(documents, [measured])] == ["other"]
