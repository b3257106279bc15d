"""A PDF gives the paragraphs that were set in it."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import pdf

from spacy_narrative import limits, read_documents
from spacy_narrative.errors import InputError

SENTENCES = [
    "Agnes bought a basket of herring from the boy who kept the ferry.",
    "The tide had turned by then, and the long road lay under water.",
    "“Will it hold until the morning?” she asked him, but he only laughed.",
    "Nobody in the village had seen the carter since the great storm.",
]
PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"


@pytest.fixture
def read(saved):
    def paragraphs(content):
        [document] = read_documents(saved(content, "book"))
        headings = {document.text[start:end] for start, end in document.headings}
        return ["# " * (text in headings) + text for text in document.text.split("\n\n")]

    return paragraphs


def column(*texts, x=50, top=700):
    return [(text, x, top - 12 * i, 10) for i, text in enumerate(texts)]


def typeset(chapters, width, lines_to_a_page):
    """Indented paragraphs, with a running head that differs on facing pages, and a page number."""
    pages = []
    for number, paragraphs in enumerate(chapters, 1):
        lines = [line for text in paragraphs for line in textwrap.wrap(text, width, initial_indent="   ")]
        for start in range(0, len(lines), lines_to_a_page):
            folio = len(pages) + 11
            head = (f"{folio}  THE SALT ROAD" if folio % 2 else f"JO PELL  {folio}", 120, 760, 8)
            top = [head] if start else [(f"Chapter {number}", 120, 730, 16)]
            foot = [] if start else [(str(folio), 160, 40, 8)]
            pages.append(top + column(*lines[start : start + lines_to_a_page]) + foot)
    return pdf(*pages)


prose = st.permutations(SENTENCES).flatmap(lambda order: st.integers(2, 4).map(lambda n: " ".join(order[:n])))


@settings(max_examples=20)
@given(st.lists(prose, min_size=16, max_size=20), st.integers(40, 60), st.integers(6, 9))
def test_paragraphs_run_on_past_heads_and_page_numbers(read, paragraphs, width, lines_to_a_page):
    numbered = [text.replace(" the ", f" the {'xyz'[n % 3] * n} ") for n, text in enumerate(paragraphs, 1)]
    found = read(typeset([numbered, numbered[::-1]], width, lines_to_a_page))
    assert found == ["# Chapter 1", *numbered, "# Chapter 2", *numbered[::-1]]


def test_a_gap_or_a_short_line_ends_a_paragraph(read):
    first = column("Agnes bought a basket of fish.", "She paid the boy for all of it.")
    second = column("The tide had turned by then and", "she ran.", "Nobody saw her go by the mill.", top=664)
    assert read(pdf(first + second)) == [
        "Agnes bought a basket of fish. She paid the boy for all of it.",
        "The tide had turned by then and she ran.",
        "Nobody saw her go by the mill.",
    ]


def test_a_refrain_is_no_running_head(read):
    assert " ".join(read(pdf(*[column("Agnes rowed on.")] * 3))).count("Agnes") == 3
    assert " ".join(read(pdf(*[column("Row on", "Row on, Agnes")] * 3))).count("Row") == 6


def test_two_columns_are_read_in_turn(read):
    left, right = (
        column("Agnes went down to", "the quay and bought"),
        column("a basket of fish.", "She paid in coin.", x=300),
    )
    assert read(pdf(left + right)) == ["Agnes went down to the quay and bought a basket of fish. She paid in coin."]


def test_a_hyphen_stays_only_where_the_book_spells_it(read):
    lines = column(
        "The herring and the well-fed her-",
        "ring gull eyed her with a well-",
        "fed look, and she remem-",
        "bered it—",
        "too late.",
    )
    expected = (
        "The herring and the well-fed herring gull eyed her with a well-fed look, and she remembered it—too late."
    )
    assert read(pdf(lines)) == [expected]


def test_footnotes_and_their_marks_are_left_out(read, caplog):
    marked = [("Agnes bought", 50, 700, 10), ("1", 122, 704, 6), ("a basket, and", 132, 700, 10)]
    note = [("1 Mary drew it.", 50, 60, 8)]
    found = read(pdf(marked + column("then she went down the long", top=688) + note, column("road to the harbour.")))
    assert found == ["Agnes bought a basket, and then she went down the long road to the harbour."]
    assert "notes (4 words)" in caplog.text


def test_a_letter_in_small_type_is_no_footnote(read):
    letter = [("12 May. Come home.", 50, 680, 8)]
    assert read(pdf(column("Agnes opened the letter and read it:") + letter))[-1] == "12 May. Come home."


def test_chapters_that_begin_within_a_page_are_found_and_their_list_is_not(read):
    lines = column("The Ferry . . . . . . . 1", top=760)
    for n, title in enumerate(["The Ferry", "The Tide", "The Carter"]):
        lines += [(title, 50, 700 - 60 * n, 16), *column(SENTENCES[n], top=680 - 60 * n)]
    assert read(pdf(lines))[::2] == ["# The Ferry", "# The Tide", "# The Carter"]


def test_a_drop_cap_is_part_of_its_word(read):
    beside = column("gnes went to see old Mr.", "Pell, who kept the ferry", x=72)
    found = read(pdf([("A", 50, 688, 30), *beside, *column("at the foot of the long road.", top=676)]))
    assert found == ["Agnes went to see old Mr. Pell, who kept the ferry at the foot of the long road."]


def test_a_bookmark_marks_a_heading(read):
    assert read(pdf(column("The Ferry", SENTENCES[0]), bookmark="The Ferry")) == ["# The Ferry", SENTENCES[0]]


def test_pages_that_are_only_pictures_get_a_notice(read, caplog):
    assert read(pdf(PICTURE, column("Agnes left."), [])) == ["Agnes left."]
    assert "no text layer (1 of 3 pages)" in caplog.text


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<ab><ab>]"


@pytest.mark.parametrize(
    "content, message",
    [
        (pdf(PICTURE, PICTURE), "has no text layer.*OCR"),
        (pdf(*[column("Scanned by Leeds Library")] * 3), "has no text layer.*OCR"),
        (pdf(column("Agnes left."), trailer=LOCK), "locked by a password"),
        (pdf(column("\x03\x04\x05 \x06\x07")), "fonts that do not say"),
    ],
    ids=["scan", "stamped scan", "password", "unmapped font"],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_too_much_text_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", 100)
    with pytest.raises(InputError, match="over the limit of 100"):
        read(pdf(column(*SENTENCES)))
