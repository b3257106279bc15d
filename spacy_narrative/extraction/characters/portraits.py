"""`evaluation.characters` imports this from here."""

from .recording import record_characters  # noqa: F401
