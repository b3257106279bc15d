"""A Doc's words: its tokens without whitespace and markup, each in its plain form."""

import numpy
from spacy.tokens import Doc

from ...lang.en.headings import CHAPTER, DIVISION
from .marks import LINE_END, mend, unescape
from .tokens import MARKUP_TAG, bounds, columns

_LONGEST_SPEECH = 300


class Words:
    def __init__(self, doc: Doc) -> None:
        strings = doc.vocab.strings
        orths, norms, tags, is_space, has_space = columns(doc, "ORTH", "NORM", "TAG", "IS_SPACE", "SPACY")
        self.rows = numpy.flatnonzero((is_space == 0) & (tags != numpy.uint64(strings.add(MARKUP_TAG))))
        """Each word's place among the Doc's tokens."""
        self.starts: list[int]
        self.ends: list[int]
        self.starts, self.ends = (offsets[self.rows].tolist() for offsets in bounds(doc))
        pairs = list(zip(orths[self.rows].tolist(), norms[self.rows].tolist()))
        types = {(orth, norm): (unescape(strings[orth]), strings[norm]) for orth, norm in set(pairs)}
        mended = {pair: (word, mend(word, norm), mend(norm, norm)) for pair, (word, norm) in types.items()}
        self.is_mended = any(form != strings[orth] for (orth, _), (_, form, _) in mended.items())
        self.printed = [mended[pair][0] for pair in pairs]
        self.forms = [mended[pair][1] for pair in pairs]
        self.norms = [mended[pair][2] for pair in pairs]
        self.spaces: list[bool] = has_space[self.rows].astype(bool).tolist()
        self.gaps: dict[int, str] = {}
        """What stands before a word, where that is more than a space."""
        self.line_ends: dict[int, int] = {}
        """How many stand before each word that opens a line."""
        for i in (numpy.flatnonzero(numpy.diff(self.rows) > 1) + 1).tolist():
            gap = " " * self.spaces[i - 1]
            gap += "".join(doc[row].text_with_ws for row in range(self.rows[i - 1] + 1, self.rows[i]))
            if "\f" in gap:
                gap = "\n" if self._runs_over_the_page(i) else "\n\n"
            if count := len(LINE_END.findall(gap)):
                self.line_ends[i] = count
            self.gaps[i], self.spaces[i - 1] = gap, self._is_space(i, gap)

    def _runs_over_the_page(self, i: int) -> bool:
        """Whether a sentence or a quotation is still open at the word that begins a page."""
        before, word = self.forms[i - 1], self.forms[i]
        if word[0].islower():
            return True
        if CHAPTER.match(word) or DIVISION.match(word):
            return False
        is_abbreviation = before[0].isalpha() and before.istitle() and before.endswith(".")
        if before.islower() or is_abbreviation or before in (",", ";", "-", "--", "—", "I"):
            return True
        mark = next((j for j in range(i - 1, max(-1, i - _LONGEST_SPEECH), -1) if self.forms[j] == '"'), i - 1)
        return mark < i - 1 and not self.spaces[mark] and (mark == 0 or self.spaces[mark - 1]) and word != '"'

    def _is_space(self, i: int, gap: str) -> bool:
        if gap.isspace():  # but not in "well-" at a line's end and "known" after it
            is_hyphen = self.forms[i - 1] == "-" and i > 1 and self.ends[i - 2] == self.starts[i - 1]
            is_compound = is_hyphen and self.forms[i - 2].isalpha() and self.forms[i].isalpha()
            return not (is_compound and self.line_ends.get(i) == 1)
        if self.forms[i] in ".,;:!?)" and not gap[-1].isspace():
            return False
        return (
            any(mark.isspace() or mark in "–—―" for mark in gap)
            or "--" in gap
            or (self.forms[i][0].isalnum() and gap[-1] not in "*_`[")
        )

    def __len__(self) -> int:
        return len(self.forms)

    def text(self, part: range) -> str:
        return "".join(self.forms[i] + " " * self.spaces[i] for i in part).strip()
