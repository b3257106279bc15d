"""The mentions that a pronoun or a description might refer to, and what tells them apart."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from spacy.tokens import Token

from ....lang.en import events as lexicon
from ....lang.en import people
from ....lang.en.first_names import FIRST_NAMES
from ...events.predicates import children, lemma_of
from ...events.subjects import first_conjunct
from ...text.tidy import Tidy
from ..names import Name
from .mentions import Mention

_RECENT_MENTIONS, _RECENT_NAMES, _COMING_NAMES = 16, 8, 4
_REACH = 120
_ROLES = (("nsubj", "nsubjpass"), ("dobj", "dative"), ("pobj",), ("poss",), ("appos", "attr"), ("npadvmod",))
FEATURE_COUNT = 84


class Anaphor(NamedTuple):
    """Positions in the list of mentions. A noun is among its own candidates, for when it is someone new."""

    position: int
    candidates: list[int]


def agree(first: str | None, second: str | None) -> bool:
    return first is None or second is None or first == second


def _one_per_name(mentions: list[Mention], positions: Iterable[int], count: int) -> list[int]:
    first: dict[Any, int] = {}
    for j in positions:
        if mentions[j].kind == "name":
            first.setdefault(mentions[j].entity, j)
    return list(first.values())[:count]


def find_anaphors(mentions: list[Mention]) -> list[Anaphor]:
    """A bounded number of candidates for each pronoun and each noun with no name, so that the work is linear."""
    anaphors = []
    last_named: dict[Any, int] = {}
    for i, mention in enumerate(mentions):
        if mention.kind == "name":
            last_named.pop(mention.entity, None)
            last_named[mention.entity] = i
            if len(last_named) > _REACH:
                del last_named[next(iter(last_named))]
        elif mention.kind == "pronoun" or isinstance(mention.entity, str):

            def fitting(positions: Iterable[int], gender: str | None = mention.gender) -> list[int]:
                return [j for j in positions if mentions[j].kind != "speaker" and agree(mentions[j].gender, gender)]

            recent = fitting(range(i - 1, max(-1, i - _REACH), -1))[:_RECENT_MENTIONS]
            named = fitting(reversed(last_named.values()))[:_RECENT_NAMES]
            # Stories often show someone before naming them.
            coming = _one_per_name(mentions, fitting(range(i + 1, min(len(mentions), i + _REACH))), _COMING_NAMES)
            if candidates := sorted({*recent, *named}, reverse=True) + coming + [i] * (mention.kind == "noun"):
                anaphors.append(Anaphor(i, candidates))
    return anaphors


def _clause(token: Token) -> int:
    """The verb that the token is an argument of."""
    for _ in range(4):
        token = token.head
        if token.pos_ in ("VERB", "AUX"):
            break
    return token.i


class _Features:
    """What is worked out once for all the anaphors of a Doc."""

    def __init__(self, text: Tidy, mentions: list[Mention]) -> None:
        self.mentions, self.quotes = mentions, text.quotes
        self.sentences = text.sentence_numbers
        self.roles = [[first_conjunct(mention.head).dep_ in deps for deps in _ROLES] for mention in mentions]
        self.clauses = [_clause(mention.head) for mention in mentions]
        self.counts = Counter(mention.entity for mention in mentions if mention.entity)
        self.commonest = max(self.counts.values(), default=1)
        self.turns = list(accumulate(self.quotes, max))
        self.as_subject = Counter(m.entity for m in mentions if m.entity and m.head.dep_.startswith("nsubj"))
        self.first = {mention.entity: i for i, mention in reversed(list(enumerate(mentions)))}
        self.narrated = {m.entity for m in mentions if m.head.dep_.startswith("nsubj") and not self.quotes[m.head.i]}
        # Which pronoun tends to come straight after each entity: a hint at a gender that no list knows.
        self.followers = Counter((a.entity, b.gender) for a, b in pairwise(mentions) if b.kind == "pronoun")
        self.traits = [self._traits(i) for i in range(len(mentions))]

    def _traits(self, i: int) -> list[float]:
        """What a mention is like on its own, as anaphor or as candidate."""
        mention, head = self.mentions[i], self.mentions[i].head
        determiners = {word.lower_ for word in children(head, "det")}
        return [
            *self.roles[i],
            mention.kind == "noun",
            mention.gender is not None,
            bool(self.quotes[head.i]),
            bool(determiners & {"a", "an", "no", "any", "every"}),
            bool(determiners & {"the", "this", "that"}),
            bool(children(head, "poss")),
            head.lower_ in people.PLAIN_PERSON_NOUNS,
            self.counts[mention.entity] / self.commonest,
            self.counts[mention.entity] == 1,
            head.dep_ == "nsubj" and lemma_of(head.head) in lexicon.SPEECH,
            head.dep_ in ("amod", "compound", "nmod"),
            bool(children(head, "appos", "relcl")),
            head.dep_ == "conj" or bool(children(head, "conj")),
            mention.span.start == 0 or head.doc[mention.span.start].is_sent_start is True,
        ]

    def _agreement(self, anaphor: Mention, other: Mention) -> list[float]:
        word, head, gender = anaphor.head.lower_, other.head, anaphor.gender
        name = other.entity if isinstance(other.entity, Name) else None
        followers = sum(self.followers[other.entity, sex] for sex in "mf") + 2
        looks_female = head.lower_.endswith(("a", "ie", "ine", "ette", "elle"))
        return [
            other.kind == "pronoun",
            name is not None,
            name is not None and (bool(name.title) or head.ent_type_ == "PERSON"),
            name is not None and head.ent_type_ not in ("", "PERSON"),
            name is not None and name.words[0] in FIRST_NAMES,
            name is not None and (people.SAME_TITLE.get(word, word) == name.title or word in name.words),
            name is not None and not name.title and word in people.CHILD_NOUNS,
            anaphor.kind == "noun" and word == head.lower_,
            other.entity in self.narrated,
            0.5 if gender is None or other.entity is None else (self.followers[other.entity, gender] + 1) / followers,
            other.gender is None and gender == "f",
            other.gender is None and gender is not None and (gender == "f") == looks_female,
            head.head.dep_ == "ROOT",
        ]

    def rows(self, i: int, candidates: list[int]) -> Iterator[list[float]]:
        mentions, anaphor = self.mentions, self.mentions[i].head
        nearby = mentions[max(0, i - _REACH) : i]
        salience = Counter(mention.entity for mention in nearby if mention.entity)
        as_subject = Counter(m.entity for m in nearby[-25:] if m.entity and m.head.dep_.startswith("nsubj"))
        is_reflexive, is_possessive = anaphor.lower_.endswith("self"), anaphor.dep_ == "poss"
        subjects_before = 0
        seen: set[Any] = set()
        for rank, j in enumerate(candidates):
            other, head = mentions[j], mentions[j].head
            gap = abs(self.sentences[anaphor.i] - self.sentences[head.i])
            same_clause = self.clauses[i] == self.clauses[j]
            relation = [
                j > i,
                j > i and gap == 0,
                j > i and self.first[other.entity] == j,
                *(gap == distance for distance in (0, 1, 2)),
                math.log1p(gap) / 2,
                math.log1p(abs(anaphor.i - head.i)) / 4,
                math.log1p(abs(i - j)) / 2,
                math.log1p(rank) / 2,
                rank == 0,
                math.log1p(subjects_before),
                math.log1p(len(seen)),
                other.entity in seen,
                math.log1p(salience[other.entity]) / 2,
                math.log1p(as_subject[other.entity]),
                same_clause and not is_possessive and not is_reflexive and head.dep_ != "poss",
                same_clause and is_reflexive,
                same_clause and is_possessive and self.roles[j][0],
                self.quotes[anaphor.i] == self.quotes[head.i],
                anaphor.head.i == head.i or head.head.i == anaphor.i,
                head.head.lower_ == "of",
                head.head.lower_ in ("like", "than", "as"),
                *(abs(self.turns[anaphor.i] - self.turns[head.i]) == turns for turns in (0, 1, 2)),
                head.head.i < anaphor.i <= head.head.right_edge.i,
                anaphor.lower_ == head.lower_,
                math.log1p(self.as_subject[other.entity]) / 2,
            ]
            pair = [*self.traits[j], *self._agreement(mentions[i], other), *relation]
            yield [*self.traits[i], is_reflexive, i == j, *([0.0] * len(pair) if i == j else pair)]
            subjects_before += self.roles[j][0] and bool(self.quotes[head.i]) == bool(self.quotes[anaphor.i])
            if other.kind == "name":
                seen.add(other.entity)


def pair_features(text: Tidy, mentions: list[Mention], anaphors: list[Anaphor]) -> Iterator[list[float]]:
    """One row for each candidate of each anaphor."""
    features = _Features(text, mentions)
    return (row for anaphor in anaphors for row in features.rows(*anaphor))
