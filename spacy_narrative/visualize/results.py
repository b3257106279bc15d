"""Choosing the picture for a result."""

from typing import Any

from ..analysis.alignment import Alignment
from ..analysis.collection import Collection
from ..analysis.differences import Differences, differences
from ..analysis.results import Hit, Inference, Match, Passage, RecurringCharacter, Schema, Similar
from ..annotations.views import Event
from ..errors import InputError
from . import pictures
from .collection import collection_page
from .tellings import alignment_page, differences_page


def result_page(result: Any, title: str | None) -> str:
    if isinstance(result, Collection):
        return collection_page(result, title or "The collection")
    if isinstance(result, Differences):
        return differences_page(result, title or "Two tellings")
    if isinstance(result, Alignment):
        return alignment_page(
            result, (result.left, result.right), title or "Two tellings", differences(result.left, result.right)
        )
    items = result if isinstance(result, list) else [result]
    kinds = set(map(type, items))
    if kinds == {Match} and isinstance(items[0].left, Event):
        tellings = items[0].left.predicate.doc, items[0].right.predicate.doc
        return alignment_page(items, tellings, title or "Two tellings")
    pages: dict[type, tuple[Any, str]] = {
        Hit: (pictures.hits_page, "Events"),
        Inference: (pictures.hits_page, "Events"),
        Passage: (pictures.passages_page, "Passages"),
        RecurringCharacter: (pictures.characters_page, "Who recurs"),
        Match: (pictures.pairs_page, "Two tellings"),
        Similar: (pictures.similar_page, "Similar stories"),
        Schema: (pictures.schemas_page, "Schemas"),
    }
    if len(kinds) > 1 or not kinds <= pages.keys():
        raise InputError(
            "render takes a Doc or a list of Docs, a Collection, or what `align` or a collection gives. Call nlp(text) "
            "first, or span.as_doc(copy_user_data=True)."
        )
    draw, usual_title = pages[kinds.pop()] if kinds else (pictures.hits_page, "Nothing found")
    return str(draw(items, title or usual_title))
