"""Loading spaCy's own pipelines."""

from collections.abc import Iterable

import spacy
from spacy.language import Language
from spacy.vocab import Vocab

from ..errors import ModelError

PARSER = "en_core_web_sm"
WORD_VECTORS = "en_core_web_lg"
TRAINED_SYNTAX = ("tok2vec", "tagger", "parser", "senter")
"""What the reader does in their place. The rest of `PARSER` is rules, and entities."""


def load_parser(name: str = PARSER, *, exclude: Iterable[str] = (), vocab: Vocab | bool = True) -> Language:
    try:
        return spacy.load(name, exclude=exclude, vocab=vocab)
    except OSError:
        raise ModelError(
            f"The spaCy pipeline {name!r} is neither installed nor a folder. `python -m spacy narrative download` "
            f"gets {PARSER}."
        ) from None


def parser_with_vocab(vocab: Vocab) -> Language:
    """For the Docs of another pipeline, whose vectors and tables stay as they are."""
    nlp = load_parser(exclude=["vocab", "ner", "senter"], vocab=vocab)
    for label in (label for labels in nlp.pipe_labels.values() for label in labels):
        vocab.strings.add(label)
    return nlp
