"""Files that hold one long text: HTML, EPUB, DOCX, Markdown, and Project Gutenberg's."""

import gzip
import re

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import epub, html_body, page, parquet_bytes, pdf, word, word_xml, written, zipped

from spacy_narrative import limits, read_documents
from spacy_narrative.errors import InputError
from spacy_narrative.formats.documents import scan_documents


def markdown(paragraphs):
    escaped = ((re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text), is_heading) for text, is_heading in paragraphs)
    return "\n\n".join("## " * is_heading + text for text, is_heading in escaped)


MAKERS = {
    "html": html_body,
    "epub": lambda paragraphs: epub(*(html_body([paragraph]) for paragraph in paragraphs)),
    "docx": word,
    "md": markdown,
}
STORY = [("The Mill", True), ("Zoë didn’t sell it & left.", False), ("“Stop,” he said.", False)]


def shown(document):
    """Each paragraph without its markup, and whether it is a heading."""
    hidden = {at for start, end in document.markup for at in range(start, end)}
    found = []
    for match in re.finditer(r"\S(?:.|\n(?! ?\n))*", document.text.replace("\r", " ")):
        text = "".join(document.text[at] for at in range(*match.span()) if at not in hidden)
        if text.strip():
            found.append((" ".join(text.split()), any(a <= match.start() < b for a, b in document.headings)))
    return found


@pytest.fixture
def read(saved):
    def one(content, name):
        [document] = read_documents(saved(content, name))
        return document

    return one


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
paragraphs = st.lists(
    st.tuples(st.lists(words, min_size=1, max_size=5).map(" ".join), st.booleans()), min_size=1, max_size=4
)


@pytest.mark.parametrize("suffix", MAKERS)
@settings(max_examples=15)
@given(paragraphs=paragraphs)
def test_any_paragraphs_and_headings_survive(read, suffix, paragraphs):
    assert shown(read(MAKERS[suffix](paragraphs), f"book.{suffix}")) == paragraphs


@pytest.mark.parametrize("suffix", ["html", "epub", "docx"])
def test_a_book_is_known_without_its_name_and_in_a_gzip(read, suffix):
    content = MAKERS[suffix](STORY)
    assert shown(read(content, "book")) == STORY
    assert shown(read(gzip.compress(content if isinstance(content, bytes) else content.encode()), "b.gz")) == STORY


SOUND = {suffix: make(STORY) for suffix, make in MAKERS.items()} | {"parquet": parquet_bytes([{"text": "Ann ran."}])}
SOUND["pdf"] = pdf([("Ann ran.", 50, 700, 10)])
SOUND = {suffix: content if isinstance(content, bytes) else content.encode() for suffix, content in SOUND.items()}


@pytest.mark.parametrize("suffix", SOUND)
@given(data=st.data())
def test_a_damaged_file_gives_documents_or_a_message(saved, suffix, data):
    content = SOUND[suffix]
    at = data.draw(st.integers(0, len(content)))
    content = content[:at] + data.draw(st.binary(max_size=4)) + content[at + data.draw(st.integers(0, 4)) :]
    for item in scan_documents([saved(content, f"book.{suffix}")]):
        if isinstance(item, InputError):
            assert "book" in str(item) and "\n" not in str(item)
        else:
            assert all(0 <= start < end <= len(item.text) for start, end in item.headings + item.markup)


@pytest.mark.parametrize("suffix", ["epub", "docx", "parquet"])
@settings(max_examples=20)
@given(share=st.floats(0, 0.99))
def test_a_cut_file_gets_a_message(read, suffix, share):
    with pytest.raises(InputError, match="book.*is not a readable"):
        read(SOUND[suffix][: int(share * len(SOUND[suffix]))], f"book.{suffix}")


@pytest.mark.parametrize(
    "html, text",
    [
        ("<p>Ann didn&#39;t run.</p>\n<p>She <em>loved</em> Bob.</p>", "Ann didn't run.\n\nShe loved Bob."),
        ("<title>T</title><style>p{}</style><main>Ann<script>a<b</script> ran.<!-- no --></main>", "Ann ran."),
        ('<nav><p>Home</nav><div role="navigation">Up</div><p hidden>No<p>Ann\n\n  ran.', "Ann ran."),
        ("<P>Ann ran<BR>\n home.<br> <br>Bo sat.<P>Cy w<b>o</b>n.", "Ann ran\nhome.\n\nBo sat.\n\nCy won."),
        ("<table><tr><td>Ann ran.<td>Bo sat.</table><ul><li>a<li>b</ul>", "Ann ran.\n\nBo sat.\n\na\n\nb"),
        ('<div class="top nav">Up</div><script src="a"/><p>Ann <b role="doc-pagebreak"/><![CDATA[ran]]>.', "Ann ran."),
        ("<pre>Ann\nran.\n\nBo sat.</pre>", "Ann\nran.\n\nBo sat."),
        ('<p>Ann <span class="pagenum">[4]</span>ran.<sup><a href="#n">[1]</a></sup> 2<sup>3</sup>', "Ann ran. 23"),
        ('<p>Ann ran.<a href="#n"><sup>1</sup></a><a epub:type="noteref">2</a> <q>Go.</q>', "Ann ran. “Go.”"),
        ("<html><body><p>Ann ran.</body></html><p>Bo sat.", "Ann ran.\n\nBo sat."),
        ('<meta charset="windows-1252"><p>“Zoë”'.encode("cp1252"), "“Zoë”"),
        ("<p>Zoë ran.".encode("utf-16"), "Zoë ran."),
        ('<meta http-equiv="Content-Type" content="text/html; charset=macintosh">“Go.”'.encode("mac-roman"), "“Go.”"),
        ('<?xml version="1.0" encoding="iso-8859-2"?><p>Łukasz'.encode("latin2"), "Łukasz"),
        ('<meta charset="iso-8859-1"><p>“Zoë”'.encode("cp1252"), "“Zoë”"),
        ('<meta charset="iso-8859-1"><p>“Zoë”'.encode(), "“Zoë”"),
        ("<p>Ann didn&#146;t &lbrace;run&rbrace;&period;", "Ann didn’t {run}."),
        ('<title/><p hidden=""/><p>Ann<a id="x"/><br/>ran.<textarea/> <![CDATA[1<2]]>', "Ann\nran. 1<2"),
        ("<p>Ann wan&shy;dered\u2060—far.", "Ann wandered—far."),
        ('<p>Ann <span class="footnote">Ed. lied.</span>ran.<aside role="doc-footnote">No.</aside>', "Ann ran."),
        ('<h1><img alt="The Mill"></h1><p><img alt="A mill">Ann ran.', "The Mill\n\nAnn ran."),
        ('<p><a href="#a">I</a><p><a href="#b">II</a><p><a href="#c">III</a><p>Ann <a href="#d">ran</a>.', "Ann ran."),
        ('<section role="doc-endnotes"><p>Ann ran.</section>', "Ann ran."),
    ],
)
def test_a_page_gives_what_a_reader_sees(read, html, text):
    assert read(html, "page.HTM").text == text


def test_word_accepts_changes_and_reads_tables(read):
    document = docx.Document()
    document.styles.add_style("Chapter", 1).base_style = document.styles["Heading 2"]
    document.add_paragraph("Contents", document.styles.add_style("toc 1", 1))
    document.add_paragraph("One", "Chapter")
    document.sections[0].header.paragraphs[0].text = "A running head"
    paragraph = document.add_paragraph("Ann ")
    for xml in (
        "<w:del {}><w:r><w:delText>sat</w:delText></w:r></w:del>",
        "<w:moveFrom {}><w:r><w:t>far</w:t></w:r></w:moveFrom>",
        "<w:ins {}><w:r><w:t>ran</w:t><w:tab/></w:r></w:ins>",
        "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>",
        "<w:hyperlink {}><w:r><w:instrText>REF</w:instrText><w:t>home.</w:t></w:r></w:hyperlink>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    document.add_table(1, 1).cell(0, 0).text = "Bo sat."
    assert shown(read(written(document.save), "a.docx")) == [
        ("One", True),
        ("Ann ran home.", False),
        ("Bo sat.", False),
    ]


MARKDOWN = """---
title: She ran
---

Zoë's Day
=========

> She *ran* to [the mill](http://a.b/c "it burned") and
> hid ![it fell](a.png)there.[^1]

```python
print("He ran.")
```

1. She `sat`.

    She slept <b>well</b>.

<div class="a">He won.<!-- he lost --></div>

He left.
---

\tHe came back.

[^1]: ![A mill](b.png)

[mill]: http://a.b/it-burned
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_keeps_its_text_and_tells_its_markup(read, line_end):
    text = MARKDOWN.replace("\n", line_end)
    document = read(text, "a.md")
    prose = [
        "She ran to the mill and hid there.",
        "She sat.",
        "She slept well.",
        "He won.",
        "He left.",
        "He came back.",
    ]
    assert document.text == text
    assert shown(document) == [("Zoë's Day", True), *((paragraph, False) for paragraph in prose)]


def test_markdown_that_opens_with_html_keeps_its_offsets(read):
    text = "<html>\n\nAnn *ran*.\n"
    document = read(text, "a.md")
    assert document.text == text and shown(document) == [("Ann ran.", False)]


START, END = (f"*** {word} OF THE PROJECT GUTENBERG EBOOK X ***" for word in ("START", "END"))
SMALL_PRINT = "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nTerms.\n*END*THE SMALL PRINT! Ver.4*END*"


@pytest.mark.parametrize(
    "lines, books, notice",
    [
        (["Blurb.", START.replace(" X", "\nX"), "Ann ran.", END, "Terms."], ["Ann ran."], "and licence (20 words)"),
        ([START, "Ann ran.", END, "Terms.", START, "Bo sat.", END], ["Ann ran.", "Bo sat."], "its 2 books"),
        ([START, "Ann ran.", START, "Bo sat."], ["Ann ran.", "Bo sat."], "its 2 books"),
        (["Blurb.", SMALL_PRINT, "Ann ran."], ["Ann ran."], "Gutenberg's header ("),
        ([SMALL_PRINT, "Blurb.", START, "Ann ran."], ["Ann ran."], "Gutenberg's header ("),
        ([START, "Ann ran.", SMALL_PRINT], ["Ann ran."], "header and licence ("),
        (["Ann ran.", "End of Project Gutenberg's X", END, "Terms."], ["Ann ran."], "Gutenberg's licence ("),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_gutenbergs_books_are_read_without_their_wrapping(saved, caplog, lines, books, notice, line_end):
    text = "\n".join(lines).replace("\n", line_end)
    documents = list(read_documents(saved(text, "book.txt")))
    assert [document.text.strip() for document in documents] == books and notice in caplog.text
    assert all(text[document.offset :].startswith(document.text) for document in documents)
    assert len({document.id for document in documents}) == len(books)


@pytest.mark.parametrize("suffix", MAKERS)
def test_gutenbergs_wrapping_is_left_out_of_every_format(read, suffix):
    wrapped = [("Blurb", True), (START, False), *STORY, (END, False), ("Terms", True)]
    assert shown(read(MAKERS[suffix](wrapped), f"book.{suffix}")) == STORY


LOCK = '<encryption><CipherReference URI="text/page%200.xhtml"/></encryption>'


@pytest.mark.parametrize(
    "content, name, message",
    [
        (b"%PDF-1.7\n1 0 obj", "a.txt", "not a readable PDF"),
        (word_xml("<w:altChunk/>"), "a.docx", "Open it in Word"),
        (rb"{\rtf1\ansi Ann ran.}", "a.rtf", "RTF is not read. Convert it to DOCX"),
        (b"\xd0\xcf\x11\xe0\0\0", "a.doc", "old Office format"),
        (zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "a.odt", "OpenDocument"),
        (zipped({"a.txt": "Ann ran."}), "a.zip", "Unpack it"),
        (epub("<p>Ann ran.</p>", others={"META-INF/encryption.xml": LOCK}), "a.epub", "DRM"),
        (epub("<p>Ann ran.</p>", others={"b/a.opf": "<package"}), "a.epub", "not a readable EPUB"),
        (page("<script>go()</script>"), "a.html", "holds no text"),
        ("<div>" * 3000, "a.html", "deeper than the limit"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a", "is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_cannot_be_read_is_named(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize("suffix", ["epub", "docx", "parquet"])
def test_bombs_are_refused(read, monkeypatch, suffix):
    monkeypatch.setattr(limits, "EXPANSION_ALWAYS_ALLOWED", 1000)
    text = "a" * 10**7
    bombs = {
        "epub": lambda: epub(text),
        "docx": lambda: zipped({"word/document.xml": text}),
        "parquet": lambda: parquet_bytes([{"text": text}], compression="zstd"),
    }
    with pytest.raises(InputError, match="expands past"):
        read(bombs[suffix](), f"a.{suffix}")


@pytest.mark.parametrize("suffix", ["epub", "docx"])
def test_too_much_markup_is_refused_before_it_is_parsed(read, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MAX_MARKUP_BYTES", 500)
    with pytest.raises(InputError, match="limit of 500 bytes"):
        read(SOUND[suffix], f"a.{suffix}")
