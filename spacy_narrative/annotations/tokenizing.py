"""Tokenizing in linear time. spaCy's tokenizer takes quadratic time over a run of characters with no space in it."""

import re

from spacy.language import Language
from spacy.tokens import Doc

_LONGEST_RUN = 200
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_LONGEST_RUN + 1},}}")


def tokenize(nlp: Language, text: str) -> Doc:
    """`nlp.tokenizer(text)`, but a run that is longer than any word is cut every 200 characters first."""
    cuts = [cut for run in _LONG_RUN.finditer(text) for cut in range(*run.span(), _LONGEST_RUN)[1:]]
    if not cuts:
        return nlp.tokenizer(text)
    tokens = [token for start, end in zip([0, *cuts], [*cuts, len(text)]) for token in nlp.tokenizer(text[start:end])]
    doc = Doc(nlp.vocab, words=[token.text for token in tokens], spaces=[bool(token.whitespace_) for token in tokens])
    for token, original in zip(doc, tokens):
        token.norm_ = original.norm_
    return doc


def make_doc(nlp: Language, text: str) -> Doc:
    """As `nlp.make_doc`, which refuses a text that is too long for the parser to take whole."""
    return nlp.make_doc(text) if len(text) > nlp.max_length or not _LONG_RUN.search(text) else tokenize(nlp, text)
