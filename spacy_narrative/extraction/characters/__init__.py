"""Mentions, names, and who is who."""

from ...lang.en import people  # noqa: F401  (datasets.retelling imports it from here)
