"""Status, times, dates, order, causes and scenes, on model-written texts. These are tests, and no evidence."""

import csv
import io
import json
from datetime import date

import numpy
import pytest
from conftest import cli, describe, pipeline
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_narrative import Collection, NarrativeError
from spacy_narrative.extraction.timeline.dates import Moment, Setting, resolve
from spacy_narrative.extraction.timeline.ordering import compared, rank_events
from spacy_narrative.formats.dates import iso_date

TODAY = "2020-03-11"  # a Wednesday


@pytest.fixture(scope="module")
def nlp():
    return pipeline("event_extractor", "character_linker", "event_linker")


def read(nlp, text, today=None):
    (doc := nlp.make_doc(text)).user_data["meta"] = {"date": today}
    return {event.lemma: event for event in nlp(doc)._.events}


@pytest.mark.parametrize(
    "text, verb, status, source",
    [
        ("Biden secured the nomination on Friday.", "secure", "asserted", None),
        ("The fire reportedly started in the kitchen.", "start", "reported", None),
        ("The fire may start in the kitchen.", "start", "possible", None),
        ("The government said there was proof he had been poisoned.", "poison", "reported", "The government"),
        ("Police allege that he stole the car.", "steal", "reported", "Police"),
        ("The guests did not fail to notice the smoke.", "notice", "asserted", None),
        ("She failed to follow him.", "follow", "unreal", None),
        ("The paper cited the minister as saying the suspects had fled.", "flee", "reported", "the minister"),
        ('Rao said, "We regret this mistake. My thoughts go to all the families".', "say", "asserted", None),
    ],
)
def test_status_and_source(nlp, text, verb, status, source):
    event = read(nlp, text)[verb]
    assert (event.status, event.source and event.source.text, event.realis) == (status, source, status == "asserted")
    assert (event.factuality < 0) == (status == "unreal")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("The monk washed, ate some rice and slept.", ["wash(monk, -)", "eat(monk, rice)", "sleep(monk, -)"]),
        ("She washed and dried the cups.", ["wash(She, cups)", "dry(She, cups)"]),
        ("Hugh did not forgive her.", ["forgive(Hugh, her)!"]),
        ("The men were hanged, and the boy set free.", ["hang(-, men)^", "set(-, boy)^"]),
    ],
)
def test_roles(nlp, text, expected):
    assert [one.rstrip("^") for one in map(describe, nlp(text)._.events)] == [one.rstrip("^") for one in expected]


@pytest.mark.parametrize(
    "text, time, day",
    [
        ("The shuttle launched at 11:00 p.m. EDT on Sunday.", "11:00 p.m. EDT on Sunday", "2020-03-08"),
        ("A man was arrested at 2am on Sunday.", "2am on Sunday", "2020-03-08"),
        ("The court will rule on Friday.", "Friday", "2020-03-13"),
        ("The mayor resigned yesterday.", "yesterday", "2020-03-10"),
        ("He spoke on the last night.", "the last night", None),
        ("She left three weeks after the wedding.", "three weeks after the wedding", None),
        ("The fair ran from Tuesday until Saturday.", "Tuesday until Saturday", None),
        ("The strike lasted for two years.", "two years", None),
        ("The storm travelled 785 miles (1260 kilometers).", None, None),
        ("Last month, the envoy was airlifted to Berlin and transferred to a hospital.", "Last month", "2020-02"),
    ],
)
def test_times_and_dates(nlp, text, time, day):
    assert {(event.time and event.time.text, event.date) for event in read(nlp, text, TODAY).values()} == {(time, day)}


def test_a_date_that_the_text_does_not_fix_is_none(nlp):
    events = read(nlp, "The mill opened on 4 May 1893. It burned down the next day. The mayor resigned yesterday.")
    assert [event.date for event in events.values()] == ["1893-05-04", "1893-05-05", None]


@given(st.dates(date(1900, 1, 1), date(2090, 1, 1)), st.sampled_from(["on %d %B %Y", "on %B %d, %Y", "on %Y-%m-%d"]))
def test_a_whole_date_is_read_back(day, spelling):
    assert resolve(day.strftime(spelling), Setting(None, None, 0)) == Moment(day)
    assert iso_date(day.strftime(spelling[3:])) == day.isoformat()


def test_a_sentence_gets_the_same_answer_in_a_long_text(nlp):
    sentence = "She walks to the window and looks out."
    alone, within = (nlp(text)._.events[-2:] for text in (sentence, "The rain fell all day.\n\n" * 60 + sentence))
    assert [(one.realis, one.status) for one in alone] == [(one.realis, one.status) for one in within]


def test_the_storys_own_order_and_its_causes(nlp):
    doc = nlp("Ann missed the train because she had overslept. Then she walked home. She did not cry.")
    miss, oversleep, _, cry = doc._.events
    assert [event.lemma for event in doc._.timeline] == ["miss", "oversleep"][::-1] + ["walk"] and cry.time_rank is None
    assert miss.causes == (oversleep,) and oversleep.effects == (miss,)


@given(st.integers(0, 90), st.integers(0, 999))
def test_any_beliefs_give_one_order_that_follows_the_dates(count, seed):
    rng = numpy.random.default_rng(seed)
    days = [date(2000, 1, day) if day < 9 else None for day in rng.integers(1, 29, count).tolist()]
    ranks = rank_events(rng.normal(size=len(compared(count)[0])), [day and (day, day) for day in days])
    dated = [day for _, day in sorted(zip(ranks, days)) if day]
    assert sorted(ranks) == list(range(count)) and dated == sorted(dated)


BOOK = 'CHAPTER I\n\nOn Monday Ann met Tom in the garden. "Rose is ill," she said.\n\n* * *\n\nRose slept in the attic.'


def test_scenes_and_all_else_survive_storage(nlp):
    doc = nlp(BOOK)
    scenes = [({one.name for one in scene.characters}, scene.place.text) for scene in doc._.scenes]
    assert scenes == [({"Ann", "Tom"}, "the garden"), ({"Rose"}, "the attic")]
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    for copy in (stored, Doc.from_docs([doc]), pipeline("character_linker", "event_linker")(BOOK)):
        for name in ("scenes", "timeline"):
            assert [one.to_dict() for one in copy._.get(name)] == [one.to_dict() for one in doc._.get(name)]
    assert [event.time_rank for event in Doc.from_docs([doc, doc])._.timeline] == list(range(2 * len(doc._.timeline)))


@pytest.mark.parametrize("text", ["", " \n", "Rain.", "CHAPTER I"])
def test_a_text_with_no_events(nlp, text):
    assert nlp(text)._.timeline == []


@pytest.fixture
def articles(saved):
    rows = [
        {"id": "late", "published": "March 11, 2020", "text": "Police said that Rao had fled on Monday."},
        {"id": "early", "published": "2 March 2020", "text": "Rao resigned yesterday."},
    ]
    return saved("".join(f"{json.dumps(row)}\n" for row in rows), "news.jsonl")


@pytest.mark.slow
def test_the_command_merges_articles_by_date(articles):
    result = cli(
        "timeline",
        articles,
        "--date-column",
        "published",
        "--character",
        "Rao",
        "--output",
        out := articles.with_suffix(".csv"),
    )
    rows = [
        (row["date"], row["lemma"], row["status"], row["source"])
        for row in csv.DictReader(io.StringIO(out.read_text()))
    ]
    assert rows == [("2020-03-01", "resign", "asserted", ""), ("2020-03-09", "flee", "reported", "Police")], (
        result.stderr
    )


def test_an_ambiguous_date_is_an_error(saved):
    result = cli("timeline", saved("text,date\nRao resigned.,03/04/2020\n", "news.csv"))
    assert result.exit_code == 1 and "ambiguous between day and month" in result.stderr


@pytest.mark.slow
def test_a_collection_filters_by_status_and_date(articles):
    collection = Collection.build(articles, date_column="published")
    for filters, verb in (({"status": "reported"}, "flee"), ({"date": "2020-02/2020-03-05"}, "resign")):
        assert [hit.event["lemma"] for hit in collection.search(collection.hit(0), **filters)] == [verb]
    with pytest.raises(NarrativeError, match="Write it as"):
        collection.search(collection.hit(0), date="March")
