import random
from itertools import islice

from spacy_narrative.training.judge_data import _endless


def test_each_item_comes_once_before_any_comes_again_and_no_items_end_at_once():
    drawn = list(islice(_endless("abc", str.upper, random.Random(0)), 6))
    assert sorted(drawn[:3]) == sorted(drawn[3:]) == ["A", "B", "C"]
    assert list(_endless([], str.upper, random.Random(0))) == []
