"""The story's own order of events, and its scenes: read-only views of what `event_linker` has recorded."""

from collections import Counter
from textwrap import shorten
from typing import Any

from spacy.tokens import Doc, Span

from . import storage
from .records import SCENE, Offsets, SceneRecord
from .views import (
    Character,
    Event,
    RecordView,
    get_character,
    get_events,
    get_quotes,
    place_dict,
    span_within,
    views_of,
)


class Scene(RecordView[SceneRecord]):
    """A stretch of the story in one place and time."""

    __slots__ = ()

    @property
    def span(self) -> Span:
        return span_within(self._doc, self._offset, [0, self._record["length"]])

    @property
    def characters(self) -> tuple[Character, ...]:
        """Those who are present, the most active first: they speak, are spoken to, or take part in what is narrated."""
        found = Counter(one for quote in get_quotes(self.span) for one in (quote.speaker, *quote.addressees))
        for event in get_events(self.span):
            if event.realis and not event.quoted and event.source is None:
                # Whoever is only thought of or spoken of is a patient too, so those count only if they also act.
                found.update(map(get_character, event.agents))
                found.update(map(get_character, event.patients if event.passive or not event.content else ()))
        people = Counter[Character]()
        for character, count in found.items():
            people.update(dict.fromkeys((character.members or (character,)) if character else (), count))
        return tuple(one for one, _ in people.most_common() if one.kind != "group" or one.name[:1].isupper())

    @property
    def place(self) -> Span | None:
        """The first that its opening names."""
        return self._span(self._record["place"])

    @property
    def time(self) -> Span | None:
        """The first that its opening names."""
        return self._span(self._record["time"])

    def _span(self, offsets: Offsets | None) -> Span | None:
        return storage.unpack_span(self._doc, self._offset, offsets) if offsets else None

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        span, characters, phrases = self.span, self.characters, {"place": self.place, "time": self.time}
        return {
            **{"start": span.start_char, "end": span.end_char},
            **{"characters": [one.name for one in characters], "character_ids": [one.id for one in characters]},
            **{name: None if phrase is None else place_dict(phrase) for name, phrase in phrases.items()},
        }

    def __repr__(self) -> str:
        return f"Scene({shorten(self.span[:40].text, 60, placeholder='...')!r})"


def get_timeline(doc: Doc) -> list[Event]:
    """The events that have a place in the story's own time, the earliest first."""
    ranked = ((rank, event) for event in get_events(doc) if (rank := event.time_rank) is not None)
    return [event for _, event in sorted(ranked, key=lambda pair: pair[0])]


def get_scenes(tokens: Doc | Span) -> list[Scene]:
    """The scenes that begin in a Doc or a Span, in text order."""
    return views_of(tokens, SCENE, Scene)
