"""Using the pipeline's own parser: on endings, and on a tidy copy of untidy text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Token

from .. import storage
from ..errors import PipelineError
from ..extraction.prose import blocks, is_tidy, straighten

_SYNTAX_FACTORIES = {
    *("tok2vec", "transformer", "curated_transformer", "sentencizer", "senter", "tagger", "morphologizer"),
    *("parser", "beam_parser", "attribute_ruler", "lemmatizer", "trainable_lemmatizer"),
}
_COPIED = ["TAG", "POS", "MORPH", "LEMMA", "DEP", "HEAD"]
_BATCH = 64


def pipes_made_by(nlp: Language, *factories: str) -> list[Any]:
    return [pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory in factories]


def check_parsed(docs: Sequence[Doc], user: str) -> None:
    for doc in docs:
        for annotation, lacks in (("DEP", "parser"), ("POS", "tagger and attribute_ruler")):
            if len(doc) and not doc.has_annotation(annotation):
                raise PipelineError(
                    f"{user} needs a parsed and tagged Doc, but no {lacks} ran before it. Add it to the end of "
                    'a full pipeline, such as spacy.load("en_core_web_sm").'
                )


def parse(nlp: Language, docs: Iterable[Doc]) -> list[Doc]:
    """Run the components that tag and parse, and no others."""
    for name, pipe in nlp.pipeline:
        is_unheard = getattr(pipe, "listening_components", None) == []  # an encoder that nothing listens to
        if nlp.get_pipe_meta(name).factory in _SYNTAX_FACTORIES and not is_unheard:
            component: Any = pipe
            docs = component.pipe(docs, batch_size=_BATCH) if hasattr(pipe, "pipe") else map(pipe, docs)
    return list(docs)


def tidy_parse(nlp: Language, docs: Sequence[Doc]) -> None:
    """Replace the parse of text with line breaks or curly quotes by that of its tidy paragraphs.

    Such marks change what the parser predicts. A Doc with no tensor was not parsed by this pipeline's tok2vec,
    and may hold a gold parse, so it is left alone.
    """
    if not pipes_made_by(nlp, "parser", "beam_parser"):
        return
    untidy = [doc for doc in docs if doc.tensor.size and not is_tidy(doc.text)]
    paragraphs = [[tokens for tokens, _ in blocks(doc)] for doc in untidy]
    copies = iter(parse(nlp, (_tidy_copy(tokens) for own in paragraphs for tokens in own)))
    for doc, own in zip(untidy, paragraphs):
        if own:
            _adopt(doc, [(tokens, next(copies)) for tokens in own])


def _tidy_copy(tokens: list[Token]) -> Doc:
    doc = tokens[0].doc
    spaces = [bool(token.whitespace_) or token.nbor().is_space for token in tokens[:-1]] + [False]
    copy = Doc(doc.vocab, words=[straighten(token.text) for token in tokens], spaces=spaces)
    is_split_by_user = storage.get(doc[0], storage.FIXED_START) is not None
    for token, twin in zip(tokens, copy):
        twin.norm_ = straighten(token.norm_)
        if is_split_by_user and twin.i:
            twin.is_sent_start = storage.get(token, storage.FIXED_START) is not None
    return copy


def _adopt(doc: Doc, parsed: list[tuple[list[Token], Doc]]) -> None:
    values = doc.to_array(_COPIED)
    heads = numpy.full(len(doc), -1)
    for tokens, copy in parsed:
        at = numpy.array([token.i for token in tokens])
        values[at] = copy.to_array(_COPIED)
        heads[at] = at[[token.head.i for token in copy]]
    for i in numpy.flatnonzero(heads < 0):  # whitespace hangs on the word before it
        heads[i] = max(i - 1, parsed[0][0][0].i)
        values[i, _COPIED.index("DEP")] = doc.vocab.strings.add("dep")
    values[:, _COPIED.index("HEAD")] = (heads - numpy.arange(len(doc))).astype(numpy.uint64)
    doc.from_array(_COPIED, values)
