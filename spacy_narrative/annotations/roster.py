"""An index of a Doc's characters, made from its records at first use. It holds no token, so that it can be kept."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from . import storage
from .records import EVENT, MENTION, QUOTE, EventRecord, Offsets
from .scratch import scratch

_NO_MORE_WORDS = re.compile(r"(?:['’]s)?[\W_]*")


@dataclass
class Entry:
    id: int
    kind: str
    gender: str | None
    members: list[str]
    aliases: tuple[str, ...] = ()
    roles: list[str] = field(default_factory=list)
    # Places in the lists of `storage.index`.
    mentions: list[int] = field(default_factory=list)
    events: list[int] = field(default_factory=list)
    quotes: list[int] = field(default_factory=list)


def character_name(span: Span) -> str | None:
    """The name of the character that a mention or a role refers to, if `character_linker` found one."""
    if not len(span):
        return None
    head = span.root
    for offset, mention in reversed(storage.within(head, MENTION)):
        # In a merged token such as "her hat", a mention that other words follow is not the head.
        if _NO_MORE_WORDS.fullmatch(head.text[offset + mention["span"][1] - head.idx :]):
            return _exact_name(span) or mention["name"]
    return _exact_name(span)


def _exact_name(span: Span) -> str | None:
    """A mention with these very bounds may have another head than the parse gives, as a list has its "and"."""
    for token in span if 1 < len(span) <= 12 else ():
        mention = storage.get(span.doc, MENTION, token.idx)
        if mention and mention["span"][:2] == [span.start_char - token.idx, span.end_char - token.idx]:
            return mention["name"]
    return None


def _roles(record: EventRecord) -> list[tuple[str, Offsets]]:
    obliques: Any = record["obliques"]
    places = {"agent": record["agents"], "patient": record["patients"], "oblique": [own for _, own in obliques]}
    return [(role, offsets) for role, own in places.items() for offsets in own]


def _entries(doc: Doc) -> dict[str, Entry]:
    """A Doc that was joined from several, or saved with no ids, gets free ones where it needs them."""
    entries: dict[str, Entry] = {}
    aliases: dict[str, Counter[str]] = {}
    mentions = storage.index(doc, MENTION)
    taken: set[int] = set()
    free = max((record.get("id", -1) for _, record in mentions), default=0) + 1
    for i, (_, record) in enumerate(mentions):
        if (name := record["name"]) not in entries:
            if (number := record.get("id")) is None or number in taken:
                number, free = free, free + 1
            taken.add(number)
            entries[name] = Entry(number, record.get("kind", "person"), record.get("gender"), record.get("members", []))
        entries[name].mentions.append(i)
        if "alias" in record:
            aliases.setdefault(name, Counter())[record["alias"]] += 1
    for name, counts in aliases.items():
        entries[name].aliases = tuple(alias for alias, _ in counts.most_common())
    for entry in entries.values():
        entry.members = [name for name in entry.members if name in entries and not entries[name].members]
    return entries


def _roster(doc: Doc) -> dict[str, Entry]:
    entries = _entries(doc)
    for i, (offset, event) in enumerate(storage.index(doc, EVENT) if entries else ()):
        for role, offsets in _roles(event):
            span = storage.unpack_span(doc, offset, offsets)
            if span is not None and (name := character_name(span)) in entries:
                for entry in (entries[name], *(entries[member] for member in entries[name].members)):
                    if entry.events[-1:] != [i]:
                        entry.events.append(i)
                        entry.roles.append(role)
    for i, (_, quote) in enumerate(storage.index(doc, QUOTE)):
        if quote["speaker"] in entries:
            entries[quote["speaker"]].quotes.append(i)
    return entries


def roster_of(doc: Doc) -> dict[str, Entry]:
    """By name, in order of first mention."""
    sources = [storage.index(doc, slot) for slot in (MENTION, EVENT, QUOTE)]
    length, known, roster = scratch(doc).get(Entry, (-1, [], {}))
    if length != len(doc) or any(old is not new and (old or new) for old, new in zip(known, sources)):
        roster = _roster(doc)
        scratch(doc)[Entry] = len(doc), sources, roster
    entries: dict[str, Entry] = roster
    return entries
