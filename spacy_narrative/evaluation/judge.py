"""A scorer under measurement. It keeps each score on disk, so that a run which is stopped goes on where it was."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import spacy
from spacy.util import minibatch

from ..formats.stories import Story
from ..models.contract import Choice
from ..pipeline.continuity import SentenceScores
from ..pipeline.ending_scorer import EndingScorer, story_coherence
from ..pipeline.loading import load_scorer
from .endings import is_right, story_docs

UNTRAINED = "untrained"
_CACHE = Path("cache/judged")


def _untrained(precision: str | None) -> EndingScorer:
    """The default's inference model as its authors published it."""
    config = {"model": {"@architectures": "spacy_narrative.Entailment.v3"}, "precision": precision}
    scorer: Any = spacy.blank("en").add_pipe("ending_scorer", config=config)
    scorer.initialize()
    assert isinstance(scorer, EndingScorer)
    return scorer


class Judge:
    def __init__(self, weights: str, precision: str | None = None) -> None:
        self.scorer = _untrained(precision) if weights == UNTRAINED else load_scorer(weights, precision=precision)
        self.precision = self.scorer.loaded().precision
        name = UNTRAINED if weights == UNTRAINED else self.scorer.weights().digest()
        self._file = _CACHE / f"{name}-{self.precision}.jsonl"
        self._known = dict(map(json.loads, self._file.read_text().splitlines())) if self._file.exists() else {}

    def scores(self, choices: Sequence[Choice]) -> list[numpy.ndarray]:
        model = json.dumps(self.scorer.built.config, sort_keys=True)
        keys = [hashlib.sha256(ascii((model, one.story, one.endings)).encode()).hexdigest()[:20] for one in choices]
        _CACHE.mkdir(parents=True, exist_ok=True)
        for batch in minibatch({key: one for key, one in zip(keys, choices) if key not in self._known}.items(), 32):
            scores = self.scorer.scores([choice for _, choice in batch])
            self._known |= (new := {key: rows.tolist() for (key, _), rows in zip(batch, scores)})
            with self._file.open("a") as file:
                file.write("".join(json.dumps(pair) + "\n" for pair in new.items()))
        return [numpy.array(self._known[key]) for key in keys]

    def choices(self, stories: Sequence[Story]) -> list[Choice]:
        return self.scorer.choices(story_docs(self.scorer, stories))

    def logits(self, stories: Sequence[Story]) -> list[numpy.ndarray]:
        return [rows[:, 0] for rows in self.scores(self.choices(stories))]

    def conflicts(self, stories: Sequence[Story]) -> numpy.ndarray:
        """Of each story's first ending."""
        return numpy.array([rows[0, 1] for rows in self.scores(self.choices(stories))])

    def outcomes(self, stories: Sequence[Story]) -> list[bool]:
        return list(map(is_right, stories, self.logits(stories)))

    def sentence_scores(self, sentences: list[str]) -> list[SentenceScores]:
        """Each sentence after the first."""
        [choice] = self.choices([Story(0, sentences, [])])
        steps = list(self.scorer.built.next_sentences(choice.story))
        return [SentenceScores(*step, rows[0]) for step, rows in zip(steps, self.scores([one for _, one in steps]))]

    def coherence(self, sentences: list[str]) -> float:
        fits = numpy.array([one.scores[0] for one in self.sentence_scores(sentences)])
        return story_coherence(self.scorer.plausibility(fits)) or 0.0
