"""Finding the front and back matter that a book does not mark as such, by its titles and its place."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..lang.en import book_parts, headings
from .gutenberg import books_in
from .prose import BACK_MATTER, FRONT_MATTER, HIDDEN, NAVIGATION, Paragraph
from .typography import is_sentence

# A section that is longer than its title suggests runs on into the story.
_MOST_WORDS = {book_parts.BRIEF_MATTER: 150, book_parts.MATTER: 1_500, book_parts.REFERENCE_MATTER: 10**6}
_FEW_WORDS = 20
_PAGE_WORDS = 400
_EDGE = 0.1
"""The share of the story that may lie between matter and the nearer end of the book."""


def _title(text: str) -> str:
    return " ".join(text.split()).strip(".:")


def names_matter(text: str) -> bool:
    return any(names.fullmatch(_title(text)) for names in (book_parts.CONTENTS, *_MOST_WORDS))


def _is_named(section: list[Paragraph], names: re.Pattern[str]) -> bool:
    first = section[0]
    titles = (first.listed_as, first.text if first.is_heading or first.opens_page else "")
    return any(names.fullmatch(_title(title)) for title in titles)


def _sections(story: list[Paragraph]) -> Iterator[list[Paragraph]]:
    """Each begins with a heading or a new page."""
    section: list[Paragraph] = []
    for paragraph in story:
        if section and (paragraph.is_heading or paragraph.opens_page or paragraph.listed_as):
            yield section
            section = []
        section.append(paragraph)
    if section:
        yield section


def _contents(section: list[Paragraph]) -> list[Paragraph]:
    """The paragraphs that are a table of contents. The story may follow one with no heading between them."""
    links = [paragraph for paragraph in section if paragraph.is_link and not paragraph.is_heading]
    if not _is_named(section, book_parts.CONTENTS):
        return links if links[2:] and not any(is_sentence(link.text) for link in links) else []
    if any(is_sentence(paragraph.text) and not paragraph.is_link for paragraph in section):
        return links + [first for first in section[:1] if names_matter(first.text)]
    return section if section[1:] or not section[0].is_heading or names_matter(section[0].text) else []


def _size(paragraphs: Iterable[Paragraph]) -> int:
    return sum(len(paragraph.text.split()) for paragraph in paragraphs)


def _looks_like_matter(section: list[Paragraph], size: int) -> bool:
    if any(size <= most and _is_named(section, names) for names, most in _MOST_WORDS.items()):
        return True
    texts = [paragraph.text.strip() for paragraph in section]
    if size <= _FEW_WORDS and any(map(book_parts.BYLINE.fullmatch, texts)) and not any(map(is_sentence, texts)):
        return True
    if size > _PAGE_WORDS or section[0].is_heading or not section[0].opens_page:
        return False
    # One line of copyright may stand above a story. A page of it has several.
    claims = book_parts.COPYRIGHT.findall(" ".join(texts))
    return len(claims) > 2 or (size <= _FEW_WORDS * len(claims) and bool(book_parts.COPYRIGHT.match(texts[0])))


def _is_title_page(first: list[Paragraph], story_size: int) -> bool:
    """Whether a book opens with a few lines, such as its title and author, that are mostly no sentences."""
    if all(paragraph.is_heading for paragraph in first) or headings.LABEL.match(first[0].text.strip()):
        return False
    size, in_sentences = _size(first), _size(paragraph for paragraph in first if is_sentence(paragraph.text))
    return size <= min(_PAGE_WORDS, story_size / 20) and in_sentences < size / 10


def _story(paragraphs: list[Paragraph]) -> list[Paragraph]:
    return [paragraph for paragraph in paragraphs if paragraph.text.strip() and not paragraph.left_out_as]


def _mark_book(paragraphs: list[Paragraph]) -> None:
    for section in _sections(_story(paragraphs)):
        for paragraph in _contents(section):
            paragraph.left_out_as = NAVIGATION
    sections = list(_sections(_story(paragraphs)))
    candidates, story_size = [], 0
    for section in sections:
        size = _size(section)
        is_early_chapter = story_size < size and _is_named(section, book_parts.REFERENCE_MATTER)
        if _looks_like_matter(section, size) and not is_early_chapter:
            candidates.append((section, size, story_size))
        else:
            story_size += size
    if sections[1:] and _is_title_page(sections[0], story_size):
        candidates.append((sections[0], 0, 0))
    for section, size, before in candidates:
        # In the middle of a book, "Dedication" is a chapter's title. At its start, so is "Notes".
        is_front = before <= _EDGE * story_size and not _is_named(section, book_parts.REFERENCE_MATTER)
        if (is_front or before >= (1 - _EDGE) * story_size) and size <= max(story_size, _PAGE_WORDS):
            for paragraph in section:
                paragraph.left_out_as = FRONT_MATTER if is_front else BACK_MATTER


def mark_matter(paragraphs: list[Paragraph]) -> None:
    story = _story(paragraphs)
    ends = list(accumulate(len(paragraph.text) + 1 for paragraph in story))
    # What Project Gutenberg wraps around a book is cut off later, by markers that have to stay until then.
    for start, end in books_in("\n".join(paragraph.text for paragraph in story)):
        _mark_book([each for each, stop in zip(story, ends) if start <= stop - 1 - len(each.text) and stop - 1 <= end])
    if all(paragraph.is_heading for paragraph in _story(paragraphs)):
        for paragraph in paragraphs:  # a file of nothing but a preface or notes is given for their sake
            if paragraph.left_out_as not in (NAVIGATION, HIDDEN):
                paragraph.left_out_as = ""
