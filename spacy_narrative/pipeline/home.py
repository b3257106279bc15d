"""Which pipeline a component is in. `add_pipe(source=...)` puts the same object in a second one."""

import sys
import weakref
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc


class Home:
    def __init__(self, nlp: Language) -> None:
        self.latest = nlp
        self._earlier: list[weakref.ref[Language]] = []

    def follow_caller(self) -> None:
        """Move to the pipeline that is naming its components, if that is who called the caller.

        spaCy tells a sourced component nothing of its new pipeline, but for setting its name from there.
        """
        frame = sys._getframe(2)
        nlp = frame.f_locals.get("self") if frame.f_code.co_name == "_link_components" else None
        if isinstance(nlp, Language) and nlp is not self.latest:
            self._earlier = [weakref.ref(self.latest), *(ref for ref in self._earlier if ref() not in (None, nlp))]
            self.latest = nlp

    def of(self, docs: Sequence[Doc]) -> Language:
        """The pipeline that made the Docs, or else the latest."""
        known = (self.latest, *(ref() for ref in self._earlier))
        return next((nlp for nlp in known if nlp is not None and docs and nlp.vocab is docs[0].vocab), self.latest)

    def __getstate__(self) -> dict[str, Any]:
        return {"latest": self.latest, "_earlier": []}
