"""Order, dates, factuality, times, places, causes and scene breaks, against what people labelled."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Span
from tqdm import tqdm

from ..annotations.timeline import get_scenes
from ..annotations.views import Event, get_events
from ..datasets import character_corpora, event_corpora
from ..datasets.event_corpora import EventText
from ..datasets.labelled_texts import LabelledText
from ..extraction.parsing.paragraphs import run_by_paragraph
from ..extraction.text.tidy import Tidy
from ..extraction.timeline.scenes import are_marked
from ..models.wrapping import module_of
from ..pipeline.event_extractor import KINDS
from ..pipeline.loading import base_pipeline
from .metrics import Figure, bootstrapped, f_score, grouped_accuracy

Read = list[tuple[EventText, dict[int, Event]]]
"""Texts, with the events that were found in each, by offset."""
_NOVEL_CHARS = 300_000
_CIRCUMSTANCES: dict[str, Callable[[Event], Sequence[Span]]] = {
    "time": lambda event: [event.time] if event.time else [],
    "place": lambda event: [event.place] if event.place else [],
    "cause": lambda event: [(word := cause.predicate).doc[word.i : word.i + 1] for cause in event.causes],
}


def timeline_pipeline(reader: str | None, linker: str | None, *, has_heads: bool = True) -> Language:
    """Without the reader's event heads, word lists and the grammar take their place."""
    nlp = base_pipeline()
    extractor: Any = nlp.add_pipe("event_extractor", config={"pretrained": reader, "kinds": list(KINDS)})
    if not has_heads:
        module_of(extractor.loaded()).events = None
    nlp.add_pipe("event_linker", config={"pretrained": linker})
    return nlp


def _read(nlp: Language, texts: Iterable[EventText]) -> Read:
    found = []
    for text in tqdm(list(texts), desc="Reading", unit=" texts", mininterval=10, leave=False):
        (doc := text.labelled.doc(nlp)).user_data["meta"] = {"date": text.date}
        found.append((text, {event.predicate.idx: event for event in get_events(run_by_paragraph(nlp, [doc])[0])}))
    return found


def _order(read: Read) -> dict[str, Figure]:
    """Where an event was not found or has no rank, the text's order stands."""

    def agrees(events: dict[int, Event], earlier: int, later: int) -> bool:
        first, second = (events[at].time_rank if at in events else None for at in (earlier, later))
        return earlier < later if first is None or second is None else first < second

    return {
        "model": grouped_accuracy([[agrees(events, *pair) for pair in text.order] for text, events in read]),
        "baseline": grouped_accuracy([[earlier < later for earlier, later in text.order] for text, _ in read]),
    }


def _dates(read: Read) -> Figure:
    def is_given(events: Iterable[Event], start: int, end: int, value: str) -> bool:
        times = (event.time for event in events if event.date == value)
        return any(time is not None and time.start_char < end and start < time.end_char for time in times)

    return grouped_accuracy([[is_given(events.values(), *one) for one in text.dates] for text, events in read])


def _date_precision(read: Read) -> Figure:
    """Of the dated events whose time holds a labelled year, month or day, the share that have its value."""
    outcomes = []
    for text, events in read:
        dated = {(one.time.start_char, one.time.end_char, one.date) for one in events.values() if one.date and one.time}
        held = ((date, {value for a, b, value in text.dates if start < b and a < end}) for start, end, date in dated)
        outcomes.append([date in values for date, values in held if values])
    return grouped_accuracy(outcomes)


def _factuality(read: Read) -> Figure:
    found = ((events.get(gold.offset), gold) for text, events in read for gold in text.events)
    pairs = [(event.factuality, gold.factuality) for event, gold in found if event and event.kind != "noun"]
    return bootstrapped("value", lambda rows: float(numpy.corrcoef(rows.T)[0, 1]), pairs)


def _circumstances(read: Read, *names: str) -> Figure:
    """A phrase is right if it holds the head of one that people labelled at that verb."""
    groups = []
    for text, events in read:
        predicted, wanted = set[Any](), set[Any]()
        for gold in text.events:
            for name, heads in zip(_CIRCUMSTANCES, gold.circumstances or ()):
                if name in names:
                    wanted |= {(gold.offset, name, start) for start, _ in heads}
                    for span in _CIRCUMSTANCES[name](events[gold.offset]) if gold.offset in events else ():
                        held = (start for start, _ in heads if span.start_char <= start < span.end_char)
                        predicted.add((gold.offset, name, next(held, -span.start_char)))
        groups.append((predicted, wanted))
    return f_score(groups)


def _unmarked(nlp: Language, novel: LabelledText) -> tuple[Doc, list[int], list[int]]:
    """Its opening without headings or rows of stars, where each paragraph starts, and those that began a part."""
    text = Tidy(nlp.make_doc(novel.text[: novel.text.rfind("\n\n", 0, _NOVEL_CHARS)]))
    kept = [
        (text.source_span(paragraph).text.strip(), is_marked)
        for paragraph, is_marked in zip(text.paragraphs, [False, *are_marked(text)])
        if any(word.is_alpha for word in paragraph)
    ]
    starts = numpy.cumsum([0, *(len(paragraph) + 2 for paragraph, _ in kept)]).tolist()[:-1]
    [doc] = run_by_paragraph(nlp, ["\n\n".join(paragraph for paragraph, _ in kept)])
    return doc, starts, [number for number, (_, is_marked) in enumerate(kept) if is_marked]


def _scene_breaks(nlp: Language, split: str) -> dict[str, Any]:
    """The share of the marks that have a scene's start within one paragraph, beside as many starts placed evenly."""
    outcomes: dict[str, list[bool]] = {"model": [], "baseline": []}
    count = paragraphs = 0
    for doc, starts, marked in (_unmarked(nlp, novel) for novel in character_corpora.novels(split)):
        offsets = [scene.span.start_char for scene in get_scenes(doc)[1:]]
        even = numpy.linspace(0, len(doc.text), len(offsets) + 2)[1:-1]
        for system, places in (("model", offsets), ("baseline", even)):
            numbers = {bisect_right(starts, place) - 1 for place in places}
            outcomes[system] += [not numbers.isdisjoint(range(mark - 1, mark + 2)) for mark in marked]
        count, paragraphs = count + len(offsets), paragraphs + len(starts)
    figures = {system: grouped_accuracy([[one] for one in found]) for system, found in outcomes.items()}
    return figures | {"paragraphs_a_scene": paragraphs / max(1, count)}


def evaluate_timeline(reader: str | None, linker: str | None, split: str) -> dict[str, Any]:
    systems = {name: timeline_pipeline(reader, linker, has_heads=name == "model") for name in ("model", "baseline")}
    news = {name: _read(nlp, event_corpora.timeml(split)) for name, nlp in systems.items()}
    web = {name: _read(nlp, event_corpora.propbank(split)) for name, nlp in systems.items()}
    rated = [text for corpus in ("uw", "meantime") for text in event_corpora.factuality(corpus, split)]
    return {
        "news_order": _order(news["model"]),
        "story_order": _order(_read(systems["model"], event_corpora.caters(split))),
        "dates": {name: _dates(read) for name, read in news.items()},
        "date_precision": {name: _date_precision(read) for name, read in news.items()},
        "factuality": {name: _factuality(_read(nlp, rated)) for name, nlp in systems.items()},
        **{
            "_and_".join(kinds): {name: _circumstances(read, *kinds) for name, read in web.items()}
            for kinds in (("time", "place"), ("time",), ("place",), ("cause",))
        },
        "scene_breaks": _scene_breaks(systems["model"], split),
    }
