"""The mentions that a pronoun might refer to, and what tells them apart."""

import math
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc, Token

from . import people
from .mentions import Mention
from .names import Name
from .predicates import children
from .quotes import quote_numbers
from .subjects import first_conjunct

_RECENT_MENTIONS = 16
_RECENT_NAMES = 8
_LOOK_BACK = 80
_ROLES = (("nsubj", "nsubjpass"), ("dobj", "dative"), ("pobj",), ("poss",), ("appos", "attr"), ("npadvmod",))
FEATURE_COUNT = 50


class Question(NamedTuple):
    """Positions in the list of mentions: a pronoun, and its candidates with the nearest first."""

    pronoun: int
    candidates: list[int]


def agree(first: str | None, second: str | None) -> bool:
    return first is None or second is None or first == second


def questions(mentions: list[Mention]) -> list[Question]:
    """A bounded number of candidates for each pronoun, so that the work is linear."""
    asked = []
    last_named: dict[Any, int] = {}
    for i, mention in enumerate(mentions):
        if mention.kind == "name":
            last_named.pop(mention.entity, None)
            last_named[mention.entity] = i
            if len(last_named) > _LOOK_BACK:
                del last_named[next(iter(last_named))]
        elif mention.kind == "pronoun":

            def fitting(positions: Any, gender: str | None = mention.gender) -> list[int]:
                return [j for j in positions if mentions[j].kind != "speaker" and agree(mentions[j].gender, gender)]

            recent = fitting(range(i - 1, max(-1, i - _LOOK_BACK), -1))[:_RECENT_MENTIONS]
            named = fitting(reversed(last_named.values()))[:_RECENT_NAMES]
            # "When she woke, Ada ...": the name may come just after.
            ahead = [j for j in fitting(range(i + 1, min(len(mentions), i + 4))) if mentions[j].kind == "name"]
            if candidates := sorted({*recent, *named}, reverse=True) + ahead[:1]:
                asked.append(Question(i, candidates))
    return asked


def _clause(token: Token) -> int:
    """The verb that the token is an argument of."""
    for _ in range(4):
        token = token.head
        if token.pos_ in ("VERB", "AUX"):
            break
    return token.i


def pair_features(doc: Doc, mentions: list[Mention], asked: list[Question]) -> list[list[float]]:
    """One row for each candidate of each question."""
    quotes = quote_numbers(doc)
    sentences = [number for number, sentence in enumerate(doc.sents) for _ in sentence]
    roles = [[first_conjunct(mention.head).dep_ in deps for deps in _ROLES] for mention in mentions]
    clauses = [_clause(mention.head) for mention in mentions]
    overall = Counter(mention.entity for mention in mentions if mention.entity)
    commonest = max(overall.values(), default=1)
    # Which pronoun tends to come straight after each entity: a hint at a gender that no list knows.
    followers = Counter(
        (before.entity, after.gender)
        for before, after in pairwise(mentions)
        if before.entity and after.kind == "pronoun"
    )
    rows = []
    for i, candidates in asked:
        pronoun, gender = mentions[i].head, mentions[i].gender
        nearby = mentions[max(0, i - _LOOK_BACK) : i]
        salience = Counter(mention.entity for mention in nearby if mention.entity)
        as_subject = Counter(m.entity for m in nearby[-25:] if m.entity and m.head.dep_.startswith("nsubj"))
        is_reflexive, is_possessive = pronoun.lower_.endswith("self"), pronoun.dep_ == "poss"
        own = [*roles[i][:4], is_reflexive, bool(quotes[pronoun.i])]
        subjects_before, names_before, seen = 0, 0, set()
        for rank, j in enumerate(candidates):
            other, head = mentions[j], mentions[j].head
            gap, same_clause = sentences[pronoun.i] - sentences[head.i], clauses[i] == clauses[j]
            determiners = {word.lower_ for word in children(head, "det")}
            rows.append(
                [
                    *own,
                    *roles[j],
                    *(other.kind == kind for kind in ("name", "noun", "pronoun")),
                    isinstance(other.entity, Name),
                    other.gender is not None,
                    other.kind == "name" and (bool(other.entity.title) or head.ent_type_ == "PERSON"),
                    other.kind == "name" and head.ent_type_ not in ("", "PERSON"),
                    other.kind == "name" and other.entity.words[0] in people.FIRST_NAMES,
                    j > i,
                    j > i and gap == 0,
                    *(gap == distance for distance in (0, 1, 2)),
                    math.log1p(abs(gap)) / 2,
                    math.log1p(abs(pronoun.i - head.i)) / 4,
                    math.log1p(abs(i - j)) / 2,
                    math.log1p(rank) / 2,
                    rank == 0,
                    math.log1p(subjects_before),
                    math.log1p(names_before),
                    other.entity is not None and other.entity in seen,
                    math.log1p(salience[other.entity]) / 2,
                    math.log1p(as_subject[other.entity]),
                    same_clause and not is_possessive and not is_reflexive and head.dep_ != "poss",
                    same_clause and is_reflexive,
                    same_clause and is_possessive and roles[j][0],
                    quotes[pronoun.i] == quotes[head.i],
                    bool(quotes[head.i]),
                    head.head.dep_ == "ROOT",
                    bool(determiners & {"a", "an", "no", "any", "every"}),
                    bool(children(head, "poss")),
                    pronoun.head.i == head.i,
                    head.head.lower_ == "of",
                    overall[other.entity] / commonest,
                    overall[other.entity] == 1,
                    (followers[other.entity, gender] + 1) / (sum(followers[other.entity, sex] for sex in "mf") + 2),
                    other.gender is None and gender == "f",
                    other.gender is None
                    and (gender == "f") == head.lower_.endswith(("a", "ie", "ine", "ette", "elle")),
                ]
            )
            subjects_before += roles[j][0] and bool(quotes[head.i]) == bool(quotes[pronoun.i])
            names_before += other.kind == "name" and other.entity not in seen
            seen.add(other.entity)
    return rows
