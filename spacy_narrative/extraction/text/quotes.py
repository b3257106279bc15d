"""Which words are quoted."""

from collections.abc import Iterator
from typing import NamedTuple

from ...lang.en.dialogue import AFTER_APOSTROPHE, BEFORE_APOSTROPHE, SAID
from .blocks import Block
from .scripts import Script, dashed_speech, is_direction, outside_brackets
from .words import Words


class Quotation(NamedTuple):
    marked: range
    """With its opening mark."""
    words: range
    label: range | None = None
    """The speaker's name, in a play or a transcript."""
    is_open: bool = False
    """Whether its paragraph ends with no closing mark, as when the speech goes on in the next."""


def _opens(words: Words, i: int) -> bool:
    """Whether a mark leans toward the word after it."""
    mark = words.printed[i][0]
    if mark in "“‘„" or words.printed[i] == "``" or (mark in "«‹" and _is_spaced(words, i)):
        return True
    if mark in "”’" or words.spaces[i] or i + 1 == len(words):
        return False
    return i == 0 or words.spaces[i - 1] or (words.forms[i - 1][-1] in "-—([:" and words.forms[i + 1][0].isalnum())


def _is_spaced(words: Words, i: int) -> bool:
    """In text that was tokenised already, a mark leans neither way."""
    return words.spaces[i] and (i == 0 or words.spaces[i - 1])


def _precedes_tag(words: Words, i: int) -> bool:
    return i > 0 and words.forms[i - 1] in ",!?" and not SAID.isdisjoint(words.forms[i + 1 : i + 2])


def _opens_again(words: Words, i: int) -> bool:
    """Whether a mark inside a quotation begins another, so that one lost mark does not turn the rest inside out."""
    if not _is_spaced(words, i):
        return words.spaces[i - 1] and _opens(words, i)
    follows_tag = words.forms[i - 1] in ",:" and words.forms[i - 2] in SAID and words.printed[i] not in ("”", "''")
    return words.printed[i] == "“" or (follows_tag and not _precedes_tag(words, i))


def _begins_quotation(words: Words, i: int, mark: str) -> bool:
    if mark == "'":
        is_elision = i + 1 < len(words) and bool(AFTER_APOSTROPHE.fullmatch(words.forms[i + 1]))
        return _opens(words, i) and not is_elision
    is_closing = words.printed[i] in ("”", "»", "''") or (_is_spaced(words, i) and _precedes_tag(words, i))
    return _opens(words, i) or (not is_closing and (_is_spaced(words, i) or words.forms[i][-1].isalpha()))


def _is_elision(words: Words, i: int, opening: int) -> bool:
    """As in ‘’Course he did’ and "the ’90s": a closing mark would lean on the word before it."""
    leans_forward = not words.spaces[i] and i + 1 < len(words) and words.forms[i + 1][0].isalnum()
    return words.printed[i] == "’" and leans_forward and (words.spaces[i - 1] or i == opening + 1)


def _quotations(words: Words, block: Block) -> Iterator[range]:
    open_mark, start, apostrophe = "", 0, 0
    for i in range(block.start, block.end):
        form = words.forms[i]
        mark = '"' if '"' in form else form if form == "'" else ""
        if mark and not open_mark:
            if _begins_quotation(words, i, mark):
                open_mark, start, apostrophe = mark, i, 0
        elif mark and mark == open_mark and not _is_elision(words, i, start):
            before = words.forms[i - 1]
            if _opens_again(words, i):
                if _begins_quotation(words, i, mark):  # a speech that runs on without being closed
                    yield range(start, i)
                    start, apostrophe = i, 0
            elif mark == "'" and before[-1].isalpha() and before.lower().endswith(BEFORE_APOSTROPHE):
                apostrophe = i
            else:
                yield range(start, i)
                open_mark = ""
    # A speech of several paragraphs is not closed until its last. A lone single mark within a clause is an apostrophe.
    goes_on = start <= block.start or not words.forms[start - 1][-1].isalnum()
    goes_on |= words.forms[block.end : block.end + 1] == ["'"]
    if open_mark == '"' or (open_mark and goes_on and not apostrophe):
        yield range(start, block.end)
    elif open_mark and apostrophe:
        yield range(start, apostrophe)


def _is_nickname(words: Words, marked: range, block: Block) -> bool:
    """As in `Thomas "Sparrow" Finch`."""
    if not (block.start < marked.start and marked.stop + 1 < block.end and 2 <= len(marked) <= 3):
        return False
    around = (marked.start - 1, *marked[1:], marked.stop + 1)
    return all(words.printed[i].isalpha() and words.printed[i].istitle() for i in around)


def find_quotations(words: Words, blocks: list[Block], script: Script) -> list[Quotation]:
    """In text order. A paragraph's end closes one."""
    found: list[Quotation] = []
    label = None
    for block in blocks:
        paragraph = range(block.start, block.end)
        runs_on = script.is_throughout and not block.is_heading and not is_direction(words, paragraph)
        if label := script.labels.get(block.start, label if runs_on else None):
            stretches = outside_brackets(words, range(max(label.speech, block.start), block.end))
            found += [Quotation(stretch, stretch, label.name) for stretch in stretches]
        elif block.start in script.dashes:
            found += [Quotation(stretch, stretch) for stretch in dashed_speech(words, paragraph)]
        else:
            for marked in (part for part in _quotations(words, block) if not _is_nickname(words, part, block)):
                is_glued = any(map(str.isalnum, words.forms[marked.start]))
                inner = range(marked.start + (not is_glued), marked.stop)
                found.append(Quotation(marked, inner, is_open=marked.stop == block.end))
    return found


def quote_numbers(length: int, quotations: list[Quotation]) -> list[int]:
    """For each word: 0 in narration, else the number of its quotation, from 1."""
    numbers = [0] * length
    for number, quotation in enumerate(quotations, 1):
        numbers[quotation.marked.start : quotation.marked.stop] = [number] * len(quotation.marked)
    return numbers
