"""What the page's script knows of a Doc, as plain data. Events, sentences and chapters go by their numbers."""

from bisect import bisect_right
from typing import Any

import numpy
from spacy.tokens import Doc, Span

from ..analysis.network import character_network
from ..annotations.views import Event, get_chapters, get_character, get_characters, get_quotes
from ..export.characters import CAST_COLUMNS, cast_rows
from ..extraction.text.marks import plain_text
from ..extraction.text.sentences import sentences_of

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


def _role(role: str, span: Span) -> tuple[str, str, int | None]:
    character = get_character(span)
    return role, plain_text(span.text), character.id if character else None


def _event_data(event: Event, sentence: Span, numbers: dict[Event, int]) -> dict[str, Any]:
    roles = [*(("agent", span) for span in event.agents), *(("patient", span) for span in event.patients)]
    status = {"negated": event.negated, "unreal": not event.realis, "passive": event.passive, "quoted": event.quoted}
    before = sentence.doc[sentence.start : event.predicate.i].text_with_ws
    return {
        "label": repr(event),
        "lemma": event.lemma,
        "roles": [_role(role, span) for role, span in (*roles, *event.obliques)],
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


def page_data(doc: Doc, events: list[Event]) -> dict[str, Any]:
    numbers = {event: number for number, event in enumerate(events)}
    sentences, chapters, quotes = (
        list(sentences_of(doc)),
        get_chapters(doc),
        [quote.to_dict() for quote in get_quotes(doc)],
    )
    sentence_starts, chapter_starts = ([span.start for span in spans] for spans in (sentences, chapters))
    quote_starts, described = [quote["start"] for quote in quotes], []
    sentence_numbers = numpy.searchsorted(sentence_starts, [event.predicate.i for event in events], side="right") - 1
    for event, sentence, similar in zip(events, sentence_numbers.tolist(), most_similar(events, sentence_numbers)):
        word = event.predicate
        quote = bisect_right(quote_starts, word.idx) - 1
        is_spoken = quote >= 0 and word.idx < quotes[quote]["end"]
        situation = {"sentence": sentence, "speaker": quotes[quote]["speaker_id"] if is_spoken else None}
        described.append({**_event_data(event, sentences[sentence], numbers), **situation, "similar": similar})
    ties = character_network(doc).edges(data=True)
    return {
        "events": described,
        "sentences": [(" ".join(s.text.split()), bisect_right(chapter_starts, s.start) - 1) for s in sentences],
        "chapters": [chapter.label_ for chapter in chapters],
        "characters": _character_data(doc, numbers),
        "ties": [(source, target, tie["speaks_to"], tie["acts_on"]) for source, target, tie in ties],
        "castColumns": CAST_COLUMNS,
    }
