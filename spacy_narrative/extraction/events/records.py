"""The record of one event."""

from spacy.tokens import Doc, Token

from ...annotations import storage
from ..text.prose import blocks
from .predicates import phrasal_lemma, predicate_kind, syntactic_tuple
from .roles import noun_roles, phrase, verb_roles
from .status import Status


def candidates(doc: Doc, kinds: tuple[str, ...]) -> list[tuple[Token, str]]:
    """Each token outside headings that could be an event of these kinds, with the kind that it would be."""
    wants_nouns = "noun" in kinds
    found = (
        (token, predicate_kind(token) or ("noun" if wants_nouns and _could_name_event(token) else ""))
        for tokens, is_heading in blocks(doc)
        if not is_heading
        for token in tokens
    )
    return [(token, kind) for token, kind in found if kind in kinds]


def _could_name_event(token: Token) -> bool:
    is_participle = token.pos_ in ("ADJ", "VERB") and token.lower_.endswith(("ed", "ing", "en"))
    return token.pos_ == "NOUN" or is_participle


def event_record(predicate: Token, kind: str, realis: bool, status: Status) -> storage.Record:
    roles = noun_roles(predicate) if kind == "noun" else verb_roles(predicate, status.subjects)

    def offsets(head: Token) -> list[int]:
        return storage.pack_span(predicate, phrase(head))

    return {
        "kind": kind,
        "lemma": phrasal_lemma(predicate),
        **{
            name: None if head is None else storage.pack_span(predicate, head.doc[head.i : head.i + 1])
            for name, head in zip(("subject", "object", "prep"), syntactic_tuple(predicate))
        },
        "agents": [offsets(head) for head in roles.agents],
        "patients": [offsets(head) for head in roles.patients],
        "obliques": [[word, offsets(head)] for word, head in roles.obliques],
        "negated": status.negated(predicate),
        "passive": roles.passive,
        "quoted": bool(status.quotes[predicate.i]),
        "realis": realis,
    }
