"""What the page's script knows of a Doc, as plain data. Events, sentences and chapters go by their numbers."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy
from spacy.tokens import Doc, Span

from ..analysis.network import character_network
from ..annotations.roster import mention_of
from ..annotations.timeline import get_scenes
from ..annotations.views import Event, get_chapters, get_characters, span_within
from ..export.characters import CAST_COLUMNS, cast_rows
from ..extraction.text.marks import plain_text
from ..extraction.text.sentences import sentences_of
from .decisions import Decisions

_SIMILAR, _ATTENDED = 5, 5
_ROWS_AT_ONCE = 512


def most_similar(events: list[Event], sentences: numpy.ndarray) -> list[list[tuple[int, float]]]:
    """For each event, those nearest by cosine: of context vectors if all have one, else of vectors.

    Those of its own sentence are left out: they share its context, and would crowd out the rest.
    """
    for name in ("context_vector", "vector"):
        vectors = [getattr(event, name) for event in events]
        if len(events) > 1 and all(vector is not None for vector in vectors):
            break
    else:
        return [[] for _ in events]
    table = numpy.stack(vectors)
    table /= numpy.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-12)
    count, nearest = min(_SIMILAR, len(events) - 1), []
    for start in range(0, len(table), _ROWS_AT_ONCE):
        for row, cosines in enumerate(table[start : start + _ROWS_AT_ONCE] @ table.T, start):
            cosines[sentences == sentences[row]] = -numpy.inf
            best = numpy.argpartition(cosines, -count)[-count:]
            best = best[numpy.isfinite(cosines[best])]
            nearest.append([(int(i), round(float(cosines[i]), 2)) for i in best[numpy.argsort(-cosines[best])]])
    return nearest


def _role(role: str, span: Span, decisions: Decisions) -> tuple[str, str, int | None]:
    """With the number of its mention."""
    mention = mention_of(span)
    head = span_within(span.doc, mention.offset, mention.record["span"]).root.i if mention else -1
    return role, plain_text(span.text), decisions.mention_at.get(head)


def _words(span: Span | None) -> str | None:
    return None if span is None else " ".join(plain_text(span.text).split())


def _timing(event: Event, numbers: dict[Event, int]) -> dict[str, Any]:
    """Only what it has."""
    fields = {"claim": event.status, "rank": event.time_rank, "date": event.date, "source": _words(event.source)}
    fields |= {"time": _words(event.time), "place": _words(event.place)}
    return {name: value for name, value in fields.items() if value is not None} | (
        {"causes": [numbers[cause] for cause in causes]} if (causes := event.causes) else {}
    )


def _event_data(event: Event, sentence: Span, numbers: dict[Event, int], decisions: Decisions) -> dict[str, Any]:
    roles = [*(("agent", span) for span in event.agents), *(("patient", span) for span in event.patients)]
    status = {"negated": event.negated, "unreal": not event.realis, "passive": event.passive, "quoted": event.quoted}
    before = sentence.doc[sentence.start : event.predicate.i].text_with_ws
    return {
        **_timing(event, numbers),
        "quote": decisions.quote_at.get(event.predicate.i),
        "label": repr(event),
        "lemma": event.lemma,
        "roles": [_role(role, span, decisions) for role, span in (*roles, *event.obliques)],
        "status": [name for name, applies in status.items() if applies],
        # Where its verb stands in its sentence, as JavaScript counts.
        "at": len(" ".join(f"{before}x".split()).encode("utf-16-le", "replace")) // 2 - 1,
        "attention": [
            (numbers[other], round(weight, 2)) for other, weight in event.attention[: _ATTENDED + 1] if other != event
        ],
    }


def _character_data(doc: Doc, numbers: dict[Event, int]) -> list[dict[str, Any]]:
    """Those whom a cast lists come first, by how much they do and say."""
    rows = {row["id"]: row for row in cast_rows([doc])}
    return [
        {
            **{"id": who.id, "name": who.name, "aliases": who.aliases, "kind": who.kind, "gender": who.gender},
            **{"mentions": len(who.mentions), "quotes": len(who.quotes), "row": rows.get(who.id)},
            "chain": [(numbers[event], role) for event, role in zip(who.events, who.roles)],
        }
        for who in sorted(get_characters(doc), key=lambda who: (who.id not in rows, -len(who.events) - len(who.quotes)))
    ]


def _scene_data(doc: Doc, blocks: Sequence[int]) -> list[dict[str, Any]]:
    return [
        {
            **{"block": bisect_right(blocks, scene.span.start) - 1, "opening": _words(scene.span[:12])},
            **{
                "time": _words(scene.time),
                "place": _words(scene.place),
                "people": [who.id for who in scene.characters],
            },
        }
        for scene in get_scenes(doc)
    ]


def page_data(doc: Doc, events: list[Event], decisions: Decisions, blocks: Sequence[int]) -> dict[str, Any]:
    """`blocks` has the first word of each paragraph or heading on the page."""
    numbers, sentences = {event: number for number, event in enumerate(events)}, list(sentences_of(doc))
    sentence_starts, chapter_starts = ([span.start for span in spans] for spans in (sentences, get_chapters(doc)))
    places = numpy.searchsorted(sentence_starts, [event.predicate.i for event in events], side="right") - 1
    described = [
        {**_event_data(event, sentences[place], numbers, decisions), "sentence": place, "similar": similar}
        for event, place, similar in zip(events, places.tolist(), most_similar(events, places))
    ]
    firsts = (next((word.i for word in one if not word.is_space), one.start) for one in sentences)
    ties = character_network(doc).edges(data=True)
    return {
        "events": described,
        "sentences": [
            (" ".join(one.text.split()), *(bisect_right(starts, first) - 1 for starts in (chapter_starts, blocks)))
            for one, first in zip(sentences, firsts)
        ],
        "chapters": [chapter.label_ for chapter in get_chapters(doc)],
        "characters": _character_data(doc, numbers),
        "ties": [(source, target, tie["speaks_to"], tie["acts_on"]) for source, target, tie in ties],
        "scenes": _scene_data(doc, blocks),
        "castColumns": CAST_COLUMNS,
        **decisions.to_dict(),
    }
