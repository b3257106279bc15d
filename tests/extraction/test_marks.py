"""Old typography, markup and capitals, through a user's pipeline and through a command's."""

import re

import pytest
from conftest import describe
from hypothesis import given
from hypothesis import strategies as st

from spacy_narrative import NarrativeError
from spacy_narrative.export.annotator import Settings, build_pipeline
from spacy_narrative.extraction.parsing.paragraphs import run_by_paragraph
from spacy_narrative.extraction.text.tidy import Tidy


@pytest.fixture(scope="module")
def commands():
    return build_pipeline(Settings())


@pytest.fixture(params=["nlp", "by_paragraph", "command"])
def read(request, linker, commands):
    pipelines = {"by_paragraph": linker, "command": commands}
    return linker if request.param == "nlp" else lambda text: run_by_paragraph(pipelines[request.param], [text])[0]


CASES = {
    "Arthur had lost the key;--Emily found it.": "lose(Arthur, key) find(Emily, it)",
    "The old horse stumbled,--the rider fell.": "stumble(horse, -) fall(rider, -)",
    "Emily _stole_ the brooch.": "steal(Emily, brooch)",
    "The vicar _had_ signed the deed.": "sign(vicar, deed)",
    "The gardener dis-\ncovered a coin.": "discover(gardener, coin)",
    "The gardener dis\u00ad\r\ncovered a coin.": "discover(gardener, coin)",
    "The well-\nknown painter sold a picture.": "sell(painter, picture)",
    "Harriet founded the school.[3] Joseph closed it.[note 2]": "found(Harriet, school) close(Joseph, it)",
    "» Laura painted the door.\n» Henry mended the roof.": "paint(Laura, door) mend(Henry, roof)",
    "Susan moved in the spring of ‘98. She opened a bakery.": "move(Susan, -; in=spring) open(She, bakery)",
    "Ann **loved** [Bob](notes.md). She did *not* leave.": "love(Ann, Bob) leave(She, -)!",
    "He didn´t stay. She didnʼt call.": "stay(He, -)! call(She, -)!",
    "Ida bought\n\n11\n\n\fTHE SALT ROAD\n\na basket of herring.": "buy(Ida, basket)",
    "Ida didn&rsquo;t pay.": "pay(Ida, -)!",
    "They ﬁred.": "fire(They, -)",
    "»I left,« said Ida. She sat.": 'leave(I, -)" say(Ida, -) sit(She, -)',
    "Village Baker Rescues Child From Flooded Cellar": "rescue(Baker, Child; from=Cellar)",
    "THE MILLER SOLD HIS DONKEY. HE BOUGHT A CART.": "sell(MILLER, DONKEY) buy(HE, CART)",
}


@pytest.mark.parametrize("text", CASES)
def test_events(read, text):
    doc = read(text)
    assert doc.text == text
    assert " ".join(map(describe, doc._.events)).replace("?", "").replace("‘", "") == CASES[text]


@pytest.mark.parametrize(
    "text, chain",
    [
        ("Margaret bought a ticket. At noon Mar-\ngaret boarded the ferry.", ["buy", "board"]),
        ("The council elected Alice.[1] Alice later inherited a vineyard.", ["elect", "inherit"]),
        ("Rene\u0301e ran. Renée sat.", ["run", "sit"]),
    ],
)
def test_a_mark_does_not_split_a_character(read, text, chain):
    assert [[event.lemma for event in character.events] for character in read(text)._.characters] == [chain]


CLEAN = "The gardener discovered a coin. Emily finally stole the brooch, and Arthur followed her."
MARKS = {
    "none": lambda word: word,
    "italics": lambda word: f"_{word}_",
    "bold": lambda word: f"**{word}**",
    "link": lambda word: f"[{word}](notes.md)",
    "note": lambda word: f"{word}[12]",
    "ligature": lambda word: word.replace("fi", "ﬁ"),
    "soft hyphen": lambda word: f"{word[:2]}\u00ad{word[2:]}" if len(word) > 4 else word,
    "broken": lambda word: f"{word[:3]}-\n{word[3:]}" if word in ("discovered", "followed") else word,
}


@given(st.lists(st.sampled_from(list(MARKS)), min_size=14, max_size=14), st.sampled_from([" ", "\n", "  ", "\r\n"]))
@pytest.mark.slow
def test_marks_change_no_word_and_offsets_index_the_users_text(linker, marks, gap):
    chosen = iter(marks)
    text = re.sub(r"\w+", lambda word: MARKS[next(chosen)](word[0]), CLEAN).replace(". ", "." + gap)
    doc, clean = linker(text), linker(CLEAN)
    assert doc.text == text
    assert [token.text for token in Tidy(doc).doc] == [token.text for token in clean]
    assert [(e.lemma, len(e.agents), len(e.patients)) for e in doc._.events] == [
        (e.lemma, len(e.agents), len(e.patients)) for e in clean._.events
    ]
    for record in (event.to_dict() for event in doc._.events):
        for part in (record, *record["agents"], *record["patients"]):
            assert text[part["start"] : part["end"]] == part["text"]


PIECES = ["Ann", "ran", "dis", "covered", "THE", "MAN", "ﬁ", "\u0301", "\u00ad", "[1]", "](x)", "n´t", "--"]
PIECES += ["\f", "7", "&amp;", "&nbsp;", "&#0;", "&shy;"]


@given(st.lists(st.sampled_from([*PIECES, *" \n\r_*`[]»«“”'.,;-"]), max_size=20))
def test_the_offset_map_is_in_order_and_leads_back(linker, commands, pieces):
    text = "".join(pieces)
    for doc in (linker(text), *run_by_paragraph(linker, [text]), *run_by_paragraph(commands, [text])):
        tidy = Tidy(doc)
        offsets = [tidy.offset(token) for token in tidy.doc]
        assert doc.text == text and offsets == sorted(set(offsets))
        assert [tidy.token_at(offset).i for offset in offsets] == list(range(len(tidy.doc)))
        assert [tidy.source_span(tidy.doc[i : i + 1]).start_char for i in range(len(offsets))] == offsets


@pytest.mark.parametrize("mark", '.!-"*_([')
def test_the_tokenizer_never_gets_a_long_run_of_punctuation(linker, mark, monkeypatch):
    lengths, tokenizer = [], linker.tokenizer
    monkeypatch.setattr(linker, "tokenizer", lambda text: lengths.extend(map(len, text.split())) or tokenizer(text))
    [doc] = run_by_paragraph(linker, [f"Ivo fell.\n\n{mark * 1_000}\n\nSana ran."])
    assert max(lengths) <= 200 and [doc._.events[i].lemma for i in (0, -1)] == ["fall", "run"]


@pytest.mark.parametrize("text", ["x" * 100_001, "word " * 100_001, ("x" * 900 + " ") * 120], ids=len)
def test_too_long_a_sentence_is_refused_before_it_is_parsed(linker, text, monkeypatch):
    monkeypatch.setattr(
        "spacy_narrative.extraction.parsing.paragraphs.run_only", lambda *arguments: pytest.fail("It was parsed.")
    )
    with pytest.raises(NarrativeError, match="over the limit"):
        run_by_paragraph(linker, [text])
