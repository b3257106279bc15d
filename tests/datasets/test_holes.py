import json
import random

import pytest
from conftest import ROOT

from spacy_narrative.datasets import holes
from spacy_narrative.formats.stories import Story


@pytest.fixture(autouse=True)
def in_the_project(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_sides_of_a_fork_differ_in_the_fact_and_swap_their_sentences():
    train, dev = (holes.read_forks(split, random.Random(0)) for split in ("train", "dev"))
    assert len(train) > 800 and not {left.id for left, _ in train} & {left.id for left, _ in dev}
    for left, right in train + dev:
        differing = [i for i, pair in enumerate(zip(left.sentences, right.sentences)) if len(set(pair)) > 1]
        assert differing == [left.earlier, left.at] and "||" not in " ".join(left.sentences)
        assert (left.hole, right.hole) == (right.sentences[right.at], left.sentences[left.at])


def test_a_flipped_pair_has_two_stories_and_two_right_endings():
    for first, second in holes.read_flips():
        assert first.story != second.story and first.endings == second.endings and (first.label, second.label) == (0, 1)


def test_a_rewrite_is_made_from_its_edits_and_the_users_own_copy_of_the_story(saved, monkeypatch):
    edits = [[0, 1, 2, "could not stand"], [0, 3, 3, "at all"], [2, 1, 3, "left."]]
    rows = [{"id": "a", "edits": edits}, {"id": "not in this copy", "edits": edits}]
    monkeypatch.setattr(holes, "ASSETS", saved("\n".join(map(json.dumps, rows)), "rewrites.jsonl").parent)
    [(original, rewrite)] = holes.read_rewrites([Story("a", ["Al loved jazz", "A band came."], ["He stayed late."])])
    assert original.story == ["Al loved jazz", "A band came."] and original.endings[original.label] == "He stayed late."
    assert rewrite.story == ["Al could not stand jazz at all", "A band came."]
    assert rewrite.endings == original.endings and rewrite.endings[rewrite.label] == "He left."


def test_a_file_of_plot_holes(saved):
    row = {"id": "a", "story": "It rained. Bo died. We wept. Bo sang. We left.", "hole": "Bo sang."}
    [story] = holes.read_plot_holes(saved(json.dumps(row | {"earlier": "Bo died.", "mended": "Al sang."})))
    assert " ".join(story.broken) == row["story"]
    assert (story.sentences[story.earlier], story.sentences[story.at]) == ("Bo died.", "Al sang.")


@pytest.mark.slow
def test_planted_holes_find_their_places(data):
    planted = holes.read_planted(holes.read_texts("dev"))
    assert len(planted) > 100 and all(story.earlier < story.at for story in planted)


@pytest.mark.slow
def test_each_hole_in_a_novel_finds_its_place(data):
    scenes = holes.read_novel_scenes("dev")
    assert len(holes.read_planted(scenes)) == 2 * len(scenes) == 48
