"""Which references a user's corrections are about. They give offsets, so they hold under any weights."""

from bisect import bisect_left
from collections.abc import Sequence

from spacy.tokens import Span

from ...formats.corrections import MENTION, SHOWN, Correction
from ..text.tidy import Tidy
from .evidence import Scores
from .references import PARTS, Reference, unlisted_reference

_NOMINAL = ("NOUN", "PROPN", "PRON")
_LONGEST_MENTION = 40
Placed = dict[tuple[Reference, bool], Correction]
"""By its reference, and by whether it holds everywhere."""


class _Placer:
    def __init__(self, text: Tidy, scores: Scores) -> None:
        self.text, self.content, self.speeches = text, text.source.text, scores.candidates.speeches
        self.origin = text.source.user_data.get("offset", 0)
        self.edges = set(text.source.to_array("IDX").tolist())
        references = scores.candidates.references
        self.mentions = {ref.head: ref for ref in references if ref.form not in PARTS}
        self.parts = {(ref.quote, ref.form): ref for ref in references if ref.form in PARTS}
        self.added: list[Reference] = []

    def words(self, row: Correction) -> Span:
        row.check_fits(self.content, self.origin)
        start, end = row.start - self.origin, row.end - self.origin
        inner = (at for at in (start, end) if 0 < at < len(self.content) and at not in self.edges)
        if any(self.content[at - 1 : at + 1].isalnum() for at in inner) or not (span := self.text.span_at(start, end)):
            raise row.error(
                f"its offsets give {self.content[start:end][:SHOWN]!r}, which is not whole words. Check them."
            )
        return span

    def speech_parts(self, row: Correction, words: Span) -> list[Reference]:
        """Those of the quotation that holds the words, or of each whose middle they cover."""
        numbers = []
        for number in range(bisect_left(self.speeches, words.start, key=lambda speech: speech.end), len(self.speeches)):
            if (speech := self.speeches[number]).start >= words.end:
                break
            holds = speech.start - 1 <= words.start < speech.end and words.end <= speech.end + 1
            numbers += [number] if holds or words.start <= (speech.start + speech.end) // 2 < words.end else []
        if not numbers or len({self.speeches[number].turn for number in numbers}) > 1:
            problem = "more than one turn of speech" if numbers else "no quotation"
            raise row.error(f"{words.text[:SHOWN]!r} is {problem}, so it has no {row.kind}. Check the offsets.")
        return [self.parts[number, row.kind] for number in numbers]

    def mention(self, row: Correction, words: Span) -> Reference:
        """The reference that is most like the words. If the linker has none there, it gets one."""

        def overlap(ref: Reference) -> float:
            shared = min(ref.end, words.end) - max(ref.start, words.start)
            return shared / (max(ref.end, words.end) - min(ref.start, words.start))

        near = (self.mentions[i] for i in range(words.start, words.end + _LONGEST_MENTION) if i in self.mentions)
        inside = [ref for ref in near if ref.head < words.end or (ref.name and ref.start < words.end)]
        is_one_phrase = self.text.sentence_numbers[words.start] == self.text.sentence_numbers[words.end - 1]
        if best := max(inside, key=overlap, default=None):
            if overlap(best) >= 0.5 or (is_one_phrase and len(words) <= _LONGEST_MENTION):
                return best
        elif len(words) <= _LONGEST_MENTION and (row.text or any(word.pos_ in _NOMINAL for word in words)):
            self.added.append(ref := unlisted_reference(self.text, words))
            return self.mentions.setdefault(ref.head, ref)
        raise row.error(f"{words.text[:SHOWN]!r} is no mention of someone. Check the offsets, and give its text.")


def place_corrections(text: Tidy, scores: Scores, corrections: Sequence[Correction]) -> tuple[Scores, Placed]:
    """The scores come back with a reference for each mention that they lacked."""
    if not corrections:
        return scores, {}
    placer, placed = _Placer(text, scores), Placed()
    for row in corrections:
        words = placer.words(row)
        for ref in [placer.mention(row, words)] if row.kind == MENTION else placer.speech_parts(row, words):
            placed[ref, row.is_everywhere] = row
    return scores.with_references(placer.added), placed
