"""Work on a Doc that is kept while the Doc lives. It is never saved, and can always be done again."""

from typing import Any

from spacy.tokens import Doc


def cache_of(doc: Doc) -> dict[type, Any]:
    """Each kind of work is kept under its class."""
    # A Doc takes no attributes, and its `user_data` and hooks are saved and copied. What is set on `spans` is neither.
    cache: dict[type, Any] = vars(doc.spans).setdefault("narrative_cache", {})
    return cache
