"""The `._.` attributes, and `make_story`, which fills those that are input."""

from spacy.tokens import Doc, Span, Token

from . import storage
from .views import get_characters, get_events


def register_extensions() -> None:
    Doc.set_extension("events", getter=get_events, force=True)
    Span.set_extension("events", getter=get_events, force=True)
    Doc.set_extension("characters", getter=get_characters, force=True)
    Doc.set_extension("endings", default=[], force=True)
    Doc.set_extension("ending_label", default=None, force=True)
    Doc.set_extension("ending_scores", default=[], force=True)
    Doc.set_extension("ending_explanation", default=[], force=True)
    for slot in storage.SLOTS:
        Token.set_extension(slot, default=None, force=True)
