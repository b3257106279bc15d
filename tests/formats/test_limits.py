"""Input past a limit is refused before it is held in memory, or read to its end."""

import gzip

import pytest
from sample_files import parquet_bytes, zipped

from spacy_narrative import limits, read_documents
from spacy_narrative.errors import InputError


def test_a_bomb_is_refused_before_its_first_record(saved, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALWAYS_ALLOWED", 1000)
    path = saved(gzip.compress(b'{"text": "Ann ran."}' + b"\n" * 10**7), "a.jsonl.gz")
    with pytest.raises(InputError, match="expands past"):
        next(read_documents(path))


@pytest.mark.parametrize("limit", ["MAX_RECORD_CHARS", "MAX_ROW_LINES"])
@pytest.mark.parametrize("row", ['"' + "a\n" * 200, '"a\n",' * 200], ids=["one open field", "many fields"])
def test_a_row_cannot_run_on_for_ever(saved, monkeypatch, limit, row):
    monkeypatch.setattr(limits, limit, 100)
    documents = read_documents(saved(f"id,text\n1,Ann ran.\n2,{row}", "a.csv"))
    assert next(documents).text == "Ann ran."
    with pytest.raises(InputError, match="line 3: this row runs past the limit.* 100 "):
        next(documents)


def test_a_huge_cell_is_refused_before_the_workbook_is_loaded(saved, monkeypatch):
    content = zipped({"xl/sharedStrings.xml": f"<sst><si><t>{'a ' * 200_000}</t></si></sst>"})
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", 1000)
    monkeypatch.setattr("openpyxl.load_workbook", None)
    with pytest.raises(InputError, match="holds a record over the limit of 1,000"):
        next(read_documents(saved(content, "a.xlsx")))


@pytest.mark.parametrize("record", [{"text": "a " * 5000}, {"text": "a", "marks": [0] * 5000}], ids=["text", "list"])
def test_a_huge_row_of_parquet_is_refused_unread(saved, monkeypatch, record):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", 1000)
    monkeypatch.setattr("pyarrow.parquet.ParquetFile.iter_batches", None)
    with pytest.raises(InputError, match="holds a record over the limit of 1,000"):
        next(read_documents(saved(parquet_bytes([record]), "a.parquet")))
