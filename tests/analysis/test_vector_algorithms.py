import numpy
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from spacy_narrative.analysis import nearest
from spacy_narrative.analysis.alignment import Side, matched_rows
from spacy_narrative.analysis.clustering import average_link
from spacy_narrative.evaluation.collections import b_cubed
from spacy_narrative.formats.collection import CollectionData, Segment

seeds = st.integers(0, 10_000)


def vectors(seed, count, width):
    return normalize(numpy.random.default_rng(seed).normal(size=(count, width))).astype("float32")


@given(seeds, st.integers(2, 80), st.floats(0.05, 0.9))
def test_average_link_equals_scipys(seed, count, least):
    rows = vectors(seed, count, 4)
    expected = fcluster(linkage(rows, "average", "cosine"), 1 - least, "distance")
    assert adjusted_rand_score(average_link(rows, least), expected) == 1


@given(seeds, st.integers(0, 5), st.integers(1, 9))
def test_copies_cluster_together(seed, count, copies):
    labels = average_link(numpy.repeat(vectors(seed, count + 1, 64)[:count], copies, axis=0), 0.9)
    assert labels.tolist() == numpy.repeat(range(count), copies).tolist()


@given(seeds, st.integers(8, 60), st.data())
def test_an_excerpt_aligns_to_its_place(seed, count, data):
    rows, start = vectors(seed, count, 256), data.draw(st.integers(0, count - 5))
    sides = (Side(own, numpy.arange(len(own)), [""] * len(own)) for own in (rows, rows[start : start + 5]))
    left, right, *_ = matched_rows(*sides)
    assert (left.tolist(), right.tolist()) == (list(range(start, start + 5)), list(range(5)))


def test_the_first_pass_keeps_the_nearest(monkeypatch):
    monkeypatch.setattr(nearest, "EXACT_UP_TO", 0)
    rows = vectors(0, 6000, 300).astype("float16")
    exact = CollectionData(segments=(Segment(vectors=rows[:2500]), Segment(vectors=rows[2500:])))
    assert len((sketched := nearest.with_sketch(exact)).sketch) == 6000
    for allowed in (None, numpy.arange(0, 6000, 2)):
        found, wanted = (nearest.nearest_events(data, rows[10], 10, allowed)[0] for data in (sketched, exact))
        assert found.tolist() == wanted.tolist()


def test_b_cubed_counts_an_event_in_no_step_alone():
    types = {(0, 0): "a", (1, 0): "a", (2, 0): "a", (2, 5): "b"}
    precision, recall = (1 + 1 + 1 + 1) / 4, (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4
    assert numpy.isclose(b_cubed(types, {(0, 0): 7, (1, 0): 7})["f1"], 2 * precision * recall / (precision + recall))
