"""Corrections and confidences, on texts that a model wrote."""

import json
import warnings

import openpyxl
import pytest
import spacy
from conftest import pipeline
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_narrative import NarrativeError, NarrativeWarning, character_network, correct, make_document, review
from spacy_narrative.export.characters import CAST_COLUMNS, cast_rows
from spacy_narrative.formats.documents import Document
from spacy_narrative.formats.row_writers import write_rows

pytestmark = pytest.mark.slow
LINES = [
    "Tom Reed met Mr. Hale and Alice at the gate. Mr. Hale took off his hat.",
    '"It is late," he said, "and the road is long."',
    '"I know the road," said Alice.',
    '"Do you know the bridge?"',
    '"I crossed it yesterday."',
    '"Then you may lead us."',
    "The miller came out. He waved his cap, and he laughed. The miller struck Tom.",
    '"Welcome," said the miller.',
    'The sign said "Fresh Flour" in red. Mr. Hale shook the broom.',
]
TEXT = "\n\n".join(LINES)


@pytest.fixture(scope="module")
def doc(linker):
    return linker(TEXT)


def row(kind, words, character, *, within=None, **cells):
    start = TEXT.index(within or words) + (within or words).index(words)
    return {"kind": kind, "start": start, "end": start + len(words), "character": character, **cells}


def who(doc, words, within=None):
    place = row("mention", words, None, within=within)
    character = doc.char_span(place["start"], place["end"])._.character
    return character and character.name


def quote(doc, words):
    return next((quote for quote in doc._.quotes if quote.span.text.startswith(words)), None)


def summary(doc):
    return [[view.to_dict() for view in views] for views in (doc._.characters, doc._.quotes, doc._.events)]


def test_each_decision_has_a_probability_and_a_named_speaker_is_surer_than_a_guess(doc):
    mentions = [span._.character_confidence for character in doc._.characters for span in character.mentions]
    assert all(0 < confidence < 1 for confidence in (*mentions, *(each.confidence for each in doc._.quotes)))
    assert quote(doc, "I know").confidence > max(0.9, quote(doc, "I crossed").confidence)
    assert doc[-1:]._.character_confidence is None


@pytest.mark.parametrize("name", ["Tom Reed", "Mr. Hale"])
def test_the_tag_and_the_turn_follow_a_corrected_speaker(doc, name):
    fixed = correct(doc, [row("speaker", "It is late,", name)])
    first, second = quote(fixed, "It is late"), quote(fixed, "and the road")
    assert (first.speaker.name, second.speaker.name, who(fixed, "he", "he said")) == (name, name, name)
    assert first.confidence == 1 > second.confidence
    assert quote(doc, "It is late").confidence < 1, "the Doc that was given stays as it was"


@pytest.mark.parametrize("name", ["Tom Reed", "Mr. Hale"])
def test_speech_follows_a_corrected_pronoun(doc, name):
    fixed = correct(doc, [row("mention", "he", name, within="he said")])
    assert quote(fixed, "It is late").speaker.name == name
    assert next(event for event in fixed._.events if event.lemma == "say").agents[0]._.character.name == name


@pytest.mark.parametrize("name", ["Tom Reed", "Mr. Hale"])
def test_later_turns_follow_a_corrected_one(doc, name):
    fixed = correct(doc, [row("speaker", "Do you know the bridge?", name)])
    assert [quote(fixed, words).speaker.name for words in ("I crossed", "Then you")] == ["Alice", name]


def test_later_pronouns_follow_a_corrected_one(doc):
    assert who(doc, "he", "he laughed") == "the miller"
    fixed = correct(doc, [row("mention", "He", "mr. hale", within="He waved")])
    assert [who(fixed, "his", "his cap"), who(fixed, "he", "he laughed")] == ["Mr. Hale"] * 2
    assert who(fixed, "The miller") == "the miller"


def test_an_addressee_is_set_or_removed(doc):
    fixed = correct(doc, [row("addressee", "Welcome,", "Alice"), row("addressee", "I know the road,", "none")])
    assert [one.name for one in quote(fixed, "Welcome").addressees] == ["Alice"]
    assert (quote(fixed, "Welcome").addressee_confidence, quote(fixed, "I know").addressees) == (1, ())


def test_none_is_no_speech_and_no_one(doc):
    fixed = correct(doc, [row("speaker", "Welcome,", "none"), row("mention", "Alice", "None")])
    assert quote(doc, "Welcome") and not quote(fixed, "Welcome")
    assert (who(fixed, "Alice"), who(fixed, "Alice", "said Alice")) == (None, "Alice")


def test_what_the_linker_passed_over_can_be_someone_or_speech(doc):
    assert (who(doc, "the broom"), who(doc, "red")) == (None, None)
    rows = [row("mention", "the broom", "Besom"), row("mention", "shook", "Alice", text="shook")]
    fixed = correct(doc, [*rows, row("speaker", "Fresh Flour", "the miller")])
    assert (who(fixed, "the broom"), who(fixed, "shook")) == ("Besom", "Alice")
    assert quote(fixed, "Fresh").speaker.name == "the miller"


def test_someone_who_is_never_mentioned_can_speak_and_is_stored(doc):
    fixed = correct(doc, [row("speaker", "I crossed it yesterday.", "A Voice"), row("addressee", "Welcome,", "Echo")])
    [stored] = DocBin(docs=[fixed], store_user_data=True).get_docs(doc.vocab)
    for copy in (stored, Doc(doc.vocab).from_bytes(fixed.to_bytes()), Doc.from_docs([doc[:2].as_doc(), fixed])):
        assert quote(copy, "I crossed").speaker.name == "A Voice" and quote(copy, "I crossed").confidence == 1
        assert [(one.name, one.mentions) for one in quote(copy, "Welcome").addressees] == [("Echo", [])]
    assert "Echo" in dict(character_network(fixed).nodes(data="label")).values()


def test_a_name_is_corrected_once_or_everywhere(doc):
    once = correct(doc, [row("mention", "Mr. Hale", "Tom")])
    assert (who(once, "Mr. Hale"), who(once, "Mr. Hale", "Mr. Hale shook")) == ("Tom Reed", "Mr. Hale")
    assert [one["aliases"] for one in cast_rows([once]) if one["name"] == "Tom Reed"] == [["Tom Reed", "Tom"]]
    rows = [row("speaker", "Welcome,", "the miller"), row("mention", "The miller", "Mr. Hale", scope="everywhere")]
    merged = correct(doc, rows)
    assert "the miller" not in [character.name for character in merged._.characters]
    assert quote(merged, "Welcome").speaker.name == who(merged, "he", "he laughed") == "Mr. Hale"


def test_a_misspelt_name_is_warned_of(doc):
    with pytest.warns(NarrativeWarning, match="'Tom Read' is taken as someone new.*'Tom Reed'"):
        correct(doc, [row("speaker", "Welcome,", "Tom Read")])


@pytest.mark.parametrize(
    "cells, message",
    [
        ({"start": 10**6, "end": 10**6 + 2}, "no part of the text"),
        ({"start": 9, "end": 3}, "no part of the text"),
        ({"text": "Goodbye"}, "has the text 'Goodbye', and the book has 'Welcome,'"),
        ({"start": 1, "end": 8}, "not whole words"),
        ({"start": 0, "end": 8}, "is no quotation"),
        ({"start": 0, "end": len(TEXT)}, "more than one turn"),
        ({"kind": "mention", "start": 9, "end": 12}, "'met' is no mention"),
        ({"kind": "mention", "start": 0, "end": len(TEXT)}, "is no mention"),
        ({"kind": "quote"}, "has the kind 'quote'"),
        ({"start": "soon"}, "has the start 'soon'"),
        ({"end": None}, "has the end ''"),
        ({"character": "wrong"}, "Give the right one's name"),
        ({"scope": "everywhere"}, "has the scope"),
        ({"format": 2}, "Upgrade"),
        ({"character": "Alice"}, "says 'Alice' where line 1 says 'Tom'"),
    ],
)
def test_a_row_that_does_not_fit_is_named(doc, cells, message):
    good = row("speaker", "Welcome,", "Tom")
    with pytest.raises(NarrativeError, match=f"line 2: .*{message}"):
        correct(doc, [good, good | cells])


def test_a_table_is_read_as_people_save_it(doc, tmp_path):
    plain = row("speaker", "I know the road,", "Tom Reed")
    start, end, expected = plain["start"], plain["end"], summary(correct(doc, [plain]))
    header, cells = (
        ["Kind", " Start", "END", "Character", "Text"],
        ["Speaker ", start, end, " tom  reed", "I KNOW the road"],
    )
    tables = {
        "excel.csv": f"sep=;\r\n{';'.join(header)}\r\nspeaker;{start},0;{end}.0;Tom;I know…\r\n;;;;\r\n".encode(
            "cp1252"
        ),
        "unicode.txt": "\r\n".join("\t".join(map(str, line)) for line in (header, cells)).encode("utf-16"),
        "marks.csv": f"kind,start,end,character\nspeaker,{start - 1},{end + 1},Tom Reed\nmention,x,y,?\n".encode(),
        "rows.jsonl": json.dumps(plain).encode(),
    }
    for name, content in tables.items():
        (tmp_path / name).write_bytes(content)
    workbook = openpyxl.Workbook()
    for line in (["My fixes"], header, cells):
        workbook.active.append(line)
    workbook.save(tmp_path / "fixes.xlsx")
    for name in (*tables, "fixes.xlsx"):
        assert summary(correct(doc, tmp_path / name)) == expected, name


def test_a_pipeline_applies_them_by_document_and_keeps_them(doc, tmp_path):
    fixes, fix = tmp_path / "fixes.jsonl", row("speaker", "Welcome,", "Alice", doc_id="a.txt")
    fixes.write_text(json.dumps(fix | {"start": fix["start"] + 7, "end": fix["end"] + 7}))
    nlp = pipeline("character_linker", character_linker={"corrections": str(fixes)})
    nlp.to_disk(tmp_path / "saved")
    fixes.unlink()
    nlp = spacy.load(tmp_path / "saved")
    docs = nlp.pipe(make_document(nlp, Document(name, TEXT, offset=7)) for name in ("books/a.txt", "b.txt"))
    assert [quote(each, "Welcome").speaker.name for each in docs] == ["Alice", "the miller"]


def test_edits_add_up_and_a_later_one_overrules(doc, saved):
    cast = saved("name,aliases\nMiss Grey,Alice\n", "cast.csv")
    first = correct(doc, [row("speaker", "Welcome,", "Miss Grey"), row("speaker", "It is late,", "Tom")], cast=cast)
    second = correct(first, [row("speaker", "It is late,", "Mr. Hale")])
    assert [quote(second, words).speaker.name for words in ("Welcome", "It is", "I know")] == [
        *("Miss Grey", "Mr. Hale", "Miss Grey")
    ]
    assert quote(second, "Welcome").speaker == quote(second, "I know").speaker


def test_they_outlive_a_reading_by_other_weights(doc, tmp_path):
    """The other linker is the shipped one with noise, and its names for the unnamed need not be ours."""
    import torch

    from spacy_narrative.models.weights import SHIPPED, Weights

    weights, generator = Weights.from_disk(SHIPPED / "linker"), torch.Generator().manual_seed(0)
    for tensor in weights.tensors.values():
        tensor += 0.01 * torch.randn(tensor.shape, generator=generator)
    weights.to_disk(tmp_path / "noisy")
    [question] = [one for one in review(doc, 100, sample=True) if one.span.text == "Welcome,"]
    answer = question.to_dict() | row("speaker", "It is late,", "the miller (7)", text=None, predicted="the miller (7)")
    (fixes := tmp_path / "fixes.jsonl").write_text(json.dumps(answer))
    config = {"pretrained": str(tmp_path / "noisy"), "corrections": str(fixes)}
    again = pipeline("character_linker", character_linker=config)(TEXT)
    assert quote(again, "It is late").speaker.name == who(again, "The miller") == "the miller"


def test_the_light_linker_has_no_confidence_and_refuses_corrections(saved):
    config = {"pretrained": "characters"}
    light = {"event_extractor": {"pretrained": "events"}, "character_linker": config}
    found = pipeline(*light, **light)(TEXT)
    assert {each.confidence for each in found._.quotes} == {None}
    with pytest.raises(NarrativeError, match="needs confidences"):
        review(found)
    config["corrections"] = str(saved(json.dumps(row("speaker", "Welcome,", "Tom")), "fixes.jsonl"))
    with pytest.raises(NarrativeError, match="no corrections"):
        pipeline(*light, **light)(TEXT)


TEXTS = st.lists(st.sampled_from([*LINES, "=1+1 came. I saw =1+1.", '"', "CHAPTER 2", "They ran."]), max_size=9)


@given(TEXTS.map("\n\n".join), st.sampled_from([".csv", ".jsonl", ".parquet"]), st.randoms(use_true_random=False))
@settings(max_examples=25)
def test_unedited_files_change_nothing_and_every_answer_holds(linker, tmp_path_factory, text, suffix, rng):
    folder = tmp_path_factory.mktemp("files")

    def files_of(doc):
        questions = [question.to_dict() for question in review(doc)]
        write_rows(
            fixes := folder / f"fixes{suffix}", questions, list(questions[0]) if questions else list(row("", "", ""))
        )
        write_rows(cast := folder / f"cast{suffix}", rows := cast_rows([doc]), CAST_COLUMNS)
        return {"corrections": fixes, "cast": cast if rows else None}

    doc = linker(text)
    assert summary(correct(doc, **files_of(doc))) == summary(doc)
    asked = [question.to_dict() for question in review(doc, 4, sample=True, seed=rng.randrange(9))]
    answers = [one | {"character": rng.choice(["ok", "none", "Zed", *one["alternatives"]])} for one in asked]
    with warnings.catch_warnings(action="error", category=NarrativeWarning):
        fixed = correct(doc, answers)
    for answer in answers:
        span = fixed.char_span(answer["start"], answer["end"], alignment_mode="expand")
        quotes = [(one.speaker, one.confidence) for one in fixed._.quotes if one.span.start == span.start]
        spans = [(one, each) for one in fixed._.characters for each in one.mentions if each.start == span.start]
        mentions = [(one, each._.character_confidence) for one, each in spans if each.end == span.end]
        name = answer["predicted"] or "none" if answer["character"] == "ok" else answer["character"]
        found = [(one.name, confidence) for one, confidence in (quotes if answer["kind"] == "speaker" else mentions)]
        assert found == ([] if name == "none" else [(name, 1)])
    files = files_of(fixed)
    assert summary(correct(fixed, **files)) == summary(correct(doc, answers, cast=files["cast"])) == summary(fixed)
