"""The dates of a text's events, against the text's own date."""

import warnings
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span, Token

from ...annotations.records import EventRecord
from ...errors import InputError, NarrativeWarning
from ...formats.dates import date_field, iso_date
from ...lang.en import events as lexicon
from ..events.predicates import children
from ..text.tidy import Tidy
from .dates import Moment, Setting, resolve

_SENTENCES_IN_MIND, _HIGHEST = 2, 3


def own_date(doc: Doc) -> Moment | None:
    meta = doc.user_data.get("meta") or {}
    try:
        iso = iso_date(meta.get(date_field(meta)))
    except InputError as error:
        whose = doc.user_data.get("doc_id") or "a document"
        warnings.warn(f"The date of {whose} is not used: {error}", NarrativeWarning, stacklevel=2)
        return None
    return None if iso is None else Moment.from_iso(iso)


def _direction(predicate: Token, status: str) -> int:
    if status == "possible" and predicate.tag_ == "VB":
        return 1
    for _ in range(_HIGHEST):
        group = [*children(predicate, "aux", "auxpass"), predicate]
        if group[0].norm_ in lexicon.FUTURE_AUXILIARIES:
            return 1
        if any(word.tag_ in ("VBD", "VBN") for word in group if word.dep_ != "ROOT" or len(group) == 1) or (
            group[0].lemma_ == "have"
        ):
            return -1
        if predicate.dep_ == "ROOT" or group[0].tag_ in ("VBP", "VBZ", "MD"):
            break
        predicate = predicate.head
    return 0


def time_of(text: Tidy, predicate: Token, record: EventRecord) -> Span | None:
    origin, offsets = text.offset(predicate), record.get("time")
    return text.span_at(origin + offsets[0], origin + offsets[1]) if offsets else None


def _wording(phrase: Span) -> str:
    """With its prepositions, and without any clause: "when he left on Monday" dates the leaving."""
    start, doc = phrase.start, phrase.doc
    while start and doc[start - 1].dep_ == "prep":
        start -= 1
    end = next((word.i for word in phrase if word.pos_ in ("VERB", "AUX") and not word.is_title), phrase.end)
    return "" if phrase.root.dep_ == "advcl" else doc[start:end].text


def date_events(text: Tidy, events: Sequence[tuple[Token, EventRecord]], now: Moment | None) -> Iterator[Moment | None]:
    """Events that share a phrase share its date."""
    known: dict[int, Moment | None] = {}
    then, told_in = None, 0
    for predicate, record in events:
        if (phrase := time_of(text, predicate, record)) is None:
            yield None
            continue
        if phrase.start not in known:
            sentence, direction = text.sentence_numbers[predicate.i], _direction(predicate, record.get("status", ""))
            setting = Setting(now, then if sentence - told_in <= _SENTENCES_IN_MIND else None, direction)
            known[phrase.start] = moment = resolve(_wording(phrase), setting)
            then, told_in = (moment, sentence) if moment else (then, told_in)
        yield known[phrase.start]
