import codecs
import csv
import gzip
import io
import json
import zipfile

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_files import parquet_bytes, workbook

from spacy_narrative import limits
from spacy_narrative.datasets import locate
from spacy_narrative.datasets.overlap import without_overlap
from spacy_narrative.errors import InputError
from spacy_narrative.formats.documents import read_documents, scan_documents
from spacy_narrative.formats.stories import Story, read_stories, write_stories

HEADER = [
    "InputStoryid",
    "InputSentence1",
    "InputSentence2",
    "RandomFifthSentenceQuiz1",
    "RandomFifthSentenceQuiz2",
    "AnswerRightEnding",
]
ROWS = [
    ["007", "Zoë didn’t wait; she left.", '"Stop," he said.', "She ran, fast.", "She stayed.", "1"],
    ["b", "It rained.", "We hid.", "We burned.", "We kept dry.", "2"],
]
STORIES = [Story(row[0], row[1:3], row[3:5], int(row[5]) - 1) for row in ROWS]


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


RECORDS = [{"id": s.id, "story": s.story, "endings": s.endings, "label": s.label} for s in STORIES]
HUB_HEADER = [
    "story_id",
    "input_sentence_1",
    "input_sentence_2",
    "sentence_quiz1",
    "sentence_quiz2",
    "answer_right_ending",
]
FORMS = {
    "comma": table(),
    "semicolon": table(delimiter=";"),
    "tab": table(delimiter="\t"),
    "tab without quoting": "\n".join("\t".join(row) for row in (HEADER, *ROWS)),
    "utf-8 with a mark": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + table().encode("utf-16-be"),
    "utf-16 with no mark": table().encode("utf-16-le"),
    "windows-1252": table().encode("cp1252"),
    "line feeds": table(lineterminator="\n"),
    "carriage returns": table(lineterminator="\r"),
    "headers in any case, with spaces": table([[f" {name.upper()} ".replace("SEN", " SEN") for name in HEADER], *ROWS]),
    "columns in any order": table([row[::-1] for row in (HEADER, *ROWS)]),
    "extra columns": table([["", *HEADER, "notes", ""], *(["0", *row, "fine", ""] for row in ROWS)]),
    "a title above": "sep=;\nOur stories, 2026\n\n" + table(delimiter=";"),
    "a title in as many columns": table([["Our set", "Draft", "By", "Ann", "On", "Monday"], HEADER, *ROWS]),
    "empty rows": table([HEADER, [], ROWS[0], [""] * 6, ROWS[1], [" "]]),
    "loose labels": table([HEADER, [*ROWS[0][:5], "1.0"], [*ROWS[1][:5], " 2 "]]),
    "hugging face columns": table([HUB_HEADER, *ROWS]),
    "hugging face json": "\n".join(json.dumps(dict(zip(HUB_HEADER, row))) for row in ROWS),
    "json lines": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-16"),
    "a json list": json.dumps(RECORDS, indent=2),
    "gzip": gzip.compress(table().encode()),
    "parquet": parquet_bytes(RECORDS),
    "lists as pandas writes them": pandas.DataFrame(RECORDS).to_csv(),
    "arrays as pandas writes them": pandas.read_parquet(io.BytesIO(parquet_bytes(RECORDS))).to_csv(),
    "spaces after the commas": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "the endings both together and apart": table([[*HEADER, "endings"], *([*row, row[3:5]] for row in ROWS)]),
    "a gzip of an xlsx": gzip.compress(workbook([HEADER, *ROWS])),
    "xlsx": workbook([["Title"], [], HEADER, *([*row[:5], float(row[5])] for row in ROWS)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_ordinary_form_gives_the_same_stories(saved, form):
    assert read_stories(saved(FORMS[form])) == STORIES


def test_ids_and_labels_are_optional(saved):
    stories = read_stories(saved(table([row[1:5] for row in (HEADER, *ROWS)])))
    assert [(story.id, story.label) for story in stories] == [("1", None), ("2", None)]


@pytest.mark.parametrize(
    "content, message",
    [
        (table([HEADER, ROWS[0], [*ROWS[1][:5], "0"]]), "line 3: the label is '0'.*from 1 to 2"),
        (table([HEADER, [*ROWS[1][:5], "1.5"]]), "line 2: the label"),
        (table([HEADER, [*ROWS[1], "stray"]]), "line 2: has more fields"),
        (table([HEADER, ROWS[1][:4]]), "line 2: has only one ending"),
        (table([HEADER, ROWS[1][:3]]), "line 2: has only 3 of the header's 6 fields"),
        ("story,sentence1,ending1,ending2\nThe Race,Ann ran.,a.,b.", "line 2: story and sentence1 could both"),
        ('story,endings,ending1\nAnn ran.,"[a]",b', "line 2: endings and ending1 could both"),
        (table([HEADER, ["a", "", *ROWS[1][2:]]]), "line 2: inputsentence1 is empty"),
        (table([[*HEADER, "Input Sentence 1"]]), "line 1: two columns"),
        (table([HEADER]) + 'a,"open,b,c,d,1\n' + table(ROWS), "line 2: a quotation mark"),
        (table(ROWS), "no header row"),
        (table([HEADER]), "holds no stories"),
        (table().encode() + b"c,caf\xe9\x81", "line 4: is not text in utf-8"),
        (json.dumps(RECORDS[0]) + '\n{"story": ', "line 2: is not valid JSON"),
        ('{"story": "a", "endings": "b"}', "line 1: needs a story and a list"),
        ('{"story": "a", "endings": ["b", "c"], "label": true}', "line 1: the label"),
        ('{"story": "\\ud800", "endings": ["b"]}', "surrogate"),
        ('{"story": ' + "[" * 100 + "]" * 100 + "}", "nested deeper"),
        ('{"story": ' + "[" * 100_000, "nested deeper"),
        (json.dumps({"story": "a", "endings": ["b"] * 1001}), "number of endings"),
        (json.dumps({"story": "a", "endings": ["b" * 100_001]}), "length of ending 1"),
        (gzip.compress(table().encode())[:-9], "damaged gzip"),
        (workbook([HEADER, ROWS[0]], [HEADER, ROWS[1]]), "several sheets"),
    ],
    ids=lambda value: value if len(value) < 50 and isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_line_and_cause(saved, content, message):
    with pytest.raises(InputError, match=f"file.*{message}"):
        read_stories(saved(content))


def test_a_missing_first_sentence_is_not_passed_over(saved):
    with pytest.raises(InputError, match="line 2: the columns sentence2, sentence3 skip"):
        read_stories(saved("sentence2,sentence3,ending1,ending2\nShe ran.,She fell.,She cried.,She flew.\n"))


@pytest.mark.parametrize("content", ["", "id,text\n"])
def test_a_table_with_no_documents_gets_a_notice(saved, caplog, content):
    assert list(scan_documents([saved(content, "file.csv")])) == []
    assert "holds no documents" in caplog.text


def test_bombs_and_huge_records_are_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALWAYS_ALLOWED", 1000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", b" " * 10**7)
    for bomb in (gzip.compress(b" " * 10**7), packed.getvalue()):
        with pytest.raises(InputError, match="expands past"):
            read_stories(saved(bomb))
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", 120)
    with pytest.raises(InputError, match="line 2: holds a record over"):
        read_stories(saved(table([HEADER, ["a" * 121]])))


@st.composite
def damaged(draw):
    form = FORMS[draw(st.sampled_from(sorted(FORMS)))]
    content = form if isinstance(form, bytes) else form.encode()
    at = draw(st.integers(0, len(content)))
    return content[:at] + draw(st.binary(max_size=4)) + content[at + draw(st.integers(0, 30)) :]


@pytest.mark.parametrize("name", ["file", "file.csv", "file.jsonl", "file.txt"])
@given(content=st.binary(max_size=200) | damaged())
def test_any_bytes_give_records_or_our_own_error(saved, name, content):
    path = saved(content, name)
    assert all(isinstance(item, InputError) or isinstance(item.text, str) for item in scan_documents([path]))
    try:
        assert all(story.endings for story in read_stories(path))
    except InputError as error:
        assert name in str(error)


anything = st.text(st.characters(codec="utf-8", exclude_characters="\0"))
texts = st.builds("{}go{}".format, anything, anything).map(str.strip)  # an ending needs a word


@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_any_text_survives_a_round_trip(saved, tmp_path, rows, delimiter):
    stories = [Story(str(i), [row[0]], list(row[1:])) for i, row in enumerate(rows, 1)]
    assert (
        read_stories(saved(table([["sentence1", "ending1", "ending2"], *rows], delimiter=delimiter)), encoding="utf-8")
        == stories
    )
    write_stories(tmp_path / "out.jsonl", stories)
    assert read_stories(tmp_path / "out.jsonl") == stories


def test_documents_keep_ids_and_metadata(saved, tmp_path):
    saved('ID;Year;Text\n7;1901;"Ivo fell.\nHe rose."\n', "a.csv")
    saved(gzip.compress(b'{"id": 8, "text": "Hm.", "tags": ["x"]}\n'), "b.jsonl.gz")
    saved("Zoë ran.\r\n".encode("utf-16"), "c.txt")
    assert [(d.id, d.text, d.meta) for d in read_documents([tmp_path])] == [
        ("7", "Ivo fell.\nHe rose.", {"Year": "1901"}),
        ("8", "Hm.", {"tags": ["x"]}),
        (str(tmp_path / "c.txt"), "Zoë ran.\r\n", {}),
    ]


def test_gigaword(saved):
    lines = """<DOC id="A.1" type="story" >|<HEADLINE>|Mill &AMP; Co|</HEADLINE>|<TEXT>
<P>|The mill|burned &lt;again&gt;.||</P>|<P>|It shut.|</P>|</TEXT>|</DOC>
<DOC id="A.2" type="advis" >|<TEXT>|Skip.|</TEXT>|</DOC>|<DOC id="A.3" type="story" >"""
    story, error = scan_documents([saved(gzip.compress(lines.replace("|", "\n").encode()), "nyt_eng_199904.gz")])
    assert (story.id, story.text, story.meta) == (
        "A.1",
        "The mill burned <again>.\n\nIt shut.",
        {"headline": "Mill & Co"},
    )
    assert "line 21: this <DOC> is never closed" in str(error)


def test_overlap_ignores_case_and_punctuation():
    held_out = [Story("x", ["IT rained", "Other."], ["a"])]
    assert without_overlap(STORIES, held_out) == STORIES[:1]


def test_the_official_files_are_known_by_content(data):
    sizes = {name: len(stories) for name, stories in locate.find_story_cloze().items()}
    assert sizes == {"2016 val": 1871, "2016 test": 1871, "2018 val": 1571, "2018 test": 1571}


def test_a_missing_corpus_says_where_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("NARRATIVE_DATA", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="litbank was not found.*docs/data.md"):
        locate.find("litbank")
