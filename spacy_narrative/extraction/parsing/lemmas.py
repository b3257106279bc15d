"""Lemmas and morphology for tags that no tagger of the pipeline gave, by that pipeline's own rules."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from .components import run_only


class Tagged(NamedTuple):
    word: str
    norm: str
    tag: str
    pos: str
    label: str = ""


def lemmas_and_morphology(nlp: Language, words: Sequence[Tagged], spaces: Sequence[bool]) -> list[tuple[str, str]]:
    """The rules are slow, so they see each word once. One of several tokens, such as "let's", stays whole."""
    edges = [i for i in range(1, len(words)) if spaces[i - 1] or "PUNCT" in (words[i - 1].pos, words[i].pos)]
    units = [tuple(words[start:end]) for start, end in pairwise([0, *edges, len(words)])]
    starts = dict(zip(distinct := dict.fromkeys(units), accumulate(map(len, distinct), initial=0)))
    forms, norms, tags, pos, labels = map(list, zip(*(word for unit in distinct for word in unit)))
    doc = Doc(nlp.vocab, words=forms, tags=tags, deps=labels, heads=list(range(len(forms))))
    run_only(nlp, [doc], ["attribute_ruler"])
    for token, norm, part_of_speech in zip(doc, norms, pos):
        token.norm_, token.pos_ = norm, part_of_speech
    run_only(nlp, [doc], ["lemmatizer"])
    found = [(token.lemma_ or token.text, str(token.morph)) for token in doc]
    return [found[starts[unit] + i] for unit in units for i in range(len(unit))]
