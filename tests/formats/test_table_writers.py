"""The one CSV writer and the one Parquet writer."""

import codecs
import csv
import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_narrative.formats.exported import CLAUSES, HEADS, PHRASES, ROLES
from spacy_narrative.formats.row_writers import write_csv, write_rows
from spacy_narrative.formats.writers import WRITERS

texts = st.lists(st.text("aë =+-@＝'\",;\t\r\n", max_size=6), max_size=4)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_events(path, sentences):
    empty = {
        **dict.fromkeys((*HEADS, *PHRASES)),
        **dict.fromkeys((*ROLES, *CLAUSES, "characters", "character_ids"), []),
    }
    WRITERS[path.suffix](path, lambda: ({**empty, "meta": {}, "sentence": text} for text in sentences), ())


def write_flat(path, sentences):
    write_rows(path, [{"format": 1, "sentence": text} for text in sentences], ["format", "sentence"])


@pytest.mark.parametrize("write", [write_events, write_flat])
@given(texts)
def test_text_survives_csv_and_is_never_a_formula(tmp_path, write, sentences):
    write(path := tmp_path / "a.csv", sentences)
    assert path.read_bytes().startswith(codecs.BOM_UTF8) == (not "".join(sentences).isascii())
    for row, text in zip(read_csv(path), sentences, strict=True):
        is_risky = text.lstrip().startswith(tuple("=+-@＝")) or text.startswith(tuple("\t\r\n"))
        assert row["sentence"] == "'" * is_risky + text


@pytest.mark.parametrize("write", [write_events, write_flat])
@given(texts)
def test_text_survives_parquet(tmp_path, write, sentences):
    write(path := tmp_path / "a.parquet", sentences)
    assert parquet.read_table(path, page_checksum_verification=True)["sentence"].to_pylist() == sentences


def test_standard_output_has_no_blank_rows_where_it_translates_line_ends(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\r\n"))
    write_csv(None, lambda: [{"name": "Ann\nLee", "aliases": ["Ann", "Annie"]}], ["name", "aliases"])
    sys.stdout.flush()
    assert sys.stdout.buffer.getvalue() == b'name,aliases\r\n"Ann\nLee",Ann | Annie\r\n'
