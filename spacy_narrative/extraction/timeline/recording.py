"""A text's timeline, from the models' scores to its records."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy
from spacy.tokens import Span, Token

from ...annotations.records import (
    CAUSES,
    EVENT,
    SCENE,
    TIMING,
    EventRecord,
    Offsets,
    RelationRecord,
    SceneRecord,
    TimingRecord,
)
from ...lang.en import events as lexicon
from ..draft import Draft
from ..events.predicates import children
from ..text.tidy import Tidy
from .dating import date_events, own_date, time_of
from .ordering import rank_events
from .scenes import Openings, openings, scene_starts

Events = Sequence[tuple[Token, EventRecord]]
_OPENING_WORDS = 150


class TimelineModel(Protocol):
    def order_logits(self, text: Tidy, states: numpy.ndarray, rows: numpy.ndarray) -> numpy.ndarray: ...

    def scene_logits(self, openings: Openings) -> numpy.ndarray: ...


class Timeline(NamedTuple):
    """Records, by the number of their word."""

    timings: dict[int, TimingRecord]
    causes: dict[int, RelationRecord]
    scenes: dict[int, SceneRecord]


def _timings(
    draft: Draft, text: Tidy, states: numpy.ndarray, events: Events, model: TimelineModel
) -> dict[int, TimingRecord]:
    moments = dict(zip((token.i for token, _ in events), date_events(text, events, own_date(draft.source))))
    rows = [token.i for token, record in events if record.get("status") != "unreal"]
    periods = [moment.period if (moment := moments[row]) else None for row in rows]
    ranks = dict(zip(rows, rank_events(model.order_logits(text, states, numpy.array(rows, int)), periods)))
    return {
        token.i: TimingRecord(
            rank=ranks.get(token.i),
            date=moment.iso if (moment := moments[token.i]) else None,
            story=text.offset(events[0][0]) - text.offset(token),
        )
        for token, _ in events
    }


def _reasons(text: Tidy, predicate: Token, record: EventRecord) -> Iterator[Token]:
    """The heads of its causes and purposes, and the clause that it is said to follow from."""
    for head in (text.token_at(text.offset(predicate) + step) for step in record.get("reasons", ())):
        yield from (head, *(word for word in head.conjuncts if word.i > head.i))
    marks = [word for word in children(predicate, "advmod", "mark", "cc") if word.i < predicate.i]
    if predicate.head.i < predicate.i and any(word.lower_ in lexicon.RESULT_MARKS for word in marks):
        is_purpose = any(word.lower_ == "that" or word.tag_ == "MD" for word in children(predicate, "mark", "aux"))
        yield from () if is_purpose or predicate.dep_ not in ("conj", "parataxis", "advcl") else (predicate.head,)


def _causes(text: Tidy, events: Events) -> dict[int, RelationRecord]:
    known, links = {token.i for token, _ in events}, dict[int, set[int]]()
    for token, record in events:
        found = {head.i for head in _reasons(text, token, record) if token.i not in links.get(head.i, ())}
        links[token.i] = found & known - {token.i}
    return {
        row: RelationRecord(targets=[text.offset(text.doc[i]) - text.offset(text.doc[row]) for i in sorted(causes)])
        for row, causes in links.items()
        if causes
    }


def _scene(text: Tidy, words: Span, events: Events) -> SceneRecord:
    """Its place and its time are the first that the narration gives, as it opens."""
    found: dict[str, Offsets] = {}
    for token, record in events:
        origin = text.offset(token) - text.offset(words[0])
        if record.get("status", "asserted") == "asserted" and not record["quoted"]:
            time = time_of(text, token, record)
            is_named = time is not None and any(word.ent_type_ == "time" and word.pos_ != "ADV" for word in time)
            for name, offsets in (("place", record.get("place")), ("time", record.get("time") if is_named else None)):
                if offsets and text.token_at(text.offset(token) + offsets[1] - 1).pos_ not in ("PRON", "ADV"):
                    found.setdefault(name, [origin + step for step in offsets])
    return SceneRecord(length=text.offsets(words[0], words)[1], place=found.get("place"), time=found.get("time"))


def _scenes(text: Tidy, states: numpy.ndarray, events: Events, model: TimelineModel) -> dict[int, SceneRecord]:
    starts, rows, scenes = scene_starts(text, model.scene_logits(openings(text, states))), [t.i for t, _ in events], {}
    for first, following in zip(starts, [*starts[1:], len(text.paragraphs)]):
        words = text.doc[text.paragraphs[first].start : text.paragraphs[following - 1].end]
        opening = slice(
            *(bisect_left(rows, edge) for edge in (words.start, min(words.end, words.start + _OPENING_WORDS)))
        )
        scenes[words.start] = _scene(text, words, events[opening])
    return scenes


def find_timeline(draft: Draft, text: Tidy, states: numpy.ndarray, model: TimelineModel) -> Timeline:
    """`text` has the draft's words, with the reader's tree."""
    events = [(text.doc[token.i], record) for token, record in draft.find(EVENT)]
    return Timeline(
        _timings(draft, text, states, events, model), _causes(text, events), _scenes(text, states, events, model)
    )


def record_timeline(draft: Draft, timeline: Timeline) -> None:
    for row, timing in timeline.timings.items():
        draft.put(TIMING, draft.text.doc[row], timing)
    for row, causes in timeline.causes.items():
        draft.put(CAUSES, draft.text.doc[row], causes)
    for row, scene in timeline.scenes.items():
        draft.put(SCENE, draft.text.doc[row], scene)
