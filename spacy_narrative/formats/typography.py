"""What a book shows only by how it is set: titles with no heading style, and drop caps."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from ..lang.en.book_parts import ONE_LETTER_WORDS
from .prose import Paragraph

LONGEST_TITLE = 100
INITIAL = re.compile(r"\s*[\"'“‘«(]?([^\W\d_a-z])['’]?\s*")
SENTENCE_END = re.compile(r"[.!?:…—][\"'”’»)\]*_]*\s*$")
WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")


def is_sentence(text: str) -> bool:
    """Whether it reads as prose. A title may end in a full stop too, but its last and longer words have capitals."""
    if not SENTENCE_END.search(text[-20:]):
        return False
    *words, last = WORD.findall(text) or [""]
    return last.islower() or text.rstrip()[-1] in '"”’' or any(word.islower() and word[4:] for word in words)


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in WORD.findall(text.lower()))


def mark_titles(paragraphs: list[Paragraph]) -> None:
    """Take prominent lines for headings, in a book that has no headings between its chapters."""
    story = [paragraph for paragraph in paragraphs if not paragraph.left_out_as]
    if sum(first.is_heading and not second.is_heading for first, second in pairwise(story)) > 1:
        return
    runs: list[list[Paragraph]] = [[]]
    for paragraph in story:
        text = paragraph.text.strip()
        is_short = len(text) <= LONGEST_TITLE and any(map(str.isalnum, text)) and not paragraph.is_drop_cap
        is_title = is_short and paragraph.prominence > 0 and not is_sentence(text)
        if runs[-1] and (paragraph.opens_page or not is_title):
            runs.append([])
        if is_title:
            runs[-1].append(paragraph)
    runs.pop()  # empty, or closing words with no chapter after them
    # Where chapters begin on new pages, a prominent line within a page is a sign or a headline that the story quotes.
    on_new_pages = [run for run in runs if run[0].opens_page]
    within_pages = [run for run in runs if run[0].prominence > 1 and not run[0].opens_page]
    chosen = on_new_pages + (within_pages if len(within_pages) >= len(on_new_pages) else [])
    for run in chosen if chosen[1:] else []:
        for paragraph in run:
            paragraph.is_heading = True


def join_drop_caps(paragraphs: list[Paragraph]) -> None:
    """Put each initial that stands apart back at the start of its paragraph."""
    story = [paragraph for paragraph in paragraphs if not paragraph.left_out_as]
    known: Counter[str] = Counter()
    for cap, paragraph in pairwise(story):
        initial, rest = INITIAL.fullmatch(cap.text), WORD.match(paragraph.text.lstrip(" \"'“‘’"))
        if not (initial and rest) or cap.is_heading or not (cap.is_drop_cap or rest[0].islower()):
            continue
        known = known or count_words(each.text for each in story)
        letter, word = initial[1], rest[0]
        is_one_word = (letter + word).lower() in known
        is_whole = word.istitle() and len(word) > 1
        if word[0] == letter and not is_one_word:  # a picture of the letter, which the text has as well
            cap.text = ""
        elif letter in ONE_LETTER_WORDS or not is_whole:
            is_spaced = cap.text[-1].isspace() or paragraph.text[0].isspace()
            is_apart = is_whole or is_spaced or (known[word.lower()] > 1 and not is_one_word)
            space = " " if letter in ONE_LETTER_WORDS and is_apart else ""
            cap.text, paragraph.text = "", cap.text.strip() + space + paragraph.text.lstrip()
        paragraph.opens_page |= cap.opens_page and not cap.text
