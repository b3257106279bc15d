import pytest
import spacy

from spacy_narrative.datasets import litbank
from spacy_narrative.datasets.litbank_docs import passage_doc
from spacy_narrative.errors import InputError

EVENTS = "Ann\tO\t\nran\tEVENT\t\n.\tO\t\n\nThe\tO\t\ncrash\tEVENT\t\n"
TEXT = "Ann Lee ran to Bath .\nShe met a man .\n"
MENTIONS = """\
MENTION\tT1\t1\t0\t1\t0\tShe\tPER\tPRON
MENTION\tT0\t0\t0\t0\t1\tAnn Lee\tPER\tPROP
MENTION\tT2\t0\t4\t0\t4\tBath\tGPE\tPROP
MENTION\tT3\t1\t2\t1\t3\ta man\tPER\tNOM
COP\tT3\tT0
COREF\tT0\tAnn-0
COREF\tT1\tAnn-0
COREF\tT2\tBath-1
"""


def write(folder, name, text, newline="\n"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, newline=newline)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_triggers_are_counted_across_sentences(tmp_path, newline):
    write(tmp_path, "events/62_mars_brat.tsv", EVENTS, newline)
    [passage] = litbank.read_events(tmp_path, "test")
    assert passage == ("62_mars_brat", ["Ann", "ran", ".", "The", "crash"], [1, 4], [], [0, 3], ())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_people_are_mentions_and_one_with_no_chain_stands_alone(tmp_path, newline):
    write(tmp_path, "coref/62_mars_brat.txt", TEXT, newline)
    write(tmp_path, "coref/62_mars_brat.ann", MENTIONS, newline)
    [passage] = litbank.read_coreference(tmp_path, "test")
    people = [(0, 2, "Ann-0", True), (6, 7, "Ann-0", False), (8, 10, "T3", False)]
    assert passage.mentions == [(*own, "person") for own in people]
    doc = passage_doc(spacy.blank("en"), passage)
    assert doc.text.strip() == "Ann Lee ran to Bath. She met a man."
    assert [(span.text, span.label_) for span in doc.spans["coref_clusters_Ann-0"]] == [
        ("Ann Lee", "NAME"),
        ("She", ""),
    ]


def test_the_splits_share_no_book_and_ignore_the_repositorys_other_files(tmp_path):
    for book in (62, *range(10, 20)):
        write(tmp_path, f"events/tsv/{book}_book.tsv", EVENTS)
    for other in ("events/brat/84_book.tsv", "events/tsv/notes.tsv"):
        write(tmp_path, other, "not annotations")
    books = {
        split: [int(p.name[:2]) for p in litbank.read_events(tmp_path, split)] for split in ("train", "dev", "test")
    }
    assert books == {"train": [11, 12, 13, 14, 16, 17, 18, 19], "dev": [10, 15], "test": [62]}


def test_a_damaged_or_missing_file_is_named(tmp_path):
    write(tmp_path, "events/62_mars.tsv", "Ann\tO\nran EVENT\n")
    write(tmp_path, "coref/62_mars.txt", TEXT)
    write(tmp_path, "coref/62_mars.ann", MENTIONS.replace("T0\t0\t0", "T0\t9\t0"))
    with pytest.raises(InputError, match=r"62_mars.tsv.*2.*O or EVENT"):
        litbank.read_events(tmp_path, "test")
    with pytest.raises(InputError, match=r"62_mars.ann.*2.*not a LitBank annotation"):
        litbank.read_coreference(tmp_path, "test")
    with pytest.raises(InputError, match="no LitBank .tsv files for train"):
        litbank.read_events(tmp_path, "train")
