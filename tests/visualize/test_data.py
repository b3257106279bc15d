from conftest import pipeline

from spacy_narrative.visualize.data import page_data


def test_the_most_alike_come_from_other_sentences():
    nlp = pipeline("recontextualizer")

    def alike(text):
        doc = nlp(text)
        return [[index for index, _ in own["similar"]] for own in page_data(doc, list(doc._.events))["events"]]

    assert alike("Mary opened the gate and shut it. John sang.")[:2] == [[2], [2]]
    assert alike("Mary opened the gate and shut it.") == [[], []]
