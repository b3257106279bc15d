"""Documents from tables, JSON and folders."""

import csv
import datetime
import io
import json
import sys

import pytest
from conftest import python
from hypothesis import given
from hypothesis import strategies as st
from sample_files import parquet_bytes, workbook

from spacy_narrative import read_documents
from spacy_narrative.errors import InputError
from spacy_narrative.export.characters import CAST_COLUMNS, QUOTE_COLUMNS
from spacy_narrative.formats.row_writers import write_rows

NEWS = [["key", "type", "Body"], ["a", "video", "Ann ran."], ["b", "text", "Bo sat."]]
NEWS_RECORDS = [dict(zip(NEWS[0], row)) for row in NEWS[1:]]
NEWS_FILES = {
    "a.csv": "\n".join(map(",".join, NEWS)),
    "titled.csv": "Our news, 2026\n\n" + "\n".join(map(";".join, NEWS)),
    "a.jsonl": "\n".join(map(json.dumps, NEWS_RECORDS)),
    "a.xlsx": workbook(NEWS),
    "a.parquet": parquet_bytes(NEWS_RECORDS),
}


def contents(path, **options):
    return [(document.id, document.text, document.meta) for document in read_documents(path, **options)]


@pytest.mark.parametrize("name", NEWS_FILES)
def test_columns_are_suggested_and_can_be_named(saved, name):
    path = saved(NEWS_FILES[name], name)
    with pytest.raises(InputError, match="has: key, type, Body.*--text-column Body"):
        contents(path)
    assert contents(str(path), text_column="body", id_column="KEY") == [
        ("a", "Ann ran.", {"type": "video"}),
        ("b", "Bo sat.", {"type": "text"}),
    ]
    with pytest.raises(InputError, match="named body and number, and has: key, type, Body"):
        contents(path, text_column="body", id_column="number")


@pytest.mark.parametrize(
    "name, content, texts",
    [
        (
            "a.tsv",
            'id\ttext\tn\r\n1\t"He ran\tfast.\nHe won."\t3\r\n2\tBo sat.\t4',
            ["He ran\tfast.\nHe won.", "Bo sat."],
        ),
        (
            "a.tsv",
            'id\ttext\n1\t"Go, he said.\n2\t"No," she said.\n3\t"Yes',
            ['"Go, he said.', '"No," she said.', '"Yes'],
        ),
        ("a.tsv", 'text\nAnn ran, fast.\n"Bo\nsat."', ["Ann ran, fast.", "Bo\nsat."]),
        ("a.csv", 'id,text\n1,  Ann ran.\n2, "Bo sat, too."\n3," Cy won."', ["  Ann ran.", "Bo sat, too.", " Cy won."]),
        ("a.csv", "id, text\n1, Ann ran.", ["Ann ran."]),
        ("a.csv", "Stories, by Ann\nid,text\n1,Ann ran.", ["Ann ran."]),
        ("a.csv", "Our corpus,Spring 2026,Draft\nid,text,year\n1,Ann ran.,1901", ["Ann ran."]),
        ("a.csv", "Meta;Meta;Content\nid;about;text\n1;A tale of a long race;Ann ran.", ["Ann ran."]),
        ("a.json", "id,text\n1,Ann ran.", ["Ann ran."]),
        ("a.jsonl", b"\n" * 5000 + b'{"text": "Ann ran."}', ["Ann ran."]),
        ("a.jsonl", '{"id": 1, "text": "Ann ran.", "scores": [1, 2], "best": 1}', ["Ann ran."]),
        ("a.jsonl", '{"format": 1, "doc_id": "a", "text": "Ann ran."}', ["Ann ran."]),
        ("a.csv", "id,text,notes\n1,Ann ran.\n2,Bo sat.,fine", ["Ann ran.", "Bo sat."]),
        ("a.xlsx", workbook([["text"], ["Ann_x000D_\nran."]]), ["Ann\r\nran."]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_text_is_its_whole_cell(saved, name, content, texts):
    assert [document.text for document in read_documents(saved(content, name))] == texts


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.tsv", 'id\ttext\n1\t"Go, he said.\n2\tBo sat.\n3\tShe said no."\n', "line 2: .* closes on line 4"),
        ("a.csv", "id,text\n1,Ann ran.\nShe won.\n2,Bo sat.", "line 3: has only 1 of the header's 2"),
        ("a.csv", "type,body\ntext,Ann ran.\n", "has: type, body"),
        ("a.csv", "key,type,body\na,text,Ann ran\nb,video,Bo sat down\n", "has: key, type, body"),
        ("a.csv", "key,type,body\na,text,Ann ran.\nb,short film,Bo sat down.\n", "has: key, type, body"),
        ("a.jsonl", '{"Text": "a", "TEXT": "b"}', "line 1: 'Text' and 'TEXT' could both be text"),
    ],
)
def test_what_is_ambiguous_gets_a_message(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        contents(saved(content, name))


cells = st.text('ab ,;\t"\n', min_size=1, max_size=12).filter(str.strip)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_cells_survive_or_are_called_ambiguous(saved, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("text", "note"), *rows])
    try:
        assert [(text, meta["note"]) for _, text, meta in contents(saved(text.getvalue(), "a.csv"))] == rows
    except InputError as error:
        assert delimiter == "\t" and "one row or several" in str(error)


@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=4))
def test_any_text_survives_parquet(saved, texts):
    path = saved(parquet_bytes([{"text": text} for text in texts], row_group_size=2), "a.parquet")
    assert [document.text for document in read_documents(path)] == texts


def test_the_exact_key_wins_and_the_others_are_kept(saved):
    lines = ['{"Text": "b", "text": "a", "_id": "x", "id": 7}', '{"ID": 8, "_id": "x", "doc_id": "k", "text": "a"}']
    assert contents(saved("\n".join(lines), "a.jsonl")) == [
        ("7", "a", {"Text": "b", "_id": "x"}),
        ("8", "a", {"_id": "x", "doc_id": "k"}),
    ]
    assert contents(saved("_id,id,text\nx,7,a", "a.csv")) == [("7", "a", {"_id": "x"})]


def test_metadata_is_always_valid_json(saved):
    record = {"id": 1.0, "text": "a", "day": datetime.date(1901, 2, 3), "n": [float("nan")], "raw": b"x"}
    assert contents(saved(parquet_bytes([record]), "a.parquet")) == [
        ("1", "a", {"day": "1901-02-03", "n": [None], "raw": "x"})
    ]
    assert contents(saved('{"id": 1, "text": "a", "n": -1e999}', "a.jsonl")) == [("1", "a", {"n": "-1e999"})]


def test_a_repeated_id_is_named_once(saved, caplog):
    assert len(contents(saved("id,text\nx7,a\nx8,b\nx7,c\nx7,d", "a.csv"))) == 4
    assert caplog.text.count("the id 'x7'") == 1 and "x8" not in caplog.text


def test_a_folders_links_are_followed_once(saved, tmp_path, caplog):
    for folder in ("in", "far"):
        (tmp_path / folder).mkdir()
    for name in ("in/a.txt", "far/b.txt", "in/c.rtf", "in/~$open.docx", "beside.txt"):
        saved(name, name)
    for name, target in {"link": "far", "loop": "in", "up": "."}.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    assert [document.text for document in read_documents(tmp_path / "in")] == ["in/a.txt", "far/b.txt"]
    assert "c.rtf. RTF is not read" in caplog.text and "up: passing over this link" in caplog.text


def test_our_outputs_and_sparks_records_in_a_folder_are_passed_over(saved, tmp_path, caplog):
    for folder in ("_delta_log", "_drafts", "tales"):
        (tmp_path / folder).mkdir()
    for name in ("_SUCCESS", "_committed_42", "_delta_log/0.json", "_drafts/a.txt", "_prologue"):
        saved(name, name)
    for name, columns in {"quotes.parquet": QUOTE_COLUMNS, "cast.parquet": CAST_COLUMNS}.items():
        write_rows(tmp_path / name, [dict.fromkeys(columns, "Ann ran.")], columns)
    saved("\ufeff" + ",".join(f'"{column}"' for column in CAST_COLUMNS) + "\r\n", "from_the_page.csv")
    saved(json.dumps({"format": 1, "weights": None}), "tales/collection.json")
    saved(parquet_bytes([{"text": "Ann ran."}]), "tales/documents.parquet")
    assert [document.text for document in read_documents(tmp_path)] == ["_drafts/a.txt", "_prologue"]
    assert caplog.text.count("passing over") == 7


def test_standard_input_is_read_anew_each_time(monkeypatch):
    for text in ("Ann ran.", "Bo sat."):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert contents("-") == [("standard input", text, {})]


@pytest.mark.slow
def test_importing_the_package_loads_no_readers_library():
    script = """
import sys, spacy
before = set(sys.modules)
import spacy_narrative
print({"lxml", "docx", "pyromark", "openpyxl", "pyarrow", "chardet"} & set(sys.modules) - before)
"""
    assert python("-c", script).stdout.strip() == "set()"
