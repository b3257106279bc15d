"""Headings that only their wording shows. A paragraph is given as its lines, each a range of words."""

import re

from ...lang.en.headings import CHAPTER, LABEL, NUMBERED
from .capitals import is_headline
from .numbering import Numbered, in_sequence, number_of
from .words import Words

_TITLE_MARK = re.compile(r"\s*[.:)—–-]+\s*")
_LONGEST_HEADING, _LONGEST_PHRASE = 100, 8


def _text(words: Words, line: range) -> str:
    """Nothing, if the line is too long for a heading."""
    text = words.text(line) if len(line) <= _LONGEST_HEADING else ""
    return text if len(text) <= _LONGEST_HEADING else ""


def _has_title_case(text: str) -> bool:
    found = re.findall(r"[^\W\d_][\w'’]*", text)
    return not text.lstrip()[:1].islower() and all(word[0].isupper() for word in found if len(word) > 4)


def _is_title(words: Words, line: range) -> bool:
    text = _text(words, line)
    if not text or not _has_title_case(text):
        return False
    if text[-1] in "?!" and is_headline(words, line):
        return True
    return text[0].isupper() and (text[-1].isalnum() or text.isupper())


def _with_title(words: Words, lines: list[range]) -> int:
    return 2 if len(lines) == 2 and _is_title(words, lines[1]) else 1


def _labelled_lines(words: Words, lines: list[range]) -> int:
    first = _text(words, lines[0])
    if len(lines) == 2 and CHAPTER.fullmatch(first):  # its number is on the next line
        return 2 * bool(LABEL.fullmatch(f"{first} {_text(words, lines[1])}"))
    if len(lines) > 2 and words.forms[lines[1].start].islower():  # a paragraph that only opens with a label
        return 0
    label = LABEL.fullmatch(first)
    is_label = label and (_TITLE_MARK.match(label["title"]) or _has_title_case(label["title"]))
    return _with_title(words, lines) if is_label or re.match("#+ ", first) else 0


def _is_numbered_heading(words: Words, lines: list[range]) -> bool:
    line = NUMBERED.fullmatch(_text(words, lines[0]))
    if line is None:
        return False
    mark = _TITLE_MARK.match(line["title"])
    title = line["title"][mark.end() if mark else 0 :].strip()
    if not title:
        return True
    if len(lines) > 1 or title[0].islower() or (line["spelled"] and not mark):
        return False
    if title[-1].isalnum():
        return _has_title_case(title) or bool(mark and len(title.split()) <= _LONGEST_PHRASE)
    return title.isupper() or bool(mark and title[-1] in "?!\"'" and _has_title_case(title))


def _numbered(words: Words, paragraphs: list[list[range]]) -> list[Numbered]:
    """The paragraphs that open with a number."""
    found = []
    for place, lines in enumerate(paragraphs):
        first = lines[0]
        if NUMBERED.match(words.forms[first.start]) and (opening := NUMBERED.match(words.text(first[:3]))):
            is_heading = not opening[0][0].islower() and _is_numbered_heading(words, lines)
            interrupts = first.stop < len(words) and words.forms[first.stop][0].islower()
            if is_heading or _TITLE_MARK.match(opening["title"]):  # and not "I went" or "One day"
                found.append(Numbered(place, *number_of(opening), is_heading, interrupts))
    return found


def heading_lines(words: Words, paragraphs: list[list[range]], marked: set[int]) -> list[int]:
    """How many of each paragraph's first lines are a heading. `marked` has the words that the format says are."""
    counts = [len(lines) if lines[0].start in marked else _labelled_lines(words, lines) for lines in paragraphs]
    openings = (lines[0].start for lines, count in zip(paragraphs, counts) if count)
    if sum(i in marked or bool(CHAPTER.match(words.forms[i])) for i in openings) < 2:  # or else they head sections
        places = in_sequence(_numbered(words, paragraphs))
        # Chapters spread over their book, as the stanzas of a poem in it do not.
        if places and 10 * (paragraphs[places[-1]][0].start - paragraphs[places[0]][0].start) > len(words):
            for place in places:
                counts[place] = _with_title(words, paragraphs[place])
    labels = [place for place, lines in enumerate(paragraphs[:-1]) if counts[place] == len(lines) == 1]
    for place in labels:
        [label], (title, *more) = paragraphs[place : place + 2]
        if len(label) <= 3 and not more and not counts[place + 1] and _is_title(words, title):
            counts[place + 1] = 1
    return counts
