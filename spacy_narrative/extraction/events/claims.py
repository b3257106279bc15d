"""On whose word the text reports an event, and what each verb of saying or thinking reports."""

from collections.abc import Mapping
from typing import NamedTuple

from spacy.tokens import Token

from ...lang.en import events as lexicon
from .predicates import children, is_verbal, lemma_of, path_down_to
from .roles import Roles
from .status import is_finite


class Claim(NamedTuple):
    source: Token | None = None
    is_unconfirmed: bool = False
    """It is hedged, or reported in the narrator's own words."""


def _is_tag(verb: Token) -> bool:
    """True of "said" in "The boy, she said, had fled", which hangs on the clause that it reports."""
    return verb.dep_ == "parataxis" and lemma_of(verb) in lexicon.REPORTING and not children(verb, "ccomp", "dobj")


def _according_to(token: Token) -> Token | None:
    for according in children(token, "prep"):
        for to in children(according, "prep") if according.lower_ == "according" else ():
            return next((noun for noun in children(to, "pobj") if lemma_of(noun) not in lexicon.NORMS), None)
    return None


def _is_hedged(token: Token) -> bool:
    words = (word for verb in (token, *children(token, "aux", "auxpass")) for word in children(verb, "advmod", "amod"))
    return any(word.lower_ in lexicon.HEDGES for word in words)


class Claims:
    def __init__(self, roles: Mapping[Token, Roles], quotes: list[int]) -> None:
        """`roles` has every verb of one Doc."""
        self._roles, self._quotes = roles, quotes
        self._known: dict[int, Claim] = {}
        # What is said inside a quotation reports nothing outside it.
        reports = ((verb, clause) for verb in roles for clause in self._clauses(verb))
        self._reporters = {clause.i: verb for verb, clause in reports if quotes[clause.i] or not quotes[verb.i]}
        self._speakers = {
            quotes[i]: self._speaker(verb) for i, verb in self._reporters.items() if quotes[i] and not quotes[verb.i]
        }

    def _clauses(self, verb: Token) -> list[Token]:
        lemma = lemma_of(verb)
        if lemma in lexicon.ACCUSING:
            return [clause for prep in children(verb, "prep") for clause in children(prep, "pcomp")]
        if lemma not in lexicon.REPORTING:
            return []
        if _is_tag(verb):
            is_speech = self._quotes[verb.head.i] != self._quotes[verb.i]
            return [verb.head] if is_speech or lemma in lexicon.CLAIMING else []
        clauses = [c for c in children(verb, "ccomp") if is_finite(c) or self._quotes[c.i] != self._quotes[verb.i]]
        if speech := [clause for clause in clauses if self._quotes[clause.i] and not self._quotes[verb.i]]:
            return speech  # what else hangs on a speech tag is the narrator's
        for clause in children(verb, "xcomp") if lemma in lexicon.CLAIMING else ():
            is_claim = self._roles[verb].passive or lemma in ("claim", "deny", "admit")  # "is said to have fled"
            clauses += [clause] * is_claim
        return clauses

    def _speaker(self, verb: Token) -> Token | None:
        citing = verb.head.head if verb.dep_ == "pcomp" else verb.head
        if (
            verb.tag_ == "VBG" and lemma_of(citing) in lexicon.CITING and citing in self._roles
        ):  # "quoted her as saying"
            return next(iter(self._roles[citing].patients), None)
        return None if lemma_of(verb) in lexicon.KNOWING else next(iter(self._roles[verb].agents), None)

    def content(self, verb: Token) -> list[Token]:
        """The main predicate of each clause that the verb reports."""
        found, pending = [], self._clauses(verb) if verb in self._roles else []
        pending = [clause for clause in pending if clause.i in self._reporters]
        while pending:
            found.append(clause := pending.pop())
            joined = children(clause, "conj", "parataxis")
            pending += [other for other in joined if is_verbal(other) and other != verb and not _is_tag(other)]
        return sorted(found)

    def of(self, predicate: Token) -> Claim:
        for token in path_down_to(predicate, self._known):
            self._known[token.i] = self._claim(token)
        claim = self._known[predicate.i]
        return claim._replace(source=self._speakers.get(self._quotes[predicate.i])) if claim.source is None else claim

    def _claim(self, token: Token) -> Claim:
        claim = self._inherited(token)
        if (reporter := self._reporters.get(token.i)) is not None:
            is_direct = self._quotes[token.i] != self._quotes[reporter.i]
            is_granted = lemma_of(reporter) in lexicon.FACTIVE
            speaker = self._speaker(reporter)
            source = claim.source if speaker is None else speaker
            claim = Claim(source, claim.is_unconfirmed or not (is_direct or is_granted))
        if (source := _according_to(token)) is not None:
            return Claim(source, True)
        return Claim(claim.source, claim.is_unconfirmed or _is_hedged(token))

    def _inherited(self, token: Token) -> Claim:
        head = token.head
        if head.i == token.i or (_is_tag(token) and head.i in self._reporters):
            return Claim()
        above = self._known[head.i]
        has_subject = bool(children(token, "nsubj", "nsubjpass"))
        # "He allegedly fled, and police sealed the road": a hedge stops at the next clause, where a source goes on.
        stands_apart = token.dep_ in ("relcl", "acl", "appos") or (
            has_subject and token.dep_ in ("conj", "advcl", "parataxis") and above.source is None
        )
        return Claim(above.source, above.is_unconfirmed and not stands_apart)
