"""What the whole text says of each reference before any is decided: probabilities passed along the chains of links."""

from collections import Counter, defaultdict

import numpy

from .anchoring import Anchors
from .entities import Entity
from .evidence import Evidence

OUTLOOK_WIDTH = 4
_MOST_ENTITIES = 127
_THIRD_PERSON = ("he", "she", "they", "it")


class Outlook:
    """On the anchored entities that are named most. It owes nothing to the choices, so one error does not sway it."""

    def __init__(self, evidence: Evidence, anchors: Anchors) -> None:
        known = {row: entities[0] for row, entities in anchors.items() if not entities[1:]}
        commonest = Counter(known.values()).most_common(_MOST_ENTITIES)
        self.entities = [entity for entity, _ in commonest]
        self.columns = {entity: column for column, entity in enumerate(self.entities, 1)}
        """Column 0 stands for anyone else."""
        places = {row: self.columns.get(entity, 0) for row, entity in known.items()}
        antecedents = evidence.antecedents.copy()
        # A pronoun is anchored only by a correction, and its link back is then the very thing that was wrong.
        antecedents[[row for row in known if evidence.references[row].form in _THIRD_PERSON]] = 0
        before, after = _along_chains(antecedents, places, 1 + len(self.entities))
        self.table = numpy.stack([before, after, *_pooled(evidence, (before + after) / 2)], axis=2)
        """(references, columns, OUTLOOK_WIDTH)."""

    def of(self, row: int, options: list[Entity]) -> numpy.ndarray:
        """For someone new, and for each option."""
        return self.table[row, [0, *(self.columns.get(entity, 0) for entity in options)]]

    def likeliest(self, row: int) -> list[Entity]:
        """By the links after it, and by the other uses of its phrase."""
        views = self.table[row, 1:, 1:3]
        best = views.argmax(axis=0).tolist() if self.entities else []
        return [self.entities[column] for view, column in enumerate(best) if views[column, view] > 0.2]


def _along_chains(antecedents: numpy.ndarray, places: dict[int, int], width: int) -> tuple[numpy.ndarray, ...]:
    """The probability that a reference's antecedents lead back to each entity, and that later links lead on to it."""
    count, reach = len(antecedents), antecedents.shape[1] - 1
    links, steps = numpy.ascontiguousarray(antecedents[:, :0:-1]), numpy.arange(1, reach + 1)
    incoming = numpy.pad(antecedents, ((0, reach), (0, 0)))[numpy.arange(count)[:, None] + steps, steps]
    incoming /= incoming.sum(axis=1, keepdims=True).clip(min=1)
    before, after = numpy.zeros((2, count + reach, width), numpy.float32)
    before[[row + reach for row in places], list(places.values())] = after[list(places), list(places.values())] = 1
    free = [row for row in range(count) if row not in places]
    for row in free:
        before[row + reach] = links[row] @ before[row : row + reach]
    for row in reversed(free):
        after[row] = incoming[row] @ after[row + 1 : row + 1 + reach]
    sides = before[reach:], after[:count]
    for side in sides:
        side[:, 0] = 1 - side[:, 1:].sum(axis=1)
    return sides


def _pooled(evidence: Evidence, beliefs: numpy.ndarray) -> numpy.ndarray:
    """The mean belief at the other uses of each noun's phrase, and at those of its head word."""
    pooled = numpy.zeros((2, *beliefs.shape), numpy.float32)
    uses: dict[tuple[int, str, bool], list[int]] = defaultdict(list)
    for row, ref in enumerate(evidence.references):
        if ref.form == "noun":
            uses[0, ref.label.lower(), ref.is_plural].append(row)
            uses[1, ref.word, ref.is_plural].append(row)
    for (view, _, _), rows in uses.items():
        if rows[1:]:
            pooled[view, rows] = (beliefs[rows].sum(axis=0) - beliefs[rows]) / len(rows)
    return pooled
