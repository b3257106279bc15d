import csv
import json

import networkx
import pytest
import spacy
from conftest import cli, pipeline

from spacy_narrative import NarrativeError

BOOK = """CHAPTER I

Hester Vale opened the shop. She greeted Mr. Croft.

"You are late, Hester," said Mr. Croft.

"I overslept," said Hester.

CHAPTER II

Zorbo fed the cat. Zorbo thanked Mr. Croft.

"I forgive you," said Mr. Croft to Zorbo.
"""


@pytest.fixture
def book(saved):
    return saved(BOOK, "book.txt")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def chains(doc):
    return {one.name: [event.lemma for event in one.events] for one in doc._.characters}


def test_a_cast_is_listed_corrected_and_obeyed(book, tmp_path):
    cast, quotes = tmp_path / "cast.csv", tmp_path / "quotes.jsonl"
    assert cli("cast", book, "--output", cast).exit_code == 0
    rows = {row["name"]: row for row in rows_of(cast)}
    assert set(rows) == {"Hester Vale", "Mr. Croft", "Zorbo"}
    assert (rows["Hester Vale"]["gender"], rows["Hester Vale"]["kind"], rows["Mr. Croft"]["quotes"]) == (
        *("she", "person", "2"),
    )
    rows["Zorbo"]["name"] = rows["Hester Vale"]["name"] = "Héloïse"
    with cast.open("w", encoding="cp1252", newline="") as file:  # as a European spreadsheet saves it
        writer = csv.DictWriter(file, list(rows["Zorbo"]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows.values())
    assert cli("quotes", book, "--cast", cast, "--output", quotes).exit_code == 0
    found = [json.loads(line) for line in quotes.read_text(encoding="utf-8").splitlines()]
    assert [(row["speaker"], row["addressees"], row["chapter_number"]) for row in found] == [
        ("Mr. Croft", ["Héloïse"], 1),
        ("Héloïse", ["Mr. Croft"], 1),
        ("Mr. Croft", ["Héloïse"], 2),
    ]
    assert all(BOOK[row["start"] : row["end"]] == row["text"] for row in found)


@pytest.mark.parametrize(
    "cast, names",
    [
        ("name,aliases,kind\nZorbo,,none\n", {"Hester Vale", "Mr. Croft"}),
        ("format,name,aliases\n1,Hester,Hester Vale\n1,Croft,Mr. Croft\n", {"Hester", "Croft"}),
        ("name,aliases\nHester Vale,\nHester,\n", {"Hester Vale", "Hester", "Mr. Croft", "Zorbo"}),
    ],
    ids=["struck by its kind", "struck by deleting its row", "split"],
)
def test_striking_and_splitting(linker, saved, cast, names):
    nlp = pipeline("character_linker", character_linker={"cast": str(saved(cast, "cast.csv"))})
    assert set(chains(nlp(BOOK))) == names


def test_a_casts_gender_steers_pronouns(saved):
    for first, second, wanted in (("she", "he", "Quen"), ("he", "she", "Varl")):
        cast = saved(f"name,gender\nQuen,{first}\nVarl,{second}\n", "cast.csv")
        doc = pipeline("character_linker", character_linker={"cast": str(cast)})("Quen met Varl. She smiled.")
        assert "smile" in chains(doc)[wanted]


@pytest.mark.slow
def test_a_saved_pipeline_keeps_its_cast(saved, tmp_path):
    cast = saved("name,aliases\nThe Shopkeeper,Hester Vale | Hester | Zorbo\n", "cast.csv")
    pipeline("character_linker", character_linker={"cast": str(cast)}).to_disk(tmp_path / "pipeline")
    cast.unlink()
    assert set(chains(spacy.load(tmp_path / "pipeline")(BOOK))) == {"The Shopkeeper", "Mr. Croft"}


@pytest.mark.parametrize(
    "cast, cause",
    [
        ("who\nAnn\n", '"name"'),
        ("name,kind\nAnn,robot\n", "robot"),
        ("name,aliases\n,Ann\n", "has no name"),
        ("format,name\n9,Ann\n", "Upgrade"),
        ("name\nAhab\n", "fits no one"),
    ],
)
def test_a_bad_cast_names_its_fault(book, saved, cast, cause):
    result = cli("quotes", book, "--cast", saved(cast, "cast.csv"))
    assert result.exit_code == 1 and cause in result.stderr


def test_the_ranker_refuses_a_cast(saved):
    config = {"cast": str(saved("name\nAnn\n", "cast.csv")), "pretrained": "characters"}
    with pytest.raises(NarrativeError, match="takes no cast and no corrections"):
        pipeline("character_linker", character_linker=config)("Ann ran.")


@pytest.mark.parametrize("suffix, read", [("graphml", networkx.read_graphml), ("gexf", networkx.read_gexf)])
def test_a_network_as_a_graph(book, tmp_path, suffix, read):
    assert cli("network", book, "--output", tmp_path / f"ties.{suffix}").exit_code == 0
    graph = read(tmp_path / f"ties.{suffix}")
    ties = {tuple(graph.nodes[end]["label"] for end in ends): row for *ends, row in graph.edges(data=True)}
    assert (ties["Hester Vale", "Mr. Croft"]["speaks_to"], ties["Zorbo", "Mr. Croft"]["acts_on"]) == (1, 1)


def test_a_network_by_chapter(book, tmp_path):
    assert cli("network", book, "--by-chapter", "--output", tmp_path / "ties.csv").exit_code == 0
    spoken = [row for row in rows_of(tmp_path / "ties.csv") if row["source"] == "Mr. Croft" and int(row["speaks_to"])]
    assert [(row["chapter"], row["target"]) for row in spoken] == [
        ("CHAPTER I", "Hester Vale"),
        ("CHAPTER II", "Zorbo"),
    ]


def test_exported_events_have_ids_speakers_and_chapters(book):
    records = {row["lemma"]: row for row in map(json.loads, cli("extract", book).stdout.splitlines())}
    opening, speech = records["open"], records["oversleep"]
    assert (opening["speaker"], speech["speaker"], records["feed"]["chapter"]) == (None, "Hester Vale", "CHAPTER II")
    assert opening["character_ids"] == [speech["speaker_id"]] == [speech["agents"][0]["character_id"]]


def test_each_document_has_its_rows_and_an_edit_stays_there(saved, tmp_path):
    texts = {"a": 'Tom Reed met Anna.\n\n"Sit down," said Tom.', "b": 'Tom met Jane.\n\n"Good night," said Tom.'}
    tales = saved("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()), "tales.jsonl")
    assert cli("cast", tales, "--output", cast := tmp_path / "cast.csv").exit_code == 0
    assert [(row["doc_id"], row["name"]) for row in rows_of(cast)] == [
        ("a", "Tom Reed"),
        ("a", "Anna"),
        ("b", "Tom"),
        ("b", "Jane"),
    ]
    cast.write_bytes(cast.read_bytes().replace(b",Tom Reed,", b",Reed,") + b"2,,Ahab,,,,,,,b\r\n")
    result = cli("quotes", tales, "--cast", cast)
    assert [json.loads(line)["speaker"] for line in result.stdout.splitlines()] == ["Reed", "Tom"]
    assert "fit no one: Ahab (doc_id b)" in result.stderr


@pytest.mark.parametrize("command", ["extract", "render --no-vectors"])
def test_every_command_refuses_another_books_cast(saved, command):
    cast = saved("format,name,aliases,doc_id\n1,Ahab,Ahab,moby_dick.txt\n", "cast.csv")
    result = cli(*command.split(), saved("Anna met Tom.", "tale.txt"), "--cast", cast)
    assert result.exit_code == 1 and "fits no one" in result.stderr
