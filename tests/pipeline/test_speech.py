"""Who is who and who speaks, on short texts of each hard kind. These are tests, and no evidence of accuracy."""

import pytest
from conftest import pipeline
from spacy.tokens import Doc, DocBin

from spacy_narrative import get_chapters, get_quotes


def takers(doc):
    return {event.lemma: sorted(one.name for one in event.characters if not one.members) for event in doc._.events}


TAKERS = [
    ('"I found the lantern," said Moira. "I sold it," Peter said.', "find=Moira sell=Peter"),
    ("“I heard a noise,” whispered Clara. “I dropped a spoon,” answered Martin.", "hear=Clara drop=Martin"),
    ('"I mended the fence," said Oskar. "I painted it," Nina replied.', "mend=Oskar paint=Nina"),
    (
        'Edmund said, "I left the farm in May.\n\n"I crossed the hills on foot.\n\n"I reached the coast in June."'
        "\n\nAlice nodded.",
        "leave=Edmund cross=Edmund reach=Edmund nod=Alice",
    ),
    (
        'Walter Reeve, a fisherman, said: "I noticed the smoke at dawn.\n\n"I called the harbour office."',
        "notice=Walter_Reeve call=Walter_Reeve",
    ),
    ("—I sold the boat, said Martin.\n\n—I warned you, said Clara.", "sell=Martin warn=Clara+Martin"),
    ("―I buried the box, Henry whispered.\n\nLaura stared at him.", "bury=Henry stare=Henry+Laura"),
    ("MARTHA: I sold the cow.\nGEORGE: I bought a horse.\nMARTHA: I noticed.", "sell=Martha buy=George notice=Martha"),
    ("HENRY.\nI wrote the letter.\n\nLAURA.\nI burned it.", "write=Henry burn=Laura"),
    ("yesterday maria visited daniel. she gave him a book.", "visit=daniel+maria give=daniel+maria"),
    ("susan adopted a puppy. a week later susan bought a leash.", "adopt=susan buy=susan"),
    ("Lena and Robert reached the inn. They ordered soup.", "order=Lena+Robert"),
    ("Henry and Susan knocked twice. A maid admitted them.", "admit=Henry+Susan"),
    ("Ivo and Greta missed the bus. They walked home.", "walk=Greta+Ivo"),
    (
        "The butcher closed his shop. He counted the money. The tailor opened a window. He whistled.",
        "count=the_butcher whistle=the_tailor",
    ),
    (
        "The doctor wrote a note. He sealed it. Outside, a soldier saddled a horse. He rode away.",
        "seal=the_doctor ride=the_soldier",
    ),
    ("Jory went to the palace. The king greeted him. Jory bowed to the king.", "greet=Jory+the_king bow=Jory+the_king"),
    (
        "The wolf met a fox. The fox fled, but it tripped. The wolf laughed.",
        "flee=the_fox trip=the_fox laugh=the_wolf",
    ),
    ("Colonel Ashby met Mr. Ashby Vane. Vane bowed. The colonel sat.", "bow=Mr._Ashby_Vane sit=Colonel_Ashby"),
    ("NASA delayed the launch. The agency blamed the wind, and it set a new date.", "delay=NASA blame=NASA set=NASA"),
    (
        "Mrs. Thorne poured the tea. Mrs. Gale admired the cups. Mr. Thorne yawned. His wife frowned.",
        "frown=Mrs._Thorne",
    ),
    (
        "Mr. Orwin lit a pipe. Mr. Pell opened the paper. Mrs. Orwin sighed. Her husband laughed.",
        "laugh=Mr._Orwin",
    ),
    ("Call me Ishmael. I went to sea.", "go=Ishmael"),
]


@pytest.mark.parametrize("text, expected", TAKERS)
def test_who_takes_part(linker, text, expected):
    wanted = {verb: names.replace("_", " ").split("+") for verb, names in (one.split("=") for one in expected.split())}
    found = takers(linker(text))
    assert {verb: found.get(verb) for verb in wanted} == wanted


@pytest.mark.parametrize(
    "text, verbs",
    [
        ('Thomas "Sparrow" Finch picked the lock. Thomas grabbed the purse. Finch ran.', ["pick", "grab", "run"]),
        ('Mary "Red" Cole stole a car. Cole fled.', ["steal", "flee"]),
        ('The judge fined Walter "Knuckles" Brady. Walter paid at once.', ["fine", "pay"]),
    ],
)
def test_a_nickname_inside_a_name_is_no_speech(linker, text, verbs):
    doc = linker(text)
    assert [[event.lemma for event in one.events] for one in doc._.characters] == [verbs] and not doc._.quotes


def test_kinds(linker):
    texts = {
        "The wolf met a fox. The fox fled. The wolf laughed.": ["animal", "animal"],
        "NASA delayed the launch. NASA blamed the wind.": ["organisation"],
        "Lena and Robert reached the inn. They ordered soup.": ["person", "group", "person"],
    }
    assert {text: sorted(one.kind for one in linker(text)._.characters) for text in texts} == {
        text: sorted(kinds) for text, kinds in texts.items()
    }


def test_interjections_idioms_and_places_are_no_one(linker):
    doc = linker('"Halloa!" cried Tom. "Be on your guard. Aye, London is far."')
    assert [one.name for one in doc._.characters if one.aliases or "guard" in one.name] == ["Tom"]


def test_a_town_that_has_opinions_is_no_person(linker):
    doc = linker(
        "Harriet lived in Wexcombe. She had come to Wexcombe as a girl. Nothing ever happened in Wexcombe. "
        "When she married, Wexcombe disapproved. So Harriet moved away from Wexcombe."
    )
    assert [one.name for one in doc._.characters if one.kind == "person"] == ["Harriet"]


def test_a_nickname_is_the_addressee(linker):
    doc = linker('Elizabeth came in. "Sit down, Lizzy," said her father.')
    [quote] = doc._.quotes
    assert [sorted(one.aliases) for one in quote.addressees] == [["Elizabeth", "Lizzy"]]
    assert quote.speaker.name == "Elizabeth's father" and quote.speaker.quotes == [quote]


def test_two_people_share_a_description(linker):
    doc = linker("Ann hugged her sister. Far away, Rose wrote to her sister.")
    first, second = (doc[word.i : word.i + 1]._.character for word in doc if word.text == "sister")
    assert first.id != second.id and (first.name, second.name) == ("Ann's sister", "Rose's sister")


@pytest.mark.parametrize(
    "text, first, second",
    [
        ('"Where is it?" asked Ida.\n\n"In the barn," said Joel.\n\n"Did you lock it?"\n\n"I did."', "Ida", "Joel"),
        ('"Who came?" said Mr. Pike.\n\n"A boy," said Ruth.\n\n"Did you pay him?"\n\n"I forgot."', "Mr. Pike", "Ruth"),
    ],
)
def test_untagged_turns_alternate(linker, text, first, second):
    doc = linker(text)
    assert [quote.speaker.name for quote in doc._.quotes] == [first, second, first, second]
    assert [doc[word.i : word.i + 1]._.character.name for word in doc if word.text in ("you", "I")] == [second] * 2


BOOK = 'CHAPTER I\n\n"Come here, Tom," said Ann. He came.\n\nCHAPTER II\n\n"I am tired," said Tom. Ann laughed.\n'


def summary(doc):
    parts = [one.to_dict() for one in (*doc._.characters, *get_quotes(doc))]
    return parts, [(one.label_, one.start) for one in get_chapters(doc)]


def test_quotes_and_chapters_survive_storage(linker):
    doc = linker(BOOK)
    assert [one.label_ for one in doc._.chapters] == ["CHAPTER I", "CHAPTER II"]
    assert [(one.span.text, one.speaker.name) for one in doc._.quotes] == [
        ("Come here, Tom,", "Ann"),
        ("I am tired,", "Tom"),
    ]
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(linker.vocab)
    for copy in (stored, Doc(linker.vocab).from_bytes(doc.to_bytes()), Doc.from_docs([doc])):
        assert summary(copy) == summary(doc)
    assert [one.speaker.name for one in get_quotes(doc._.chapters[1].as_doc(copy_user_data=True))] == ["Tom"]


def test_ids_stay_unique_in_joined_docs(linker):
    doc = Doc.from_docs([linker("Ann ran. She fell."), linker("Bo sang. He bowed.")])
    assert len({one.id for one in doc._.characters}) == 2


@pytest.mark.parametrize("text", ["", " \n", '""', '"', "Rain.", "“Yes.”", "CHAPTER I"])
def test_a_text_with_no_one(linker, text):
    doc = linker(text)
    assert [one.name for one in doc._.characters] == [] and all(one.speaker is None for one in doc._.quotes)


def test_alone_it_gives_what_it_gives_after_the_extractor(linker):
    assert summary(pipeline("character_linker")(BOOK)) == summary(linker(BOOK))
