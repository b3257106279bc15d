"""Which of two systems writes the more coherent stories, from the same prompts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy
from scipy import stats

from ..annotations.judgements import get_contradictions, get_story_coherence
from ..errors import InputError
from ..formats.sources import source_name
from ..formats.stories import Story
from ..pipeline.ending_scorer import EndingScorer
from .endings import score_stories
from .metrics import FORMAT
from .reports import table

_BREAKS_SHOWN = 3
_RATED_WORDS = 200
"""Coherence has been checked against people's ratings only on stories of up to about this length."""


def _pairing_keys(stories: Sequence[Story], path: Path) -> list[str]:
    """Each story's id. A document that has none is named for its file and line, and pairs by its position."""
    made_up = re.compile(rf"{re.escape(source_name(path))}:\d+")
    keys = [str(i if made_up.fullmatch(str(story.id)) else story.id) for i, story in enumerate(stories, 1)]
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        raise InputError.at(path, None, f"has the id {repeated[0]!r} twice. Give each story its own.")
    return keys


def paired(first: Sequence[Story], second: Sequence[Story], paths: Sequence[Path]) -> list[Story]:
    """The second file's stories, in the order of the first's ids."""
    sides = [dict(zip(_pairing_keys(side, path), side)) for side, path in zip((first, second), paths)]
    for side, other, path in zip(sides, reversed(sides), paths):
        if lacking := [key for key in other if key not in side]:
            problem = f"lacks {len(lacking):,} of the other file's ids, such as {lacking[0]!r}. Stories pair by id"
            raise InputError.at(path, None, f"{problem}, or by position where there is none.")
    return [sides[1][key] for key in sides[0]]


def _mean(values: numpy.ndarray) -> dict[str, Any]:
    """With Student's 95% interval."""
    mean, margin = float(values.mean()), float(stats.sem(values) * stats.t.ppf(0.975, len(values) - 1))
    return {"mean": mean, "ci95": [mean - margin, mean + margin]}


def _judged(scorer: EndingScorer, stories: Sequence[Story]) -> tuple[list[float | None], dict[str, Any]]:
    """Each story's coherence, and the contradictions of them all if those were looked for."""
    coherences, found = [], []
    for doc, story in zip(score_stories(scorer, [Story(story.id, story.story, []) for story in stories]), stories):
        coherences.append(get_story_coherence(doc))
        found += [{"id": story.id, **one.to_dict()} for one in get_contradictions(doc) or ()]
    return coherences, {"contradictions": sorted(found, key=lambda one: -one["score"])} if scorer.continuity else {}


def compare(scorer: EndingScorer, sides: Sequence[Sequence[Story]], names: Sequence[str]) -> dict[str, Any]:
    judged = [_judged(scorer, side) for side in sides]
    scores = numpy.array([coherences for coherences, _ in judged], float)
    is_kept = ~numpy.isnan(scores).any(axis=0)
    if is_kept.sum() < 2:
        raise InputError("A comparison needs two or more pairs of stories, each of two or more sentences.")
    scores, gains = scores[:, is_kept], (scores[0] - scores[1])[is_kept]
    words = numpy.array([[len(" ".join(story.parts).split()) for story in side] for side in sides])[:, is_kept]
    difference = _mean(gains)
    low, high = difference["ci95"] if words.mean(axis=1).max() <= _RATED_WORDS else (0, 0)
    return {
        "format": FORMAT,
        "scorer": scorer.weights_name,
        "n": len(gains),
        "systems": [
            {"file": name, **_mean(side), "wins": int((sign * gains > 0).sum()), "words": float(lengths.mean())}
            | breaks
            for name, side, sign, lengths, (_, breaks) in zip(names, scores, (1, -1), words, judged)
        ],
        "difference": difference["mean"],
        "ci95": difference["ci95"],
        "more_coherent": names[0] if low > 0 else names[1] if high < 0 else None,
        "left_out": [story.id for story, kept in zip(sides[0], is_kept) if not kept],
    }


def _breaks(system: dict[str, Any]) -> Iterator[str]:
    found = system["contradictions"]
    stories = len({one["id"] for one in found})
    yield f"\n{system['file']}: contradictions, {len(found):,}; stories with any, {stories:,}."
    for one in found[:_BREAKS_SHOWN]:
        earlier, later = (" ".join(place["text"].split()) for place in (one["earlier"], one))
        yield f"  {one['id']} ({one['score']:.2f})\n    Earlier: {earlier}\n    Later:   {later}"


def comparison_report(result: dict[str, Any]) -> str:
    rows = [
        [row["file"], "{:.3f} ({:.3f} to {:.3f})".format(row["mean"], *row["ci95"]), row["wins"], round(row["words"])]
        for row in result["systems"]
    ]
    lead = "{:+.3f} (95% interval {:+.3f} to {:+.3f})".format(result["difference"], *result["ci95"])
    verdict = f"{better} is more coherent." if (better := result["more_coherent"]) else "Neither is clearly better."
    if max(row["words"] for row in result["systems"]) > _RATED_WORDS:
        verdict = f"There is no verdict: past {_RATED_WORDS} words, plain wording can outweigh a story's faults."
    lines = [
        table(["Stories", "Coherence (95% interval)", "Pairs won", "Mean words"], rows, align=True),
        f"The first less the second, over {result['n']:,} pairs: {lead}. {verdict}",
    ]
    if left_out := result["left_out"]:
        lines.append(f"Left out, as a story has only one sentence: {', '.join(map(str, left_out))}.")
    return "\n".join([*lines, *(line for row in result["systems"] if "contradictions" in row for line in _breaks(row))])
