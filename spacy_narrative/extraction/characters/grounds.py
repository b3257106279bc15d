"""What each of the resolver's decisions rests on, from which a network judges how likely it is to be right."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from math import log, log1p
from typing import NamedTuple

import numpy
from scipy.special import expit

from .entities import Entity
from .references import DETERMINERS, FORMS, PARTS, ROLES, Reference
from .resolving import Resolver
from .selection import NONE
from .speech import TAGS

_CHOICE, _CHAIN, _NAME, _ENTITY, _TURN = 9, 5, 8, 12, 20
_CLASSES = (FORMS, ROLES, DETERMINERS, (*TAGS, None))
GROUNDS_WIDTH = 2 * _CHOICE + _CHAIN + _NAME + _ENTITY + _TURN + sum(map(len, _CLASSES))
_FLOOR, _LEAST_AFFINITY, _MOST_TURNS = 0.002, 0.3, 30


class Grounds(NamedTuple):
    """One row for each reference."""

    cues: numpy.ndarray
    bases: list[int]
    """The earlier row that it most hangs on, or -1."""
    rivals: list[list[Entity]]
    """Who else it may be, the likeliest first."""


def _log_odds(probabilities: numpy.ndarray) -> numpy.ndarray:
    return numpy.log((probabilities + _FLOOR) / (1 - probabilities + _FLOOR)) / 4


class _Survey:
    def __init__(self, resolver: Resolver, sure: Collection[int], follows: Mapping[int, int]) -> None:
        self.resolver, self.evidence, self.owners = resolver, resolver.evidence, resolver.owners
        self.references, self.sure = resolver.evidence.references, sure
        self.entities = list(dict.fromkeys(self.owners))
        numbers = {entity: number for number, entity in enumerate(self.entities)}
        self.numbers = numpy.array([numbers[entity] for entity in self.owners], int)
        before = numpy.arange(len(self.owners))[:, None] - numpy.arange(1, self.evidence.sames.shape[1] + 1)
        self.earlier = numpy.where(before >= 0, self.numbers[before.clip(min=0)], -1)
        """The entity of the reference 1, 2, ... places back."""
        self.links = self.evidence.antecedents[:, 1:] * (self.earlier == self.numbers[:, None])
        self.follows = {**resolver.settled_by, **follows}
        self.rivals: list[list[Entity]] = [[] for _ in self.owners]
        self.chosen = numpy.ones(len(self.owners))
        """The probability of each choice, if all before it were right."""

    def choices(self) -> numpy.ndarray:
        seconds, counts, is_new = numpy.zeros((3, len(self.owners)))
        for row, (options, probabilities) in self.resolver.choices.items():
            beliefs: dict[Entity | None, float] = defaultdict(float)
            for option, probability in zip((None, *options), probabilities):
                beliefs[option and option.latest] += probability
            is_new[row] = self.owners[row] not in beliefs or max(probabilities) == probabilities[0]
            self.chosen[row] = beliefs.pop(None if is_new[row] else self.owners[row], 0) if row not in self.sure else 1
            seconds[row], counts[row] = max(beliefs.values(), default=0), len(options)
            likeliest = sorted(beliefs, key=beliefs.__getitem__, reverse=True)
            self.rivals[row] = [one for one in likeliest if one and one is not self.owners[row]]
        for row, (ref, entity) in enumerate(zip(self.references, self.owners)):
            self.chosen[row] *= entity.name_shares.get(ref.name, 1) if ref.name and row not in self.sure else 1
        for row, probability in self.resolver.merged.items():
            self.chosen[row] *= 1 if row in self.sure else probability
        linked, alone = self.links.sum(axis=1), self.evidence.antecedents[:, 0]
        columns = (self.chosen, seconds, linked, alone, 1 - linked - alone, self.evidence.kinds[:, NONE])
        odds = [_log_odds(column.clip(0, 1)) for column in columns]
        return numpy.stack([*odds, numpy.log1p(counts) / 2, is_new, counts == 0], axis=1)

    def names(self) -> numpy.ndarray:
        """For each use of a name: how surely that form of it belongs to its entity, and to no other."""
        uses: dict[tuple[object, Entity], list[int]] = defaultdict(list)
        bearers: dict[str, dict[Entity, None]] = defaultdict(dict)
        for row, (ref, entity) in enumerate(zip(self.references, self.owners)):
            if ref.name and row not in self.sure:
                uses[ref.name, entity].append(row)
            for word in ref.name.words if ref.name else ():
                bearers[word][entity] = None
        table, beliefs = numpy.zeros((len(self.owners), _NAME)), expit(self.evidence.sames)
        for (_, entity), rows in uses.items():
            name = self.references[rows[0]].name
            assert name is not None
            near = self.earlier[rows] >= 0
            others, places = numpy.unique(self.earlier[rows][near], return_inverse=True)
            means = numpy.bincount(places, beliefs[rows][near]) / (numpy.bincount(places) + 5)
            affinity = {self.entities[number]: mean for number, mean in zip(others.tolist(), means.tolist())}
            namesakes = {other: None for word in name.words for other in list(bearers[word])[:50]}
            least = max(_LEAST_AFFINITY, affinity.get(entity, 0) / 2)
            likely = (other for other, mean in affinity.items() if mean > least and other.is_anchored)
            rivals = [
                other
                for other in {**namesakes, **dict.fromkeys(likely)}
                if other is not entity and other.sex in (None, entity.sex or name.gender or other.sex)
            ]
            rivals.sort(key=lambda other: -(affinity.get(other, 0) + 0.02) * len(other.rows) ** 0.5)
            largest = max((len(other.rows) for other in rivals), default=0)
            table[rows] = (
                *(1, log1p(len(rows)) / 4, len(rows) / max(entity.uses, len(rows)), affinity.get(entity, 0)),
                *(max((affinity.get(other, 0) for other in rivals), default=0), largest / (largest + len(entity.rows))),
                *(bool(name.title), log1p(len(rivals)) / 2),
            )
            for row in rows:
                self.rivals[row] = self.rivals[row] or rivals
        return table

    def chains(self, names: numpy.ndarray) -> tuple[numpy.ndarray, list[int]]:
        """Doubt passes from a reference to those that are linked to it, and so does what is known of its name."""
        table = numpy.hstack([numpy.zeros((len(names), _CHAIN)), names])
        bases, reach, last = [-1] * len(names), self.links.shape[1], dict[Entity, int]()
        totals, nearest = self.links.sum(axis=1), self.links.argmax(axis=1) + 1
        for row, (entity, chosen) in enumerate(zip(self.owners, self.chosen.tolist())):
            if row in self.sure or (row in self.resolver.anchors and row not in self.follows):
                table[row, :_CHAIN] = chosen, chosen, chosen, 0, 0
            elif row not in self.follows and entity not in last:
                table[row, :_CHAIN] = chosen, chosen, chosen, 0, 1
            else:
                if row in self.follows or totals[row] < _FLOOR:
                    bases[row] = self.follows[row] if row in self.follows else last[entity]
                    inherited = table[bases[row]] if bases[row] < row else numpy.eye(3, table.shape[1]).sum(axis=0)
                else:
                    bases[row], first = row - int(nearest[row]), max(0, row - reach)
                    inherited = self.links[row, : row - first][::-1] @ table[first:row] / totals[row]
                product, fading, weakest, depth = inherited[:4].tolist()
                table[row] = inherited
                if row in self.resolver.choices:
                    table[row, :4] = chosen * product, chosen * (1 + fading) / 2, min(chosen, weakest), depth + 1
            last[entity] = row
        table[:, :3], table[:, 3] = _log_odds(table[:, :3].clip(0, 1)), numpy.log1p(table[:, 3]) / 2
        return table, bases

    def profiles(self) -> numpy.ndarray:
        """A small entity beside a large one with the same noun is likely to be a piece of it."""
        largest: dict[str, list[int]] = defaultdict(list)
        for entity in self.entities:
            for word in entity.nouns:
                largest[word].append(len(entity.rows))
        largest = {word: sorted(sizes)[-2:] for word, sizes in largest.items()}
        speeches, rows = sum(ref.form == "speaker" for ref in self.references), []
        for entity in self.entities:
            size, forms = len(entity.rows), entity.forms
            sizes = largest[entity.nouns.most_common(1)[0][0]] if entity.nouns else [size]
            rival = sum(sizes) - size if sizes[-1] == size else sizes[-1]
            rows.append((
                log(size) / 4, log(size / len(self.owners)) / 4, log1p(entity.uses) / 4, rival / (rival + size),
                forms["speaker"] / size, (forms["speaker"] / (speeches + 1)) ** 0.5, entity.is_plural,
                bool(entity.names), entity.is_narrator, bool(entity.nouns), len(entity.nouns) / (1 + size**0.5),
                min(forms["he"], forms["she"]) / (forms["he"] + forms["she"] + 1),
            ))  # fmt: skip
        return numpy.array(rows, float).reshape(-1, _ENTITY)[self.numbers]

    def turns(self) -> numpy.ndarray:
        """How a reference in or about speech fits the turns on both sides, of which the chooser saw only one."""
        talk, table = self.resolver.talk, numpy.zeros((len(self.owners), _TURN))
        speakers, addressees, sureness = dict[int, Entity](), dict[int, Entity](), dict[int, float]()
        shown: dict[Entity, set[int]] = defaultdict(set)
        for row, ref in enumerate(self.references):
            if ref.form in PARTS:
                (speakers if ref.form == "speaker" else addressees)[talk.place_of(ref)] = self.owners[row]
            if ref.form == "speaker":
                sureness.setdefault(talk.place_of(ref), self.chosen[self.follows.get(row, row)])
        for place, turn in talk.turns.items():
            if turn.tagged:
                shown[turn.tagged.latest].add(place)
        known: dict[tuple[int, Entity], list[float]] = {}
        for row, (ref, entity) in enumerate(zip(self.references, self.owners)):
            if ref.form in (*PARTS, "I", "you") and ref.quote in talk.turn_of or ref.tags in talk.turn_of:
                if (key := (place := talk.place_of(ref), entity)) not in known:
                    sides = (range(place + step, place + step * _MOST_TURNS, step) for step in (-1, 1))
                    distances = [
                        next((abs(i - place) for i in side if i in shown[entity]), _MOST_TURNS) for side in sides
                    ]
                    known[key] = [
                        *(speakers.get(place + step) is entity for step in (-2, -1, 1, 2)),
                        *(addressees.get(place + step) is entity for step in (-1, 1)),
                        *(entity in talk.turns[place + step].called for step in (-1, 0, 1)),
                        *(entity in talk.turns[place].discussed, talk.turns[place].tagged is entity, 1),
                        *(log(distance) / 3 for distance in distances),
                        *(sureness.get(place + step, 1) for step in (-1, 1, 2)),
                        len({speakers.get(place + step) for step in range(-4, 5)} - {None}) / 4,
                        *(log1p(talk.turns[place + step].gap) / 4 for step in (0, 1)),
                    ]
                table[row] = known[key]
        return table

    def classes(self) -> numpy.ndarray:
        def values(ref: Reference) -> tuple[object, ...]:
            tag = self.evidence.speeches[number].tag if (number := max(ref.quote, ref.tags)) >= 0 else None
            return ref.form, ref.role, ref.determiner, tag

        columns = zip(_CLASSES, zip(*map(values, self.references)))
        return numpy.hstack([numpy.eye(len(kinds))[list(map(kinds.index, column))] for kinds, column in columns])


def find_grounds(resolver: Resolver, sure: Collection[int] = (), follows: Mapping[int, int] | None = None) -> Grounds:
    """`sure` has the rows that a user has settled, and `follows` the row that each of some others goes with."""
    if not resolver.owners:
        return Grounds(numpy.zeros((0, GROUNDS_WIDTH), numpy.float32), [], [])
    survey = _Survey(resolver, sure, follows or {})
    choices = survey.choices()
    chains, bases = survey.chains(survey.names())
    sources = list(range(len(bases)))
    for row, source in sorted(resolver.settled_by.items()):
        sources[row], survey.rivals[row] = sources[source], survey.rivals[source]
    parts = [choices, choices[sources], chains, survey.profiles(), survey.turns(), survey.classes()]
    return Grounds(numpy.hstack(parts, dtype=numpy.float32), bases, survey.rivals)
