import numpy
import pytest
from scipy.sparse import csr_array

from spacy_narrative.analysis.schemas import told_together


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
