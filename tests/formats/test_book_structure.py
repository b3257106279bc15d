"""What is story in an EPUB or a Word document, where its chapters begin, and that its words stay whole."""

import pytest
from sample_files import epub, page, word, word_xml

from spacy_narrative import read_documents

ONE = "Edda carried the flour down to the ford. The river had risen, and she waited for the ferry."
TWO = "Tom found the mill empty. He called twice, and then he followed her tracks through the snow."


@pytest.fixture
def read(saved):
    """A file's paragraphs, with "# " before each heading."""

    def paragraphs(content, name="book"):
        [document] = read_documents(saved(content, name))
        headings = {document.text[start:end] for start, end in document.headings}
        return ["# " * (text in headings) + text for text in document.text.split("\n\n")]

    return paragraphs


def nav(entries):
    links = "".join(f'<li><a href="../text/page%20{place}">{title}</a></li>' for place, title in entries.items())
    return {"others": {"b/nav.xhtml": page(f'<nav epub:type="toc"><ol>{links}</ol></nav>')}}


def ncx(entries):
    points = "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="../text/page%20{place}"/></navPoint>'
        for place, title in entries.items()
    )
    item = '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    return {"manifest": item, "others": {"b/toc.ncx": f"<ncx><navMap>{points}</navMap></ncx>"}}


def paragraph(text, settings="", look=""):
    return f"<w:p><w:pPr>{settings}</w:pPr><w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def test_matter_and_notes_that_a_book_marks_are_left_out_with_their_size(read, caplog):
    def part(outer, inner, body):
        return f'<div epub:type="{outer}"><section epub:type="{inner}">{body}</section></div>'

    title = '<hgroup><h2 epub:type="ordinal z3998:roman">I</h2><p epub:type="title">The Ford</p></hgroup>'
    book = epub(
        part("frontmatter", "titlepage", "<h1>Flour</h1><p>Jo Pell</p>"),
        part("frontmatter", "preface", "<p>Jo wrote it.</p>"),
        part("frontmatter", "prologue", "<h2>Prologue</h2><p>Snow fell.</p>"),
        part("bodymatter", "chapter", f'{title}<p>{ONE}<a epub:type="noteref" href="n.xhtml#a">1</a></p>'),
        '<aside epub:type="footnote"><p>Mary drew this scene.</p></aside>',
        part("backmatter", "epilogue", f"<h2>Epilogue</h2><p>{TWO}</p>"),
        part("backmatter", "colophon", "<p>Sam set it.</p>"),
    )
    assert read(book) == ["# Prologue", "Snow fell.", "# I", "# The Ford", ONE, "# Epilogue", TWO]
    assert "front matter (6 words), notes (5 words), back matter (3 words)" in caplog.text


def test_a_page_outside_the_reading_order_is_left_out(read, caplog):
    assert read(epub(ONE, "The editor died.", TWO, not_linear=[1])) == [ONE, TWO]
    assert "outside the reading order (3 words)" in caplog.text


@pytest.mark.parametrize("kind", ["toc", "title-page", "cover"])
def test_the_guide_does_not_take_a_chapter_with_the_page_that_it_names(read, kind):
    first = f'<h1>Contents</h1><p><a href="#c">I</a></p><h2 id="c">I</h2><p>{ONE}</p>'
    guide = f'<reference type="{kind}" href="../text/page%200.xhtml"/>'
    assert read(epub(first, TWO, guide=guide)) == ["# I", ONE, TWO]


def test_a_story_straight_after_its_contents_is_read(read):
    assert read(epub(f'<h1>Contents</h1><p><a href="#c">I</a></p><p id="c">{ONE}</p>')) == [ONE]


def test_matter_that_only_the_guide_or_the_contents_name_is_left_out(read):
    guide = '<reference type="dedication" href="../text/page%200.xhtml"/>'
    listed = nav({"1.xhtml": "One", "2.xhtml": "About the Author"})
    book = epub("Mary, who waited, has it.", f"<h1>One</h1>{ONE}", "Jo lives in Leeds.", guide=guide, **listed)
    assert read(book) == ["# One", ONE]


@pytest.mark.parametrize(
    "front",
    [
        "<h1>Flour</h1><p>by Jo Pell</p>",
        "<h1>Flour</h1><p>Jo Pell</p>",
        "<p>Copyright © 2019 Jo Pell.</p><p>She has asserted her rights.</p>",
        "<h2>Dedication</h2><p>Mary, who waited, has it.</p>",
        "<p>CONTENTS</p><p>The Ford</p><p>The Mill</p>",
    ],
)
def test_unmarked_matter_is_known_by_its_wording_and_its_place(read, front):
    chapters = [f"<h2>{title}</h2><p>{ONE}</p><p>{TWO}</p>" for title in ("Notes", "Dedication", "The Mill")]
    found = read(epub(front, *chapters, "<h2>Acknowledgments</h2><p>Sam read every draft.</p>"))
    assert found == ["# Notes", ONE, TWO, "# Dedication", ONE, TWO, "# The Mill", ONE, TWO]


def test_a_story_that_runs_on_from_its_dedication_is_kept(read):
    assert read(word([("Dedication", True), *[(ONE, False)] * 20, ("Two", True), (TWO, False)])).count(ONE) == 20


def test_a_story_below_a_line_of_copyright_is_kept(read):
    assert read(epub(f"<p>© 2019 Jo Pell</p><p>{ONE}</p>", TWO * 20))[1] == ONE


def test_matter_is_found_within_gutenbergs_wrapping(read):
    start, end = (f"<p>*** {word} OF THE PROJECT GUTENBERG EBOOK X ***</p>" for word in ("START", "END"))
    story = "<h1>Flour</h1><p>Jo Pell</p><h2>I</h2>" + f'<p>{ONE}<a href="#n">[1]</a></p>' * 9
    note, terms = "<h2>Transcriber’s Note</h2><p>Spelling was kept.</p>", "<p>Terms apply.</p>" * 50
    assert list(filter(None, read(terms + start + story + note + end + terms))) == ["# I", *[ONE] * 9]


@pytest.mark.parametrize("contents", [nav, ncx])
def test_chapters_that_only_the_contents_mark(read, contents):
    pages = [
        f"<p><b>THE FORD</b></p><p>{ONE}</p>",
        "<p>She slept.</p>",
        f'<p>2</p><p>The Mill</p><p>{TWO}</p><a id="c"/><p>Snow fell on the water.</p>',
        "<p>A motto</p><h2>IV</h2><p>It thawed.</p>",
    ]
    listed = {"0.xhtml": "The Ford", "2.xhtml": "2. The Mill", "2.xhtml#c": "Snow", "3.xhtml": "Four"}
    assert read(epub(*pages, **contents(listed))) == [
        *("# THE FORD", ONE, "She slept.", "# 2", "# The Mill", TWO),
        *("# Snow", "Snow fell on the water.", "A motto", "# IV", "It thawed."),
    ]


@pytest.mark.parametrize("item", ["", '<item id="cover" href="cover.xhtml"/>'], ids=["not listed", "not there"])
def test_a_book_that_lacks_a_page_is_read_with_a_notice(read, caplog, item):
    assert read(epub(ONE, unlisted=["cover"], manifest=item)) == [ONE]
    assert "lacks 1 of the pages" in caplog.text and "cover" in caplog.text


def test_a_page_of_a_book_has_the_encoding_that_it_declares(read):
    content = page("Łukasz left.").replace("utf-8", "iso-8859-2").encode("latin2")
    assert read(epub("", others={"text/page 0.xhtml": content})) == ["Łukasz left."]


@pytest.mark.parametrize(
    "html, text",
    [
        ('<p><img alt="M" src="m.png"/>artha ran.</p>', "Martha ran."),
        ('<div><img alt="M" src="m.png"/></div><p>MARTHA ran.</p>', "MARTHA ran."),
        ('<div class="dropcap">\n“A\n</div><p>t last.”</p>', "“At last.”"),
        ('<div style="float: left">M</div><p>ARTHA ran.</p>', "MARTHA ran."),
        ("<div>M</div><p>artha ran.</p>", "Martha ran."),
        ('<p><span class="dropcap">B</span>y noon.</p>', "By noon."),
        ('<p><img alt="A"/> boat sank.</p>', "A boat sank."),
        ('<div class="dropcap">I</div><p>went, and Bo went.</p>', "I went, and Bo went."),
        ("<p>I</p><p>Martha ran.</p>", "I\n\nMartha ran."),
    ],
)
def test_a_drop_cap_is_part_of_its_word(read, html, text):
    assert read(epub(html)) == text.split("\n\n")


@pytest.mark.parametrize("look", ["<w:b/>", '<w:sz w:val="32"/>'])
@pytest.mark.parametrize("new_page", ["", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'])
def test_prominent_lines_are_titles(read, look, new_page):
    centred = '<w:jc w:val="center"/>'
    body = paragraph("The Ford", centred, look) + paragraph(ONE) + paragraph("* * *", centred, look)
    body += paragraph("She never came back.", centred, look) + new_page + paragraph("The Mill", centred, look)
    body += paragraph(TWO) + paragraph("THE END", centred, look)
    assert read(word_xml(body)) == ["# The Ford", ONE, "* * *", "She never came back.", "# The Mill", TWO, "THE END"]


def test_a_sign_within_a_page_is_no_title(read):
    title, sign = (
        '<w:pageBreakBefore/><w:jc w:val="center"/>',
        paragraph("KEEP OUT", '<w:jc w:val="center"/>', "<w:b/>"),
    )
    body = paragraph("One", title) + paragraph(ONE) + sign + paragraph(TWO) + paragraph("Two", title) + paragraph(TWO)
    assert read(word_xml(body)) == ["# One", ONE, "KEEP OUT", TWO, "# Two", TWO]


@pytest.mark.parametrize(
    "first, second, expected",
    [
        (paragraph("She returns", '<w:outlineLvl w:val="0"/>'), "Ann left.", ["# She returns", "Ann left."]),
        (paragraph("Bo sat.", '<w:outlineLvl w:val="9"/>'), "Ann left.", ["Bo sat.", "Ann left."]),
        (paragraph("A", '<w:framePr w:lines="3" w:dropCap="drop"/>'), "NN left.", ["ANN left."]),
        (paragraph("Ann ", "<w:rPr><w:del/></w:rPr>"), "left.", ["Ann left."]),
    ],
    ids=["outline level", "body level", "drop cap", "deleted mark"],
)
def test_words_paragraph_settings(read, first, second, expected):
    assert read(word_xml(first + paragraph(second))) == expected


def test_strict_open_xml_with_notes_and_a_link_to_nothing(read, caplog):
    strict = "http://purl.oclc.org/ooxml/wordprocessingml/main"
    links = '<Relationship Type="a/image" Target="../NULL"/><Relationship Type="a/footnotes" Target="notes.xml"/>'
    others = {
        "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
        "word/notes.xml": f'<w:footnotes xmlns:w="{strict}">{paragraph("Mary drew it.")}</w:footnotes>',
    }
    assert read(word_xml(paragraph(ONE, look='<w:sz w:val="11pt"/>'), strict, others)) == [ONE]
    assert "notes (3 words)" in caplog.text
