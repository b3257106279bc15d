"""Replacing the parse that a pipeline has made of untidy text, with the user's own corrections kept."""

from collections.abc import Sequence

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ..text.adopting import WORD_ANNOTATIONS
from ..text.layout import layout_of
from ..text.sentences import SentenceStarts
from ..text.tokens import bounds, columns, fill, unparsed_copy
from .components import ENTITY_FACTORIES, PARSERS, SYNTAX_FACTORIES, factories_of, is_parsed, run_only
from .paragraphs import Unread

_OURS = {"event_extractor", "character_linker", "verb_embedder", "recontextualizer", "ending_scorer"}


class Reparsing:
    """Which of some Docs are to get a new parse, as `texts`, and what it must keep of the old.

    A Doc with a parse and no tensor was not parsed by a tok2vec. It may hold a gold parse, so it is left alone.
    """

    def __init__(self, nlp: Language, docs: Sequence[Doc], user: str, *, replace: bool, is_home: bool = True) -> None:
        """`user` names the component that asks. With `is_home`, `nlp` is the very pipeline that made the Docs."""
        self._docs, self.texts = docs, [_text_of(nlp, doc, replace) for doc in docs]
        earlier = factories_of(nlp)[: [*nlp.pipe_names, user].index(user)]
        customs = [i for i, made in enumerate(earlier) if made not in SYNTAX_FACTORIES | ENTITY_FACTORIES | _OURS]
        replaced = [i for i, doc in enumerate(docs) if self.texts[i].needs_parse and is_parsed(doc)]
        setters = [*customs, *(i for i, made in enumerate(earlier) if made in ("sentencizer", "senter"))]
        if any(made in PARSERS for made in earlier[min(setters, default=len(earlier)) :]):
            for i in replaced:  # the parser was given its boundaries
                self.texts[i].starts = self.texts[i].starts._replace(are_all=True, may_be_parsers=False)
        self._uncorrected = {
            i: _uncorrected(nlp, docs[i], self.texts[i].starts, is_home) for i in replaced if customs or not is_home
        }
        self._redrawn = {i: _redrawn_sentences(docs[i], parsed) for i, parsed in self._uncorrected.items()}
        for i, sentences in self._redrawn.items():
            if sentences:
                starts, self.texts[i] = self.texts[i].starts, Unread.copy_of(nlp, docs[i], keep_tokens=True)
                self.texts[i].starts = starts._replace(may_be_parsers=False)

    def parses(self) -> list[Doc | None]:
        """Once `texts` are parsed: for each Doc the copy whose parse it is to take, or None."""
        for i, (doc, text) in enumerate(zip(self._docs, self.texts)):
            if text.needs_parse and is_parsed(doc):
                _carry_over(doc, self._uncorrected.get(i), self._redrawn.get(i, []), text.doc)
        return [text.doc if text.needs_parse else None for text in self.texts]


def _text_of(nlp: Language, doc: Doc, replace: bool) -> Unread:
    if not is_parsed(doc):
        return Unread.copy_of(nlp, doc, keep_tokens=not replace)
    if replace and doc.tensor.size:
        copy = Unread.copy_of(nlp, doc)
        if copy.has_marks or not layout_of(copy.doc).is_plain:
            return copy
    return Unread(doc, SentenceStarts.of(doc))


def _uncorrected(nlp: Language, doc: Doc, starts: SentenceStarts, is_home: bool) -> Doc:
    """What spaCy's own components make of the Doc. Where the Doc differs from that, the user has corrected it."""
    copy = unparsed_copy(doc)
    copy.tensor = doc.tensor
    if starts.are_all:
        starts.set_on(copy)
    return run_only(nlp, [copy], SYNTAX_FACTORIES - {"sentencizer", "senter", *["tok2vec"] * is_home})[0]


def _redrawn_sentences(doc: Doc, uncorrected: Doc) -> list[range]:
    differs = numpy.not_equal(columns(doc, "HEAD", "DEP"), columns(uncorrected, "HEAD", "DEP"))
    return [range(span.start, span.end) for span in doc.sents if differs[:, span.start : span.end].any()]


def _carry_over(doc: Doc, uncorrected: Doc | None, redrawn: list[range], parsed: Doc) -> None:
    """Give the new parse the Doc's entities, and what the user changed in the old one."""
    (old_starts, old_ends), (starts, ends) = bounds(doc), bounds(parsed)
    rows = numpy.searchsorted(old_starts, starts, side="right") - 1
    is_same_token = (old_starts[rows] == starts) & (old_ends[rows] == ends)
    names = (*WORD_ANNOTATIONS, "HEAD", "DEP")
    old = {name: column[rows] for name, column in zip(names, columns(doc, *names))}
    new = dict(zip(names, columns(parsed, *names)))
    kept = {name: numpy.zeros(len(parsed), dtype=bool) for name in names}
    # A lemma follows from the form and the tags. Where those agree, any difference is someone's correction.
    layout = layout_of(parsed)
    kept["LEMMA"][layout.words.rows] = [form == word for form, word in zip(layout.words.forms, layout.words.printed)]
    for stretch in layout.capitals:
        kept["LEMMA"][layout.words.rows[stretch.words.start : stretch.words.stop]] = False
    kept["LEMMA"] &= numpy.all([old[name] == new[name] for name in ("TAG", "POS", "MORPH")], axis=0)
    for name, column in zip(WORD_ANNOTATIONS, () if uncorrected is None else columns(uncorrected, *WORD_ANNOTATIONS)):
        kept[name] |= old[name] != column[rows]
    for sentence in redrawn:
        kept["HEAD"][sentence.start : sentence.stop] = kept["DEP"][sentence.start : sentence.stop] = True
    merged = {name: numpy.where(kept[name] & is_same_token, old[name], new[name]) for name in names}
    fill(parsed, **merged, ENT_TYPE=columns(doc, "ENT_TYPE")[0][rows])
