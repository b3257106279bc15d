"""Parsing a text as its tidy paragraphs. Line breaks, curly quotes and markup change what a parser predicts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.lookups import Lookups
from spacy.tokens import Doc

from ... import limits
from ...annotations.cache import cache_of
from ...annotations.markings import marking_of
from ...annotations.tokenizing import tokenize
from ...formats.documents import Document
from ...formats.prose import Range, without_markup
from ..text.adopting import WORD_ANNOTATIONS
from ..text.layout import hand_on_layout
from ..text.marking import make_document
from ..text.passages import Passage, assemble, check_sentence_lengths, passages
from ..text.sentences import SentenceStarts
from ..text.tokens import unparsed_copy, with_marks_read
from ..text.vocabulary import Lexicon, Vocabulary
from .components import ENTITY_FACTORIES, PARSERS, SYNTAX_FACTORIES, factories_of, pipes_made_by, run_only

_WORDS_AT_ONCE = 5_000
_UNBROKEN = re.compile(r"[^.!?\n\r]+")
_UNSPACED = re.compile(r"(?<!\S)\S{1000,}")
_LEXICONS: WeakKeyDictionary[Lookups, Lexicon] = WeakKeyDictionary()


@dataclass
class Unread:
    """A text on its way to a parser, or to the reader."""

    doc: Doc
    starts: SentenceStarts
    needs_parse: bool = False
    """Whether `doc` is a copy that is to be given one. If not, it is the user's Doc, whose parse stands."""
    has_marks: bool = False
    """Whether reading its marks has changed any token."""

    @classmethod
    def copy_of(cls, nlp: Language, source: Doc, *, keep_tokens: bool = False) -> "Unread":
        marked = None
        if Unread not in cache_of(source):  # it is no such copy itself
            vocabulary = Vocabulary(source.text, lexicon_of(nlp))
            marked = with_marks_read(source, vocabulary, partial(tokenize, nlp), keep_tokens=keep_tokens)
        copy = unparsed_copy(source) if marked is None else marked
        hand_on_layout(source, copy)
        return cls(copy, SentenceStarts.of(source), needs_parse=True, has_marks=marked is not None)


def lexicon_of(nlp: Language) -> Lexicon:
    for lemmatizer in pipes_made_by(nlp, "lemmatizer"):
        return _LEXICONS.setdefault(lemmatizer.lookups, Lexicon(lemmatizer.lookups))
    return Lexicon(Lookups())


def parse_tidily(nlp: Language, texts: Sequence[Unread], *, syntax: bool = True, entities: bool = False) -> None:
    """Parse each `doc`, in memory that does not grow with its length."""
    factories = frozenset([*(SYNTAX_FACTORIES if syntax else ()), *(ENTITY_FACTORIES if entities else ())])
    attributes = (*WORD_ANNOTATIONS, "DEP") * syntax + ("ENT_IOB", "ENT_TYPE") * entities
    lexicon = lexicon_of(nlp)
    pending = ((i, passage) for i, text in enumerate(texts) for passage in passages(text.doc, lexicon, text.starts))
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
    text = without_markup(text, markup, " ")  # Markdown may embed a picture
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
    """New Docs of any length, whose tokens follow the words, through the pipeline's parser and entities if any."""
    copies = [Unread.copy_of(nlp, _checked_doc(nlp, text)) for text in texts]
    for copy in copies:
        check_sentence_lengths(copy.doc)
        copy.starts.set_on(copy.doc)
        cache_of(copy.doc)[Unread] = True
    syntax, entities = (bool(pipes_made_by(nlp, *factories)) for factories in (PARSERS, ENTITY_FACTORIES))
    if syntax or entities:
        parse_tidily(nlp, copies, syntax=syntax, entities=entities)
    docs = [copy.doc for copy in copies]
    return docs if syntax else run_only(nlp, docs, ("sentencizer", "senter"))


def run_by_paragraph(nlp: Language, texts: Sequence[str | Doc | Document]) -> list[Doc]:
    """`nlp.pipe`, with spaCy's own components taking a paragraph at a time. The others see each text whole."""
    done = [
        name for name, made in zip(nlp.pipe_names, factories_of(nlp)) if made in SYNTAX_FACTORIES | ENTITY_FACTORIES
    ]
    return list(nlp.pipe(parse_by_paragraph(nlp, texts), disable=done))
