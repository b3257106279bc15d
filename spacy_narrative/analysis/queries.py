"""Reading the phrases and stories that a collection is asked about, in the space of its vectors."""

from typing import NamedTuple

import numpy
from sklearn.preprocessing import normalize
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.views import Event, get_events, get_story_vector
from ..errors import InputError, PipelineError
from ..extraction.parsing.components import pipes_made_by
from ..extraction.parsing.paragraphs import parse_by_paragraph, run_by_paragraph
from ..extraction.text.sentences import sentences_of
from ..formats.collection import CollectionData
from ..formats.documents import Document
from ..models.weights import versioned
from ..pipeline.loading import base_pipeline
from ..pipeline.recontextualizer import Recontextualizer


class Phrase(NamedTuple):
    vector: numpy.ndarray
    events: list[Event]


class Story(NamedTuple):
    vectors: numpy.ndarray
    """Of length 1, one for each event."""
    plot: numpy.ndarray
    ends: numpy.ndarray
    """The offset at which each event's sentence ends."""
    lemmas: numpy.ndarray


def recontextualizer_of(nlp: Language) -> Recontextualizer:
    for pipe in pipes_made_by(nlp, "recontextualizer"):
        assert isinstance(pipe, Recontextualizer)
        return pipe
    raise PipelineError('A collection needs context vectors. Call nlp.add_pipe("recontextualizer"), or give no nlp.')


def shipped_contexts(data: CollectionData) -> str | None:
    """A collection keeps to the recontextualizer that it began with."""
    name = data.weights.get("recontextualizer", "").partition("@")[0]
    return name if name in Recontextualizer.shipped else None


def check_vectors(data: CollectionData, weights: str | None, whose: str) -> None:
    data.check_weights({"recontextualizer": versioned(weights)} if weights else {}, whose)


class Queries:
    def __init__(self, nlp: Language | None) -> None:
        self._nlp = nlp

    def _pipeline(self, data: CollectionData) -> Language:
        if self._nlp is None:
            if (weights := shipped_contexts(data)) is None and data.weights:
                raise PipelineError("This collection was built on weights of your own. Open it with their pipeline.")
            self._nlp = base_pipeline()
            self._nlp.add_pipe("recontextualizer", config={"pretrained": weights})
        check_vectors(data, recontextualizer_of(self._nlp).weights_name, "the query")
        return self._nlp

    def phrase(self, data: CollectionData, text: str) -> Phrase:
        [doc] = parse_by_paragraph(nlp := self._pipeline(data), [text])
        (pipe := recontextualizer_of(nlp)).prepare([doc])[0].commit(doc)  # which finds its events
        return Phrase(pipe.phrase_vector(doc), get_events(doc))

    def story(self, data: CollectionData, story: str | Doc | Document) -> Story:
        """A Doc's own context vectors serve, where it has them."""
        if not isinstance(story, str | Doc | Document):
            raise InputError("Give the story as a text or a Doc.")
        if not isinstance(story, Doc) or get_story_vector(story) is None:
            [story] = run_by_paragraph(self._pipeline(data), [story.text if isinstance(story, Doc) else story])
        if not (events := get_events(story)) or (plot := get_story_vector(story)) is None:
            raise InputError("The story has no events. Give a sentence or more in which something happens.")
        check_vectors(data, events[0].context_weights, "that Doc")
        ends = numpy.array([one.start_char + len(one.text.rstrip()) for one in sentences_of(story)])
        places = numpy.searchsorted(ends, [event.predicate.idx for event in events], side="right")
        vectors = normalize([event.context_vector for event in events]).astype(numpy.float32)
        return Story(vectors, plot.astype(numpy.float32), ends[places], numpy.array([event.lemma for event in events]))
