"""One story gives the same events in every format."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_narrative import get_chapters, make_document, read_documents
from spacy_narrative.export.annotator import Annotator, Settings, Task
from spacy_narrative.export.records import unpack

STORY = """Edda left the mill--it was _very_ late--and ran
to the ford. "Will the bridge hold?--Mind that plank!" she cried.

Tom didn't answer;--he had
fallen asleep.
"""
MARKDOWN = """---
title: She wrote it
---

The day she left home
---------------------

```
He printed a line.
```

![It fell](data:image/png;base64,{picture})

Edda *ran* to [the mill](http://a.b/it-burned).

<!-- He lost. -->
"""


@pytest.fixture(scope="module")
def events_in(linker):
    annotator = Annotator(Settings())
    annotator.nlp = linker

    def events(path):
        [document] = read_documents(path)
        result = annotator([Task(document)])
        assert not result.errors
        records = list(map(unpack, result.payloads))
        for record in records:
            assert document.text[record["sentence_start"] :].startswith(record["sentence"])
            for part in (record, *record["agents"], *record["patients"], *record["obliques"]):
                assert document.text[part["start"] : part["end"]] == part["text"]
        return records

    return events


def gist(records):
    flags = ("lemma", "negated", "passive", "quoted", "realis", "characters")
    roles = ("agents", "patients", "obliques")
    return [
        [
            *(record[flag] for flag in flags),
            *([part["head"].replace("’", "'") for part in record[role]] for role in roles),
        ]
        for record in records
    ]


def converted(path, suffix):
    if not shutil.which("pandoc"):
        pytest.skip("needs pandoc")
    subprocess.run(["pandoc", "-f", "markdown", path, "-o", path.with_suffix(suffix)], check=True, capture_output=True)
    return path.with_suffix(suffix)


def test_what_pandoc_makes_of_dashes_and_italics_changes_nothing(events_in, saved):
    page = """<h1>The day she left home</h1><p>Edda left the mill–it was <em>very</em> late–and ran to the ford.
    “Will the bridge hold?–Mind that plank!” she cried.</p><p>Tom didn’t answer;–he had fallen asleep.</p>"""
    plain = events_in(saved(f"CHAPTER I.\nWho Stole the Flour?\n\n{STORY}", "a.txt"))
    assert {"leave", "run", "hold", "cry", "answer", "fall"} <= {record["lemma"] for record in plain}
    assert gist(events_in(saved(page, "a.html"))) == gist(plain)


@pytest.mark.slow
def test_alices_first_chapter_in_each_of_pandocs_formats(events_in, saved, data):
    novel = (data / "pdnc/AlicesAdventuresInWonderland/novel_text.txt").read_text(encoding="utf-8")
    path = saved(novel.partition("CHAPTER II.")[0], "alice.txt")
    plain = gist(events_in(path))
    assert len(plain) > 200
    for suffix in (".md", ".html", ".epub", ".docx"):
        assert gist(events_in(converted(path, suffix))) == plain, suffix


def test_a_books_chapters_and_cast_are_those_of_its_story(linker, saved):
    def section(matter, kind, content):
        return f'<div epub:type="{matter}"><section epub:type="{kind}">{content}</section></div>'

    note = '<a epub:type="noteref">1</a></p><aside epub:type="footnote">Mary Lamb rewrote this scene.</aside>'
    sections = [
        section("frontmatter", "titlepage", "<h1>Flour</h1><p>Joanna Pell wrote it.</p>"),
        section("bodymatter", "chapter", f"<h2>I</h2><p>Anna opened the door.{note}<p>She left.</p>"),
        section("bodymatter", "chapter", "<hgroup><h2>II</h2><p>The Ford</p></hgroup><p>Anna waited.</p>"),
        section("backmatter", "epilogue", "<h2>Epilogue</h2><p>Anna came home.</p>"),
        section("backmatter", "colophon", "<h2>Colophon</h2><p>Sam Okoro set the type.</p>"),
    ]
    [document] = read_documents(saved("".join(sections), "a.html"))
    doc = linker(make_document(linker, document))
    assert [chapter.label_ for chapter in get_chapters(doc)] == ["I", "II The Ford", "Epilogue"]
    assert [(character.name, len(character.mentions)) for character in doc._.characters] == [("Anna", 4)]


def test_headings_and_markup_give_no_events(events_in, saved, linker):
    [record] = events_in(saved(MARKDOWN.format(picture="Ab9/" * 26_000), "a.md"))
    assert (record["lemma"], record["sentence"]) == ("run", "Edda *ran* to [the mill](http://a.b/it-burned).")
    [document] = read_documents(saved(MARKDOWN.format(picture=""), "a.md"))
    assert [event.lemma for event in linker(make_document(linker, document))._.events] == ["run"]


WRAPPINGS = ["{}", "*{}*", "**{}**", "`{}`", "[{}](http://a.b/he-fell)", "<b>{}</b>", "{}<!-- he fell -->", "~~{}~~"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(WRAPPINGS), min_size=6, max_size=6), st.sampled_from([" ", "\n", "\r\n"]))
def test_any_markup_leaves_the_events_and_their_offsets(events_in, saved, wrappings, space):
    words = [wrapping.format(word) for wrapping, word in zip(wrappings, ["Zoë", "sold", "the", "mill", "to", "Tom"])]
    [record] = events_in(saved(f"# She left\n\n{space.join(words)}.", "a.md"))
    assert (record["text"], record["agents"][0]["head"], record["patients"][0]["head"]) == ("sold", "Zoë", "mill")
