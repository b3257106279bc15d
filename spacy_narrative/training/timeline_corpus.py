"""The samples of the event linker, for `spacy train`."""

import random
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy
from spacy.util import minibatch, registry
from tqdm import tqdm

from ..datasets import character_corpora, event_corpora, event_labels
from ..datasets.event_corpora import EventText
from ..datasets.labelled_texts import LabelledText
from ..extraction.events.tree_inputs import TreeInputs
from ..extraction.text.tidy import Tidy
from ..extraction.timeline.ordering import relations
from ..extraction.timeline.scenes import are_marked, openings
from ..models.event_linker import OrderSample, SceneSample
from .event_corpus import Corpora, epochs
from .read_corpus import CACHE, ReadCorpus
from .story_reader import Reader

_SAMPLE_WORDS, _SAMPLE_PARAGRAPHS = 240, 16
_UNMARKED_FOR_EACH_MARKED = 10
# The model ranked whole passages, which gives many pairs that say the same. People labelled near pairs one by one.
_MODEL_WEIGHT = 0.7


def _order_samples(
    text: Tidy, states: numpy.ndarray, order: Iterable[tuple[int, int]], is_ranked: bool
) -> Iterator[OrderSample]:
    words = TreeInputs.of(text, states)
    ends = numpy.array([0, *(run.stop for run in words.runs(1))])
    pairs = sorted({(text.token_at(a).i, text.token_at(b).i) for a, b in order}, key=min)
    for _, group in groupby((pair for pair in pairs if pair[0] != pair[1]), lambda pair: min(pair) // _SAMPLE_WORDS):
        earlier, later = numpy.array(list(group)).T
        told = numpy.sort([earlier, later], axis=0)
        rows, places = numpy.unique(told, return_inverse=True)
        first, last = numpy.searchsorted(ends, rows[[0, -1]], side="right")
        run = range(ends[first - 1], ends[last])
        weights = _MODEL_WEIGHT / (places[1] - places[0]) if is_ranked else numpy.ones(len(earlier))
        table = numpy.column_stack([*places, relations(text, words.heads, *told)])
        truth = (earlier < later).astype(numpy.float32)
        yield OrderSample(words.part(run), rows - run.start, table, truth, weights.astype(numpy.float32))


def _order_corpora(read: ReadCorpus, split: str) -> Corpora:
    """The dev split has only people's labels."""

    def samples(texts: Iterable[EventText], is_ranked: bool = False) -> list[OrderSample]:
        labelled = ((one, *read(one.labelled)) for one in tqdm(texts, "Reading", mininterval=10) if one.order)
        parts = (_order_samples(text, numpy.array(states), one.order, is_ranked) for one, text, states in labelled)
        return [sample for part in parts for sample in part]

    corpora = [(samples(event_corpora.timeml(split)), 1.5), (samples(event_corpora.caters(split)), 2.0)]
    return corpora + ([(samples(event_labels.labelled_texts(split), True), 1.0)] if split == "train" else [])


def _scene_samples(read: ReadCorpus, novels: Iterable[LabelledText], rng: random.Random) -> Iterator[SceneSample]:
    """A novel's chapters stand for its scenes, of which it marks only some."""
    for novel in novels:
        text, states = read(novel)
        if (is_marked := are_marked(text)).any():
            marked, others = (numpy.flatnonzero(is_marked == side).tolist() for side in (True, False))
            rows = marked + rng.sample(others, min(len(others), _UNMARKED_FOR_EACH_MARKED * len(marked)))
            views, cues = openings(text, states)
            for batch in minibatch(rng.sample(rows, len(rows)), _SAMPLE_PARAGRAPHS):
                yield SceneSample(views[batch], cues[batch], is_marked[batch].astype(numpy.float32))


@registry.readers("spacy_narrative.TimelineSamples.v1")
def create_timeline_reader(split: str, reader: str = "reader", seed: int = 0, cache: str = CACHE) -> Reader:
    """`reader` names the weights whose encoder the linker is to listen to."""
    read = ReadCorpus(reader, Path(cache))

    def corpora() -> Corpora:
        novels = character_corpora.chaptered(split)
        return [*_order_corpora(read, split), (list(_scene_samples(read, novels, random.Random(seed))), 1.0)]

    return epochs(corpora, split, seed)
