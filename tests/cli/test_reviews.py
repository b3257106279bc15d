"""Saved readings, reviews and samples, through the commands."""

import csv
import json
import re
import shutil
import zlib

import networkx
import pandas
import pytest
from conftest import ROOT, cli

import spacy_narrative
from spacy_narrative import NarrativeError, NarrativeWarning, read_docs, review, sample_accuracy
from spacy_narrative.pipeline.event_extractor import EventExtractor

pytestmark = pytest.mark.slow
STORY = """CHAPTER I

Tom Reed met Mr. Hale and Zoë at the gate. He took off his hat, and he struck Mr. Hale.

“It is late,” he said, “and the road is long.”

“I know the road,” said Zoë.

“Do you know the bridge?”

“=I crossed it yesterday.”

CHAPTER II

The miller came out. He greeted Zoë. The miller struck Tom.

“Welcome,” said the miller.
"""
MARK = "OF THE PROJECT GUTENBERG EBOOK GATE ***"
BOOK = f"A header.\n\n*** START {MARK}\n\n{STORY}\n*** END {MARK}"


def run(*arguments, status=0):
    result = cli(*arguments)
    assert result.exit_code == status, result.stderr
    return result


def rows_of(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(name, answer):
    rows = [row | {"character": answer(row)} for row in rows_of(name)]
    pandas.DataFrame(rows).to_csv(name, index=False)
    return rows


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        (folder / "book.txt").write_bytes(BOOK.replace("\n", "\r\n").encode())
        run("extract", "book.txt", "--output", "book.spacy")
    return folder


@pytest.fixture
def folder(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "work"))
    return tmp_path / "work"


@pytest.fixture
def no_encoder(folder, monkeypatch):
    monkeypatch.setattr(EventExtractor, "__init__", lambda *_, **__: pytest.fail("the reader was loaded"))


@pytest.mark.parametrize("command", ["cast", "quotes", "network", "review", "extract", "render --no-vectors"])
def test_a_saved_reading_gives_what_the_text_gives_with_no_encoder(command, folder, request):
    (folder / "cast.csv").write_text("name,aliases\nMr. Reed,Tom Reed | Tom\n")
    start = BOOK.replace("\n", "\r\n").index("Welcome")
    (folder / "fixes.csv").write_text(f"kind,start,end,character\nspeaker,{start},{start + 8},Mr. Reed\n")
    ways = [[], ["--cast", "cast.csv", "--corrections", "fixes.csv"]]
    from_text = [run(*command.split(), "book.txt", *options).stdout for options in ways]
    request.getfixturevalue("no_encoder")
    assert [run(command.split()[0], "book.spacy", *options).stdout for options in ways] == from_text
    assert ["Mr. Reed" in output for output in from_text] == [False, True]


def test_a_filled_review_is_the_corrections_and_is_never_overwritten(no_encoder, folder):
    run("review", "book.spacy", "--output", "fixes.csv")
    text = (folder / "book.txt").read_bytes().decode()
    for row in rows_of("fixes.csv"):
        words = text[int(row["start"]) : int(row["end"])]
        assert f"[[{words}]]" in row["passage"] and row["text"] == ("'" if words[0] == "=" else "") + words
    assert run("quotes", "book.spacy", "--corrections", "fixes.csv").stdout == run("quotes", "book.spacy").stdout
    fill("fixes.csv", lambda row: "Zoë" if row["text"].startswith("Do you") else "")
    assert "holds answers" in run("review", "book.spacy", "--output", "fixes.csv", status=1).stderr
    run("extract", "book.spacy", "--corrections", "fixes.csv", "--output", "fixed.spacy")
    for doc in (*read_docs("fixed.spacy"), *read_docs("book.spacy", corrections="fixes.csv")):
        assert [(one.speaker.name, one.span[0].text) for one in doc._.quotes if one.confidence == 1] == [("Zoë", "Do")]
        assert "Do you" not in str(review(doc))
    run("review", "fixed.spacy", "--output", "more.csv")
    fill("more.csv", lambda row: "ok" if row["text"] == "Welcome," else "")
    for arguments in (["fixed.spacy"], ["book.spacy", "--corrections", "fixes.csv"]):
        lines = run("quotes", *arguments, "--corrections", "more.csv").stdout.splitlines()
        assert [row["speaker"] for row in map(json.loads, lines) if row["confidence"] == 1] == ["Zoë", "the miller"]


def test_one_question_stands_for_those_that_hang_on_it(no_encoder):
    [doc] = read_docs("book.spacy")
    asked = [question.span.text for question in review(doc, kind="speaker")]
    assert "It is late," in asked and asked[-1] == "and the road is long."
    assert {question.kind for question in review(doc, kind="mention")} == {"mention"}


def test_a_doubtful_merge_is_asked_about_and_its_answer_holds_everywhere(linker):
    lines = ['"Come in," said Ann Grey.', '"Sit," said Rose Grey.', "Ann Grey smiled. Rose Grey rose."] * 3
    doc = linker("\n\n".join([*lines, *['"Tea?" said Miss Grey. Miss Grey poured it.'] * 2]))
    [question] = [one for one in review(doc) if one.everywhere and one.span.text == "Miss Grey"]
    assert (other := question.alternatives[0].name) in {"Ann Grey", "Rose Grey"} - {question.predicted.name}
    fixed = spacy_narrative.correct(doc, [question.to_dict() | {"character": other}])
    assert [quote.speaker.name for quote in fixed._.quotes[-2:]] == [other, other]


def test_a_threshold_leaves_out_the_doubtful_and_says_how_much(no_encoder):
    every = list(map(json.loads, run("quotes", "book.spacy").stdout.splitlines()))
    least = sorted(row["confidence"] for row in every)[2]
    result = run("quotes", "book.spacy", "--min-confidence", least)
    assert list(map(json.loads, result.stdout.splitlines())) == [row for row in every if row["confidence"] >= least]
    assert "2 of 6 quotes (33.3%)" in result.stderr
    run("network", "book.spacy", "--output", "all.csv")
    said = run("network", "book.spacy", "--min-confidence", least, "--output", "sure.csv").stderr
    whole, sure = (pandas.read_csv(name)[["speaks_to", "acts_on"]].sum() for name in ("all.csv", "sure.csv"))
    assert sure.speaks_to < whole.speaks_to
    assert all(
        f"{whole[tie] - sure[tie]} of {whole[tie]} {what}" in said for tie, what in zip(whole.index, ("quotes", "acts"))
    )


def test_events_are_exported_with_confidences(no_encoder):
    for suffix in (".jsonl", ".parquet", ".csv"):
        run("extract", "book.spacy", "--output", f"events{suffix}")
    [doc] = read_docs("book.spacy")
    know = next(event for event in doc._.events if event.lemma == "know")
    expected, place = (know.agents[0]._.character_confidence, doc._.quotes[2].confidence), doc._.events.index(know)
    for table in (
        pandas.read_json("events.jsonl", lines=True, precise_float=True),
        pandas.read_parquet("events.parquet"),
    ):
        assert (table.agents[place][0]["character_confidence"], table.speaker_confidence[place]) == expected
    flat = rows_of("events.csv")[place]
    assert (float(flat["agent_character_confidences"]), float(flat["speaker_confidence"])) == expected


def test_a_sample_is_seeded_and_gives_a_sentence(no_encoder, folder):
    first, again, other = (run("review", "book.spacy", "--sample", 10, "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other
    run("review", "book.spacy", "--sample", 10, "--output", "sample.csv")
    assert "not filled in" in run("accuracy", "sample.csv", status=1).stderr
    answers = {"speaker": iter(["ok", "YES", "Nobody Else", "ok", "none"]), "mention": iter(["ok"] * 4 + ["?"])}
    rows = fill("sample.csv", lambda row: next(answers[row["kind"]]))
    population = next(row["population"] for row in rows if row["kind"] == "mention")
    assert run("accuracy", "sample.csv", "--output", "figures.json").stdout == (
        f"In a random sample of 5 of the 6 quotations and 4 of the {population} mentions that spacy_narrative found, "
        "60.0% of the quotations had the right speaker (95% Wilson interval 23.1 to 88.2) and 100.0% of the mentions "
        "had the right character (95% Wilson interval 51.0 to 100.0); 1 more of the mentions had been drawn, and went "
        "unjudged.\n"
    )
    with pytest.warns(NarrativeWarning, match="no answer"):
        assert json.loads((folder / "figures.json").read_text()) == sample_accuracy("sample.csv").to_dict()


def test_any_form_of_the_name_is_right_and_a_ranked_review_is_no_sample(no_encoder):
    [doc] = read_docs("book.spacy")
    rows = [one.to_dict() for one in review(doc, 99, kind="mention", sample=True) if one.predicted.name == "Tom Reed"]
    assert [
        sample_accuracy([row | {"character": name} for row in rows]).mentions["accuracy"] for name in ("tom", "Zoë")
    ] == [1, 0]
    with pytest.raises(NarrativeError, match="line 1: is not from a random sample"):
        sample_accuracy([one.to_dict() | {"character": "ok"} for one in review(doc)])


@pytest.mark.parametrize("command", ["quotes", "extract", "render"])
@pytest.mark.parametrize(
    "row, message",
    [
        ("speaker,3,5,Tom,,", "line 2: 3 to 5 is no part of the text"),
        ("mention,80,83,Tom,,Ann", "line 2: has the text 'Ann'"),
        ("mention,80,83,Tom,other.txt,", "line 2: is for the document 'other.txt'"),
    ],
)
def test_corrections_for_another_book_are_refused_before_it_is_read(command, row, message, no_encoder, folder):
    (folder / "fixes.csv").write_text(f"kind,start,end,character,doc_id,text\n{row}\n")
    assert message in run(command, "book.txt", "--corrections", "fixes.csv", status=1).stderr


def test_among_several_documents_a_row_needs_its_id(folder):
    (folder / "second.txt").write_text('"Go," said Bo.')
    (folder / "fixes.csv").write_text("kind,start,end,character,doc_id\nspeaker,1,4,Cy,\n")
    assert "no doc_id" in run("quotes", "book.spacy", "second.txt", "--corrections", "fixes.csv", status=1).stderr
    (folder / "fixes.csv").write_text("kind,start,end,character,doc_id\nspeaker,1,4,Cy,second.txt\n")
    run("extract", "book.spacy", "second.txt", "--corrections", "fixes.csv", "-n", 2, "--output", "both.spacy")
    assert [doc._.quotes[-1].speaker.name for doc in read_docs("both.spacy")] == ["the miller", "Cy"]


@pytest.mark.parametrize("content", [b"", b"Once.", zlib.compress(b"\x93abc"), zlib.compress(bytes(10**8), 9)], ids=len)
def test_what_is_no_saved_reading_is_named(content, tmp_path):
    (file := tmp_path / "book.spacy").write_bytes(content)
    assert str(file) in run("quotes", file, status=1).stderr


@pytest.mark.parametrize(
    "stored", sorted((ROOT / "tests/release").glob("v*/*.spacy")), ids=lambda path: path.parent.name
)
def test_a_docbin_of_an_earlier_release_opens_and_is_read_again_for_a_review(stored, tmp_path):
    before = read_docs(stored)
    assert before[0]._.characters[0].mentions[0]._.character_confidence is None
    assert "is read again" in run("review", stored, "--output", fixes := tmp_path / "fixes.csv").stderr
    first = rows_of(fixes)[0]
    fill(fixes, lambda row: "Zed" if row == first else "")
    after = read_docs(stored, corrections=fixes)
    assert "Zed" in [character.name for doc in after for character in doc._.characters]
    assert [str(doc._.events) for doc in after] == [str(doc._.events) for doc in before]


def test_other_options_read_the_text_again_and_keep_the_corrections(folder):
    run("review", "book.spacy", "--kind", "speaker", "--output", "fixes.csv")
    fill("fixes.csv", lambda row: "Zed")
    run("extract", "book.spacy", "--corrections", "fixes.csv", "--output", "fixed.spacy")
    records = list(map(json.loads, run("extract", "fixed.spacy", "--kinds", "verb,state").stdout.splitlines()))
    assert {record["speaker"] for record in records if record["kind"] == "state"} == {"Zed"}
    assert '"similar": [[' in run("render", "fixed.spacy", "--vectors").stdout.replace('":[', '": [')


def test_the_tutorial_gives_a_corrected_network_and_its_error_rate(folder):
    recipe = (ROOT / "docs/tutorials/novel.md").read_text(encoding="utf-8").replace("novel.epub", "novel.txt")
    (folder / "novel.txt").write_text(STORY, encoding="utf-8")
    for command in re.findall(r"^python -m spacy narrative (.*)", recipe, re.M):
        printed = run(*command.split()).stdout
        if command.startswith("render"):  # the page's own tests make this file with clicks
            run("review", "novel.spacy", "--output", "corrections.csv")
            fill("corrections.csv", lambda row: "Mr. Hale" * (row["text"] == "Welcome,"))
        elif command.startswith("review"):
            fill("sample.csv", lambda row: "ok")
    graph = networkx.read_gexf("ties.gexf")
    speaking = {graph.nodes[source]["label"] for source, _, count in graph.edges(data="speaks_to") if count}
    assert "Mr. Hale" in speaking and "the miller" not in speaking
    assert printed.startswith("In a random sample of 6 of the 6 quotations and") and printed.count("100.0% of") == 2
