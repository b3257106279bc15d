"""Whether a judge finds a hole that was planted in a whole story, and leaves the sound story alone."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
from sklearn.linear_model import LogisticRegression

from ..datasets.holes import Holed, Text, read_planted, read_texts
from ..errors import ModelError
from ..formats.stories import Story
from ..models.weights import Weights
from ..pipeline.continuity import blamed
from . import metrics
from .judge import Judge

_MOST_WORDS = 560
_OWN_SENTENCES = 4


def planted_sample(split: str) -> list[Holed]:
    """One hole for each tale or plot, which is cut to its opening if it is long."""
    planted, sample = read_planted(read_texts(split)), {}
    for holed in random.Random(0).sample(planted, len(planted)):
        words = numpy.cumsum([len(sentence.split()) for sentence in holed.sentences])
        count = max(holed.at + 1, int((words <= _MOST_WORDS).sum()))
        sample[holed.id] = holed._replace(sentences=holed.sentences[:count])
    return list(sample.values())


def conflicts(judge: Judge, sentences: list[str]) -> numpy.ndarray:
    """Of each sentence after the first. A model that gives only a fit is taken to mean its opposite."""
    return numpy.array(
        [one.scores[1] if len(one.scores) > 1 else -one.scores[0] for one in judge.sentence_scores(sentences)]
    )


def measure_holes(judge: Judge, stories: Sequence[Holed]) -> dict[str, Any]:
    calibration = judge.scorer.meta.get("continuity")
    outcomes: dict[str, list[bool]] = {}
    for story in stories:
        sound, broken, place = conflicts(judge, story.sentences), conflicts(judge, story.broken), story.at - 1
        found = {
            "hole_lowers_coherence": judge.coherence(story.broken) < judge.coherence(story.sentences),
            "hole_ranks_first": broken.argmax() == place,
        }
        if calibration:
            found["hole_first"] = broken.argmax() == place and broken[place] > calibration["threshold"]
            found["sound_has_none"] = sound.max() <= calibration["threshold"]
            if found["hole_first"]:
                found["earlier_named"] = (
                    blamed(judge.sentence_scores(story.broken)[place], judge.scores) == story.earlier
                )
        for name, outcome in found.items():
            outcomes.setdefault(name, []).append(bool(outcome))
    return {name: metrics.accuracy(each) for name, each in outcomes.items()}


def novel_conflicts(judge: Judge, scenes: list[Text]) -> dict[str, numpy.ndarray]:
    """Of the holes, of their twins, and of the author's own last sentences in each scene."""
    planted = read_planted(scenes)
    places = {
        "holes": [(holed.broken, holed.at) for holed in planted],
        "twins": [(holed.sentences, holed.at) for holed in planted],
        "sentences": [(scene.sentences, -back) for scene in scenes for back in range(1, _OWN_SENTENCES + 1)],
    }
    return {
        name: judge.conflicts([Story(0, sentences[:at], [sentences[at]]) for sentences, at in each])
        for name, each in places.items()
    }


def measure_novels(judge: Judge, scenes: list[Text]) -> dict[str, Any]:
    """The share of each kind that is reported. A judge with no threshold reports nothing, and has no figures."""
    if not (calibration := judge.scorer.meta.get("continuity")):
        return {}
    return {
        f"novel_{name}_reported": metrics.accuracy((values > calibration["threshold"]).tolist())
        for name, values in novel_conflicts(judge, scenes).items()
    }


def calibrate_continuity(weights: Path, stories: Sequence[Holed], left_alone: float) -> float:
    """Fit the threshold to the sound stories, and the score to all their sentences and the holes (Platt 1999).

    `left_alone` is the share of sound stories that are to have no contradiction.
    """
    judge = Judge(str(weights))
    if not judge.scorer.built.finds_conflicts:
        raise ModelError(f"{weights} cannot learn to find contradictions. Train with configs/judge.cfg.")
    sound = [conflicts(judge, story.sentences) for story in stories]
    holes = numpy.array([conflicts(judge, story.broken[: story.at + 1])[-1] for story in stories])
    values = numpy.concatenate([holes, *sound])
    line = LogisticRegression().fit(values[:, None], numpy.arange(len(values)) < len(holes))
    threshold = float(numpy.quantile([each.max() for each in sound], left_alone))
    fitted = {"threshold": threshold, "slope": line.coef_.item(), "intercept": line.intercept_.item()}
    stored = Weights.from_disk(weights)
    stored.meta["continuity"] = {name: round(value, 4) for name, value in fitted.items()}
    stored.to_disk(weights)
    return threshold
