"""Using the pipeline's own parser: on endings, and on a tidy copy of untidy text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc, Token

from ..annotations import storage
from ..errors import PipelineError
from ..extraction.text.prose import blocks, is_tidy, straighten

_SYNTAX_FACTORIES = {
    *("tok2vec", "transformer", "curated_transformer", "sentencizer", "senter", "tagger", "morphologizer"),
    *("parser", "beam_parser", "attribute_ruler", "lemmatizer", "trainable_lemmatizer"),
}
_ENTITY_FACTORIES = {"ner", "beam_ner", "entity_ruler"}
_SYNTAX = ["TAG", "POS", "MORPH", "LEMMA", "DEP", "HEAD"]
_INSIDE, _OUTSIDE = 1, 2
_BATCH = 256
_WORDS_AT_ONCE = 5_000
_LONGEST_PARAGRAPH = 5_000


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


def _run(nlp: Language, docs: Iterable[Doc], wanted: Callable[[str | None], bool]) -> Iterable[Doc]:
    for name, pipe in nlp.pipeline:
        is_unheard = getattr(pipe, "listening_components", None) == []  # an encoder that nothing listens to
        if wanted(nlp.get_pipe_meta(name).factory) and not is_unheard:
            component: Any = pipe
            docs = component.pipe(docs, batch_size=_BATCH) if hasattr(pipe, "pipe") else map(pipe, docs)
    return docs


def parse(nlp: Language, docs: Iterable[Doc]) -> list[Doc]:
    """Run the components that tag and parse, and no others."""
    return list(_run(nlp, docs, _SYNTAX_FACTORIES.__contains__))


def tidy_parse(nlp: Language, docs: Sequence[Doc]) -> None:
    """Replace the parse of text with line breaks or curly quotes by that of its tidy paragraphs.

    Such marks change what the parser predicts. A Doc with no tensor was not parsed by this pipeline's tok2vec,
    and may hold a gold parse, so it is left alone.
    """
    if pipes_made_by(nlp, "parser", "beam_parser"):
        untidy = [doc for doc in docs if doc.tensor.size and not is_tidy(doc.text)]
        _parse_paragraphs(nlp, untidy, _SYNTAX_FACTORIES, _SYNTAX)


def run_by_paragraph(nlp: Language, texts: Sequence[str]) -> list[Doc]:
    """Run the whole pipeline on texts of any length, in little memory.

    The parser and the entity recognizer see a paragraph at a time; the other components see each text whole.
    """
    docs = [nlp.tokenizer(text) for text in texts]
    by_paragraph = _SYNTAX_FACTORIES | _ENTITY_FACTORIES
    _parse_paragraphs(nlp, docs, by_paragraph, [*_SYNTAX, "ENT_IOB", "ENT_TYPE"])
    # A text of whitespace alone has no paragraph to parse, and no event.
    list(_run(nlp, (doc for doc in docs if doc.text.strip()), lambda factory: factory not in by_paragraph))
    return docs


def _paragraphs(doc: Doc) -> Iterator[list[Token]]:
    """The Doc's paragraphs, a huge one in parts that end at a full stop where there is one."""
    for tokens, _ in blocks(doc):
        start = 0
        while len(tokens) - start > _LONGEST_PARAGRAPH:
            ends = range(start + _LONGEST_PARAGRAPH, start, -1)
            end = next((i for i in ends if tokens[i - 1].text in ".!?" and tokens[i - 1].whitespace_), ends[0])
            yield tokens[start:end]
            start = end
        yield tokens[start:]


def _groups(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    """Runs of Docs with a bounded number of words. spaCy's own batcher does not keep their order."""
    group, size = [], 0
    for doc in docs:
        group.append(doc)
        if (size := size + len(doc)) >= _WORDS_AT_ONCE:
            yield group
            group, size = [], 0
    yield group


def _parse_paragraphs(nlp: Language, docs: Sequence[Doc], factories: set[str], attributes: list[Any]) -> None:
    paragraphs = [list(_paragraphs(doc)) for doc in docs]
    tidy = (_tidy_copy(tokens) for own in paragraphs for tokens in own)
    copies = (copy for group in _groups(tidy) for copy in _run(nlp, group, factories.__contains__))
    for doc, own in zip(docs, paragraphs):
        if own:
            _adopt(doc, own, copies, attributes)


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


def _adopt(doc: Doc, paragraphs: list[list[Token]], copies: Iterator[Doc], attributes: list[Any]) -> None:
    """Copy each paragraph's annotation from its parsed copy to its own tokens."""
    values: Any = doc.to_array(attributes)
    heads = numpy.full(len(doc), -1)
    for tokens, copy in zip(paragraphs, copies):
        at = numpy.array([token.i for token in tokens])
        values[at] = copy.to_array(attributes)
        heads[at] = at[[token.head.i for token in copy]]
    for i in map(int, numpy.flatnonzero(heads < 0)):  # whitespace hangs on the word before it
        heads[i] = max(i - 1, paragraphs[0][0].i)
        row = {"TAG": "_SP", "POS": "SPACE", "LEMMA": doc[i].text, "DEP": "dep"}
        for name, value in row.items():
            values[i, attributes.index(name)] = doc.vocab.strings.add(value)
        if "ENT_IOB" in attributes:
            is_inside = i + 1 < len(doc) and values[i + 1, -2] == _INSIDE
            values[i, -2:] = values[i + 1, -2:] if is_inside else (_OUTSIDE, 0)
    values[:, attributes.index("HEAD")] = (heads - numpy.arange(len(doc))).astype(numpy.uint64)
    doc.from_array(attributes, values)
