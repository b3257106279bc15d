"""Sentences, with or without a parser."""

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span


def sentences_of(doc: Doc) -> list[Span]:
    """The sentences that have any text. A Doc with no boundaries is split at punctuation, and left as it is."""
    if doc.has_annotation("SENT_START"):
        sentences = list(doc.sents)
    else:
        starts = [i for i, is_start in enumerate(Sentencizer().predict([doc])[0]) if is_start]
        sentences = [doc[start:end] for start, end in zip(starts, [*starts[1:], len(doc)])]
    return [sentence for sentence in sentences if not all(token.is_space for token in sentence)]
