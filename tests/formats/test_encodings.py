"""Bytes to text: read rightly, or refused with the line."""

import gzip
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_narrative import read_documents
from spacy_narrative.errors import InputError
from spacy_narrative.formats import sources
from spacy_narrative.formats.documents import ReadOptions, scan_documents


def texts(path, **options):
    return [document.text for document in read_documents(path, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "Hm.\n",
        "‘Never!’",
        "Zoë",
        "Ann ran.\n\n11\n\n\fBo sat.",
        "“To the café…”",
        "Ann ran.\x1a",
        "Ann ran. " * 30_000 + "Café.",
    ],
    ids=len,
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_encoding_is_found_however_little_tells_it(saved, caplog, text, encoding):
    assert texts(saved(text.encode(encoding), "a.txt")) == [text]
    assert caplog.text.count("Windows-1252") == (encoding == "cp1252" and not text.isascii())


@given(
    lines=st.lists(st.sampled_from(["Ann ran.", "Zoë sat.", "‘Go,’ he said.", "“No.”", ""]), min_size=1, max_size=30),
    byte=st.integers(0x80, 0xFF),
    line_end=st.sampled_from([b"\n", b"\r\n", b"\r"]),
    data=st.data(),
)
def test_utf8_with_a_stray_byte_is_refused_with_its_line(saved, lines, byte, line_end, data):
    encoded = [line.encode() for line in ["Renée came.", *lines]]
    at = data.draw(st.integers(0, len(lines)))
    encoded[at] += b" " + bytes([byte]) + b"5"
    with pytest.raises(InputError, match=f"line {at + 1}: is not text in utf-8"):
        texts(saved(line_end.join(encoded), "a.txt"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_what_follows_an_ascii_sample_must_be_utf8(saved, monkeypatch, pack):
    monkeypatch.setattr(sources, "_SAMPLE_BYTES", 200)
    rows = ["Ann ran."] * 100 + ["Zoë sat."]
    table = "\r\n".join(["text", *rows])
    assert texts(saved(pack(table.encode()), "a.csv")) == rows
    path = saved(pack(table.encode("cp1252")), "a.csv")
    assert texts(path, encoding="cp1252") == rows
    with pytest.raises(InputError, match="line 102: is not text in utf-8.*--encoding"):
        texts(path)


@pytest.mark.parametrize("given, used", [("mac-roman", "mac-roman"), ("utf8", "utf-8-sig"), ("utf-16", "utf-16")])
def test_a_given_encoding_is_used(saved, given, used):
    assert texts(saved("Zoë".encode(used), "a.txt"), encoding=given) == ["Zoë"]


@pytest.mark.parametrize("name, message", [("utf-9", "no text enc"), ("hex", "no text enc"), ("utf-16", "not text in")])
def test_a_wrong_encoding_is_refused(saved, name, message):
    with pytest.raises(InputError, match=message):
        texts(saved("Ann ran.", "a.txt"), encoding=name)


@pytest.mark.parametrize("encoding", [None, "utf8"])
def test_a_bad_byte_costs_one_json_line(saved, encoding):
    path = saved('{"text": "Zoë"}\n'.encode() + b'{"text": "Ren\xe9"}\n{"text": "Tom"}', "a.jsonl")
    first, error, last = scan_documents([path], ReadOptions(encoding=encoding))
    assert (first.text, last.text) == ("Zoë", "Tom") and "line 2: is not text in utf" in str(error)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_gives_a_valid_id(saved):
    [document] = read_documents(saved("Ann ran.", os.fsdecode(b"caf\xe9.txt")))
    assert document.id.endswith(r"caf\xe9.txt")
