from conftest import pipeline

from spacy_narrative.visualize.data import page_data
from spacy_narrative.visualize.decisions import Decisions


def test_the_most_alike_come_from_other_sentences():
    nlp = pipeline("recontextualizer")

    def alike(text):
        doc = nlp(text)
        events = page_data(doc, doc._.events, Decisions(doc), [0])["events"]
        return [[index for index, _ in own["similar"]] for own in events]

    assert alike("Mary opened the gate and shut it. John sang.")[:2] == [[2], [2]]
    assert alike("Mary opened the gate and shut it.") == [[], []]
