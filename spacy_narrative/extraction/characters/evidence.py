"""What the networks make of a text's references. It owes nothing to a cast, so it can be decided on again."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy
from scipy.special import logit

from .references import PARTS, Candidates, Reference
from .selection import KINDS, NONE, SEXES
from .speech import Speech

# "He" and "she" nearly always have an antecedent: these odds, for the reference just before, fall with each step back.
_UNSCORED_ODDS, _UNSCORED_DECAY, _UNSCORED_LEAST = 50.0, 0.5, 0.02


class Evidence(NamedTuple):
    """One row for each reference that is to someone."""

    references: list[Reference]
    speeches: list[Speech]
    headings: Sequence[tuple[str, ...]]
    kinds: numpy.ndarray
    sexes: numpy.ndarray
    """Probabilities, in the order of `selection.KINDS` and `selection.SEXES`."""
    antecedents: numpy.ndarray
    """The probability that it has no antecedent in reach, and then that its antecedent is 1, 2, ... places back."""
    sames: numpy.ndarray
    """The logit that it corefers with the reference 1, 2, ... places back."""


class Scores(NamedTuple):
    """The arrays of `Evidence`: `kinds` and `sexes` for all candidates, and the other two for those in `paired`."""

    candidates: Candidates
    paired: list[int]
    kinds: numpy.ndarray
    sexes: numpy.ndarray
    antecedents: numpy.ndarray
    sames: numpy.ndarray

    def evidence(self, rows: list[int]) -> Evidence:
        """On these candidates, which are `paired` but for those that constraints add or bar."""
        references = [self.candidates.references[i] for i in rows]
        pairs = (self.antecedents, self.sames) if rows == self.paired else self._pairs_among(rows, references)
        speeches, headings = self.candidates.speeches, self.candidates.headings
        return Evidence(references, speeches, headings, self.kinds[rows], self.sexes[rows], *pairs)

    def with_references(self, added: list[Reference]) -> "Scores":
        """Each comes after the mention before it, as someone of whom nothing is known."""
        if not added:
            return self
        references, added = self.candidates.references, sorted(added, key=lambda ref: ref.head)
        mentions = [(-1, -1), *sorted((ref.head, row) for row, ref in enumerate(references) if ref.form not in PARTS)]
        places = [mentions[bisect_left(mentions, (ref.head, 0)) - 1][1] + 1 for ref in added]
        order = numpy.insert(numpy.arange(len(references)), places, len(references) + numpy.arange(len(added)))
        every, rows = [*references, *added], order.argsort()
        return self._replace(
            candidates=self.candidates._replace(references=[every[i] for i in order]),
            paired=rows[self.paired].tolist(),
            kinds=numpy.insert(self.kinds, places, numpy.eye(len(KINDS))[NONE], axis=0),
            sexes=numpy.insert(self.sexes, places, 1 / len(SEXES), axis=0),
        )

    def _pairs_among(self, rows: list[int], references: list[Reference]) -> tuple[numpy.ndarray, numpy.ndarray]:
        """A pronoun that seemed to have no antecedent may have one that the pair scorer was not shown."""
        reach, scored = self.sames.shape[1], dict(zip(self.paired, range(len(self.paired))))
        places, steps = numpy.array([scored.get(row, -1) for row in rows], int), numpy.arange(1, reach + 1)
        before = numpy.arange(len(rows))[:, None] - steps
        earlier = places[before.clip(min=0)]
        is_scored = (before >= 0) & (earlier >= 0) & (places[:, None] > earlier) & (places[:, None] - earlier <= reach)
        later, distances = places[is_scored.nonzero()[0]], (places[:, None] - earlier)[is_scored]
        antecedents = numpy.ones((len(rows), 1 + reach), numpy.float32)
        antecedents[places >= 0, 0] = self.antecedents[places[places >= 0], 0].clip(min=1e-6)
        is_pronoun = numpy.array([ref.form in ("he", "she") for ref in references], bool)
        is_unseen = (before >= 0) & (earlier < 0) & is_pronoun[:, None]
        antecedents[:, 1:] = is_unseen * antecedents[:, :1] * _UNSCORED_ODDS * _UNSCORED_DECAY ** (steps - 1.0)
        antecedents[:, 1:][is_scored] = self.antecedents[later, distances]
        antecedents /= antecedents.sum(axis=1, keepdims=True)
        sames = logit(antecedents[:, 1:].clip(_UNSCORED_LEAST, 1 - _UNSCORED_LEAST))
        sames[is_scored] = self.sames[later, distances - 1]
        return antecedents, sames
