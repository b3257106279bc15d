import numpy
import pytest
from scipy.sparse import csr_array

from spacy_narrative.analysis.schemas import tellers, told_together


@pytest.mark.parametrize("seed", range(3))
def test_common_steps_that_meet_only_in_long_stories_form_no_schema(seed):
    rng = numpy.random.default_rng(seed)
    rates = numpy.where(numpy.arange(4000) < 400, 0.35, 0.02)
    has = rng.random((150, 4000)) < rates
    has[:3] |= rng.random(4000) < 0.05
    groups = told_together(csr_array(has.astype(numpy.float32)), 3)
    assert [sorted(group) for group in groups] == [[0, 1, 2]]


def test_a_script_whose_stories_each_skip_most_steps_stays_whole():
    rng = numpy.random.default_rng(0)
    has = (rng.random((40, 200)) < 0.3) & (numpy.arange(40)[:, None] // 20 == numpy.arange(200) // 100)
    groups = told_together(csr_array(has.astype(numpy.float32)), 3)
    assert sorted(sorted(group) for group in groups) == [list(range(20)), list(range(20, 40))]


def test_a_long_story_with_a_few_of_the_steps_does_not_tell_the_schema():
    has = numpy.random.default_rng(0).random((300, 60)) < numpy.where(numpy.arange(60) < 50, 0.03, 0.6)
    has[:8] = False
    has[:8, :5] = has[:2, 50:] = True
    steps, stories = tellers(csr_array(has.astype(numpy.float32)), numpy.arange(8), 3)
    assert sorted(stories) == list(range(5)) and set(range(2, 8)) <= set(steps)
