"""What the page shows of a Doc, as plain data. Positions count events and tokens, never characters."""

from typing import Any

import numpy
from spacy.tokens import Doc

from ..annotations import storage
from ..annotations.views import Event, character_name, get_characters
from ..extraction.text.marks import plain_text
from ..extraction.text.tidy import Tidy

_SIMILAR, _ATTENDED = 5, 9
_ROWS_AT_ONCE = 512


def most_similar(events: list[Event]) -> list[list[tuple[int, float]]]:
    """For each event, those nearest by cosine: of context vectors if all have one, else of vectors."""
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
        for own, cosines in enumerate(table[start : start + _ROWS_AT_ONCE] @ table.T, start):
            cosines[own] = -numpy.inf
            best = numpy.argpartition(cosines, -count)[-count:]
            nearest.append([(int(i), round(float(cosines[i]), 2)) for i in best[numpy.argsort(-cosines[best])]])
    return nearest


def _event_data(event: Event, similar: list[tuple[int, float]], numbers: dict[Event, int]) -> dict[str, Any]:
    roles = [*(("agent", span) for span in event.agents), *(("patient", span) for span in event.patients)]
    status = {
        "negated": event.negated,
        "not realis": not event.realis,
        "passive": event.passive,
        "quoted": event.quoted,
    }
    return {
        "label": repr(event),
        "roles": [[role, plain_text(span.text), character_name(span)] for role, span in (*roles, *event.obliques)],
        "status": [name for name, applies in status.items() if applies],
        "attention": [(numbers[other], round(weight, 2)) for other, weight in event.attention[:_ATTENDED]],
        "similar": similar,
    }


def page_data(doc: Doc, events: list[Event]) -> dict[str, Any]:
    numbers = {event: number for number, event in enumerate(events)}
    characters = sorted(get_characters(doc), key=lambda character: -len(character.events))
    return {
        "events": [_event_data(event, similar, numbers) for event, similar in zip(events, most_similar(events))],
        "characters": [
            {"name": c.name, "chain": [(numbers[event], role) for event, role in zip(c.events, c.roles)]}
            for c in characters
            if c.events
        ],
    }


def ending_data(doc: Doc) -> list[tuple[str, float, list[tuple[str, float]]]]:
    """Each scored ending, with the sentences that moved its probability, the strongest first."""
    scores = doc.user_data.get(storage.doc_key("ending_scores"))
    if not scores:
        return []
    tidy = Tidy(doc)
    moves = list(zip((tidy.source_span(sentence).text for sentence in tidy.sentences), doc._.ending_explanation))
    return [
        (ending, score, sorted(((text, own[i]) for text, own in moves), key=lambda move: -abs(move[1])))
        for i, (ending, score) in enumerate(zip(doc._.endings, scores))
    ]
