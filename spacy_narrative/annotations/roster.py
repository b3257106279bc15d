"""Each character of a Doc with its mentions, events and quotes, gathered from their records."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from . import storage
from .index import index_of
from .records import CHARACTER, EVENT, MENTION, QUOTE, CharacterRecord, EventRecord, MentionRecord, Offsets

_NO_MORE_WORDS = re.compile(r"(?:['’]s)?[\W_]*")
_LONGEST_LIST = 12


@dataclass(eq=False)
class Entry:
    record: CharacterRecord
    number: int
    name: str
    """These two are the record's, unless another character has them."""
    members: list["Entry"] = field(default_factory=list)
    aliases: Counter[str] = field(default_factory=Counter)
    mentions: list[int] = field(default_factory=list)
    quotes: list[int] = field(default_factory=list)
    roles: dict[int, str] = field(default_factory=dict)
    """These three have the ids of their records, in text order. A role is under its event's."""


def unique_names(names: Iterable[str]) -> Iterator[str]:
    """The first keeps its name, and the second becomes "the king (2)"."""
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique in taken:
            uses[name] += 1
            unique = f"{name} ({uses[name] + 1})"
        taken.add(unique)
        yield unique


def mention_of(span: Span) -> storage.Placed[MentionRecord] | None:
    """The mention that a span or a role stands for."""
    mentions = index_of(span.doc).table(MENTION)
    # A mention with these very bounds may have another head than the parse gives, as a list has its "and".
    for at in (token.idx for token in span) if 1 < len(span) <= _LONGEST_LIST else ():
        if at in mentions and [*mentions[at]["span"][:2]] == [span.start_char - at, span.end_char - at]:
            return storage.Placed(at, mentions[at])
    for placed in reversed(storage.within(head := span.root, MENTION)) if len(span) else ():
        # In a merged token such as "her hat", a mention that other words follow is not the head.
        if _NO_MORE_WORDS.fullmatch(head.text[placed.offset + placed.record["span"][1] - head.idx :]):
            return placed
    return None


def character_id(span: Span) -> int | None:
    """The id of the character that a mention or a role refers to."""
    return mention.offset + mention.record["character"] if (mention := mention_of(span)) else None


def _roles(record: EventRecord) -> list[tuple[str, Offsets]]:
    obliques: Any = record["obliques"]
    places = {"agent": record["agents"], "patient": record["patients"], "oblique": [pair[1] for pair in obliques]}
    return [(role, offsets) for role, spans in places.items() for offsets in spans]


def _mentioned(doc: Doc) -> dict[int, Entry]:
    records, entries = index_of(doc).table(CHARACTER), dict[int, Entry]()
    for at, mention in storage.find(doc, MENTION):
        if (character := at + mention["character"]) in records:
            record = records[character]
            entry = entries[character] = entries.get(character) or Entry(record, record["id"], record["name"])
            entry.mentions.append(at)
            if "alias" in mention:
                entry.aliases[mention["alias"]] += 1
    for at, quote in storage.find(doc, QUOTE):  # a correction may bring in someone who is never mentioned
        for character in (at + step for step in (quote["speaker"], *quote["addressees"]) if step is not None):
            if character in records and character not in entries:
                entries[character] = Entry(record := records[character], record["id"], record["name"])
    return entries


def _tell_apart(entries: list[Entry]) -> None:
    """Docs that were joined each bring their names and numbers."""
    taken, free = {-1}, max((entry.number for entry in entries), default=0) + 1
    for entry, name in zip(entries, unique_names([entry.name for entry in entries])):
        if entry.number in taken:
            entry.number, free = free, free + 1
        entry.name = name
        taken.add(entry.number)


def _roster(doc: Doc) -> dict[int, Entry]:
    entries = _mentioned(doc)
    _tell_apart(list(entries.values()))
    for at, entry in entries.items():
        members = (entries[at + step] for step in entry.record["members"] if at + step in entries)
        entry.members = [member for member in members if not member.record["members"]]
    for at, event in storage.find(doc, EVENT) if entries else ():
        for role, offsets in _roles(event):
            span = storage.unpack_span(doc, at, offsets)
            if span is not None and (character := character_id(span)) in entries:
                for entry in (entries[character], *entries[character].members):
                    entry.roles.setdefault(at, role)
    for at, quote in storage.find(doc, QUOTE):
        if quote["speaker"] is not None and at + quote["speaker"] in entries:
            entries[at + quote["speaker"]].quotes.append(at)
    return entries


def roster_of(doc: Doc) -> dict[int, Entry]:
    """By id, in order of first mention."""
    return index_of(doc).derived(Entry, lambda: _roster(doc))
