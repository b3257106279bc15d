"""Event, Character and Quote: read-only views of the records on a Doc."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from operator import itemgetter
from textwrap import shorten
from typing import Any, Generic, TypeVar

import numpy
from spacy.tokens import Doc, Span, Token

from . import storage
from .index import index_of
from .records import (
    CAUSES,
    CHAPTER,
    CONTENT,
    CONTEXT,
    EVENT,
    MENTION,
    QUOTE,
    STORY,
    TIMING,
    VECTOR,
    EventRecord,
    Offsets,
    QuoteRecord,
    R,
    RelationRecord,
    SegmentRecord,
    Slot,
    unpack_weights,
)
from .roster import Entry, character_id, mention_of, roster_of

V = TypeVar("V")


def place_dict(span: Span) -> dict[str, Any]:
    return {"text": span.text, "start": span.start_char, "end": span.end_char}


def _span_dict(span: Span) -> dict[str, Any]:
    character = get_character(span)
    name, number = (character.name, character.id) if character else (None, None)
    described = {"head": span.root.text, "character": name, "character_id": number}
    return {**place_dict(span), **described, "character_confidence": character and get_character_confidence(span)}


def _token_dict(token: Token) -> dict[str, Any]:
    return {"text": token.text, "start": token.idx, "end": token.idx + len(token)}


def _at_or_within(token: Token, slot: Slot[R], offset: int) -> storage.Placed[R] | None:
    """A merged token may have a record for each of its words, or one for them all."""
    return min(storage.within(token, slot), key=lambda placed: placed.offset != offset, default=None)


def _clauses(events: Iterable["Event"]) -> list[dict[str, Any]]:
    return [{"lemma": event.lemma, **_token_dict(event.predicate)} for event in events]


def _time_ranks(doc: Doc) -> dict[int, int]:
    """Counted afresh, so that they have no gaps in a part of a Doc and no repeats in Docs that were joined."""
    timings = storage.find(doc, TIMING)
    order = sorted((at + timing["story"], timing["rank"], at) for at, timing in timings if timing["rank"] is not None)
    return {at: rank for rank, (*_, at) in enumerate(order)}


def _effects(doc: Doc) -> dict[int, list[int]]:
    effects = defaultdict(list)
    for at, relation in storage.find(doc, CAUSES):
        for step in relation["targets"]:
            effects[at + step].append(at)
    return effects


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
        return self._related(CONTENT)

    @property
    def characters(self) -> tuple["Character", ...]:
        """Those who take part, each group followed by its members."""
        spans = (*self.agents, *self.patients, *(span for _, span in self.obliques))
        found = filter(None, map(get_character, spans))
        return tuple(dict.fromkeys(one for character in found for one in (character, *character.members)))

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
    def status(self) -> str | None:
        """One of "asserted", "reported", "possible" and "unreal". None in a Doc that version 0.1 has saved."""
        return self._record.get("status")

    @property
    def factuality(self) -> float | None:
        """From -1, that by the text's account it did not happen, to 1, that it did."""
        return self._record.get("factuality")

    @property
    def time_rank(self) -> int | None:
        """Its place in the story's own time, from `event_linker`. What is unreal has none."""
        return index_of(self._doc).derived(_time_ranks, lambda: _time_ranks(self._doc)).get(self._offset)

    @property
    def date(self) -> str | None:
        """In ISO 8601, as exact as the text allows: a year, a month, a week or a day."""
        timing = index_of(self._doc).table(TIMING).get(self._offset)
        return None if timing is None else timing["date"]

    @property
    def causes(self) -> tuple["Event", ...]:
        """The events that the text gives as its cause or its purpose."""
        return self._related(CAUSES)

    @property
    def effects(self) -> tuple["Event", ...]:
        """The events that have this one among their `causes`."""
        effects = index_of(self._doc).derived(_effects, lambda: _effects(self._doc)).get(self._offset, ())
        return tuple(filter(None, map(self._event_at, effects)))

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
        return None if stored is None else stored.record["weights"]

    @property
    def attention(self) -> list[tuple["Event", float]]:
        """The events that `context_vector` drew on, itself included, with their weights, heaviest first."""
        if (context := self._stored(CONTEXT)) is None:
            return []
        pairs = unpack_weights(context.record["attention"])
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
            "content": _clauses(self.content),
            "weights": self.weights,
            **{"status": self.status, "factuality": self.factuality, "time_rank": self.time_rank, "date": self.date},
            **{"causes": _clauses(self.causes), "effects": _clauses(self.effects)},
        }

    def _related(self, relation: Slot[RelationRecord]) -> tuple["Event", ...]:
        record = index_of(self._doc).table(relation).get(self._offset)
        events = (self._event_at(self._offset + step) for step in (record["targets"] if record else ()))
        return tuple(filter(None, events))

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


class Character:
    """Someone in the story: every mention, and the chain of events that they take part in."""

    def __init__(self, doc: Doc, entry: Entry) -> None:
        self._doc, self._entry, self._index = doc, entry, index_of(doc)

    @property
    def id(self) -> int:
        """Unique in its Doc."""
        return self._entry.number

    @property
    def name(self) -> str:
        return self._entry.name

    @property
    def aliases(self) -> tuple[str, ...]:
        """The forms of its name, the commonest first."""
        return tuple(alias for alias, _ in self._entry.aliases.most_common())

    @property
    def kind(self) -> str:
        """One of "person", "animal", "organisation" and "group"."""
        return self._entry.record["kind"]

    @property
    def gender(self) -> str | None:
        """The pronoun that the text uses for it: "he", "she", "they" or "it"."""
        return self._entry.record["gender"]

    @property
    def members(self) -> tuple["Character", ...]:
        return tuple(Character(self._doc, member) for member in self._entry.members)

    @cached_property
    def mentions(self) -> list[Span]:
        return self._views(MENTION, self._entry.mentions, lambda doc, at, record: span_within(doc, at, record["span"]))

    @cached_property
    def events(self) -> list[Event]:
        return self._views(EVENT, self._entry.roles, Event)

    @cached_property
    def roles(self) -> list[str]:
        """For each of `events`: "agent", "patient" or "oblique", the first that applies."""
        return list(self._entry.roles.values())

    @cached_property
    def quotes(self) -> list["Quote"]:
        return self._views(QUOTE, self._entry.quotes, Quote)

    def _views(self, slot: Slot[R], ids: Iterable[int], view: Callable[[Doc, int, R], V]) -> list[V]:
        table = self._index.table(slot)
        return self._index.derived((self._entry, slot), lambda: [view(self._doc, at, table[at]) for at in ids])[:]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        return {
            "name": self.name,
            "mentions": [{**place_dict(span), "confidence": get_character_confidence(span)} for span in self.mentions],
            "events": [
                {"lemma": event.lemma, "role": role, **_token_dict(event.predicate)}
                for event, role in zip(self.events, self.roles)
            ],
            **{"id": self.id, "aliases": list(self.aliases), "kind": self.kind, "gender": self.gender},
            "members": [member.id for member in self.members],
            "quotes": [place_dict(quote.span) for quote in self.quotes],
        }

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Character) and self._doc is other._doc and self.id == other.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"Character({self.name!r}, {len(self.mentions)} mentions, {len(self.events)} events)"


class RecordView(Generic[R]):
    """A view of one record. Two are equal if they are of one kind, at one place in one Doc."""

    __slots__ = ("_doc", "_offset", "_record")

    def __init__(self, doc: Doc, offset: int, record: R) -> None:
        self._doc, self._offset, self._record = doc, offset, record

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, type(self)) and self._doc is other._doc and self._offset == other._offset

    def __hash__(self) -> int:
        return hash((id(self._doc), self._offset))


class Quote(RecordView[QuoteRecord]):
    """An unbroken stretch of speech."""

    __slots__ = ()

    @property
    def span(self) -> Span:
        """The words, without their quotation marks."""
        return span_within(self._doc, self._offset, self._record["span"])

    @property
    def speaker(self) -> Character | None:
        return self._character(self._record["speaker"])

    @property
    def addressees(self) -> tuple[Character, ...]:
        return tuple(filter(None, map(self._character, self._record["addressees"])))

    @property
    def confidence(self) -> float | None:
        """The probability that `speaker` is right: 1 where a user has said so, and None from the light linker."""
        return self._record.get("confidence")

    @property
    def addressee_confidence(self) -> float | None:
        return self._record.get("addressee_doubt", {}).get("confidence")

    def _character(self, step: int | None) -> Character | None:
        return None if step is None else character_at(self._doc, self._offset + step)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        speaker, addressees = self.speaker, self.addressees
        return {
            **place_dict(self.span),
            **{"speaker": speaker and speaker.name, "speaker_id": speaker and speaker.id},
            **{"addressees": [one.name for one in addressees], "addressee_ids": [one.id for one in addressees]},
            **{"confidence": self.confidence, "addressee_confidence": self.addressee_confidence},
        }

    def __repr__(self) -> str:
        speaker = self.speaker and self.speaker.name
        return f"Quote({speaker!r}, {shorten(self.span.text, 60, placeholder='...')!r})"


def views_of(tokens: Doc | Span, slot: Slot[R], view: Callable[[Doc, int, R], V]) -> list[V]:
    """The views are made once. Each caller gets a list of its own, which costs only the copying of pointers."""
    doc, found = tokens.doc, storage.find(tokens.doc, slot)
    views = index_of(doc).derived(view, lambda: [view(doc, *placed) for placed in found])
    if isinstance(tokens, Doc):
        return views[:]
    first, last = (bisect_left(found, end, key=itemgetter(0)) for end in (tokens.start_char, tokens.end_char))
    return views[first:last]


def get_events(tokens: Doc | Span) -> list[Event]:
    """The events of a Doc or a Span, in text order."""
    return views_of(tokens, EVENT, Event)


def get_story_vector(doc: Doc) -> numpy.ndarray | None:
    """One vector for the plot, from `recontextualizer`. A Doc that was joined from several has the mean of theirs."""
    vectors = [storage.unpack_vector(record["data"]) for _, record in storage.find(doc, STORY)]
    return numpy.mean(vectors, axis=0) if vectors else None


def span_within(doc: Doc, anchor: int, offsets: Offsets) -> Span:
    """The span, cut short where `Span.as_doc` has left part of it out."""
    start, end = max(-anchor, offsets[0]), min(doc[-1].idx + len(doc[-1]) - anchor, offsets[1])
    span = storage.unpack_span(doc, anchor, [start, end, *offsets[2:]])
    assert span is not None, "a record's own word is in the Doc"
    return span


def character_at(doc: Doc, at: int | None) -> Character | None:
    entry = None if at is None else roster_of(doc).get(at)
    return None if entry is None else Character(doc, entry)


def get_characters(doc: Doc) -> list[Character]:
    """The Doc's characters, in order of first mention."""
    return [Character(doc, entry) for entry in roster_of(doc).values()]


def get_character(span: Span) -> Character | None:
    """The character that a mention or a role refers to."""
    return character_at(span.doc, character_id(span))


def get_character_confidence(span: Span) -> float | None:
    """The probability that a mention's character is right: 1 where a user has said so. None if there is no estimate."""
    return mention.record.get("confidence") if (mention := mention_of(span)) else None


def character_name(span: Span) -> str | None:
    return character.name if (character := get_character(span)) else None


def get_quotes(tokens: Doc | Span) -> list[Quote]:
    """The speech that begins in a Doc or a Span, in text order."""
    return views_of(tokens, QUOTE, Quote)


def get_segments(doc: Doc, kind: Slot[SegmentRecord]) -> list[Span]:
    """Each with its heading as its label."""
    found = storage.find(doc, kind)
    starts = [span_within(doc, at, [0, 1]).start for at, _ in found]
    segments = []
    for (at, record), start, following in zip(found, starts, [*starts[1:], len(doc)]):
        end = span_within(doc, at, [0, record["length"]]).end if "length" in record else following
        segments.append(Span(doc, start, end, record["heading"]))
    return segments


def get_chapters(doc: Doc) -> list[Span]:
    """Each chapter from its heading, which is its label, to the next."""
    return get_segments(doc, CHAPTER)
