"""Events, characters and story endings for spaCy."""

from importlib.metadata import version

from .annotations.extensions import register_extensions
from .annotations.extensions import register_where_absent as _register_where_absent
from .annotations.judgements import get_ending_plausibility, get_sentence_coherence, get_story_coherence
from .annotations.stories import make_story
from .annotations.views import Character, Event, Quote, get_chapters, get_character, get_quotes, get_story_vector
from .errors import NarrativeError, NarrativeWarning
from .extraction.text.marking import make_document
from .formats.documents import read_documents
from .formats.stories import read_stories
from .visualize.display import render

__version__ = version("spacy_narrative")
__all__ = [
    "Character",
    "Event",
    "NarrativeError",
    "NarrativeWarning",
    "Quote",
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
]

_register_where_absent()
