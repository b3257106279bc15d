"""Event and Character: read-only views of the records on a Doc."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy
from spacy.tokens import Doc, Span, Token

from . import storage
from .lazy_list import LazyList
from .records import CONTEXT, EVENT, MENTION, STORY, VECTOR, EventRecord, Offsets, R, Slot

_NO_MORE_WORDS = re.compile(r"(?:['’]s)?[\W_]*")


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
    head = span.root
    for offset, mention in reversed(storage.within(head, MENTION)):
        # In a merged token such as "her hat", a mention that other words follow is not the head.
        if _NO_MORE_WORDS.fullmatch(head.text[offset + mention["span"][1] - head.idx :]):
            return mention["name"]
    return None


def _at_or_within(token: Token, slot: Slot[R], offset: int) -> storage.Placed[R] | None:
    """A merged token may have a record for each of its words, or one for them all."""
    return min(storage.within(token, slot), key=lambda placed: placed.offset != offset, default=None)


class Event:
    """Who did what to whom, at one predicate."""

    __slots__ = ("_doc", "_offset", "_record")

    def __init__(self, doc: Doc, offset: int, record: EventRecord) -> None:
        self._doc, self._offset, self._record = doc, offset, record

    @property
    def predicate(self) -> Token:
        token = storage.token_at(self._doc, self._offset)
        assert token is not None, "retokenizing leaves the text as it is"
        return token

    @property
    def lemma(self) -> str:
        """The predicate's lemma with any particle, as in "turn down"."""
        return self._record["lemma"]

    @property
    def kind(self) -> str:
        """One of "verb", "state" (a copula) and "noun"."""
        return self._record["kind"]

    @property
    def subject(self) -> Token | None:
        return self._head(self._record["subject"])

    @property
    def object(self) -> Token | None:
        return self._head(self._record["object"])

    @property
    def prep(self) -> Token | None:
        """The head of the first prepositional phrase's object."""
        return self._head(self._record["prep"])

    @property
    def agents(self) -> tuple[Span, ...]:
        return self._spans(self._record["agents"])

    @property
    def patients(self) -> tuple[Span, ...]:
        return self._spans(self._record["patients"])

    @property
    def obliques(self) -> tuple[tuple[str, Span], ...]:
        pairs: Any = self._record["obliques"]
        return tuple((word, span) for word, offsets in pairs for span in self._spans([offsets]))

    @property
    def time(self) -> Span | None:
        return self._span(self._record.get("time"))

    @property
    def place(self) -> Span | None:
        return self._span(self._record.get("place"))

    @property
    def complement(self) -> Span | None:
        """What someone becomes, seems or is made."""
        return self._span(self._record.get("complement"))

    @property
    def source(self) -> Span | None:
        """On whose word the text reports it."""
        return self._span(self._record.get("source"))

    @property
    def content(self) -> tuple["Event", ...]:
        """What a verb of saying or thinking reports."""
        return tuple(filter(None, (self._event_at(self._offset + step) for step in self._record.get("content", ()))))

    @property
    def weights(self) -> str | None:
        """The name of the extractor's weights that found it."""
        return self._record.get("weights")

    @property
    def negated(self) -> bool:
        return self._record["negated"]

    @property
    def passive(self) -> bool:
        return self._record["passive"]

    @property
    def quoted(self) -> bool:
        return self._record["quoted"]

    @property
    def realis(self) -> bool:
        """Whether the text asserts that it happened."""
        return self._record["realis"]

    @property
    def vector(self) -> numpy.ndarray | None:
        """The predicate within its sentence, from `verb_embedder`."""
        stored = self._stored(VECTOR)
        return None if stored is None else storage.unpack_vector(stored.record["data"])

    @property
    def context_vector(self) -> numpy.ndarray | None:
        """The predicate within its story, from `recontextualizer`."""
        stored = self._stored(CONTEXT)
        return None if stored is None else storage.unpack_vector(stored.record["data"])

    @property
    def attention(self) -> list[tuple["Event", float]]:
        """The events that `context_vector` drew on, itself included, with their weights, heaviest first."""
        if (context := self._stored(CONTEXT)) is None:
            return []
        pairs = storage.unpack_weights(context.record["attention"])
        attended = ((self._event_at(context.offset + step), weight) for step, weight in pairs)
        return [(event, weight) for event, weight in attended if event]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        heads = {"subject": self.subject, "object": self.object, "prep": self.prep}
        phrases = {"time": self.time, "place": self.place, "complement": self.complement, "source": self.source}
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
            **{name: None if span is None else _span_dict(span) for name, span in phrases.items()},
            "content": [{"lemma": event.lemma, **_token_dict(event.predicate)} for event in self.content],
            "weights": self.weights,
        }

    def _event_at(self, offset: int) -> "Event | None":
        token = storage.token_at(self._doc, offset)
        placed = None if token is None else _at_or_within(token, EVENT, offset)
        return Event(self._doc, *placed) if placed else None

    def _span(self, offsets: Offsets | None) -> Span | None:
        return storage.unpack_span(self._doc, self._offset, offsets) if offsets else None

    def _head(self, offsets: Offsets | None) -> Token | None:
        return None if (span := self._span(offsets)) is None else span[0]

    def _spans(self, places: list[Offsets]) -> tuple[Span, ...]:
        spans = (storage.unpack_span(self._doc, self._offset, offsets) for offsets in places)
        return tuple(span for span in spans if span is not None)

    def _stored(self, slot: Slot[R]) -> storage.Placed[R] | None:
        return _at_or_within(self.predicate, slot, self._offset)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Event) and self._doc is other._doc and self._offset == other._offset

    def __hash__(self) -> int:
        return hash((id(self._doc), self._offset))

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
    """The events of a Doc or a Span, in text order."""
    doc = tokens.doc
    found = storage.index(doc, EVENT)
    first, last = 0, len(found)
    if isinstance(tokens, Span):
        first, last = (bisect_left(found, end, key=itemgetter(0)) for end in (tokens.start_char, tokens.end_char))
    return LazyList(lambda i: Event(doc, *found[i]), range(first, last))


def get_story_vector(doc: Doc) -> numpy.ndarray | None:
    """One vector for the plot, from `recontextualizer`. A Doc that was joined from several has the mean of theirs."""
    vectors = [storage.unpack_vector(record["data"]) for _, record in storage.find(doc, STORY)]
    return numpy.mean(vectors, axis=0) if vectors else None


def get_characters(doc: Doc) -> list[Character]:
    """The Doc's characters, in order of first mention."""
    characters: dict[str, Character] = {}
    for offset, record in storage.find(doc, MENTION):
        character = characters.setdefault(record["name"], Character(record["name"], [], [], []))
        span = storage.unpack_span(doc, offset, record["span"]) or storage.unpack_span(doc, offset, [0, 1])
        character.mentions.extend([span] if span else [])
    for event in get_events(doc) if characters else []:
        obliques = tuple(span for _, span in event.obliques)
        for role, spans in (("agent", event.agents), ("patient", event.patients), ("oblique", obliques)):
            for name in filter(None, map(character_name, spans)):
                if characters[name].events[-1:] != [event]:
                    characters[name].events.append(event)
                    characters[name].roles.append(role)
    return list(characters.values())
