"""One question of a review, and its row in the table."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..annotations.views import Character, character_at, span_within
from ..formats.corrections import FORMAT, SPEAKER

COLUMNS = (
    *("format", "doc_id", "kind", "start", "end", "scope", "question", "passage", "predicted", "character"),
    *("alternatives", "confidence", "affects", "text", "aliases", "mentioned_at"),
)
SAMPLE_COLUMNS = (*COLUMNS, "seed", "population")
_BEFORE, _AFTER, _LONGEST_TEXT = 90, 35, 50
"""In tokens."""
_PARAGRAPH_BREAK = re.compile(r"\s*\n\s*\n\s*")


class Sampling(NamedTuple):
    seed: int
    population: int
    """How many of its kind there were to draw from."""


def _one_line(text: str) -> str:
    return " ".join(_PARAGRAPH_BREAK.sub(" ¶ ", text).split())


@dataclass(frozen=True, repr=False)
class Question:
    """Who speaks a quote, or who a mention is."""

    _doc: Doc
    kind: str
    """"speaker" or "mention"."""
    _offset: int
    _record: Any = field(compare=False)
    affects: int
    """How many mentions and speakers hang on it, itself included."""
    everywhere: bool = False
    """Whether it is about every use of a name or a description, and so about a merge."""
    _sampling: Sampling | None = None

    @property
    def span(self) -> Span:
        return span_within(self._doc, self._offset, self._record["span"])

    @property
    def predicted(self) -> Character | None:
        """Our answer."""
        step = self._record["speaker" if self.kind == SPEAKER else "character"]
        return None if step is None else character_at(self._doc, self._offset + step)

    @property
    def confidence(self) -> float:
        return float(self._record["confidence"])

    @property
    def alternatives(self) -> tuple[Character, ...]:
        """The likeliest first."""
        found = (character_at(self._doc, self._offset + step) for step in self._record["alternatives"])
        return tuple(filter(None, found))

    @property
    def passage(self) -> str:
        """On one line, with the words in [[brackets]] and ¶ between paragraphs."""
        doc, span = self._doc, self.span
        half, is_long = _LONGEST_TEXT // 2, len(span) > _LONGEST_TEXT
        words = f"{span[:half].text} … {span[-half:].text}" if is_long else span.text
        before, after = doc[max(0, span.start - _BEFORE) : span.start], doc[span.end : span.end + _AFTER]
        return _one_line(f"{before.text_with_ws}[[{words}]]{span[-1].whitespace_}{after.text}")

    def to_dict(self) -> dict[str, Any]:
        """A row of the review, with the offsets of the exports. With `character` filled in, it is a correction."""
        span, predicted, origin = self.span, self.predicted, self._doc.user_data.get("offset", 0)
        text = " ".join(span[:_LONGEST_TEXT].text.split()) + "…" * (len(span) > _LONGEST_TEXT)
        wording = "Who says this?" if self.kind == SPEAKER else f"Who is “{text}”{', throughout' * self.everywhere}?"
        offered = list(filter(None, (predicted, *self.alternatives)))
        return {
            **{"format": FORMAT, "doc_id": self._doc.user_data.get("doc_id"), "kind": self.kind},
            **{"start": span.start_char + origin, "end": span.end_char + origin},
            **{"scope": "everywhere" if self.everywhere else "here", "question": wording, "passage": self.passage},
            **{"predicted": predicted and predicted.name, "character": None},
            **{"alternatives": [other.name for other in self.alternatives], "confidence": self.confidence},
            **{"affects": self.affects, "text": text, "aliases": list(predicted.aliases if predicted else ())},
            "mentioned_at": [
                f"at {one.mentions[0].root.idx + origin}" if one.mentions else "nowhere" for one in offered
            ],
            **(self._sampling._asdict() if self._sampling else {}),
        }

    def __repr__(self) -> str:
        words = " ".join(self.span[:10].text.split())
        return f"Question({self.kind!r}, {words!r}, {self.predicted and self.predicted.name!r}, {self.confidence:.2f})"
