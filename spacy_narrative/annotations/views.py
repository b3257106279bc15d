"""Event and Character: read-only views of the records on a Doc."""

from dataclasses import dataclass
from typing import Any

import numpy
from spacy.tokens import Doc, Span, Token

from . import storage


def _span_dict(span: Span) -> dict[str, Any]:
    return {
        "text": span.text,
        "start": span.start_char,
        "end": span.end_char,
        "head": span.root.text,
        "character": character_name(span),
    }


def _token_dict(token: Token) -> dict[str, Any]:
    return {"text": token.text, "start": token.idx, "end": token.idx + len(token)}


def character_name(span: Span) -> str | None:
    """The name of the character that a role's span refers to, if `character_linker` found one."""
    mention = storage.get(span.root, storage.MENTION)
    return None if mention is None else str(mention["name"])


class Event:
    """Who did what to whom, at one predicate."""

    __slots__ = ("predicate", "_record")

    def __init__(self, predicate: Token, record: storage.Record) -> None:
        self.predicate = predicate
        self._record = record

    @property
    def lemma(self) -> str:
        """The predicate's lemma with any particle, as in "turn down"."""
        return str(self._record["lemma"])

    @property
    def kind(self) -> str:
        """One of "verb", "state" (a copula) and "noun"."""
        return str(self._record["kind"])

    @property
    def subject(self) -> Token | None:
        return self._head("subject")

    @property
    def object(self) -> Token | None:
        return self._head("object")

    @property
    def prep(self) -> Token | None:
        """The head of the first prepositional phrase's object."""
        return self._head("prep")

    @property
    def agents(self) -> tuple[Span, ...]:
        return self._spans("agents")

    @property
    def patients(self) -> tuple[Span, ...]:
        return self._spans("patients")

    @property
    def obliques(self) -> tuple[tuple[str, Span], ...]:
        pairs = ((word, storage.unpack_span(self.predicate, at)) for word, at in self._record["obliques"])
        return tuple((word, span) for word, span in pairs if span is not None)

    @property
    def negated(self) -> bool:
        return bool(self._record["negated"])

    @property
    def passive(self) -> bool:
        return bool(self._record["passive"])

    @property
    def quoted(self) -> bool:
        return bool(self._record["quoted"])

    @property
    def realis(self) -> bool:
        """Whether the text asserts that it happened."""
        return bool(self._record["realis"])

    @property
    def vector(self) -> numpy.ndarray | None:
        """The predicate within its sentence, from `verb_embedder`."""
        return self._vector(storage.VECTOR)

    @property
    def context_vector(self) -> numpy.ndarray | None:
        """The predicate within its story, from `recontextualizer`."""
        return self._vector(storage.CONTEXT)

    @property
    def attention(self) -> list[tuple["Event", float]]:
        """The events that `context_vector` drew on, itself included, with their weights, heaviest first."""
        context = storage.get(self.predicate, storage.CONTEXT)
        attended = []
        for offset, weight in context["attention"] if context else []:
            span = storage.unpack_span(self.predicate, [offset, offset + 1])
            if span is not None and (record := storage.get(span[0], storage.EVENT)):
                attended.append((Event(span[0], record), weight))
        return attended

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        heads = {"subject": self.subject, "object": self.object, "prep": self.prep}
        return {
            "lemma": self.lemma,
            "kind": self.kind,
            **_token_dict(self.predicate),
            **{name: None if head is None else _token_dict(head) for name, head in heads.items()},
            "agents": [_span_dict(span) for span in self.agents],
            "patients": [_span_dict(span) for span in self.patients],
            "obliques": [{"preposition": word, **_span_dict(span)} for word, span in self.obliques],
            "negated": self.negated,
            "passive": self.passive,
            "quoted": self.quoted,
            "realis": self.realis,
        }

    def _head(self, name: str) -> Token | None:
        offsets = self._record[name]
        span = None if offsets is None else storage.unpack_span(self.predicate, offsets)
        return None if span is None else span[0]

    def _spans(self, name: str) -> tuple[Span, ...]:
        spans = (storage.unpack_span(self.predicate, offsets) for offsets in self._record[name])
        return tuple(span for span in spans if span is not None)

    def _vector(self, slot: str) -> numpy.ndarray | None:
        record = storage.get(self.predicate, slot)
        return None if record is None else storage.unpack_vector(record["data"])

    def __eq__(self, other: Any) -> bool:
        return (
            isinstance(other, Event)
            and self.predicate.doc is other.predicate.doc
            and self.predicate.i == other.predicate.i
        )

    def __hash__(self) -> int:
        return hash((id(self.predicate.doc), self.predicate.i))

    def __repr__(self) -> str:
        def words(span: Span) -> str:
            return " ".join(span.text.split())

        roles = ", ".join(" + ".join(map(words, spans)) or "-" for spans in (self.agents, self.patients))
        obliques = "".join(f"; {word}={words(span)}" for word, span in self.obliques)
        return f"{'not ' if self.negated else ''}{self.lemma}({roles}{obliques})"


@dataclass(frozen=True, eq=False)
class Character:
    """Someone in the story: every mention, and the chain of events that they take part in."""

    name: str
    mentions: list[Span]
    events: list[Event]
    roles: list[str]
    """For each of `events`: "agent", "patient" or "oblique", the first that applies."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        return {
            "name": self.name,
            "mentions": [{"text": m.text, "start": m.start_char, "end": m.end_char} for m in self.mentions],
            "events": [
                {"lemma": event.lemma, "role": role, **_token_dict(event.predicate)}
                for event, role in zip(self.events, self.roles)
            ],
        }

    def __repr__(self) -> str:
        return f"Character({self.name!r}, {len(self.mentions)} mentions, {len(self.events)} events)"


def get_events(tokens: Doc | Span) -> list[Event]:
    return [Event(token, record) for token, record in storage.find(tokens, storage.EVENT)]


def get_characters(doc: Doc) -> list[Character]:
    """The Doc's characters, in order of first mention."""
    characters: dict[str, Character] = {}
    for head, record in storage.find(doc, storage.MENTION):
        character = characters.setdefault(record["name"], Character(record["name"], [], [], []))
        character.mentions.append(storage.unpack_span(head, record["span"]) or doc[head.i : head.i + 1])
    for event in get_events(doc) if characters else []:
        obliques = tuple(span for _, span in event.obliques)
        for role, spans in (("agent", event.agents), ("patient", event.patients), ("oblique", obliques)):
            for name in filter(None, map(character_name, spans)):
                if characters[name].events[-1:] != [event]:
                    characters[name].events.append(event)
                    characters[name].roles.append(role)
    return list(characters.values())
