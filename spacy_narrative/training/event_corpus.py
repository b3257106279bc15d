"""The samples of the reader's event heads, for `spacy train`."""

import functools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from tqdm import tqdm

from ..datasets import event_corpora, event_labels
from ..datasets.event_corpora import EventText, GoldEvent
from ..extraction.events.predicates import predicate_kind
from ..extraction.events.tree_inputs import Attachments, TreeInputs
from ..extraction.events.verdicts import CIRCUMSTANCES, MARKS
from ..extraction.text.tidy import Tidy
from ..models.event_heads import EventSample, event_sample
from ..pipeline.samples import with_sample
from .read_corpus import CACHE, ReadCorpus
from .story_reader import Reader

Corpora = list[tuple[list[Any], float]]
"""The samples of each corpus, and the share of them that an epoch takes."""
SAMPLE_WORDS = 120
# Rough, so that the factuality of stories follows their status. People have rated only news.
_FACTUALITY = {"A": 1.0, "S": 0.95, "N": -0.85}
_LITBANK_SHARE = 0.6


def _phrases(event: GoldEvent, text: Tidy, attachments: Attachments, tops: list[int]) -> numpy.ndarray:
    """(candidate phrases, circumstances)."""
    truth = numpy.full((len(tops), len(CIRCUMSTANCES)), numpy.nan if event.circumstances is None else 0.0)
    for kind, ranges in enumerate(event.circumstances or ()):
        for span in filter(None, (text.span_at(*place) for place in ranges)):
            roots = (word.i for word in span if not (word.is_punct or span.start <= word.head.i < span.end))
            found = {attachments.phrase_with(word, tops) for word in roots} - {None}
            truth[[top in found for top in tops], kind] = 1
    return truth


def _realis(event: GoldEvent, is_quoted: bool) -> float:
    """LitBank counts some states, and some of what is said in speech. The model's labels do not tell which."""
    is_unknown = event.mark in (None, "S") or (is_quoted and event.mark in ("A", "R"))
    return numpy.nan if is_unknown else float(event.mark == "A")


def _of_triggers(text: Tidy, states: numpy.ndarray, offsets: Sequence[int]) -> EventSample:
    triggers = {text.token_at(offset).i for offset in offsets}
    rows = [word.i for word in text.doc if word.pos_ in ("NOUN", "ADJ") or predicate_kind(word)]
    unknown, realis = numpy.full(len(rows), numpy.nan), numpy.isin(rows, list(triggers))
    truth = unknown, unknown, realis, numpy.zeros((0, len(CIRCUMSTANCES)))
    return EventSample(TreeInputs.of(text, states), numpy.array(rows), numpy.zeros((0, 4), int), truth)


def _of_events(text: Tidy, states: numpy.ndarray, labelled: Sequence[GoldEvent]) -> EventSample:
    events, attachments = (
        dict(sorted({text.token_at(one.offset).i: one for one in labelled}.items())),
        Attachments(text),
    )
    sample = event_sample(TreeInputs.of(text, states), attachments, list(events))
    tops = (sample.pairs[sample.pairs[:, 0] == row, 1].tolist() for row in events)
    truth = (
        numpy.array([list(MARKS).index(one.mark) if one.mark else numpy.nan for one in events.values()]),
        numpy.array([_FACTUALITY.get(one.mark) if one.mark else one.factuality for one in events.values()], float),
        numpy.array([_realis(one, bool(text.quotes[row])) for row, one in events.items()]),
        numpy.concatenate([_phrases(one, text, attachments, found) for one, found in zip(events.values(), tops)]),
    )
    return sample._replace(truth=truth)


def _samples(read: ReadCorpus, texts: Iterable[EventText]) -> Iterator[EventSample]:
    for one in tqdm(texts, desc="Reading", unit=" texts", mininterval=10):
        if one.triggers or one.events:
            text, states = read(one.labelled)
            states = numpy.array(states)  # a mapped file would stay open
            whole = _of_triggers(text, states, one.triggers) if one.triggers else _of_events(text, states, one.events)
            yield from whole._replace(truth=tuple(part.astype(numpy.float32) for part in whole.truth)).parts(
                SAMPLE_WORDS
            )


def _corpora(read: ReadCorpus, split: str) -> Corpora:
    texts = [
        (event_labels.labelled_texts(split), 1.0),
        (event_corpora.propbank(split), 2.0),
        *((event_corpora.factuality(name, split), 1.0) for name in ("uw", "meantime")),
        (event_corpora.litbank_triggers(split), _LITBANK_SHARE),
    ]
    return [(list(_samples(read, corpus)), share) for corpus, share in texts]


def _draw(corpora: Corpora, rng: random.Random) -> list[Any]:
    """The samples of one epoch."""
    drawn = []
    for samples, share in corpora:
        times, rest = divmod(round(len(samples) * share), len(samples))
        drawn += samples * times + rng.sample(samples, rest)
    return drawn


def epochs(corpora: Callable[[], Corpora], split: str, seed: int) -> Reader:
    """A new draw for each epoch, from samples that are made once. A dev split is taken whole."""
    made, rng = functools.cache(corpora), random.Random(seed)

    def read(nlp: Language) -> Iterator[Example]:
        rng.shuffle(drawn := _draw([(samples, share if split == "train" else 1) for samples, share in made()], rng))
        yield from (with_sample(Doc(nlp.vocab), sample) for sample in drawn)

    return read


@registry.readers("spacy_narrative.EventSamples.v1")
def create_event_reader(split: str, reader: str = "reader", seed: int = 0, cache: str = CACHE) -> Reader:
    """`reader` names the weights whose encoder the heads are to listen to."""
    return epochs(lambda: _corpora(ReadCorpus(reader, Path(cache)), split), split, seed)
