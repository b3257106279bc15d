import json
import shutil
from dataclasses import replace

import numpy
import pandas
import pytest
from conftest import cli, pipeline

from spacy_narrative import Collection, NarrativeError, NarrativeWarning, align, render
from spacy_narrative.export import annotator, run

pytestmark = pytest.mark.slow
FOX = (
    "A crow stole a piece of cheese and flew into a tree. A fox saw her. He praised her beauty. "
    "The crow began to sing, and dropped the cheese. The fox snatched it and ran away."
)
RAVEN = (
    "A raven took some meat, and perched on a branch. A hungry fox noticed her. He flattered her lovely feathers. "
    "The raven croaked, and the meat fell. The fox grabbed it and fled. Taxes rose in the capital."
)
MEALS = [
    f"{name} {entered} the {place}. {he} {read} the menu and ordered {dish}. The waiter {brought} the food. "
    f"{he} ate it, and paid the bill."
    for name, he, entered, place, read, dish, brought in [
        ("Ann", "She", "entered", "restaurant", "read", "fish", "brought"),
        ("Tom", "He", "walked into", "diner", "studied", "soup", "served"),
        ("Mary", "She", "went into", "cafe", "read", "pasta", "brought"),
        ("John", "He", "entered", "bistro", "looked at", "steak", "served"),
    ]
]
TEXTS = {"fox": FOX, "raven": RAVEN, "silent": "Rain.", **{f"meal-{i}": text for i, text in enumerate(MEALS)}}


@pytest.fixture(scope="module")
def nlp():
    return pipeline("event_extractor", "character_linker", "recontextualizer")


@pytest.fixture(scope="module")
def collection(nlp):
    return Collection.build(TEXTS, nlp)


@pytest.fixture
def folder(collection, tmp_path):
    collection.to_disk(tmp_path / "collection")
    return tmp_path / "collection"


def found(hits):
    return [(hit.doc_id, hit.event["lemma"]) for hit in hits]


def test_search_by_a_phrase_an_event_or_a_hit(collection, nlp):
    hits = collection.search("someone compliments her looks", k=2)
    assert set(found(hits)) == {("raven", "flatter"), ("fox", "praise")} and hits[0].score >= hits[1].score
    assert found(collection.search(hits[0], k=1)) == found(hits[:1])
    assert found(collection.search(nlp(FOX)._.events[-1], k=2)) == [("fox", "run"), ("raven", "flee")]
    assert len(collection.search("someone eats", k=1000)) == len(collection.data.events)


def test_filters(collection):
    assert {hit.doc_id for hit in collection.search("someone eats", character="tom")} == {"meal-1"}
    assert found(collection.search("someone eats", character="crow", role="patient")) == [("fox", "see")]
    assert collection.search("someone eats", character="nobody") == []
    assert {hit.event["realis"] for hit in collection.search("someone eats", k=50, realis=True)} == {True}


def test_similar_stories_show_what_they_share(collection):
    others = collection.similar("fox", k=20)
    assert others[0].doc_id == "raven" and {other.doc_id for other in others} == set(TEXTS) - {"fox", "silent"}
    assert ("praise", "flatter") in [(match.left["lemma"], match.right["lemma"]) for match in others[0].events]
    assert collection.similar("silent") == []


def test_alignment(nlp):
    fox, raven, meal = nlp.pipe([FOX, RAVEN, MEALS[0]])
    pairs = [(match.left.lemma, match.right.lemma) for match in align(fox, raven)]
    assert {("see", "notice"), ("praise", "flatter"), ("snatch", "grab")} <= set(pairs)
    assert "rise" not in [right for _, right in pairs]
    assert len(align(fox, meal)) <= 1 and align(fox, nlp("Rain.")) == []
    assert [(match.left, match.right) for match in align(fox, fox)] == [(event, event) for event in fox._.events]


def test_a_moved_episode_is_still_aligned(nlp):
    left, right = nlp(f"{FOX} {MEALS[0]}"), nlp(f"{MEALS[0]} {FOX}")
    assert sum(match.left.lemma == match.right.lemma for match in align(left, right)) >= len(left._.events) - 2


def test_schemas_have_their_steps_in_order(collection):
    meal = collection.schemas()[0]
    verbs = [step.hits[0].event["lemma"] for step in meal.steps]
    assert meal.support == 4 and [verb for verb in verbs if verb in ("order", "eat", "pay")] == ["order", "eat", "pay"]
    step = meal.steps[verbs.index("pay")]
    assert (step.label, step.support, step.participants["patients"]) == ("pay bill", 4, ["bill"])
    assert (
        set(meal.stories) == {hit.doc_id for one in meal.steps for hit in one.hits} == {f"meal-{i}" for i in range(4)}
    )


def test_the_stored_form_is_open_and_gives_the_same(collection, folder, nlp):
    events = pandas.read_parquet(folder / "events.parquet")
    assert len(events) == len(numpy.load(folder / "vectors.npy")) and set(events.doc_id) == set(TEXTS) - {"silent"}
    loaded = Collection.from_disk(folder, nlp)
    assert (
        loaded.search("a bird sings") == collection.search("a bird sings") and loaded.schemas() == collection.schemas()
    )


def test_adding_encodes_only_what_is_new(folder, nlp, monkeypatch):
    collection, read, docs = Collection.from_disk(folder, nlp), [], annotator.Annotator.docs
    monkeypatch.setattr(annotator.Annotator, "docs", lambda self, new: read.extend(new) or docs(self, new))
    with pytest.warns(NarrativeWarning, match="1 failed"):
        collection.add({"fox": FOX, "raven": "Another text.", "new": "A king returned."})
    assert [document.id for document in read] == ["new"] and len(collection) == len(TEXTS) + 1
    collection.to_disk(folder)
    assert found(Collection.from_disk(folder, nlp).search("a king returns", k=1)) == [("new", "return")]


def test_other_weights_are_refused(collection, folder):
    other = pipeline("recontextualizer", recontextualizer={"pretrained": "recontext"})
    for work in (lambda: Collection.from_disk(folder, other), lambda: collection.search(other(FOX)._.events[0])):
        with pytest.raises(NarrativeError, match="'story-attention', and .* with 'recontext'"):
            work()


def test_an_empty_collection(nlp, tmp_path):
    Collection.build({}, nlp).to_disk(tmp_path / "empty")
    empty = Collection.from_disk(tmp_path / "empty")
    assert (len(empty), empty.search("a king returns"), empty.schemas()) == (0, [], [])
    assert "0 stories" in render(empty)
    with pytest.raises(NarrativeError, match="It is empty"):
        empty.similar("fox")


@pytest.mark.parametrize("name", ["collection.json", "events.parquet", "documents.parquet", "vectors.npy"])
@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_damaged_collection_says_so(folder, name, share):
    data = (folder / name).read_bytes()
    (folder / name).unlink() if share is None else (folder / name).write_bytes(data[: int(share * len(data))])
    result = cli("schemas", folder)
    assert result.exit_code == 1 and "damaged collection" in result.stderr


def test_a_stopped_index_resumes_to_the_same_collection(tmp_path, saved, monkeypatch, nlp):
    rows = [{"id": key, "text": text, "kind": key[:4]} for key, text in TEXTS.items()][:4]
    corpus, calls, call = saved("".join(f"{json.dumps(row)}\n" for row in rows), "a.jsonl"), [], run.Run._count
    monkeypatch.setattr(run, "_BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(annotator, "build_pipeline", lambda settings: nlp)
    assert cli("index", corpus, "--output", tmp_path / "whole").exit_code == 0

    def stop(self, *arguments):
        if not calls:
            calls.append(None)
            raise OSError("No space left")
        call(self, *arguments)

    monkeypatch.setattr(run.Run, "_count", stop)
    assert cli("index", corpus, "--output", tmp_path / "resumed").exit_code == 1
    assert "Resuming after 2" in cli("index", corpus, "--output", tmp_path / "resumed").stderr
    for file in (tmp_path / "whole").iterdir():
        assert file.read_bytes() == (tmp_path / "resumed" / file.name).read_bytes()
    result = cli("search", tmp_path / "resumed", "--event", 0, "--meta", "kind=meal", "-k", 1)
    assert "meal-0" in result.stdout and "raven" not in result.stdout


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".html"])
def test_commands_print_a_table_and_write_a_file(folder, tmp_path, suffix):
    for arguments, word in ((["search", "--event", 0], "cheese"), (["similar", "fox"], "raven"), (["schemas"], "pay")):
        result = cli(arguments[0], folder, *arguments[1:], "--output", output := tmp_path / f"result{suffix}")
        assert result.exit_code == 0 and word in result.stdout and word in output.read_text(encoding="utf-8")


def test_the_align_and_map_commands(folder, saved, tmp_path):
    result = cli("align", saved(FOX, "a.txt"), saved(RAVEN, "b.txt"), "--output", tmp_path / "matches.csv")
    rows = pandas.read_csv(tmp_path / "matches.csv")
    assert "flatter" in result.stdout and "flattered" in [RAVEN[a:b] for a, b in zip(rows.right_start, rows.right_end)]
    assert cli("map", folder).stdout.count('"point":') == len(TEXTS) - 1
    result = cli("differences", tmp_path / "a.txt", tmp_path / "b.txt", "--output", tmp_path / "differences.csv")
    [row] = pandas.read_csv(tmp_path / "differences.csv").query("difference == 'right only'").itertuples()
    assert RAVEN[int(row.right_start) : int(row.right_end)] == "Taxes rose in the capital." and "raven" in result.stdout


def test_mistakes_get_advice(folder, collection, tmp_path):
    assert "'meal-0'" in cli("similar", folder, "meal").stderr
    assert "is not a collection" in cli("similar", tmp_path, "fox").stderr
    assert "No document has the field" in cli("search", folder, "--event", 0, "--meta", "year=1900").stderr
    shutil.copy(folder / "events.parquet", tmp_path)
    with pytest.raises(NarrativeError, match="is not a collection"):
        collection.to_disk(tmp_path)
    with pytest.raises(NarrativeError, match="another collection"):
        collection.search(replace(collection.hit(0), row=1))
