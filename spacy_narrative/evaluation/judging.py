"""A scorer as a judge, on what people wrote and rated: choices, endings alone, whole stories and long ones."""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy
import spacy
from scipy import stats
from spacy.util import minibatch
from tqdm import tqdm

from ..datasets import judged, locate
from ..formats.documents import read_documents
from ..formats.stories import Story
from ..pipeline.ending_scorer import EndingScorer, story_coherence
from ..pipeline.loading import load_scorer
from . import metrics
from .endings import is_right, story_docs

UNTRAINED = "untrained"
_CACHE = Path("cache/judged")
_LONG_WORDS, _LONG_STORIES, _PARAGRAPH_WORDS = 3000, 100, 150


class Judge:
    """Keeps each score on disk, so that a run which is stopped goes on where it was."""

    def __init__(self, weights: str, limit: int | None, precision: str = "float32") -> None:
        self.scorer, self.limit = _untrained() if weights == UNTRAINED else load_scorer(weights), limit
        self.scorer.dense_precision = precision
        self._file = _CACHE / f"{self.scorer.weights().digest()}-{precision}.jsonl"
        self._known = dict(map(json.loads, self._file.read_text().splitlines())) if self._file.exists() else {}

    def logits(self, stories: Sequence[Story]) -> list[numpy.ndarray]:
        model = json.dumps(self.scorer.built.config, sort_keys=True)
        keys = [hashlib.sha256(ascii((model, s.story, s.endings)).encode()).hexdigest()[:20] for s in stories]
        missing = [pair for pair in zip(keys, stories) if pair[0] not in self._known]
        _CACHE.mkdir(parents=True, exist_ok=True)
        for batch in minibatch(tqdm(missing, unit=" stories", disable=not missing, mininterval=10), 16):
            scores = self.scorer.logits(self.scorer.choices(story_docs(self.scorer, [story for _, story in batch])))
            self._known |= (new := {key: logits.tolist() for (key, _), logits in zip(batch, scores)})
            with self._file.open("a") as file:
                file.write("".join(json.dumps(pair) + "\n" for pair in new.items()))
        return [numpy.array(self._known[key]) for key in keys]

    def outcomes(self, stories: Sequence[Story]) -> list[bool]:
        return list(map(is_right, stories, self.logits(stories)))


def _untrained() -> EndingScorer:
    """The inference model as its authors published it."""
    config = {"model": {"@architectures": "spacy_narrative.Entailment.v2"}}
    scorer: Any = spacy.blank("en").add_pipe("ending_scorer", config=config)
    scorer.initialize()
    assert isinstance(scorer, EndingScorer)
    return scorer


def _cloze_test() -> list[Story]:
    return locate.official("2016 test", locate.find_story_cloze())


def _cloze(judge: Judge) -> dict[str, Any]:
    stories = _cloze_test()[: judge.limit]
    pairs = numpy.array(
        [logits[:: 1 - 2 * (story.label or 0)] for logits, story in zip(judge.logits(stories), stories)]
    )

    def area(rows: numpy.ndarray) -> float:
        return float(stats.mannwhitneyu(rows[:, 0], rows[:, 1]).statistic / len(rows) ** 2)

    alone = judge.scorer.plausibility(pairs).ravel()
    error = metrics.calibration_error(alone.tolist(), [True, False] * len(pairs))
    return {
        "cloze": metrics.accuracy(judge.outcomes(stories)),
        "plausibility": {**metrics.bootstrapped("value", area, pairs), "calibration_error": error},
    }


def _codah(judge: Judge) -> dict[str, Any]:
    stories = judged.read_codah(locate.find("codah/full_data.tsv"))["test"]
    return {"codah": metrics.accuracy(judge.outcomes(stories[: judge.limit]))}


def _pasta(judge: Judge) -> dict[str, Any]:
    outcomes = judge.outcomes(judged.read_pasta(locate.find("pasta/val_data.jsonl"))[: judge.limit and 2 * judge.limit])
    return {"pasta": metrics.accuracy([a and b for a, b in zip(outcomes[::2], outcomes[1::2])])}


def sentence_logits(judge: Judge, stories: Sequence[judged.Rated]) -> list[numpy.ndarray]:
    steps = [
        Story(story.id, story.sentences[:i], [story.sentences[i]])
        for story in stories
        for i in range(1, len(story.sentences))
    ]
    ends = numpy.cumsum([len(story.sentences) - 1 for story in stories])
    return numpy.split(numpy.concatenate(judge.logits(steps)), ends[:-1])


def _union(judge: Judge) -> dict[str, Any]:
    """Every other story serves to choose settings, and these to report."""
    stories = [story for story in judged.read_union(locate.find("union/ant_data.txt"))[1::2] if story.sentences[1:]]
    scores = [story_coherence(judge.scorer.plausibility(logits)) for logits in sentence_logits(judge, stories)]
    rows = numpy.array(
        [(story.rating, score, len(" ".join(story.sentences).split())) for story, score in zip(stories, scores)]
    )

    def correlation(rows: numpy.ndarray, column: int = 1) -> float:
        return float(numpy.corrcoef(rows[:, 0], rows[:, column])[0, 1])

    def beyond_length(rows: numpy.ndarray) -> float:
        slopes, intercepts = numpy.polyfit(rows[:, 2], rows[:, :2], 1)
        return correlation(rows[:, :2] - rows[:, 2:] * slopes - intercepts)

    return {
        "coherence": metrics.bootstrapped("value", correlation, rows),
        "coherence_beyond_length": metrics.bootstrapped("value", beyond_length, rows),
        "length": metrics.bootstrapped("value", lambda rows: correlation(rows, 2), rows),
    }


def _texts(name: str) -> list[list[str]]:
    texts = [judged.split_sentences(" ".join(doc.text.split())) for doc in read_documents([locate.find(name)])]
    return random.Random(0).sample(texts, len(texts))


def buried(stories: Sequence[Story]) -> list[Story]:
    """Each story as the first paragraph of 3,000 words of tales, or of film plots. Its endings come after all."""
    sources = [iter(_texts(f"documents/{name}.jsonl")) for name in ("fairy_tales", "movie_plots")]
    long = []
    for i, story in enumerate(stories):
        sentences, words = list(story.parts), 0
        while words < _LONG_WORDS:
            for sentence in next(sources[i % 2]):
                sentences += [sentence] * (words < _LONG_WORDS)
                words += len(sentence.split())
        long.append(replace(story, story=sentences))
    return long


def _long(judge: Judge) -> dict[str, Any]:
    count = min(_LONG_STORIES, judge.limit or _LONG_STORIES)
    texts = [
        text
        for pair in zip(_texts("documents/fairy_tales.jsonl"), _texts("documents/movie_plots.jsonl"))
        for text in pair
        if len(text) > 20 and len(" ".join(text[-3:] + text[3:6]).split()) < 2 * _PARAGRAPH_WORDS
    ]
    # An earlier passage of the same text has the same names and style, but what it tells is long past.
    endings = [
        Story(i, text[:3] + text[6:-3], [" ".join(text[-3:]), " ".join(text[3:6])], 0) for i, text in enumerate(texts)
    ]
    return {
        "buried": metrics.accuracy(judge.outcomes(buried(_cloze_test()[:count]))),
        "paragraphs": metrics.accuracy(judge.outcomes(endings[: count // 2])),
    }


MEASURES = {"cloze": _cloze, "codah": _codah, "pasta": _pasta, "union": _union, "long": _long}


def evaluate_judge(weights: str, measures: Sequence[str], limit: int | None, precision: str) -> dict[str, Any]:
    judge = Judge(weights, limit, precision)
    figures = {key: figure for name in measures for key, figure in MEASURES[name](judge).items()}
    return {"precision": precision, **figures}
