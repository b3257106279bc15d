"""The `._.` attributes. spaCy imports this package for every pipeline, and other programs use some of our names."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from ..errors import NarrativeWarning
from . import judgements, records
from .timeline import get_scenes, get_timeline
from .views import (
    get_chapters,
    get_character,
    get_character_confidence,
    get_characters,
    get_events,
    get_quotes,
    get_story_vector,
)


class Extension(NamedTuple):
    owner: Any
    name: str
    getter: Callable[[Any], Any] | None = None
    default: Any = None

    @property
    def label(self) -> str:
        return f"{self.owner.__name__.lower()}._.{self.name}"

    def is_foreign(self) -> bool:
        return self.owner.get_extension(self.name) not in (None, (self.default, None, self.getter, None))

    def register(self) -> None:
        meaning = {"default": self.default} if self.getter is None else {"getter": self.getter}
        self.owner.set_extension(self.name, force=True, **meaning)


_FIRST_SLOTS = (records.EVENT, records.EXTRACTED, records.VECTOR, records.CONTEXT, records.MENTION, records.FIXED_START)
_FIRST_RELEASE = (
    Extension(Doc, "events", get_events),
    Extension(Span, "events", get_events),
    Extension(Doc, "characters", get_characters),
    Extension(Doc, "endings", default=[]),
    Extension(Doc, "ending_label"),
    Extension(Doc, "ending_scores", default=[]),
    Extension(Doc, "ending_explanation", default=[]),
    *(Extension(Token, slot.name) for slot in _FIRST_SLOTS),
    Extension(Token, "narrative_sentence_vector"),  # stored Docs may have it, and `to_json` asks for it
)
"""Programs read these from a DocBin with no component in sight, so importing the package sets them."""
_LATER = (
    Extension(Doc, "story_vector", get_story_vector),
    Extension(Doc, "quotes", get_quotes),
    Extension(Doc, "chapters", get_chapters),
    Extension(Doc, "timeline", get_timeline),
    Extension(Doc, "scenes", get_scenes),
    Extension(Span, "character", get_character),
    Extension(Span, "character_confidence", get_character_confidence),
    Extension(Token, records.CONSTRAINTS.name),
    Extension(Doc, "ending_plausibility", judgements.get_ending_plausibility),
    Extension(Doc, "story_coherence", judgements.get_story_coherence),
    Extension(Doc, "sentence_coherence", judgements.get_sentence_coherence),
    Extension(Doc, "contradictions", judgements.get_contradictions),
    Extension(Doc, judgements.EXTENSION),
    *(Extension(Token, slot.name) for slot in (records.MARKING, records.STORY, records.QUOTE, records.CHAPTER)),
    *(Extension(Token, slot.name) for slot in (records.CHARACTER, records.CONTENT, records.EVIDENCE, records.CAST)),
    *(Extension(Token, slot.name) for slot in (records.TIMING, records.CAUSES, records.SCENE, records.CONTRADICTION)),
)
"""Any getter here is also a public function, for those whose own extension has its name."""


def register_where_absent() -> None:
    for extension in _FIRST_RELEASE:
        if not extension.owner.has_extension(extension.name):
            extension.register()


def register_extensions() -> None:
    """Set all of the package's extensions, as adding one of its components does."""
    for extension in _FIRST_RELEASE:
        if extension.is_foreign():
            _warn(f"spacy_narrative has replaced another extension named {extension.label}. Rename yours to keep both.")
        extension.register()
    for extension in _LATER:
        if not extension.is_foreign():
            extension.register()
        elif extension.getter is not None:
            function = f"spacy_narrative.{extension.getter.__name__}({extension.owner.__name__.lower()})"
            _warn(f"{extension.label} belongs to another program, and is left to it. Call {function} for ours.")


def _warn(message: str) -> None:
    warnings.warn(message, NarrativeWarning, stacklevel=3)
