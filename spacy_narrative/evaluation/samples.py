"""The accuracy of a reading, from a random sample that a person has checked."""

import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ..errors import InputError, NarrativeWarning
from ..extraction.characters.casting import alias_key
from ..formats.corrections import MENTION, SPEAKER, Source, answer_in, kind_in, list_in, tables_in
from ..formats.rows import FileRow, cell_text
from .metrics import FORMAT, Figure, accuracy

_WORDING = {SPEAKER: ("quotations", "speaker"), MENTION: ("mentions", "character")}


@dataclass(frozen=True)
class SampleAccuracy:
    """`str` gives a sentence for a paper.

    Each figure has `accuracy`, `n`, Wilson's `ci95`, the `population`, and how many were `unanswered`.
    """

    speakers: Figure | None
    mentions: Figure | None

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "speakers": self.speakers, "mentions": self.mentions}

    def __str__(self) -> str:
        figures = {kind: figure for kind, figure in ((SPEAKER, self.speakers), (MENTION, self.mentions)) if figure}
        sizes, shares, gaps = [], [], []
        for kind, figure in figures.items():
            (items, answer), (low, high) = _WORDING[kind], figure["ci95"]
            sizes.append(f"{figure['n']:,} of the {figure['population']:,} {items}")
            interval = f"95% Wilson interval {100 * low:.1f} to {100 * high:.1f}"
            shares.append(f"{figure['accuracy']:.1%} of the {items} had the right {answer} ({interval})")
            gaps += [f"{figure['unanswered']:,} more of the {items}"] if figure["unanswered"] else []
        left = f"; {' and '.join(gaps)} had been drawn, and went unjudged" if gaps else ""
        return f"In a random sample of {' and '.join(sizes)} that spacy_narrative found, {' and '.join(shares)}{left}."


def _is_right(row: FileRow, answer: str) -> bool:
    """Any form of our character's name will do, unless it is what the row calls another."""
    if answer.casefold() == (cell_text(row.first("predicted")) or "none").casefold():
        return True
    is_another = answer.casefold() in map(str.casefold, list_in(row, "alternatives"))
    return not is_another and alias_key(answer) in map(alias_key, list_in(row, "aliases"))


def sample_accuracy(sample: Source) -> SampleAccuracy:
    """From the rows that `review` drew at random, once their `character` is filled in."""
    outcomes, unanswered, populations = defaultdict[str, list[bool]](list), Counter[str](), {}
    for row in chain.from_iterable(tables_in(sample)):
        if not row.first_filled("kind", "character"):
            continue
        if not (population := "".join(filter(str.isdecimal, cell_text(row.first("population"))))[:18]):
            raise row.error("is not from a random sample, so it tells nothing of the whole. Use `review --sample`.")
        populations[kind := kind_in(row)] = int(population)
        if (answer := answer_in(row)) is None:
            unanswered[kind] += 1
        else:
            outcomes[kind].append(_is_right(row, answer))
    remedy = "In the column character, write ok where the prediction is right, and else the right name or none."
    if not outcomes or (unanswered and not any(chain(*outcomes.values()))):
        raise InputError(f"The sample is not filled in. {remedy}")
    if unanswered:
        message = f"{unanswered.total():,} rows have no answer. If they are the harder ones, the figures are too high."
        warnings.warn(message, NarrativeWarning, stacklevel=2)
    figures = {
        kind: accuracy(found) | {"population": populations[kind], "unanswered": unanswered[kind]}
        for kind, found in outcomes.items()
    }
    return SampleAccuracy(figures.get(SPEAKER), figures.get(MENTION))
