"""Workbooks and Parquet files as other programs save them."""

import io
import zipfile

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet
from sample_files import workbook, written, zipped

from spacy_narrative import read_documents, read_stories
from spacy_narrative.errors import InputError
from spacy_narrative.formats.documents import scan_documents


def rewritten(book, old, new):
    archive = zipfile.ZipFile(io.BytesIO(book))
    members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in members.values())
    return zipped({name: content.replace(old, new) for name, content in members.items()})


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_where_no_visible_one_has_records(saved, caplog, state):
    def texts(*sheets):
        book = openpyxl.load_workbook(io.BytesIO(workbook(*sheets)))
        book.worksheets[1].sheet_state = state
        return [document.text for document in read_documents(saved(written(book.save), "a.xlsx"))]

    assert texts([["text"], ["Old."]], [["notes"]]) == ["Old."] and not caplog.text
    assert texts([["text"], ["Old."]], [["text"], ["New."]]) == ["New."] and "hidden sheet" in caplog.text


def test_a_strict_workbook_is_named(saved):
    namespaces = b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
    with pytest.raises(InputError, match="Strict Open XML.*Excel Workbook"):
        list(read_documents(saved(rewritten(workbook([["text"], ["Ann ran."]]), *namespaces), "a.xlsx")))


def test_a_formula_with_no_value_or_an_error_is_no_text(saved, caplog):
    rows = [["text", "size"], ["=C2", 1], ["#REF!", 2], ["Ann ran.", "=LEN(A4)"], ["Bo sat.", "#N/A"], ["Cy.", "=C6"]]
    formula, error, *documents = scan_documents([saved(workbook(rows), "a.xlsx")])
    assert "A2 holds a formula with no value" in str(formula) and "A3 holds the error #REF!" in str(error)
    assert [document.meta["size"] for document in documents] == ["", "#N/A", ""]
    assert caplog.text.count("read as empty") == 1


def test_a_calculated_formula_gives_its_value(saved):
    book = rewritten(workbook([["text"], ["=B2"]]), b'"A2"><f>B2</f>', b'"A2" t="str"><f>B2</f><v>Ann ran.</v>')
    assert [document.text for document in read_documents(saved(book, "a.xlsx"))] == ["Ann ran."]


def test_an_error_in_any_sentence_of_a_story_is_refused(saved):
    rows = [["sentence1", "sentence2", "ending1", "ending2"], ["Ann ran.", "#VALUE!", "She won.", "She lost."]]
    with pytest.raises(InputError, match="B2 holds the error"):
        read_stories(saved(workbook(rows), "a.xlsx"))


@pytest.mark.parametrize("ticks, time", [(10**9, "1970-01-01 00:00:01"), (10**9 + 7, "1970-01-01 00:00:01.000000007")])
def test_nanoseconds_are_read_at_any_depth_with_no_help_from_pandas(saved, monkeypatch, ticks, time):
    stamp = pyarrow.timestamp("ns")
    columns = {
        "plain": pyarrow.array([ticks], stamp),
        "nested": pyarrow.array([[{"at": ticks}]], pyarrow.list_(pyarrow.struct([("at", stamp)]))),
        "mapped": pyarrow.array([[("at", ticks)]], pyarrow.map_(pyarrow.string(), stamp)),
        "took": pyarrow.array([ticks], pyarrow.duration("ns")),
        "clock": pyarrow.array([ticks], pyarrow.time64("ns")),
    }
    table = pyarrow.table({"text": ["Ann ran."], **columns})
    monkeypatch.setattr("pandas.Timestamp", None)
    monkeypatch.setattr("pandas.Timedelta", None)
    [document] = read_documents(saved(written(lambda file: parquet.write_table(table, file)), "a.parquet"))
    took = str(ticks) if ticks % 1000 else "0:00:01"
    assert list(document.meta.values()) == [time, [{"at": time}], [["at", time]], took, time.split()[1]]
