import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_narrative import NarrativeError, get_chapters, get_quotes
from spacy_narrative.export.characters import cast_rows
from spacy_narrative.formats.cast import cast_from_bytes, cast_to_bytes, read_cast

STORED = Path(__file__).parent / "v2" / "characters"
EXPECTED = json.loads((STORED / "expected.json").read_text())


def stored_doc(vocab):
    return next(DocBin().from_disk(STORED / "book.spacy").get_docs(vocab))


def without_new_fields(found, expected):
    """Which must be empty."""
    if isinstance(found, dict):
        assert not any(found[key] for key in found.keys() - expected.keys())
        return {key: without_new_fields(found[key], value) for key, value in expected.items()}
    if isinstance(found, list):
        return [without_new_fields(*pair) for pair in zip(found, expected, strict=True)]
    return found


def test_a_docbin_gives_what_it_gave():
    doc = stored_doc(spacy.blank("en").vocab)
    for copy in (doc, Doc(doc.vocab).from_bytes(doc.to_bytes())):
        views = {"events": copy._.events, "characters": copy._.characters, "quotes": get_quotes(copy)}
        found = {name: [view.to_dict() for view in values] for name, values in views.items()}
        found["chapters"] = [[one.label_, one.start, one.end] for one in get_chapters(copy)]
        assert without_new_fields(found, EXPECTED) == EXPECTED
    assert {row["name"] for row in cast_rows([doc])} == {"Hester Vale", "Tom", "Mr. Croft", "narrator"}


def test_old_and_new_records_share_a_joined_doc(linker):
    new = linker('"I am tired," said Ann.')
    doc = Doc.from_docs([stored_doc(linker.vocab), new], exclude=["tensor"])
    assert [quote.speaker.name for quote in doc._.quotes] == ["Mr. Croft", "Ann"]
    assert len({character.id for character in doc._.characters}) == len(EXPECTED["characters"]) + 1


def test_a_docbin_with_no_evidence_says_to_read_again(linker):
    with pytest.raises(NarrativeError, match="Run the pipeline on its text again"):
        linker.get_pipe("character_linker").relink(stored_doc(linker.vocab))


def test_a_cast_with_no_documents_still_corrects(linker):
    cast = read_cast(STORED / "cast.csv")
    assert cast == cast_from_bytes((STORED / "cast.json").read_bytes()) == cast_from_bytes(cast_to_bytes(cast))
    pipe = linker.create_pipe("character_linker", config={"cast": str(STORED / "cast.csv")})
    doc = linker((STORED / "book.txt").read_text())
    doc.user_data["doc_id"] = "any.txt"
    assert [quote.speaker.name for quote in pipe.relink(doc)._.quotes] == ["The Landlord"]
