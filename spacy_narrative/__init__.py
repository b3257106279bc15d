"""Events, characters and story endings for spaCy."""

from importlib.metadata import version

from .errors import NarrativeError, NarrativeWarning
from .extensions import make_story, register_extensions
from .structures import Character, Event
from .visualize.display import render

__version__ = version("spacy_narrative")
__all__ = ["Character", "Event", "NarrativeError", "NarrativeWarning", "make_story", "render"]

register_extensions()
