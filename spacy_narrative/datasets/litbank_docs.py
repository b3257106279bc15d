"""LitBank's passages as Docs, with the gold annotations where the components look for them."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..extraction.characters.constraints import CLUSTERS
from ..pipeline.event_extractor import GOLD_SPANS
from . import litbank

_NO_SPACE_BEFORE = {
    *".,;:!?)]”’",
    "n't",
    "n’t",
    *(mark + end for mark in "'’" for end in ("s", "d", "ll", "re", "ve", "m")),
}
_NO_SPACE_AFTER = set("([“‘")


def spaces_after(words: list[str]) -> list[bool]:
    """As running text would have them."""
    spaces, is_open = [], False
    for word, following in zip(words, [*words[1:], "."]):
        is_open ^= word == '"'
        hugs_quote = is_open and '"' in (word, following)
        spaces.append(not (hugs_quote or word in _NO_SPACE_AFTER or following.lower() in _NO_SPACE_BEFORE))
    return spaces


def passage_doc(nlp: Language, passage: litbank.Passage) -> Doc:
    """LitBank's tokens, with the gold annotations in span groups."""
    doc = Doc(nlp.vocab, words=passage.words, spaces=spaces_after(passage.words))
    doc.spans[GOLD_SPANS] = [doc[i : i + 1] for i in passage.triggers]
    for start, end, entity, is_name, _ in passage.mentions:
        doc.spans.setdefault(f"{CLUSTERS}_{entity}", []).append(Span(doc, start, end, "NAME" if is_name else ""))
    return doc


def passage_example(nlp: Language, passage: litbank.Passage, predicted: Doc) -> Example:
    """An example whose `reference` has the parse of `predicted` beside the gold spans, so that they have heads."""
    tree: Any = predicted.to_array(["DEP", "HEAD"])
    return Example(predicted, passage_doc(nlp, passage).from_array(["DEP", "HEAD"], tree))
