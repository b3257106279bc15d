"""The reader that feeds story files to `spacy train`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations.stories import make_story
from ..errors import InputError, PipelineError
from ..extraction.parsing.components import pipes_made_by
from ..formats.stories import Story, labels_of, read_stories
from ..models.contract import Choice, Featurizer
from ..pipeline.samples import with_sample
from .cache import DEFAULT_CACHE, FeatureCache
from .passages import read_passages

Reader = Callable[[Language], Iterable[Example]]


def given_path(path: str | None) -> Path:
    if path is None:
        raise InputError("A corpus has no path. Set --paths.train and --paths.dev.")
    return Path(path)


def read_once(read: Callable[[Language], list[Example]]) -> Reader:
    """Keep the examples, as spaCy asks for the dev corpus anew at every evaluation."""
    kept: list[tuple[Language, list[Example]]] = []

    def reader(nlp: Language) -> Iterable[Example]:
        if not kept or kept[0][0] is not nlp:
            kept[:] = [(nlp, read(nlp))]
        return kept[0][1]

    return reader


def featurizer_of(nlp: Language) -> Featurizer:
    pipes = pipes_made_by(nlp, "ending_scorer") or pipes_made_by(nlp, "recontextualizer")
    if not pipes:
        raise PipelineError("This reader trains an ending_scorer or a recontextualizer. Add one to the pipeline.")
    featurizer: Featurizer = pipes[0].built.featurizer
    return featurizer


def make_example(reference: Doc, label: int, choice: Choice) -> Example:
    reference._.ending_label = label
    return with_sample(reference, choice)


def story_examples(nlp: Language, stories: Sequence[Story], cache: FeatureCache) -> list[Example]:
    return [
        make_example(make_story(nlp, " ".join(story.parts), story.endings), label, choice)
        for story, label, choice in zip(stories, labels_of(stories), cache.choices(stories))
    ]


@registry.readers("spacy_narrative.Stories.v1")
def create_story_reader(path: str | None, cache: str = DEFAULT_CACHE, precision: str | None = None) -> Reader:
    """Labelled stories with their features ready, so that the pipeline needs only the component to train."""

    def read(nlp: Language) -> list[Example]:
        features = FeatureCache(Path(cache), featurizer_of(nlp), precision)
        return story_examples(nlp, read_stories(given_path(path)), features)

    return read_once(read)


@registry.readers("spacy_narrative.Documents.v1")
def create_document_reader(path: str | None, cache: str = DEFAULT_CACHE, precision: str | None = None) -> Reader:
    """Any documents or stories, as passages for a recontextualizer. They need no endings and no labels."""

    def read(nlp: Language) -> list[Example]:
        features = FeatureCache(Path(cache), featurizer_of(nlp), precision)
        return story_examples(nlp, read_passages(given_path(path)), features)

    return read_once(read)
