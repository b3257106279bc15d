"""The records of a text's events."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Span, Token

from ...annotations.records import EventRecord, Offsets
from ..parsing.lemmas import Tagged, lemmas_and_morphology
from ..text.tidy import Tidy
from .circumstances import complement_of
from .claims import Claims
from .predicates import is_verbal, phrasal_lemma, predicate_kind, syntactic_tuple
from .roles import Roles, noun_roles, phrase, verb_roles
from .status import Status
from .verdicts import Verdict, verdict_by_grammar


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


class Recorder:
    """Makes records from the tree of `status.text`, which may be the reader's own."""

    def __init__(self, status: Status, parsed: Tidy, roles: Mapping[Token, Roles], names: Mapping[int, int]) -> None:
        """`parsed` has the Doc's own parse. `roles` has every verb, and `names` the head of each word of a name."""
        self.status, self.claims = status, Claims(roles, status.quotes)
        self._parsed, self._roles, self._names = parsed, roles, names
        self._lemmas: dict[Token, str] = {}
        self.verdicts: Callable[[Token], Verdict] | None = None
        """A model's, in place of the grammar's."""

    @classmethod
    def of_parse(cls, status: Status, found: list[Candidate], nlp: Language) -> "Recorder":
        verbs = [token for token, kind in found if kind != "noun"]
        recorder = cls(status, status.text, {verb: verb_roles(verb, status.subjects) for verb in verbs}, {})
        if mistagged := [verb for verb in verbs if not is_verbal(verb)]:
            tagged = [Tagged(verb.lower_, verb.norm_, "", "VERB") for verb in mistagged]
            lemmas = lemmas_and_morphology(nlp, tagged, [True] * len(tagged))
            recorder._lemmas = {verb: lemma for verb, (lemma, _) in zip(mistagged, lemmas)}
        return recorder

    def _offsets(self, predicate: Token, span: Span, head: Token) -> Offsets:
        """The head is added where `span.root` would give another word."""
        offsets, root = self._parsed.offsets(predicate, span), self._parsed.doc[span.start : span.end].root.i
        if self._names.get(root, root) != head.i:
            offsets.append(self._parsed.offset(head) - self._parsed.offset(predicate))
        return offsets

    def _syntactic_tuple(self, predicate: Token) -> Iterator[Offsets | None]:
        for head in syntactic_tuple(self._parsed.doc[predicate.i]):
            yield None if head is None else self._parsed.offsets(predicate, head.doc[head.i : head.i + 1])

    def __call__(self, predicate: Token, kind: str, realis: bool, weights: str) -> EventRecord:
        roles = noun_roles(predicate) if kind == "noun" else self._roles[predicate]

        def offsets(head: Token) -> Offsets:
            return self._offsets(predicate, phrase(head), head)

        subject, direct_object, prep = self._syntactic_tuple(predicate)
        complement, source = complement_of(predicate, roles), self.claims.of(predicate).source
        status, factuality, time, place, reasons = (
            self.verdicts(predicate)
            if self.verdicts
            else verdict_by_grammar(predicate, roles, self.status, self.claims)
        )
        origin, is_quoted = self._parsed.offset(predicate), bool(self.status.quotes[predicate.i])
        if realis and status != "asserted":
            status = "reported" if is_quoted else "asserted"
        return {
            "kind": kind,
            "lemma": phrasal_lemma(predicate, self._lemmas.get(predicate)),
            "subject": subject,
            "object": direct_object,
            "prep": prep,
            "agents": [offsets(head) for head in roles.agents],
            "patients": [offsets(head) for head in roles.patients],
            "obliques": [[word, offsets(head)] for word, head in roles.obliques],
            "negated": self.status.negated(predicate),
            "passive": roles.passive,
            "quoted": is_quoted,
            "realis": realis,
            "time": None if time is None else self._offsets(predicate, *time),
            "place": None if place is None else offsets(place),
            "complement": None if complement is None else self._offsets(predicate, *complement),
            "source": None if source is None else offsets(source),
            "content": [self._parsed.offset(clause) - origin for clause in self.claims.content(predicate)],
            "weights": weights,
            "status": status,
            "factuality": round(factuality, 2) + 0.0,
            "reasons": [self._parsed.offset(head) - origin for head in reasons],
        }
