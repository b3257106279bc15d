"""Which words stand inside quotation marks."""

import re
from collections.abc import Iterator

from .blocks import Block
from .words import Words

_ELISION = re.compile(r"tis|twas|twill|twould|em|im|n|cause|til|s|d|ll|ve|re|\d\ds?", re.IGNORECASE)


def _opens(words: Words, i: int) -> bool:
    """Whether a mark leans toward the word after it."""
    mark = words.printed[i][0]
    if mark in "“‘„" or (mark in "«‹" and _is_spaced(words, i)):
        return True
    if mark in "”’" or words.spaces[i] or i + 1 == len(words):
        return False
    return i == 0 or words.spaces[i - 1] or (words.forms[i - 1][-1] in "-—([:" and words.forms[i + 1][0].isalnum())


def _is_spaced(words: Words, i: int) -> bool:
    """In text that was tokenised already, a mark leans neither way."""
    return words.spaces[i] and (i == 0 or words.spaces[i - 1])


def _begins_quotation(words: Words, i: int, mark: str) -> bool:
    if mark == "'":
        is_elision = i + 1 < len(words) and bool(_ELISION.fullmatch(words.forms[i + 1]))
        return _opens(words, i) and not is_elision
    is_closing = words.printed[i] in ("”", "»")
    return _opens(words, i) or (not is_closing and (_is_spaced(words, i) or words.forms[i][-1].isalpha()))


def _quotations(words: Words, block: Block) -> Iterator[range]:
    open_mark, start, apostrophe = "", 0, 0
    for i in range(block.start, block.end):
        form = words.forms[i]
        mark = '"' if '"' in form else form if form == "'" else ""
        if mark and not open_mark:
            if _begins_quotation(words, i, mark):
                open_mark, start, apostrophe = mark, i, 0
        elif mark and mark == open_mark:
            before = words.forms[i - 1]
            if words.spaces[i - 1] and _opens(words, i) and not _is_spaced(words, i):
                if _begins_quotation(words, i, mark):  # a speech that runs on without being closed
                    yield range(start, i)
                    start, apostrophe = i, 0
            elif mark == "'" and before[-1].isalpha() and before.lower().endswith(("s", "in")):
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


def quote_numbers(words: Words, blocks: list[Block]) -> list[int]:
    """For each word: 0 in narration, else the number of its quotation, from 1. A paragraph's end closes one."""
    numbers = [0] * len(words)
    for number, quotation in enumerate((found for block in blocks for found in _quotations(words, block)), 1):
        numbers[quotation.start : quotation.stop] = [number] * len(quotation)
    return numbers
