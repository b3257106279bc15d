"""`evaluation.extraction` imports this from here."""

from ..extraction.characters.agreement import pronoun_outcomes  # noqa: F401
