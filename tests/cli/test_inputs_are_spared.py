"""No command writes over what it reads, and none reads what it wrote."""

import gzip
import json
import os

import pyarrow
import pytest
from conftest import cli
from pyarrow import parquet

from spacy_narrative import read_documents
from spacy_narrative.export.characters import CAST_COLUMNS
from spacy_narrative.formats.files import atomic

STORY = json.dumps({"story": "Rafi won.", "endings": ["He wept.", "He smiled."], "label": 1})
TREEBANK = "assets/ud_ewt/en_ewt-ud-dev.conllu"
FILES = {"corpus.csv": "id,text\n1,Ann ran.\n", "a.txt": "Bo sat.", "page.html": "<p>Cy won.", "stories.jsonl": STORY}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "in").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "extract in -o in/corpus.csv",
        "extract in/corpus.csv -o in/../in/corpus.csv",
        "extract in -o soft.csv",
        "extract in -o hard.csv",
        "extract soft.csv -o in/corpus.csv",
        "extract in -o alias/corpus.csv",
        "extract out.csv.partial/a.txt -o out.csv",
        "extract in --texts in",
        "extract in --texts alias/texts",
        "render in -o in/a.txt",
        "render in -o in/page.html",
        "render in/corpus.csv -o hard.csv",
        "score in/stories.jsonl -o alias/stories.jsonl",
        "score in/stories.jsonl --scorer model -o model/meta.json",
        "evaluate in/stories.jsonl --scorer recontext --scorer model -o model/part/weights",
        "step calibrate model in/stories.jsonl -o in",
        "step calibrate model in/stories.jsonl -o model",
        "step featurize a.cfg in/stories.jsonl -o in/stories.jsonl",
        "step roles --treebank in/a.txt -o in/a.txt",
        "step roles -o assets/ud_ewt/en_ewt-ud-dev.conllu",
        "step threshold model -o assets",
        "step mcnc in -o in/stories.jsonl",
        "extract exports --text-column sentence -o exports/events.csv",
    ],
)
def test_an_output_that_would_replace_an_input_is_refused(folder, tmp_path, saved, command):
    os.symlink("in/corpus.csv", "soft.csv")
    os.link("in/corpus.csv", "hard.csv")
    os.symlink("in", "alias")
    for name in ("model/meta.json", "model/part/weights", "out.csv.partial/a.txt", TREEBANK, "exports/events.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        saved("format,doc_id,lemma,kind,sentence" if name.endswith(".csv") else "{}", name)
    before = snapshot(tmp_path)
    result = cli(*command.split())
    assert result.exit_code == 1 and "input" in result.stderr and "Choose another" in result.stderr
    assert snapshot(tmp_path) == before


def test_the_journal_takes_nothing_else_with_it(folder, tmp_path):
    assert cli("extract", "in/a.txt", "-o", "out.csv", "--texts", "out.csv.partial").exit_code == 0
    assert snapshot(tmp_path / "out.csv.partial") == {tmp_path / "out.csv.partial/a.txt": b"Bo sat."}


def test_earlier_outputs_are_passed_over_and_can_be_replaced(folder):
    (folder / "stories.jsonl").unlink()
    for name in ("events.csv", "events.parquet", "events.jsonl"):
        assert cli("extract", "in", "--no-characters", "-o", folder / name).exit_code == 0
    first = (folder / "events.jsonl").read_text()
    (folder / "old.jsonl.gz").write_bytes(gzip.compress(first.encode()))
    (folder / "view.html").touch()
    assert cli("render", "in", "--no-vectors", "-o", "in/view.html").exit_code == 0
    result = cli("extract", "in", "--no-characters", "-o", "in/events.jsonl")
    assert result.stderr.count("an earlier run's output") == 4 and "3 documents done, 0 failed" in result.stderr
    assert (folder / "events.jsonl").read_text() == first


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("quotes.parquet", "format,doc_id,speaker,speaker_id,text"),
        ("cast.parquet", ",".join(CAST_COLUMNS)),
        ("ties.parquet", "format,doc_id,source,target"),
        ("hits.parquet", "format,rank,score,sentence"),
        ("page.csv", "\ufeff" + ",".join(f'"{column}"' for column in CAST_COLUMNS)),
        ("excel.csv", "format;doc_id;speaker;speaker_id;text"),
    ],
)
def test_our_tables_are_passed_over_in_any_format(folder, name, header):
    (folder / "stories.jsonl").unlink()
    (folder / "theirs.csv").write_text("format,id,name,text\nnovel,7,Emma,Di lost.\n")
    if name.endswith(".parquet"):
        parquet.write_table(pyarrow.table({column: ["Ed hid."] for column in header.split(",")}), folder / name)
    else:
        (folder / name).write_text(f"{header}\n", encoding="utf-8")
    assert [document.text for document in read_documents(folder)] == ["Bo sat.", "Ann ran.", "Cy won.", "Di lost."]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".spacy"])
def test_an_output_is_written_through_its_link_and_keeps_its_mode(folder, saved, suffix):
    (target := saved("Earlier.", "target")).chmod(0o640)
    (link := folder / f"link{suffix}").symlink_to(target)
    assert cli("extract", saved("", "empty.jsonl"), "-o", link).exit_code == 0
    assert link.is_symlink() and target.read_bytes() != b"Earlier." and target.stat().st_mode & 0o777 == 0o640


def test_a_private_output_is_private_while_it_is_written(saved):
    (path := saved("Earlier.")).chmod(0o400)
    with atomic(path) as draft:
        draft.write_text("Later.")
        assert not draft.stat().st_mode & 0o077
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("Later.", 0o400)
