"""Speech with no quotation marks: lines that open with a dash, or with the speaker's name."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...lang.en.dialogue import DIRECTION_OPENERS, NO_SPEAKERS, SAID, SCENE_HEADINGS
from ...lang.en.headings import BARE_NUMBER
from .marks import SENTENCE_ENDS
from .words import Words

_DASHES = ("—", "―", "--", "---")
_PAUSES = (",", "?", "!", "...", "…", *_DASHES)
_LONGEST_LABEL, _LONGEST_SUBJECT = 4, 4


class Label(NamedTuple):
    name: range
    speech: int
    """The word after the label and its marks."""


class Script(NamedTuple):
    labels: dict[int, Label]
    """By the word that opens the line."""
    dashes: set[int]
    is_throughout: bool
    """Whether the text is a play or a transcript, in which a paragraph with no label is the last speaker's."""


def _bracketed_label(words: Words, start: int) -> Label | None:
    """As in "((Ann Lee)) I was tired"."""
    forms = words.forms[start : start + _LONGEST_LABEL + 5]
    end = next((i for i in range(2, len(forms)) if not forms[i][0].isupper()), 0)
    is_label = forms[:2] == ["(", "("] and end > 2 and forms[end : end + 2] == [")", ")"] and forms[end + 2 :]
    return Label(range(start + 2, start + end), start + end + 2) if is_label else None


def _label(words: Words, start: int, lines: dict[int, int]) -> Label | None:
    if words.forms[start] == "(":
        return _bracketed_label(words, start)
    end = start
    while end < min(len(words), start + _LONGEST_LABEL) and words.forms[end][0].isupper():
        end += 1
        if end in lines:
            return None
    name = words.forms[start:end]
    if not name or end + 1 >= len(words) or name[0].lower() in NO_SPEAKERS or BARE_NUMBER.fullmatch(name[-1]):
        return None
    is_upper, opening = all(map(str.isupper, words.printed[start:end])), words.forms[end + 1][0]
    is_marked = words.forms[end] == ":" or (words.forms[end] == "." and is_upper and lines.get(end + 1, 0) < 2)
    return Label(range(start, end), end + 1) if is_marked and opening != '"' and not opening.isdigit() else None


def _labels(words: Words, lines: dict[int, int]) -> dict[int, Label]:
    """A label counts where it recurs, or stands beside another: one alone is a heading or a note."""
    starts = [i for i, count in lines.items() if count > 1 or not words.forms[i - 1].isalnum()]
    found = {i: label for i in starts if (label := _label(words, i, lines))}
    counts = Counter(words.text(label.name) for label in found.values())
    is_brief = len(lines) <= 3 * len(found) + 2
    found = {i: label for i, label in found.items() if is_brief or counts[words.text(label.name)] > 2}
    return found if len({words.text(label.name) for label in found.values()}) > 1 else {}


def _cue(words: Words, line: range) -> Label | None:
    """A name in capitals on a line of its own, with any note such as "(V.O.)"."""
    name = range(line.start, next((i for i in line if words.forms[i] == "("), line.stop))
    text = words.text(name)
    is_name = 0 < len(name) <= _LONGEST_LABEL and text.isupper() and text[-1].isalnum()
    is_name = is_name and words.forms[line.start].lower() not in NO_SPEAKERS and not BARE_NUMBER.fullmatch(text)
    return Label(name, name.stop) if is_name and (name == line or words.forms[line[-1]] == ")") else None


def _cues(words: Words, lines: dict[int, int]) -> dict[int, Label]:
    """A screenplay's. Titles look the same, so the text must have scene headings, or be made of a few names' turns."""
    paragraphs = [i for i, count in lines.items() if count > 1]
    first_lines = (range(*line) for line in pairwise(sorted(lines)) if lines[line[0]] > 1 and lines[line[1]] == 1)
    found = {line.start: cue for line in first_lines if (cue := _cue(words, line))}
    names = {words.text(cue.name) for cue in found.values()}
    has_scenes = any(words.printed[i].rstrip(".") in SCENE_HEADINGS for i in paragraphs)
    return found if has_scenes or (2 * len(found) > len(paragraphs) and 2 <= len(names) <= len(found) / 2) else {}


def _tag(words: Words, start: int, stop: int) -> range | None:
    """The first clause such as "said Martin" or "he asked softly" that follows a pause, with the mark that ends it."""
    forms = words.forms
    for i in range(start + 1, stop):
        if forms[i - 1] in _PAUSES and forms[i] not in _PAUSES:
            verb = next((j for j in range(i, min(stop, i + _LONGEST_SUBJECT)) if forms[j] in SAID), None)
            if verb is not None and all(form[0].isalpha() for form in forms[i:verb]):
                ends = (j + 1 for j in range(verb, stop) if forms[j] in (*SENTENCE_ENDS, ",", ":", *_DASHES))
                end = next(ends, stop)
                while end < stop and forms[end - 1] == "," and forms[end].endswith("ing"):  # "said he, rising."
                    end = next(ends, stop)
                return range(i, end)
    return None


def dashed_speech(words: Words, block: range) -> Iterator[range]:
    tag = _tag(words, block.start + 1, block.stop) or range(block.stop, block.stop)
    return filter(None, (range(block.start + 1, tag.start), range(tag.stop, block.stop)))


def _dashes(words: Words, lines: dict[int, int]) -> set[int]:
    """A dash also opens the items of a list, so some of the lines must have a tag, or ask or exclaim."""
    starts = [*sorted(lines), len(words)]
    turns = {
        start: stop
        for start, stop in zip(starts, starts[1:])
        if words.forms[start] in _DASHES and start + 1 < stop and words.forms[start + 1][0].isupper()
        if (lines[start] > 1 or words.forms[start - 1] in (*SENTENCE_ENDS, ":")) and '"' not in words.forms[start:stop]
    }
    spoken = sum(bool(_tag(words, start + 1, stop)) or words.forms[stop - 1] in "?!" for start, stop in turns.items())
    return set(turns) if spoken * 8 >= len(turns) else set()


def find_script(words: Words) -> Script:
    lines = {0: 2, **words.line_ends} if len(words) else {}
    if cues := _cues(words, lines):
        return Script(cues, set(), False)
    labels = _labels(words, lines)
    paragraphs = {*labels, *(i for i, count in lines.items() if count > 1)}
    return Script(labels, _dashes(words, lines), 2 * len(labels) > len(paragraphs))


def is_direction(words: Words, block: range) -> bool:
    return words.forms[block.start].lower() in DIRECTION_OPENERS


def outside_brackets(words: Words, line: range) -> Iterator[range]:
    """A speaker's line without its stage directions."""
    start, is_outside = line.start, True
    for i in line:
        is_aside = words.forms[i] == "(" and (i == start or words.forms[i - 1] in SENTENCE_ENDS)
        if is_outside and (words.forms[i] == "[" or is_aside):
            if start < i:
                yield range(start, i)
            is_outside = False
        elif not is_outside and words.forms[i] in ("]", ")"):
            start, is_outside = i + 1, True
    if is_outside and start < line.stop:
        yield range(start, line.stop)
