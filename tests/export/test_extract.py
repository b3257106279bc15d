import csv
import gc
import json
import resource
import signal
import sqlite3
import subprocess
import sys
import time
import types
import weakref

import pandas
import pytest
import spacy
from conftest import SAMPLE, cli, python
from spacy.tokens import DocBin

from spacy_narrative import Collection, NarrativeError, make_story
from spacy_narrative.export import run
from spacy_narrative.export.annotator import Annotator, Result, Settings, Task, build_pipeline
from spacy_narrative.export.journal import Journal
from spacy_narrative.export.records import unpack
from spacy_narrative.formats.documents import Document
from spacy_narrative.formats.files import write_jsonl
from spacy_narrative.formats.stories import read_stories

TEXTS = [" ".join(story.parts) for story in read_stories(SAMPLE)]
# The command with small batches, so that a small corpus has many.
SMALL_BATCHES = """
from spacy_narrative.export import run
run._BATCH_DOCUMENTS = 2
from spacy.cli import setup_cli
setup_cli()
"""


def records(text):
    return [json.loads(line) for line in text.split("\n") if line]


@pytest.fixture
def two(tmp_path):
    documents = [
        {"id": "=1+1", "text": "Mary didn't sell the mill. She slept.", "year": 1901},
        {"id": "b", "text": ""},
    ]
    write_jsonl(tmp_path / "two.jsonl", documents)
    return tmp_path / "two.jsonl"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    write_jsonl(path, ({"id": i, "text": text} for i, text in enumerate(TEXTS)))
    return path


@pytest.fixture
def unbroken(corpus, monkeypatch):
    monkeypatch.setattr(run, "_BATCH_DOCUMENTS", 2)
    return cli("extract", corpus).stdout


@pytest.mark.slow
def test_every_format_has_the_same_events(two, tmp_path):
    for name in ("out.jsonl", "out.csv", "out.parquet", "out.spacy"):
        assert cli("extract", two, "--vectors", "--output", tmp_path / name).exit_code == 0
    lines = records((tmp_path / "out.jsonl").read_text())
    assert [(r["doc_id"], r["lemma"], r["negated"], r["characters"], r["meta"]) for r in lines] == [
        ("=1+1", "sell", True, ["Mary"], {"year": 1901}),
        ("=1+1", "sleep", False, ["Mary"], {"year": 1901}),
    ]
    with (tmp_path / "out.csv").open(newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["doc_id"], first["negated"], first["patients"], first["meta_year"]) == (
        "'=1+1",
        "True",
        "the mill",
        "1901",
    )
    frame = pandas.read_parquet(tmp_path / "out.parquet")
    assert list(frame.negated) == [True, False] and list(frame.agents[0]) == lines[0]["agents"]
    doc, empty = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert doc._.events[0].negated and (doc.user_data["doc_id"], empty.user_data["doc_id"]) == ("=1+1", "b")
    for vector in (
        json.loads(first["context_vector"]),
        frame.context_vector[0],
        doc._.events[0].context_vector,
    ):
        assert list(vector) == pytest.approx(lines[0]["context_vector"], abs=1e-6)


@pytest.mark.slow
def test_a_text_past_max_length_keeps_offsets_and_characters(tmp_path):
    body = "Edda left home.\r\n\r\n" + (" " * 95_000 + "\r\n\r\nSnow fell.\r\n\r\n") * 11 + "She\r\nreturned.\r\n"
    text = f"Blurb.\r\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\r\n{body}"
    (tmp_path / "book.txt").write_bytes(text.encode())
    found = records(cli("extract", tmp_path / "book.txt").stdout)
    assert len(found) == 13 and [r["lemma"] for r in found if r["characters"] == ["Edda"]] == [
        "leave",
        "return",
    ]
    assert all(text[part["start"] : part["end"]] == part["text"] for r in found for part in (r, *r["agents"]))


def test_bad_documents_are_reported_and_the_run_goes_on(tmp_path):
    lines = [
        '{"id": "a", "text": "Ivo fell."}',
        "{oops",
        '{"id": "c", "text": 5}',
        json.dumps({"id": "d", "text": "x" * 100_001}),
        '{"id": "e", "text": "Bo ran."}',
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    result = cli("extract", tmp_path / "in.jsonl")
    assert [r["doc_id"] for r in records(result.stdout)] == ["a", "e"] and result.exit_code == 1
    assert all(part in result.stderr for part in ("line 2", "document c", "Document d", "2 documents done, 3 failed"))


def test_a_file_that_is_given_up_is_not_counted_as_one_document(saved):
    result = cli("extract", saved("id,body\n1,Ann ran.\n2,Bo sat.", "a.csv"))
    assert result.exit_code == 1 and "--text-column body" in result.stderr
    assert "0 documents done, 0 failed. 1 file could not be read to the end" in result.stderr


@pytest.mark.parametrize("text", ["!" * 100_001, "and so on " * 50_001], ids=["no space", "no full stop"])
def test_what_is_no_prose_is_refused_before_a_pipeline_loads(saved, monkeypatch, text):
    monkeypatch.setattr("spacy_narrative.export.annotator.build_pipeline", None)
    result = cli("extract", saved(text, "a.txt"))
    assert result.exit_code == 1 and "over the limit" in result.stderr and "1 failed" in result.stderr


def test_one_long_sentence_is_written_whole_only_once(saved, tmp_path):
    text = "Ann ran" + " and Bo ate a pie" * 130 + "."
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("event_extractor")
    annotator = Annotator(Settings())
    annotator.docs = lambda documents: [nlp(make_story(nlp, [text], []))]  # one sentence, whatever the parser thinks
    result = annotator([Task(Document("a", text, offset=5))])
    first, *others = map(unpack, result.payloads)
    assert (first["sentence"], first["sentence_is_excerpt"]) == (text, False) and len(others) > 100
    for record in others:
        assert record["sentence_is_excerpt"] and len(record["sentence"]) < 600
        assert record["sentence"][record["start"] - record["sentence_start"] :].startswith(record["text"])
    assert f"{len(others)} records hold an excerpt" in result.notices[0]


def test_any_number_in_the_metadata_can_be_written(saved, tmp_path):
    path = saved(f'{{"text": "Bo sat.", "n": [{10**30}, 7]}}', "a.jsonl")
    assert records(cli("extract", path).stdout)[0]["meta"] == {"n": [10**30, 7]}
    assert cli("extract", path, "-o", tmp_path / "out.spacy").exit_code == 0
    [doc] = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert list(doc.user_data["meta"]["n"]) == [str(10**30), 7]


def test_offsets_index_the_saved_texts(saved, tmp_path):
    marker = "*** START OF THE PROJECT GUTENBERG EBOOK ***"
    inputs = [
        saved("<p>Ann didn&#39;t run.</p>\n<p>She <em>loved</em> Bob.</p>", "page.html"),
        saved(f"Blurb.\r\n{marker}\r\nShe smiled at Zoë.\r\n{marker}\r\nBo sat.", "two.txt"),
        saved("key,body\n../two,  Cy won.\n../two,Di lost.", "rows.csv"),
    ]
    before = {path: path.read_bytes() for path in inputs}
    result = cli("extract", *inputs, "--texts", tmp_path, "--text-column", "body", "--id-column", "key")
    found = records(result.stdout)
    assert [(r["lemma"], r["negated"], r["text_file"]) for r in found] == [
        ("run", True, "page.html.txt"),
        ("love", False, "page.html.txt"),
        ("smile", False, "two.txt"),
        ("sit", False, "two.txt"),
        ("win", False, "two-2.txt"),
        ("lose", False, "two-3.txt"),
    ]
    assert all((tmp_path / r["text_file"]).read_bytes().decode()[r["start"] : r["end"]] == r["text"] for r in found)
    assert before == {path: path.read_bytes() for path in inputs}


def test_a_run_frees_its_pipeline(saved, monkeypatch):
    def noting(settings):
        nlp = build_pipeline(settings)
        built.append((weakref.ref(nlp), nlp.pipe_names))
        return nlp

    built = []
    monkeypatch.setattr("spacy_narrative.export.annotator.build_pipeline", noting)
    assert len(records(cli("extract", saved("Ann ran."), "--no-characters").stdout)) == 1
    gc.collect()
    [(pipeline, names)] = built
    assert pipeline() is None and "ner" not in names


@pytest.mark.parametrize("stops", [False, True], ids=["another worker", "resumed"])
def test_a_run_never_mixes_weights(corpus, tmp_path, monkeypatch, stops):
    def annotate(settings, batches, **workers):
        for _ in batches:
            if (weights := next(answers, "reader@1")) is None:
                raise OSError("No space left")
            yield Result([], [], [], {"event_extractor": weights}, [])

    monkeypatch.setattr(run, "_BATCH_DOCUMENTS", 20)
    monkeypatch.setattr(run, "annotate", annotate)
    answers = iter(["reader@1", *[None] * stops, "reader@2"])
    *_, refused = (cli("extract", corpus, "-o", tmp_path / "out.jsonl") for _ in range(1 + stops))
    assert "began with the event_extractor 'reader@1', and would go on with 'reader@2'" in refused.stderr
    assert refused.exit_code == 1 and not (tmp_path / "out.jsonl").exists()
    resumed = cli("extract", corpus, "-o", tmp_path / "out.jsonl")
    assert resumed.exit_code == 0 and "Resuming after 20 " in resumed.stderr


def test_a_batch_says_which_weights_made_it(linker):
    weights = Annotator(Settings(), linker)([Task(Document("a", "Ann ran."))]).weights
    names = {name: version.partition("@")[0] for name, version in weights.items() if "@" in version}
    assert names == {"pipeline": "en_core_web_sm", "event_extractor": "reader", "character_linker": "linker"}


def test_workers_that_cannot_import_the_script_name_the_guard(saved, monkeypatch):
    script = types.ModuleType("__main__")
    script.__file__ = str(saved("raise SystemExit(1)  # as a worker does that tries to start workers", "script.py"))
    monkeypatch.setitem(sys.modules, "__main__", script)
    with pytest.raises(NarrativeError, match='if __name__ == "__main__"'):
        Collection.build({"a": "Ann ran."}, processes=2)


def batches_done(output):
    try:
        with sqlite3.connect(f"file:{output}.partial/journal.sqlite?mode=ro", uri=True) as journal:
            return journal.execute("SELECT COUNT(*) FROM batches").fetchone()[0]
    except sqlite3.Error:
        return 0


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_output(corpus, unbroken, tmp_path):
    output = tmp_path / "out.jsonl"
    for point in (1, 45):
        process = subprocess.Popen([sys.executable, "-c", SMALL_BATCHES, "narrative", "extract", corpus, "-o", output])
        while batches_done(output) < point and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        assert process.wait() == -signal.SIGKILL and not output.exists()
    refused = cli("extract", corpus, "-o", output, "--no-characters")
    assert refused.exit_code == 1 and "other settings (characters was True)" in refused.stderr
    write_jsonl(tmp_path / "other.jsonl", [{"text": "Ivo fell."}])
    assert "other documents" in cli("extract", tmp_path / "other.jsonl", "-o", output).stderr
    assert "Resuming" in cli("extract", corpus, "-o", output).stderr
    assert output.read_text() == unbroken and not list(tmp_path.glob("*.partial"))


@pytest.mark.slow
def test_a_full_disk_loses_nothing(corpus, unbroken, tmp_path, monkeypatch):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    output = tmp_path / "out.jsonl"
    result = python("-c", SMALL_BATCHES, "narrative", "extract", corpus, "-o", output, preexec_fn=little_room)
    assert result.returncode == 1 and "Make room" in result.stderr and "Traceback" not in result.stderr

    def fills_up(self):
        yield next(payloads(self))
        raise OSError(28, "No space left on device")

    payloads = Journal.payloads
    with monkeypatch.context() as patch:  # this time while the output itself is written
        patch.setattr(Journal, "payloads", fills_up)
        assert cli("extract", corpus, "-o", output).exit_code == 1 and not output.exists()
    assert cli("extract", corpus, "-o", output).exit_code == 0 and output.read_text() == unbroken


@pytest.mark.slow
@pytest.mark.parametrize("workers", [("--processes", "2"), ("--ray", "local")], ids=["processes", "ray"])
def test_workers_give_the_same_records(workers, tmp_path, monkeypatch):
    write_jsonl(path := tmp_path / "in.jsonl", ({"text": text} for text in TEXTS[:12]))
    monkeypatch.setattr(run, "_BATCH_DOCUMENTS", 2)
    monkeypatch.setenv("RAY_worker_niceness", "0")  # by default its workers give way to the other tests
    alone = records(cli("extract", path, "--vectors").stdout)
    result = python("-c", SMALL_BATCHES, "narrative", "extract", path, "--vectors", *workers)
    assert result.returncode == 0, result.stderr
    assert len(alone) > 40 and records(result.stdout) == alone
