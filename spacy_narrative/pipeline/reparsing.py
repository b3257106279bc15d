"""A second, tidy parse of Docs that the pipeline has parsed as they stood, with the user's own corrections kept."""

from collections.abc import Sequence

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ..extraction.text.adopting import WORD_ANNOTATIONS
from ..extraction.text.layout import hand_on_layout, layout_of
from ..extraction.text.passages import SentenceStarts
from ..extraction.text.tokens import bounds, columns, fill, unparsed_copy
from .component import Component
from .parsing import Unparsed, parse_tidily
from .stock import ENTITY_FACTORIES, PARSERS, SYNTAX_FACTORIES, factories_of, run_only


def reparse(nlp: Language, docs: Sequence[Doc], user: str = "") -> list[Doc | None]:
    """For each Doc a parsed copy, or None where its own parse stands. `user` names the component that asks.

    A Doc with no tensor was not parsed by this pipeline's tok2vec, and may hold a gold parse, so it is left alone.
    """
    earlier = list(zip(nlp.pipeline, factories_of(nlp)))[: [*nlp.pipe_names, user].index(user)]
    parsers = [place for place, (_, factory) in enumerate(earlier) if factory in PARSERS]
    texts = {i: Unparsed(nlp, doc) for i, doc in enumerate(docs) if parsers and doc.tensor.size}
    texts = {i: text for i, text in texts.items() if text.has_marks or not layout_of(docs[i]).is_plain}
    users_own = [
        place
        for place, ((_, pipe), factory) in enumerate(earlier)
        if factory not in SYNTAX_FACTORIES | ENTITY_FACTORIES and not isinstance(pipe, Component)
    ]
    for i, text in texts.items():
        hand_on_layout(docs[i], text.doc)
        if users_own and users_own[0] < parsers[-1]:  # it may have set the boundaries
            text.starts = SentenceStarts([sentence.start_char for sentence in docs[i].sents], are_all=True)
    stock = _stock_parses(nlp, docs, texts) if users_own else {}
    redrawn = {i: _redrawn_sentences(docs[i], own) for i, own in stock.items()}
    for i, sentences in redrawn.items():
        if sentences:
            starts, texts[i] = texts[i].starts, Unparsed(nlp, docs[i], keep_tokens=True)
            edges = [docs[i][edge].idx for own in sentences for edge in (own.start, own.stop) if edge < len(docs[i])]
            texts[i].starts = starts._replace(offsets=[*starts.offsets, *edges])
    parse_tidily(nlp, list(texts.values()))
    for i, text in texts.items():
        _carry_over(docs[i], stock.get(i), redrawn.get(i, []), text.doc)
    return [texts[i].doc if i in texts else None for i in range(len(docs))]


def _stock_parses(nlp: Language, docs: Sequence[Doc], texts: dict[int, Unparsed]) -> dict[int, Doc]:
    """What spaCy's own components make of each Doc. Where the Doc differs from that, the user has corrected it."""
    copies = {i: unparsed_copy(docs[i]) for i in texts}
    for i, copy in copies.items():
        copy.tensor = docs[i].tensor
        if texts[i].starts.are_all:
            fill(copy, SENT_START=columns(docs[i], "SENT_START")[0])
    run_only(nlp, copies.values(), SYNTAX_FACTORIES - {"tok2vec"})
    return copies


def _redrawn_sentences(doc: Doc, stock: Doc) -> list[range]:
    differs = numpy.not_equal(columns(doc, "HEAD", "DEP"), columns(stock, "HEAD", "DEP"))
    return [range(span.start, span.end) for span in doc.sents if differs[:, span.start : span.end].any()]


def _carry_over(doc: Doc, stock: Doc | None, redrawn: list[range], parsed: Doc) -> None:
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
    for name, column in zip(WORD_ANNOTATIONS, () if stock is None else columns(stock, *WORD_ANNOTATIONS)):
        kept[name] |= old[name] != column[rows]
    for sentence in redrawn:
        kept["HEAD"][sentence.start : sentence.stop] = kept["DEP"][sentence.start : sentence.stop] = True
    merged = {name: numpy.where(kept[name] & is_same_token, old[name], new[name]) for name in names}
    fill(parsed, **merged, ENT_TYPE=columns(doc, "ENT_TYPE")[0][rows])
