"""What is decided of one event: its status and its circumstances, from the reader's heads or else from the grammar."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Span, Token

from ...lang.en import events as lexicon
from .circumstances import place_of, time_of
from .claims import Claims
from .predicates import children, lemma_of
from .roles import Roles
from .status import Status

MARKS = {"A": "asserted", "S": "asserted", "R": "reported", "P": "possible", "N": "unreal", "U": "unreal"}
"""A is an occurrence, and S a state or a habit. N did not happen, and U is only wished, ordered or supposed."""
CIRCUMSTANCES = ("time", "place", "cause")
_SHORT_TEXT = 200
_FACTUALITY = {"asserted": 1.0, "reported": 0.8, "possible": 0.2, "unreal": 0.0}


class Verdict(NamedTuple):
    status: str
    factuality: float
    time: tuple[Span, Token] | None
    """The phrase and its head."""
    place: Token | None
    reasons: Sequence[Token]
    """The heads of its stated causes and purposes."""


def verdict_by_grammar(predicate: Token, roles: Roles, status: Status, claims: Claims) -> Verdict:
    """For weights that have no event heads."""
    is_modal = any(word.tag_ == "MD" for word in children(predicate, "aux"))
    if is_negated := status.negated(predicate):
        name = "unreal"
    elif is_modal:
        name = "possible"
    elif claims.of(predicate).is_unconfirmed or (status.quotes[predicate.i] and status.realis(predicate)):
        name = "reported"
    else:
        name = "asserted" if status.realis(predicate) else "unreal"
    clauses = children(predicate, "advcl")
    reasons = [
        one for one in clauses if any(lemma_of(word) in lexicon.REASON_MARKS for word in children(one, "mark", "aux"))
    ]
    factuality = -1.0 if is_negated else _FACTUALITY[name]
    return Verdict(name, factuality, time_of(predicate, roles), place_of(predicate, roles), reasons)


def _has_time(phrase: Token) -> bool:
    """As "on Monday" has, and "then" and "when he left" have not."""
    return phrase.dep_ != "advcl" and any(word.ent_type_ == "time" or word.like_num for word in phrase.subtree)


def time_phrase(phrases: Sequence[tuple[Token, Token]]) -> tuple[Span, Token] | None:
    """One span, with no preposition before it, from each phrase's first word and its head, the likeliest first.

    Phrases that touch are one: "at noon on Monday".
    """
    if not phrases:
        return None
    top, head = max(phrases, key=lambda phrase: _has_time(phrase[0]))
    doc, start, end = top.doc, top.left_edge.i, top.right_edge.i + 1
    for other, _ in sorted(phrases, key=lambda phrase: abs(phrase[0].i - top.i)):
        if (
            other.dep_ != "advcl"
            and top.dep_ != "advcl"
            and other.left_edge.i <= end
            and start <= other.right_edge.i + 1
        ):
            start, end = min(start, other.left_edge.i), max(end, other.right_edge.i + 1)
    while start < head.i and (doc[start].is_punct or doc[start].dep_ in ("prep", "cc")):
        start += 1
    while end - 1 > head.i and doc[end - 1].is_punct and (doc[end - 1].text != ")" or "(" not in doc[start:end].text):
        end -= 1
    return doc[start:end], head


class GrammarRealis:
    """For a reader with no event heads, which has learned realis from LitBank's novels alone."""

    def __init__(self, status: Status, claims: Claims) -> None:
        self._status, self._claims = status, claims
        tenses = Counter(word.tag_ for word, quote in zip(status.text.doc, status.quotes) if not quote)
        self._is_told_in_present = tenses["VBZ"] + tenses["VBP"] > 3 * tenses["VBD"]

    def __call__(self, token: Token, kind: str, estimate: float) -> float:
        """The reader's estimate, overruled where the grammar settles the matter."""
        if self._status.settled(token, kind, parse_only=False) is False or self._claims.of(token).is_unconfirmed:
            return 0.0
        return 1.0 if kind == "verb" and self._is_plainly_narrated(token) else estimate

    def _is_plainly_narrated(self, verb: Token) -> bool:
        """Where novels are no guide. They take "became" for a state and the present for a general truth."""
        status = self._status
        if status.quotes[verb.i] or not status.realis(verb):
            return False
        if len(status.text.doc) < _SHORT_TEXT and status.settled(verb, "verb", parse_only=True):
            return True
        if lemma_of(verb) == "become" and any(
            noun.pos_ in ("NOUN", "PROPN") for noun in children(verb, "oprd", "attr")
        ):
            return self._is_told_in_present or verb.tag_ == "VBD"
        return self._is_told_in_present and lemma_of(verb) not in lexicon.STATIVE
