"""A cast is applied here to the stored evidence, so that each text is read once."""

import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_narrative import NarrativeError, NarrativeWarning
from spacy_narrative.export.characters import CAST_COLUMNS, cast_rows, check_fit, fitting_rows
from spacy_narrative.formats.cast import Cast, CastRow, read_cast
from spacy_narrative.formats.row_writers import write_rows

SHOP = 'Ida Marsh met Tom. Her sister waved.\n\n"I sold the cow," said Ida.\n\n"You lied," said Tom. He left.'
TALE = 'The king met Ida. The king sighed. "Go," said the king. Then the king slept.'
LINES = [
    "I went to see Holt.",
    '"Sit down, Wren," said Holt.',
    '"Good morning, Jack," said Mary.',
    '"I will stand," I said.',
    "Tom Reed met Anna. She thanked him.",
    "Tom Baker and Mrs. Baker came. They sat.",
    '"Who is there?" asked Tom.',
    '"Nobody."',
    "Miss Baker hugged her sister.",
    "The wolf met the king. The wolf ran, and the king followed it.",
    '"Stop," said the king. He fell.',
    "ANNA, aside: I doubt it.",
]


@pytest.fixture(scope="module")
def corrected(linker):
    pipe = linker.create_pipe("character_linker")

    def correct(doc, cast):
        pipe.cast = cast if isinstance(cast, Cast) else Cast(tuple(cast))
        return pipe.relink(doc.copy())

    return correct


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The cast of some Docs, after a trip through a file."""

    def write(docs, edit=lambda rows: rows):
        write_rows(path := tmp_path_factory.mktemp("cast") / "cast.csv", edit(cast_rows(docs)), CAST_COLUMNS)
        return read_cast(path)

    return write


def read(linker, *texts):
    docs = list(linker.pipe(texts))
    for number, doc in enumerate(docs):
        doc.user_data["doc_id"] = f"tales/{number}.txt"
    return docs


def summary(doc):
    return [view.to_dict() for view in (*doc._.characters, *doc._.quotes, *doc._.events)]


def speakers(doc):
    return [quote.speaker and quote.speaker.name for quote in doc._.quotes]


def changing(name, /, **cells):
    return lambda rows: [row | cells if row["name"] == name else row for row in rows]


@given(st.lists(st.lists(st.sampled_from(LINES), min_size=2, max_size=8).map("\n\n".join), min_size=1, max_size=3))
@settings(max_examples=15)
def test_an_unedited_cast_changes_nothing(linker, corrected, written, texts):
    docs = read(linker, SHOP, *texts)
    cast = written(docs)
    assert [summary(corrected(doc, cast)) for doc in docs] == list(map(summary, docs))


def test_a_row_belongs_to_its_document_until_its_doc_id_is_cleared(linker, corrected, written):
    docs = read(linker, 'Tom Reed came. "Sit," said Tom.', '"Good night," said Tom.', '"Go," said Tom.')

    def speakers_with(**cells):
        cast = written(docs, lambda rows: [rows[0] | cells, *rows[1:2]])
        return [speakers(corrected(doc, cast)) for doc in docs]

    assert speakers_with(name="Mr. Reed") == [["Mr. Reed"], ["Tom"], ["Tom"]]
    assert speakers_with(name="Mr. Reed", doc_id=None)[::2] == [["Mr. Reed"], ["Mr. Reed"]]


@pytest.mark.parametrize(
    "doc_id, names",
    [
        ("tales/a.txt", "A"),
        ("/home/me/tales/a.txt", "A"),
        (r".\tales\a.txt", "A"),
        ("a.txt", ""),
        ("x/a.txt", ""),
        (7, "C"),
    ],
)
def test_a_document_is_known_by_any_path_that_leaves_no_doubt(doc_id, names):
    ids = {"A": "tales/a.txt", "B": "fables/a.txt", "C": "7"}
    cast = Cast(tuple(CastRow(name, doc_id=one) for name, one in ids.items()))
    assert "".join(row.name for row in cast.for_document(doc_id).rows) == names


def test_a_doc_with_no_id_takes_the_cast_of_one_document_but_not_of_several(linker, corrected, written):
    docs, doc = read(linker, SHOP, TALE), linker(SHOP)
    assert speakers(corrected(doc, written(docs[:1], changing("Tom", name="Reed")))) == ["Ida Marsh", "Reed"]
    with pytest.raises(NarrativeError, match="several documents, and this Doc has no id"):
        corrected(doc, written(docs))


def test_renaming_changes_only_names(linker, corrected, written):
    [doc] = read(linker, SHOP)
    renamed = corrected(doc, written([doc], changing("Ida Marsh", name="Mrs. Gale")))
    assert [one.name for one in renamed._.characters] == [
        one.name.replace("Ida Marsh", "Mrs. Gale") for one in doc._.characters
    ]
    assert [one.to_dict()["mentions"] for one in renamed._.characters] == [
        one.to_dict()["mentions"] for one in doc._.characters
    ]


def test_deleting_the_row_of_a_description_strikes_it(linker, corrected, written):
    [doc] = read(linker, TALE)
    struck = corrected(doc, written([doc], lambda rows: [row for row in rows if row["name"] != "the king"]))
    assert (speakers(doc), speakers(struck), [one.name for one in struck._.characters]) == (
        ["the king"],
        [None],
        ["Ida"],
    )


def test_pronouns_follow_someone_whom_only_the_cast_knows(linker, corrected):
    doc = linker("The kettle stood on the stove. Then she began to sing.")
    [kettle] = corrected(doc, [CastRow("Polly", ("the kettle",), gender="she")])._.characters
    assert (kettle.name, [mention.text for mention in kettle.mentions]) == ("Polly", ["The kettle", "she"])


@pytest.mark.parametrize(
    "cell, aliases",
    [
        ("Anna, Annie", ("Anna", "Annie")),
        ("Anna; Annie|Nan", ("Anna", "Annie", "Nan")),
        ("King, Jr. | Marty", ("King, Jr.", "Marty")),
    ],
)
def test_aliases_as_people_list_them(tmp_path, cell, aliases):
    with (tmp_path / "cast.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", "aliases"], ["Mrs. Marsh", cell]])
    assert read_cast(tmp_path / "cast.csv").rows[0].aliases == aliases


def test_a_cast_that_fits_no_one_is_an_error(linker, corrected):
    [doc] = read(linker, SHOP)
    with pytest.raises(NarrativeError, match="fits no one in this text, which has Ida Marsh and lacks Ahab"):
        corrected(doc, Cast((CastRow("Ahab"),), is_whole=True))
    for cast in (Cast((CastRow("Ahab"),)), Cast((CastRow("Tom", doc_id="other.txt"),), is_whole=True)):
        with pytest.raises(NarrativeError, match="The cast fits no one"):
            check_fit(cast, fitting_rows(cast, corrected(doc, cast)))


def test_a_row_that_fits_no_one_is_named(linker, corrected):
    cast = Cast((CastRow("Tom"), CastRow("Ahab"), CastRow("Rex", ("the king",)), CastRow("Ida", doc_id="lost.txt")))
    fitting = set().union(*(fitting_rows(cast, corrected(doc, cast)) for doc in read(linker, SHOP, TALE)))
    with pytest.warns(NarrativeWarning, match=re.escape("fit no one: Ahab, Ida (doc_id lost.txt).")):
        check_fit(cast, fitting)
    with pytest.warns(NarrativeWarning, match="fit no one: Ahab, Rex."):
        corrected(linker(SHOP), cast.rows[:3])


def test_stored_evidence_decides_as_a_new_reading_does(linker):
    pipe, doc = linker.create_pipe("character_linker"), linker("\n\n".join(LINES))
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(linker.vocab)
    assert summary(pipe.relink(stored)) == summary(doc)
    pipe.cast = Cast((CastRow("Tom", ("Tom Reed", "Holt"), gender="he"), CastRow("Mary", kind="none")))
    before = summary(doc)
    assert summary(pipe.relink(stored)) == summary(pipe(doc)) != before


def test_evidence_about_other_words_is_refused(linker):
    with pytest.raises(NarrativeError, match="words have changed"):
        linker.get_pipe("character_linker").relink(linker(SHOP)[:5].as_doc(copy_user_data=True))
