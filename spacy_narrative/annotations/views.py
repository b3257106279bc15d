"""Event, Character and Quote: read-only views of the records on a Doc."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from textwrap import shorten
from typing import Any, TypeVar

import numpy
from spacy.tokens import Doc, Span, Token

from . import storage
from .lazy_list import LazyList
from .records import CHAPTER, CONTEXT, EVENT, MENTION, QUOTE, STORY, VECTOR, EventRecord, Offsets, QuoteRecord, R, Slot
from .roster import character_name, roster_of

V = TypeVar("V")


def _place_dict(span: Span) -> dict[str, Any]:
    return {"text": span.text, "start": span.start_char, "end": span.end_char}


def _span_dict(span: Span) -> dict[str, Any]:
    name = character_name(span)
    entry = roster_of(span.doc).get(name) if name else None
    return {**_place_dict(span), "head": span.root.text, "character": name, "character_id": entry and entry.id}


def _token_dict(token: Token) -> dict[str, Any]:
    return {"text": token.text, "start": token.idx, "end": token.idx + len(token)}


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
    def characters(self) -> tuple["Character", ...]:
        """Those who take part, each group followed by its members."""
        spans = (*self.agents, *self.patients, *(span for _, span in self.obliques))
        found = filter(None, map(get_character, spans))
        return tuple(dict.fromkeys(own for character in found for own in (character, *character.members)))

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
    def context_weights(self) -> str | None:
        """The name of the weights that gave `context_vector`. Only vectors of one name can be compared."""
        stored = self._stored(CONTEXT)
        return None if stored is None else stored.record.get("weights", "recontext")  # all that version 0.1 shipped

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
    id: int = 0
    """Unique in its Doc."""
    aliases: tuple[str, ...] = ()
    """The forms of its name, the commonest first."""
    kind: str = "person"
    """One of "person", "animal", "organisation" and "group"."""
    gender: str | None = None
    """The pronoun that the text uses for it: "he", "she", "they" or "it"."""
    members: tuple["Character", ...] = ()
    quotes: list["Quote"] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        return {
            "name": self.name,
            "mentions": list(map(_place_dict, self.mentions)),
            "events": [
                {"lemma": event.lemma, "role": role, **_token_dict(event.predicate)}
                for event, role in zip(self.events, self.roles)
            ],
            **{"id": self.id, "aliases": list(self.aliases), "kind": self.kind, "gender": self.gender},
            "members": [member.id for member in self.members],
            "quotes": [_place_dict(quote.span) for quote in self.quotes],
        }

    def __eq__(self, other: Any) -> bool:
        if not (isinstance(other, Character) and self.mentions and other.mentions):
            return self is other
        return self.id == other.id and self.mentions[0].doc is other.mentions[0].doc

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"Character({self.name!r}, {len(self.mentions)} mentions, {len(self.events)} events)"


class Quote:
    """An unbroken stretch of speech."""

    __slots__ = ("_doc", "_offset", "_record")

    def __init__(self, doc: Doc, offset: int, record: QuoteRecord) -> None:
        self._doc, self._offset, self._record = doc, offset, record

    @property
    def span(self) -> Span:
        """The words, without their quotation marks."""
        return _span_within(self._doc, self._offset, self._record["span"])

    @property
    def speaker(self) -> Character | None:
        return _character(self._doc, self._record["speaker"])

    @property
    def addressees(self) -> tuple[Character, ...]:
        return tuple(filter(None, (_character(self._doc, name) for name in self._record["addressees"])))

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        speaker, addressees = self.speaker, self.addressees
        return {
            **_place_dict(self.span),
            **{"speaker": speaker and speaker.name, "speaker_id": speaker and speaker.id},
            **{"addressees": [own.name for own in addressees], "addressee_ids": [own.id for own in addressees]},
        }

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Quote) and self._doc is other._doc and self._offset == other._offset

    def __hash__(self) -> int:
        return hash((id(self._doc), self._offset))

    def __repr__(self) -> str:
        return f"Quote({self._record['speaker']!r}, {shorten(self.span.text, 60, placeholder='...')!r})"


def _views(tokens: Doc | Span, slot: Slot[R], view: Callable[[Doc, int, R], V]) -> list[V]:
    doc = tokens.doc
    found = storage.index(doc, slot)
    first, last = 0, len(found)
    if isinstance(tokens, Span):
        first, last = (bisect_left(found, end, key=itemgetter(0)) for end in (tokens.start_char, tokens.end_char))
    return LazyList(lambda i: view(doc, *found[i]), range(first, last))


def get_events(tokens: Doc | Span) -> list[Event]:
    """The events of a Doc or a Span, in text order."""
    return _views(tokens, EVENT, Event)


def get_story_vector(doc: Doc) -> numpy.ndarray | None:
    """One vector for the plot, from `recontextualizer`. A Doc that was joined from several has the mean of theirs."""
    vectors = [storage.unpack_vector(record["data"]) for _, record in storage.find(doc, STORY)]
    return numpy.mean(vectors, axis=0) if vectors else None


def _span_within(doc: Doc, anchor: int, offsets: Offsets) -> Span:
    """The span, cut short where `Span.as_doc` has left part of it out."""
    start, end = max(-anchor, offsets[0]), min(doc[-1].idx + len(doc[-1]) - anchor, offsets[1])
    span = storage.unpack_span(doc, anchor, [start, end, *offsets[2:]])
    assert span is not None, "a record's own word is in the Doc"
    return span


def _character(doc: Doc, name: str | None) -> Character | None:
    if name is None or (entry := roster_of(doc).get(name)) is None:
        return None
    events, mentions, quotes = (storage.index(doc, slot) for slot in (EVENT, MENTION, QUOTE))
    return Character(
        name,
        LazyList(lambda i: _span_within(doc, mentions[i].offset, mentions[i].record["span"]), entry.mentions),
        LazyList(lambda i: Event(doc, *events[i]), entry.events),
        LazyList(entry.roles.__getitem__, range(len(entry.roles))),
        *(entry.id, entry.aliases, entry.kind, entry.gender),
        tuple(filter(None, (_character(doc, member) for member in entry.members))),
        LazyList(lambda i: Quote(doc, *quotes[i]), entry.quotes),
    )


def get_characters(doc: Doc) -> list[Character]:
    """The Doc's characters, in order of first mention."""
    return list(filter(None, (_character(doc, name) for name in roster_of(doc))))


def get_character(span: Span) -> Character | None:
    """The character that a mention or a role refers to."""
    return _character(span.doc, character_name(span))


def get_quotes(tokens: Doc | Span) -> list[Quote]:
    """The speech that begins in a Doc or a Span, in text order."""
    return _views(tokens, QUOTE, Quote)


def get_chapters(doc: Doc) -> list[Span]:
    """Each chapter from its heading, which is its label, to the next."""
    found = storage.index(doc, CHAPTER)
    edges = [*(_span_within(doc, offset, [0, 1]).start for offset, _ in found), len(doc)]
    return [Span(doc, start, end, record["heading"]) for start, end, (_, record) in zip(edges, edges[1:], found)]
