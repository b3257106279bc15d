"""From lines on printed pages to paragraphs, with the running heads, page numbers and footnotes set aside."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ..lang.en.headings import LABEL
from .prose import NAVIGATION, NOTES, Paragraph
from .typography import INITIAL, SENTENCE_END, count_words, is_sentence, mark_titles

RUNNING_HEADS = "running heads and page numbers"
_LARGE, _SMALL = 1.12, 0.92
_NEIGHBOURS = 20
_NUMBER = re.compile(r"\b\d{1,5}\b")
_NOTE_START = re.compile(r"[\d*†‡]|\[\d")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*(?:\d+|[ivxlc]+)$")
_BROKEN_WORD = re.compile(r"(?<![\w-])([^\W\d_]++(?:-[^\W\d_]++)*+)[-\u2010\u00ad]\n([^\W\d_]+)")


class Line(NamedTuple):
    """Lengths are in points, and heights are measured upwards."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    cites_note: bool = False


class _Body(NamedTuple):
    """How the book's ordinary text is set."""

    size: float
    leading: float
    width: float
    foot: float

    @classmethod
    def of(cls, lines: list[Line]) -> "_Body":
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
        size = sizes.most_common(1)[0][0]
        steps = [(a.baseline - b.baseline, b.text[0].islower()) for a, b in pairwise(lines) if a.page == b.page]
        # A line that begins in the middle of a sentence is sure to be within a paragraph.
        within = [step for step, runs_on in steps if runs_on and step > 0]
        leading = median(within) if within else min((step for step, _ in steps if step > size / 2), default=size)
        widths = sorted(line.right - line.left for line in lines)
        return cls(size, leading, widths[len(widths) * 9 // 10], min(line.baseline for line in lines))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _at_edges(page: list[Line], size: float) -> Iterator[Line]:
    """The lines at the top and foot of a page that are set apart from the text, by smaller type or by a gap."""
    by_height = sorted(page, key=lambda line: line.baseline)
    for line in {*by_height[:3], *by_height[-3:]}:
        is_apart = not any(size / 2 < abs(line.baseline - other.baseline) < 1.6 * size for other in page)
        if line.size < _SMALL * size or (line.size < _LARGE * size and is_apart and not is_sentence(line.text)):
            yield line


def _running_heads(pages: list[list[Line]], size: float) -> set[Line]:
    """The lines at the top or foot of a page, at a height where most lines repeat those of nearby pages."""
    edges = [line for page in pages for line in _at_edges(page, size) if _letters(line.text)]

    def forms(line: Line) -> set[tuple[int, str, int | None]]:
        """It as it stands, and with each number in it but a chapter's taken for that of the page."""
        height, text = round(line.baseline / size), re.sub(r"^[ivxlc]+$", "", _letters(line.text))
        label = LABEL.match(line.text)
        numbers = _NUMBER.findall(label["title"] if label else line.text)
        return {(height, text, None), *((height, text.replace(n, "", 1), int(n) - line.page) for n in numbers)}

    seen = {(line.page, form) for line in edges for form in forms(line)}
    repeated = Counter(
        round(line.baseline / size)
        for line in edges
        if any((line.page + step, form) in seen for step in (-2, -1, 1, 2) for form in forms(line))
    )
    heights = Counter(round(line.baseline / size) for page in pages for line in page)
    margins = {height for height, count in repeated.items() if count > heights[height] / 2}
    heads = {line for line in edges if round(line.baseline / size) in margins}
    # A chapter's first page often has its number at the foot, where the others have none.
    feet = {min(page, key=lambda line: line.baseline) for page in pages if page[1:]}.intersection(edges)
    return heads | {line for line in feet if _NUMBER.fullmatch(line.text.strip("-–—[] "))}


def _footnotes(page: list[Line], size: float) -> list[Line]:
    """The small lines at the foot of a page, from the first that begins with a note's mark."""
    if not any(line.cites_note for line in page):
        return []
    start = next((i + 1 for i in reversed(range(len(page))) if page[i].size > _SMALL * size), len(page))
    return next((page[i:] for i in range(start, len(page)) if _NOTE_START.match(page[i].text)), [])


def _margins(page: list[Line]) -> Iterator[float]:
    """Where the column of each line begins."""
    for i, line in enumerate(page):
        near = page[max(0, i - _NEIGHBOURS) : i + _NEIGHBOURS]
        yield min([line.left, *(other.left for other in near if other.right > line.left)])


def _begins_paragraph(lines: list[Line], margins: list[float], body: _Body) -> bool:
    """Whether the second of two lines does."""
    (last, line), (last_margin, margin) = lines, margins
    if max(last.size, line.size) > _LARGE * min(last.size, line.size) and not line.text[0].islower():
        return True
    step = (last.baseline - line.baseline) * (last.page == line.page)
    if line.text[0].islower():
        return bool(INITIAL.fullmatch(last.text)) or (
            step > 1.3 * body.leading and bool(SENTENCE_END.search(last.text))
        )
    if step > 1.25 * body.leading * max(1, line.size / body.size):
        return True
    if line.size > _LARGE * body.size:
        return last.page != line.page
    room = last_margin + body.width - last.right
    if not SENTENCE_END.search(last.text):
        return room > body.width / 3
    if last.text[-1] in '”"' and line.text[0] in '“"':  # one speaker ends, and the next begins
        return True
    next_word = len(line.text.split()[0]) * 0.6 * line.size
    return line.left > margin + line.size / 2 or room > next_word + line.size


def _stands_beside(initial: Line, following: list[Line]) -> bool:
    is_beside = any(line.page == initial.page and line.baseline > initial.baseline - 1 for line in following)
    return is_beside and bool(INITIAL.fullmatch(initial.text))


def _paragraph(lines: list[Line], margin: float, body: _Body) -> Paragraph:
    first = lines[0]
    indent = first.left - margin
    is_centred = indent > 3 * body.size and abs(margin + body.width - first.right - indent) < 2 * body.size
    is_large = first.size > _LARGE * body.size
    prominence = all(line.is_bold for line in lines) + is_centred + 2 * is_large
    return Paragraph("\n".join(line.text for line in lines), prominence=prominence)


def _unwrap(paragraphs: list[Paragraph]) -> None:
    """Join the lines. Whether a hyphen at the end of one belongs to its word is learnt from the rest of the book."""
    known = count_words(_BROKEN_WORD.sub(" ", paragraph.text) for paragraph in paragraphs)
    parts = {part for word in known for part in word.split("-")}
    broken = [halves for paragraph in paragraphs for halves in _BROKEN_WORD.findall(paragraph.text.lower())]
    whole = sum(first + second in known for first, second in broken)
    only_breaks_compounds = sum(f"{first}-{second}" in known for first, second in broken) > 2 * whole

    def mend(word: re.Match[str]) -> str:
        first, second = word[1].lower(), word[2].lower()
        hyphenated, solid = known[f"{first}-{second}"], known[first + second]
        if hyphenated or solid:
            is_compound = hyphenated > solid
        else:
            are_words = first.split("-")[-1] in parts and second in parts and len(second) > 2
            is_compound = only_breaks_compounds or are_words or word[2].istitle()
        return word[1] + "-" * is_compound + word[2]

    for paragraph in paragraphs:
        text = _BROKEN_WORD.sub(mend, paragraph.text)
        paragraph.text = re.sub(r"(?<=\S[—-])\n|\n(?=—\S)", "", text).replace("\n", " ")


def paragraphs_of(pages: list[list[Line]], bookmarks: Iterable[tuple[int, str]]) -> list[Paragraph]:
    """A paragraph that spells the title of a bookmark to its page is a heading."""
    if not any(pages):
        return []
    size = _Body.of([line for page in pages for line in page]).size
    aside = dict.fromkeys(_running_heads(pages, size), RUNNING_HEADS)
    pages = [[line for line in page if line not in aside] for page in pages]
    feet = [min((line.baseline for line in page), default=0) for page in pages]
    aside |= {line: NAVIGATION for page in pages for line in page if _CONTENTS_ENTRY.search(line.text)}
    aside |= {line: NOTES for page in pages for line in _footnotes(page, size)}
    pages = [[line for line in page if line not in aside] for page in pages]
    left_out = [Paragraph(line.text, left_out_as=part) for line, part in aside.items()]
    if not (lines := [line for page in pages for line in page]):
        return left_out
    body, margins = _Body.of(lines), [margin for page in pages for margin in _margins(page)]
    starts = [i for i in range(1, len(lines)) if _begins_paragraph(lines[i - 1 : i + 1], margins[i - 1 : i + 1], body)]
    titles, listed = {(page, _letters(title)) for page, title in bookmarks}, []
    paragraphs = []
    for start, end in pairwise([0, *starts, len(lines)]):
        first, last = lines[start], lines[start - 1]
        paragraph = _paragraph(lines[start:end], margins[start], body)
        is_after_gap = feet[last.page] > body.foot + 3 * body.leading or first.page > last.page + 1
        paragraph.opens_page = not start or (last.page != first.page and (is_after_gap or paragraph.prominence > 0))
        if (first.page, _letters(paragraph.text)) in titles:
            listed.append(paragraph)
        paragraph.is_drop_cap = first.size > _LARGE * body.size and _stands_beside(first, lines[end : end + 1])
        paragraphs.append(paragraph)
    _unwrap(paragraphs)
    mark_titles(paragraphs)
    for paragraph in listed:
        paragraph.is_heading = True
    return paragraphs + left_out
