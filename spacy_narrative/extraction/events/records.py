"""The record of one event."""

from typing import NamedTuple

from spacy.tokens import Token

from ...annotations.records import EventRecord, Offsets
from ..text.tidy import Tidy
from .predicates import phrasal_lemma, predicate_kind, syntactic_tuple
from .roles import noun_roles, phrase, verb_roles
from .status import Status


class Candidate(NamedTuple):
    token: Token
    kind: str


def candidates(text: Tidy, kinds: tuple[str, ...]) -> list[Candidate]:
    """Each token outside headings that could be an event of these kinds, with the kind that it would be."""
    wants_nouns = "noun" in kinds
    found = (
        (token, predicate_kind(token) or ("noun" if wants_nouns and _could_name_event(token) else ""))
        for paragraph in text.paragraphs
        for token in paragraph
    )
    return [Candidate(token, kind) for token, kind in found if kind in kinds]


def _could_name_event(token: Token) -> bool:
    is_participle = token.pos_ in ("ADJ", "VERB") and token.lower_.endswith(("ed", "ing", "en"))
    return token.pos_ == "NOUN" or is_participle


def event_record(predicate: Token, kind: str, realis: bool, status: Status) -> EventRecord:
    roles = noun_roles(predicate) if kind == "noun" else verb_roles(predicate, status.subjects)

    def offsets(head: Token) -> Offsets:
        return status.text.offsets(predicate, phrase(head))

    subject, direct_object, prep = (
        None if head is None else status.text.offsets(predicate, head.doc[head.i : head.i + 1])
        for head in syntactic_tuple(predicate)
    )
    return {
        "kind": kind,
        "lemma": phrasal_lemma(predicate),
        "subject": subject,
        "object": direct_object,
        "prep": prep,
        "agents": [offsets(head) for head in roles.agents],
        "patients": [offsets(head) for head in roles.patients],
        "obliques": [[word, offsets(head)] for word, head in roles.obliques],
        "negated": status.negated(predicate),
        "passive": roles.passive,
        "quoted": bool(status.quotes[predicate.i]),
        "realis": realis,
    }
