"""Parsing a text as its tidy paragraphs. Line breaks, curly quotes and markup change what a parser predicts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.lookups import Lookups
from spacy.tokens import Doc

from .. import limits
from ..annotations.tokenizing import tokenize
from ..extraction.text.adopting import WORD_ANNOTATIONS
from ..extraction.text.marking import Range, make_document, marking_of
from ..extraction.text.passages import Passage, SentenceStarts, assemble, check_sentence_lengths, passages
from ..extraction.text.tokens import unparsed_copy, with_marks_read
from ..extraction.text.vocabulary import Lexicon, Vocabulary
from ..formats.documents import Document
from .stock import ENTITY_FACTORIES, PARSERS, SYNTAX_FACTORIES, factories_of, pipes_made_by, run_only

_WORDS_AT_ONCE = 5_000
_UNBROKEN = re.compile(r"[^.!?\n\r]+")
_UNSPACED = re.compile(r"(?<!\S)\S{1000,}")
_LEXICONS: WeakKeyDictionary[Lookups, Lexicon] = WeakKeyDictionary()


class Unparsed:
    """A copy of a Doc on its way to the parser."""

    def __init__(self, nlp: Language, source: Doc, *, keep_tokens: bool = False) -> None:
        vocabulary = Vocabulary(source.text, _lexicon(nlp))
        marked = with_marks_read(source, vocabulary, partial(tokenize, nlp), keep_tokens=keep_tokens)
        self.has_marks = marked is not None
        self.doc = unparsed_copy(source) if marked is None else marked
        self.starts = SentenceStarts.fixed_in(source)


def _lexicon(nlp: Language) -> Lexicon:
    for lemmatizer in pipes_made_by(nlp, "lemmatizer"):
        return _LEXICONS.setdefault(lemmatizer.lookups, Lexicon(lemmatizer.lookups))
    return Lexicon(Lookups())


def parse_tidily(nlp: Language, texts: Sequence[Unparsed], *, entities: bool = False) -> None:
    """Parse each `doc`, in memory that does not grow with its length."""
    factories = SYNTAX_FACTORIES | ENTITY_FACTORIES if entities else SYNTAX_FACTORIES
    attributes = (*WORD_ANNOTATIONS, "ENT_IOB", "ENT_TYPE") if entities else WORD_ANNOTATIONS
    lexicon = _lexicon(nlp)
    pending = ((i, own) for i, text in enumerate(texts) for own in passages(text.doc, lexicon, text.starts))
    wordless = set(range(len(texts)))
    for i, parsed in groupby(_parsed(nlp, pending, factories), key=itemgetter(0)):
        assemble(texts[i].doc, map(itemgetter(1), parsed), attributes)
        wordless.remove(i)
    for i in wordless:
        assemble(texts[i].doc, [], attributes)


def _parsed(
    nlp: Language, pending: Iterable[tuple[int, Passage]], factories: frozenset[str]
) -> Iterator[tuple[int, Passage]]:
    """In runs of a bounded number of words. spaCy's own batcher does not keep their order."""

    def run(group: list[tuple[int, Passage]]) -> list[tuple[int, Passage]]:
        run_only(nlp, (version.doc for _, passage in group for version in passage.versions), factories)
        return group

    group, size = [], 0
    for owner, passage in pending:
        group.append((owner, passage))
        if (size := size + len(passage.words)) >= _WORDS_AT_ONCE:
            yield from run(group)
            group, size = [], 0
    yield from run(group)


def check_prose(text: str, markup: Sequence[Range] = ()) -> None:
    """Refuse text with nothing to part its words or its sentences. This needs no tokens, and so takes no time."""
    edges = [0, *(edge for unread in markup for edge in unread), len(text)]
    text = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))  # Markdown may embed a picture
    bounds = (
        ("A sentence's length", _UNSPACED, limits.MAX_SENTENCE_CHARS),
        ("The length of a sentence with no full stop or line break", _UNBROKEN, limits.MAX_UNPUNCTUATED_CHARS),
    )
    for what, stretch, limit in bounds:
        if len(text) > limit:
            longest = max((found.end() - found.start() for found in stretch.finditer(text)), default=0)
            limits.check_limit(what, longest, limit, "Check that it is prose.")


def _checked_doc(nlp: Language, text: str | Doc | Document) -> Doc:
    if isinstance(text, Doc):
        check_prose(text.text, marking_of(text).markup)
        return text
    document = Document("", text) if isinstance(text, str) else text
    check_prose(document.text, document.markup)
    return make_document(nlp, document)


def parse_by_paragraph(nlp: Language, texts: Sequence[str | Doc | Document]) -> list[Doc]:
    """New Docs of any length, through the components that tag, parse and find entities, and no others."""
    docs = [_checked_doc(nlp, text) for text in texts]
    if not pipes_made_by(nlp, *PARSERS):
        return run_only(nlp, (doc.copy() for doc in docs), SYNTAX_FACTORIES | ENTITY_FACTORIES)
    unparsed = [Unparsed(nlp, doc) for doc in docs]
    for own in unparsed:
        check_sentence_lengths(own.doc)
    parse_tidily(nlp, unparsed, entities=bool(pipes_made_by(nlp, *ENTITY_FACTORIES)))
    return [text.doc for text in unparsed]


def run_by_paragraph(nlp: Language, texts: Sequence[str | Doc | Document]) -> list[Doc]:
    """Run the whole pipeline, which parses each text once. The other components see each text whole."""
    others = set(factories_of(nlp)) - SYNTAX_FACTORIES - ENTITY_FACTORIES
    return run_only(nlp, parse_by_paragraph(nlp, texts), others)
