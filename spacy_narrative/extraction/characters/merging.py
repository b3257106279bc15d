"""Deciding over the whole text which entities are pieces of one character."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from math import log, log1p
from typing import NamedTuple

import numpy
from scipy.sparse import coo_array, csr_array
from scipy.special import expit, softmax

from ...lang.en import people
from .aliases import titles_agree
from .entities import Entity
from .names import familiar_forms
from .references import FORMS, PARTS, Reference
from .resolving import SHARPNESS, Resolver

_PROFILE, _PAIR, _WORDS = len(FORMS) + 22, 19, 16
MERGE_WIDTH = 2 + 2 * _PROFILE + _PAIR + _WORDS
MOST_WHOLES = 12
_BY_LINKS, _BY_WORDS, _BY_SIZE, _LEAST_AFFINITY = 5, 4, 3, 0.04
_DOUBT_BETWEEN_NAMES = 0.15
"""A false alias misleads a reader of the cast more than a split does, and is harder to notice."""
Score = Callable[[numpy.ndarray], numpy.ndarray]
"""From rows of features, the score of each."""


class Proposals(NamedTuple):
    """Entities that may be pieces of larger ones."""

    pieces: list[Entity]
    wholes: list[list[Entity]]
    table: numpy.ndarray
    """(pieces, 1 + MOST_WHOLES, MERGE_WIDTH). The first row of each is that it stands alone."""


def _is_users(entity: Entity) -> bool:
    return entity.listed is not None or entity.is_given


def _may_merge(piece: Entity, whole: Entity) -> bool:
    """What a user has set apart stays apart."""
    is_free = not (whole.is_struck or (piece.is_anchored and _is_users(whole)) or piece in whole.members)
    is_alike = piece.is_plural == whole.is_plural or piece.forms["they"] > 0 or not piece.nouns
    return is_free and is_alike and not (piece.is_narrator and whole.is_narrator) and not piece.is_other_sex(whole)


def _profile(entity: Entity, refs: list[Reference], total: int) -> list[float]:
    size, forms = len(refs), entity.forms
    phrases = [ref for ref in refs if ref.form in ("name", "noun")]
    first, count = phrases[0] if phrases else refs[0], len(phrases) or 1
    return [
        *(sex / sum(entity.sexes) for sex in entity.sexes),
        *(kind / sum(entity.kinds) for kind in entity.kinds[1:]),
        *(forms[form] / size for form in FORMS),
        *(log(size) / 4, log(size / total) / 4, entity.is_plural, entity.is_narrator, bool(entity.names)),
        *(bool(entity.members), log1p(len(entity.nouns)) / 2, not phrases),
        *(first.determiner == "a", first.determiner == "the", first.determiner == "possessive"),
        sum(ref.quote < 0 for ref in phrases) / count,
        sum(ref.role == "called" for ref in phrases) / count,
        sum(ref.word in people.PLAIN_PERSON_NOUNS for ref in phrases) / count,
        *(bool(entity.titles - {""}), any(name.words[1:] for name in entity.names)),
    ]


def _words(piece: Entity, whole: Entity) -> list[float]:
    """How their nouns and their names compare."""
    shared = piece.nouns.keys() & whole.nouns.keys()
    telling = shared - people.PLAIN_PERSON_NOUNS
    own, other = ({word for name in one.names for word in name.words} for one in (piece, whole))
    firsts, other_firsts = ({name.words[0] for name in one.names if name.words[1:]} for one in (piece, whole))
    owners, other_owners = ({(owner.latest, word) for owner, word in one.ties} for one in (piece, whole))
    return [
        *(sum(one.nouns[word] for word in shared) / (one.nouns.total() + 0.5) for one in (piece, whole)),
        *(bool(telling), not piece.labels.isdisjoint(whole.labels), not piece.modifiers.isdisjoint(whole.modifiers)),
        bool(shared and piece.modifiers and whole.modifiers) and piece.modifiers.isdisjoint(whole.modifiers),
        *(not owners.isdisjoint(other_owners), bool(telling and owners and other_owners)),
        any(map(whole.answers_to, piece.nouns)) or any(map(piece.answers_to, whole.nouns)),
        *(len(own & other) / (len(own) or 1), not piece.last_names.isdisjoint(whole.last_names)),
        bool(firsts and other_firsts) and firsts.isdisjoint(other_firsts),
        bool(other) and any(not other.isdisjoint(familiar_forms(word)) for word in own),
        any(word[:3] == known[:3] and word != known for word in own for known in other),
        not titles_agree(piece.titles - {""}, whole.titles - {""}),
        not (piece.titles - {""}).isdisjoint(whole.titles) or any(map(whole.answers_to, own)),
    ]


def _keys(entity: Entity) -> set[str]:
    words = {word for name in entity.names for word in (*name.words, name.title, name.words[0][:3] + "-")}
    return (words | {people.SAME_TITLE.get(word, word) for word, _ in entity.nouns.most_common(3)}) - {""}


class _Census:
    """The entities, the least first, and how each pair of them stand to each other."""

    def __init__(self, resolver: Resolver) -> None:
        self.evidence, self.resolver = resolver.evidence, resolver
        self.entities = sorted(dict.fromkeys(resolver.owners), key=lambda one: (one.is_anchored, len(one.rows)))
        places = {entity: number for number, entity in enumerate(self.entities)}
        self.numbers = numbers = numpy.array([places[entity] for entity in resolver.owners], int)
        self.chapters: list[set[int]] = [set() for _ in self.entities]
        for number, ref in zip(numbers.tolist(), self.evidence.references):
            if ref.name or ref.is_narrator or not self.entities[number].names:
                self.chapters[number].add(ref.chapter)
        steps = numpy.arange(1, self.evidence.sames.shape[1] + 1)
        later, back = numpy.nonzero(numpy.arange(len(numbers))[:, None] >= steps)
        is_apart = numbers[later] != numbers[later - back - 1]
        later, back = later[is_apart], back[is_apart]
        pairs, beliefs = (numbers[later], numbers[later - back - 1]), expit(self.evidence.sames[later, back])
        self.linked = self._sums(*pairs, self.evidence.antecedents[later, back + 1])
        """The probability that the first's references give to the second's, as their antecedents."""
        self.near, self.alike, self.sure = (
            (sums := self._sums(*pairs, values)) + sums.T for values in (numpy.ones_like(beliefs), beliefs, beliefs**4)
        )

    def _sums(self, firsts: numpy.ndarray, seconds: numpy.ndarray, values: numpy.ndarray) -> csr_array:
        return coo_array((values, (firsts, seconds)), shape=(len(self.entities),) * 2).tocsr()

    def _related(self) -> Iterator[tuple[int, int, int]]:
        """A kind of tie and two rows: said to be one; set apart by the grammar; in talk; and in one sentence."""
        rows, parts, references = self.resolver.rows, self.resolver.part_rows, self.evidence.references
        last_speaker, sentence = -1, list[int]()
        for row, ref in enumerate(references):
            if ref.form == "speaker":
                yield from ((2, row, other) for other in (last_speaker, parts[ref.quote, "addressee"]) if other >= 0)
                last_speaker = row
            elif ref.form not in PARTS:
                yield from ((0, row, rows[head]) for head in [ref.partner] if head in rows)
                apart = ref.possessor, ref.subject if ref.role in ("object", "oblique") else -1
                yield from ((1, row, rows[head]) for head in apart if head in rows)
                if ref.form in ("name", "noun"):
                    sentence = [other for other in sentence[-5:] if references[other].sentence == ref.sentence]
                    yield from ((3, row, other) for other in sentence)
                    sentence.append(row)

    def ties(self) -> list[csr_array]:
        kinds, firsts, seconds = numpy.array(list(self._related()), int).reshape(-1, 3).T
        sums = (self._sums(self.numbers[firsts], self.numbers[seconds], 1.0 * (kinds == kind)) for kind in range(4))
        return [one + one.T for one in sums]

    def _may_meet(self, piece: int, whole: int) -> bool:
        """A stranger stays one if no chapter that they are in has the other's name."""
        is_stranger = not self.entities[piece].is_anchored and bool(self.entities[whole].names)
        return not is_stranger or not self.chapters[piece].isdisjoint(self.chapters[whole])

    def _is_piece(self, entity: Entity) -> bool:
        first = self.evidence.references[entity.rows[0]]
        is_known = len(entity.rows) > 1 or (first.determiner != "any" and not first.is_plural)
        return is_known and not (_is_users(entity) or entity.is_struck)

    def candidates(self) -> Iterator[tuple[int, list[int]]]:
        """Each piece, with larger entities that it is linked to, that share a word with it, or that are the largest."""
        entities, by_word = self.entities, defaultdict[str, list[int]](list)
        largest = sorted(range(len(entities)), key=lambda number: -len(entities[number].rows))
        for number in largest:
            for word in _keys(entities[number]):
                by_word[word].append(number)
        affinities = self.alike.multiply(self.near.power(-0.5)).tocsr()
        for number, piece in enumerate(entities):
            if self._is_piece(piece):
                span = slice(*affinities.indptr[number : number + 2])
                near = sorted(zip(affinities.data[span].tolist(), affinities.indices[span].tolist()), reverse=True)
                linked = (other for affinity, other in near if affinity > _LEAST_AFFINITY)
                namesakes = (other for word in sorted(_keys(piece)) for other in by_word[word][:_BY_WORDS])
                wholes: dict[int, None] = {}
                for others, count in (
                    (linked, _BY_LINKS),
                    (namesakes, _BY_WORDS),
                    (largest[:8], _BY_SIZE * (len(piece.rows) > 2)),
                ):
                    fit = (i for i in others if i > number and i not in wholes and _may_merge(piece, entities[i]))
                    wholes |= dict.fromkeys(list(islice((i for i in fit if self._may_meet(number, i)), count)))
                if wholes:
                    yield number, list(wholes)

    def places(self, pieces: numpy.ndarray, wholes: numpy.ndarray) -> list[numpy.ndarray]:
        """How many references lie between each piece's first and its whole's last before that, and the like."""
        count = len(self.numbers)
        keys = numpy.sort(self.numbers * count + numpy.arange(count))
        firsts, lasts = (numpy.array([one.rows[end] for one in self.entities])[pieces] for end in (0, -1))
        starts, ends = (numpy.searchsorted(keys, wholes * count + rows) for rows in (firsts, lasts))
        before, after = keys[starts - 1], keys[ends % count]
        has_before, has_after = (before // count == wholes) & (starts > 0), (after // count == wholes) & (ends < count)
        gaps = numpy.where(has_before, firsts - before % count, 1), numpy.where(has_after, after % count - lasts, 1)
        return [has_before, has_after, *(numpy.log1p(values) / 4 for values in (*gaps, ends - starts, lasts - firsts))]


def propose_merges(resolver: Resolver) -> Proposals:
    census, references = _Census(resolver), resolver.evidence.references
    entities, found = census.entities, dict(census.candidates())
    table = numpy.zeros((len(found), 1 + MOST_WHOLES, MERGE_WIDTH), numpy.float32)
    if found:
        rows = [(i, j, piece, whole) for i, piece in enumerate(found) for j, whole in enumerate(found[piece], 1)]
        numbers, places, pieces, wholes = numpy.array(rows).T
        profiles = numpy.array([_profile(one, [references[i] for i in one.rows], len(references)) for one in entities])
        sizes = numpy.array([len(one.rows) for one in entities])[pieces]
        near, alike, sure, given, *ties = (
            sums[pieces, wholes] for sums in (census.near, census.alike, census.sure, census.linked, *census.ties())
        )
        columns = [
            *(numpy.log(alike / (near + 2) + 0.01) / 3, sure / (alike + 1), numpy.log1p(near) / 5),
            *(numpy.log(mass / sizes**0.5 + 0.005) / 3 for mass in (given, census.linked[wholes, pieces])),
            *((profiles[pieces, kind] * profiles[wholes, kind]).sum(axis=1) for kind in (slice(3), slice(3, 6))),
            *(numpy.log1p(tie) / 2 for tie in ties),
            *(tie / sizes for tie in ties[1:3]),
            *census.places(pieces, wholes),
        ]
        words = [_words(entities[piece], entities[whole]) for _, _, piece, whole in rows]
        table[numbers, places, 2:] = numpy.hstack([profiles[pieces], profiles[wholes], numpy.stack(columns, 1), words])
        table[numbers, places, 0] = columns[0]
        table[:, 0, 1], table[:, 0, 2 : 2 + _PROFILE] = 1, profiles[list(found)]
    return Proposals([entities[i] for i in found], [[entities[i] for i in others] for others in found.values()], table)


def merge_pieces(resolver: Resolver, score: Score) -> None:
    """Each piece joins the whole that it more likely than not belongs to, the least piece first.

    In a text so short that the pair scorer has compared every two references, the chooser has had the last word.
    """
    if len(resolver.owners) <= resolver.evidence.sames.shape[1]:
        return
    pieces, wholes, table = propose_merges(resolver)
    for piece, options, scores in zip(pieces, wholes, score(table)):
        probabilities = softmax(SHARPNESS * scores[: 1 + len(options)])
        best = int(probabilities[1:].argmax())
        doubt = _DOUBT_BETWEEN_NAMES if piece.names and options[best].names else 0.5
        if probabilities[0] < doubt and _may_merge(piece, options[best]):
            resolver.unite(piece, options[best], float(1 - probabilities[0]))
