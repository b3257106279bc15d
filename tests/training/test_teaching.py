import numpy

from spacy_narrative.formats.stories import Story, read_stories, write_stories
from spacy_narrative.training.teaching import false_alarm_mix


def test_the_most_alarming_sound_sentences_join_the_mix_and_pairs_stay_together(tmp_path):
    sound = [Story(i, ["It rained."], [f"Bo ran {i} miles."], 0, None, False) for i in range(25)]
    pairs = [Story(f"{i}-{side}", ["Al fell."], [f"Up {i}.", f"Down {i}."], side) for i in range(9) for side in (0, 1)]
    write_stories(tmp_path / "sound.jsonl", sound)
    write_stories(tmp_path / "continuity.jsonl", pairs)

    def conflicts(stories):
        return numpy.array([-abs(story.id - 7) for story in stories])

    assert false_alarm_mix(conflicts, tmp_path, tmp_path / "mix.jsonl") == 3
    mix = read_stories(tmp_path / "mix.jsonl")
    assert sorted((story for story in mix if story in sound), key=sound.index) == sound[6:9] and len(mix) == 21
    assert [mix[mix.index(first) + 1] for first in pairs[::2]] == pairs[1::2]
