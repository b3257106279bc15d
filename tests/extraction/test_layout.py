"""Chapters, pages, entities and the language, which are all found with no parser."""

import warnings
from functools import partial

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.lookups import Lookups

from spacy_narrative import NarrativeWarning, make_document, read_documents
from spacy_narrative.annotations.records import CHAPTER
from spacy_narrative.annotations.tokenizing import tokenize
from spacy_narrative.extraction.chapters import record_chapters
from spacy_narrative.extraction.draft import Draft
from spacy_narrative.extraction.text.tidy import Tidy
from spacy_narrative.extraction.text.tokens import with_marks_read
from spacy_narrative.extraction.text.vocabulary import Lexicon, Vocabulary
from spacy_narrative.formats.documents import Document

NLP = spacy.blank("en")
PROSE = "I took the early train. She slept."


def read(text):
    doc = make_document(NLP, Document("", text) if isinstance(text, str) else text)
    return with_marks_read(doc, Vocabulary(doc.text, Lexicon(Lookups())), partial(tokenize, NLP)) or doc


def chapters(*parts):
    draft = Draft(read("\n\n".join(parts) if isinstance(parts[0], str) else parts[0]))
    record_chapters(draft)
    return [record["heading"] for _, record in draft.find(CHAPTER)]


def paragraphs(text):
    return [paragraph.text for paragraph in Tidy(read(text)).paragraphs]


@pytest.mark.parametrize(
    "headings",
    [
        ["1. The Early Train", "2. A Late Supper", "3. Who Knocked?"],
        ["1. The early train", "2. A late supper"],
        ["One", "Two", "Three"],
        ["ONE: THE TRAIN", "TWO: THE SUPPER"],
        ["I", "II", "III", "IV", "V"],
        ["I.", "II.", "IV."],
        ["I The Train", "II The Supper"],
        ["1\nThe Train", "2\nThe Supper"],
        ["I\n\nThe Train", "II\n\nThe Supper"],
        ["PART ONE\n\n1", "2", "PART TWO\n\n1", "2"],
        ["PROLOGUE", "CHAPTER I", "CHAPTER II", "Epilogue: Home"],
        ["Prologue", "1", "2", "EPILOGUE"],
        ["CHAP. I.", "CHAP. II."],
        ["CHAPTER\n1", "CHAPTER\n2"],
    ],
    ids=lambda headings: headings[0],
)
def test_chapters_are_found(headings):
    assert chapters(*(f"{heading}\n\n{PROSE}" for heading in headings)) == [" ".join(h.split()) for h in headings]


@pytest.mark.parametrize(
    "parts",
    [
        ["1. Eggs", "2. Milk", "3. Flour"],
        ["1. Eggs\n2. Milk", PROSE, "3. Flour\n4. Salt"],
        ["1. She beat the eggs.", PROSE, "2. She added the milk.", PROSE],
        ["One", PROSE],
        ["I", PROSE, "V", PROSE],
        ["I.", "The rain fell,\nThe wind blew.", "II.", "The sun rose.", *[PROSE] * 20],
        ["Chapter 3. This one tells of the\nwhale and of its\nhabits."],
        ["One day", PROSE, "Two men", PROSE],
        ["1", "Ida bought", "2", "a ticket.", "3"],
        ["Prologue aside, she liked the play."],
    ],
    ids=lambda parts: parts[0],
)
def test_lists_and_stray_numbers_are_no_chapters(parts):
    assert chapters(PROSE, *parts, PROSE) == []


def test_contents_lists_and_sections_begin_no_chapter():
    train, supper = "1. The Train", "2. The Supper"
    assert chapters(train, supper, train, PROSE, "1. Eggs", "2. Milk", PROSE, supper, PROSE) == [train, supper]
    sections = ["I", PROSE, "II", PROSE]
    assert chapters(train, PROSE, *sections, supper, PROSE) == [train, supper]
    labels = ["PROLOGUE", "CHAPTER I", "CHAPTER II", "CHAPTER III", "EPILOGUE"]
    assert chapters(*labels, *("\n\n".join([label, PROSE, *sections]) for label in labels)) == labels


def test_a_marked_number_keeps_its_title(saved):
    [document] = read_documents(saved(f"# The Book\n\n## I\n\n### The Train\n\n{PROSE}", "a.md"))
    assert chapters(document) == ["I The Train"]


STORY = 'Agnes bought a basket of herring from Mrs. Marsh and "It is late. Go home," said Tom'
FURNITURE = {
    "foot": ("THE SALT ROAD\n\n", "\n\n{}\n\n"),
    "top": ("{}    The Salt Road\n", "\n"),
    "both": ("The Salt Road\nAnn Lee\n\n", "\nPage {} of 90\n"),
    "dashes": ("", "\n\n- {} -\n"),
    "none": ("", "\n"),
}


@pytest.mark.parametrize("style", FURNITURE)
@given(cuts=st.sets(st.integers(1, STORY.count(" ")), min_size=1, max_size=4))
def test_pages_may_break_anywhere_in_a_sentence(style, cuts):
    words, edges = STORY.split(), [0, *sorted(cuts - {1, 9}), None]  # a name may end a title page
    top, foot = FURNITURE[style]
    pages = [" ".join(words[start:end]) for start, end in zip(edges, edges[1:])]
    text = "".join(f"{top}{page}{foot}\f".format(number) for number, page in enumerate(pages, 11))
    if len(pages) > 1:
        tidy = Tidy(read(text))
        assert [paragraph.text for paragraph in tidy.paragraphs] == [STORY] and not tidy.headings
        assert all(text.startswith(token.text, tidy.offset(token)) for token in tidy.doc)


def test_a_word_may_break_over_a_page():
    assert paragraphs("She dis-\n\n11\n\n\fTHE SALT ROAD\n\ncovered it.") == ["She discovered it."]


def test_chapters_at_the_top_of_a_page_are_no_running_heads():
    pages = [f"CHAPTER {number}\n\n{PROSE}\n\n{page}\n" for page, number in enumerate([1, 1, 2, 3], 7)]
    assert chapters("\f".join(pages)) == ["CHAPTER 1", "CHAPTER 2", "CHAPTER 3"]
    assert paragraphs("\f".join(pages)) == [PROSE] * 4


PLAIN = "“I didn’t go,” said Renée. \"We can't—O'Brien & Co. won't,\" he said."
SPELLINGS = {
    "“": ["&ldquo;", "&#8220;"],
    "”": ["&rdquo;", "&#x201D;"],
    "’": ["&rsquo;", "&#146;"],
    "'": ["\\'", "&#39;", "&apos;"],
    '"': ['\\"', "&quot;"],
    "é": ["&eacute;"],
    "—": ["&mdash;"],
    "&": ["&amp;", "\\&"],
    ".": ["\\."],
}


@given(data=st.data())
def test_escapes_and_entities_give_what_the_plain_text_gives(saved, data):
    text = "".join(data.draw(st.sampled_from([mark, *SPELLINGS.get(mark, [])])) for mark in PLAIN)
    [document] = read_documents(saved(text, "a.md"))
    tidy, plain = Tidy(read(document)), Tidy(read(PLAIN))
    assert tidy.source.text == text and tidy.quotations == plain.quotations
    assert [(t.text_with_ws, t.norm_) for t in tidy.doc] == [(t.text_with_ws, t.norm_) for t in plain.doc]


@pytest.mark.parametrize(
    "text",
    [
        "Der Müller ging nach Hause und sah, dass die Tür nicht zu war.",
        "Le meunier est rentré et il a vu que la porte était ouverte.",
        "El molinero volvió a su casa y vio que la puerta estaba abierta.",
        "磨坊主回到家，发现门开着。",
        "Мельник пришёл домой.",
    ],
    ids=len,
)
def test_another_language_gets_a_warning(text):
    with pytest.warns(NarrativeWarning, match="not seem to be English"):
        Tidy(read(text))


@pytest.mark.parametrize(
    "text",
    [
        "Zoë ran.",
        "Dey was gwyne down de river, en dat's de las' I see er dem.",
        "Aye, the wee bairn cannae gang hame the nicht, ye ken.",
        "Ludwig von der Linde met Juan de la Cruz.",
        'She wrote "磨坊" on the door, and said "Das ist gut" to the miller when he came in.',
        "Wheat 1,204 tonnes vs 1,150; barley 310 vs 295",
    ],
    ids=len,
)
def test_short_or_unusual_english_gets_none(text):
    with warnings.catch_warnings(record=True) as caught:
        Tidy(read(text))
    assert not caught
