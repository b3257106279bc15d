"""The linker's decisions as the page shows and corrects them: each mention and each quote, by its number."""

import hashlib
from typing import Any

from spacy.tokens import Doc, Span

from ..analysis.review import review
from ..annotations import storage
from ..annotations.records import MENTION, QUOTE
from ..annotations.views import character_at, span_within
from ..formats.corrections import FORMAT, SPEAKER

_DOUBTFUL = 0.6
_QUESTIONS, _WORDS_KEPT = 200, 12


def _shortened(span: Span) -> str:
    return " ".join(span[:_WORDS_KEPT].text.split()) + "…" * (len(span) > _WORDS_KEPT)


class Decisions:
    def __init__(self, doc: Doc) -> None:
        self.doc, self.rows, self.spans = doc, list[dict[str, Any]](), list[Span]()
        self.mention_at: dict[int, int] = {}
        """By the number of its head word."""
        self.quote_at: dict[int, int] = {}
        """By the number of any of its words."""
        for at, mention in storage.find(doc, MENTION):
            if self._id(at + mention["character"]) is not None:
                span = self._add("mention", at, mention, mention["character"], mention.get("alias"))
                self.mention_at[span.root.i] = len(self.rows) - 1
        for at, quote in storage.find(doc, QUOTE):
            span = self._add(SPEAKER, at, quote, quote["speaker"], None)
            self.rows[-1]["to"] = [who for step in quote["addressees"] if (who := self._id(at + step)) is not None]
            self.quote_at |= dict.fromkeys(range(span.start, span.end), len(self.rows) - 1)

    def _id(self, at: int) -> int | None:
        return character.id if (character := character_at(self.doc, at)) else None

    def _add(self, kind: str, at: int, record: Any, step: int | None, alias: str | None) -> Span:
        span, origin = span_within(self.doc, at, record["span"]), self.doc.user_data.get("offset", 0)
        others = [who for other in record.get("alternatives", ()) if (who := self._id(at + other)) is not None]
        row = {"kind": kind, "start": span.start_char + origin, "end": span.end_char + origin, "text": _shortened(span)}
        row |= {"who": None if step is None else self._id(at + step), "others": others}
        row |= {"confidence": round(record["confidence"], 2)} if "confidence" in record else {}
        if kind != SPEAKER:  # a merge is saved as a row for each name or noun
            is_pronoun = span.root.pos_ == "PRON" and not alias
            row |= {"head": span.root.idx + origin, "form": alias or span.root.lower_, "pronoun": int(is_pronoun)}
        self.rows.append(row)
        self.spans.append(span)
        return span

    def is_doubtful(self, number: int) -> bool:
        return bool(self.rows[number].get("confidence", 1) < _DOUBTFUL)

    def _questions(self) -> list[tuple[int, bool]]:
        if not all("confidence" in row for row in self.rows):
            return []
        numbers = {(row["kind"], span.start, span.end): i for i, (row, span) in enumerate(zip(self.rows, self.spans))}
        keyed = (((one.kind, one.span.start, one.span.end), one.everywhere) for one in review(self.doc, _QUESTIONS))
        return [(numbers[key], everywhere) for key, everywhere in keyed if key in numbers]

    def to_dict(self) -> dict[str, Any]:
        """`reading` tells this one from any other, so that a browser keeps each one's edits apart."""
        doc_id, owners = self.doc.user_data.get("doc_id"), [(row["start"], row["who"]) for row in self.rows]
        reading = hashlib.sha256(ascii((doc_id, self.doc.text, owners)).encode()).hexdigest()[:16]
        fields = {"reading": reading, "docId": doc_id, "correctionsFormat": FORMAT, "doubtful": _DOUBTFUL}
        return {**fields, "decisions": self.rows, "questions": self._questions()}
