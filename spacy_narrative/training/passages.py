"""Any documents or stories as passages that a recontextualizer can learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.util import minibatch

from ..annotations.tokenizing import tokenize
from ..errors import InputError
from ..extraction.text.marks import plain_text
from ..extraction.text.sentences import sentences_of
from ..formats.documents import Document, ReadOptions, read_documents
from ..formats.prose import without_markup
from ..formats.stories import STORY_COLUMNS, Story
from ..formats.whole_stories import stories_or_documents
from ..models.fingerprints import letters_of

_SENTENCES, _FEWEST_SENTENCES = 16, 3


def passages_of(documents: Iterable[Document]) -> Iterator[list[Story]]:
    """Those of each document. A passage's last sentence stands as its one ending."""
    nlp = spacy.blank("en")
    for document in documents:
        doc = tokenize(nlp, plain_text(without_markup(document.text, document.markup)))
        sentences = [span.text.strip() for span in sentences_of(doc) if letters_of(span.text)]
        parts = (part for part in minibatch(sentences, _SENTENCES) if len(part) >= _FEWEST_SENTENCES)
        yield [Story(f"{document.id}:{number}", part[:-1], part[-1:], 0) for number, part in enumerate(parts)]


def read_passages(path: Path) -> list[Story]:
    """A story that has endings is a passage as it stands, with its right one if that is known."""
    stories, documents = (
        ([], list(read_documents(path))) if path.is_dir() else stories_or_documents(path, ReadOptions(), STORY_COLUMNS)
    )
    labelled = [
        replace(story, endings=[story.endings[story.label]], label=0) for story in stories if story.label is not None
    ]
    documents += [Document(str(story.id), " ".join(story.parts)) for story in stories if story.label is None]
    if not (passages := labelled + [passage for found in passages_of(documents) for passage in found]):
        raise InputError.at(path, None, f"has no text of {_FEWEST_SENTENCES} sentences or more. Give it whole stories.")
    return passages
