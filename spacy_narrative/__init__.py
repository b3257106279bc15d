"""Events, characters and story endings for spaCy."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from .analysis.questions import Question
from .analysis.results import Hit, Inference, Match, Passage, RecurringCharacter, Schema, Similar, Step
from .analysis.review import review
from .annotations.extensions import register_extensions
from .annotations.extensions import register_where_absent as _register_where_absent
from .annotations.judgements import (
    Contradiction,
    get_contradictions,
    get_ending_plausibility,
    get_sentence_coherence,
    get_story_coherence,
)
from .annotations.stories import make_story
from .annotations.timeline import Scene, get_scenes, get_timeline
from .annotations.views import (
    Character,
    Event,
    Quote,
    get_chapters,
    get_character,
    get_character_confidence,
    get_quotes,
    get_story_vector,
)
from .errors import NarrativeError, NarrativeWarning
from .extraction.text.marking import make_document
from .formats.documents import read_documents
from .formats.stories import read_stories
from .visualize.display import render

if TYPE_CHECKING:
    from .analysis.alignment import align
    from .analysis.collection import Collection
    from .analysis.differences import Differences, differences
    from .analysis.network import character_network
    from .evaluation.samples import SampleAccuracy, sample_accuracy
    from .export.readings import correct, read_docs

# spaCy imports this package for every pipeline, so what needs torch or scikit-learn waits until it is asked for.
_LAZY = {"Collection": ".analysis.collection", "align": ".analysis.alignment"}
_LAZY |= {"read_docs": ".export.readings", "correct": ".export.readings", "character_network": ".analysis.network"}
_LAZY |= dict.fromkeys(("SampleAccuracy", "sample_accuracy"), ".evaluation.samples")
_LAZY |= dict.fromkeys(("Differences", "differences"), ".analysis.differences")

__version__ = version("spacy_narrative")
__all__ = [
    "Character",
    "Collection",
    "Event",
    "Hit",
    "Match",
    "NarrativeError",
    "NarrativeWarning",
    "Quote",
    "Schema",
    "Similar",
    "Step",
    "align",
    "get_chapters",
    "get_character",
    "get_ending_plausibility",
    "get_quotes",
    "get_sentence_coherence",
    "get_story_coherence",
    "get_story_vector",
    "make_document",
    "make_story",
    "read_documents",
    "read_stories",
    "register_extensions",
    "render",
    "review",
    "Question",
    "SampleAccuracy",
    "sample_accuracy",
    "correct",
    "read_docs",
    "character_network",
    "get_character_confidence",
    "Scene",
    "get_scenes",
    "get_timeline",
    "Differences",
    "differences",
    "Inference",
    "Passage",
    "RecurringCharacter",
    "Contradiction",
    "get_contradictions",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


_register_where_absent()
