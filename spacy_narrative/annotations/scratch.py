"""Work on a Doc that is worth keeping while the Doc lives, but is never saved and can always be done again."""

from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

_SCRATCH: WeakKeyDictionary[Doc, dict[object, Any]] = WeakKeyDictionary()


def scratch(doc: Doc) -> dict[object, Any]:
    """The Doc's own cache. A value that holds one of its tokens or spans would keep it alive for ever."""
    return _SCRATCH.setdefault(doc, {})
