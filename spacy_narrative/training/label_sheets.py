"""Sheets on which a text's characters are labelled, and the answers as offsets. See assets/characters/README.md."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from ..datasets.model_labels import FORMAT, Record, checksum, passage_of
from ..errors import InputError
from ..extraction.characters.cues import Inputs
from ..extraction.characters.references import Candidates, Reference, find_references
from ..extraction.characters.selection import KINDS, NONE
from ..extraction.characters.speech import blocks_of
from ..extraction.text.tidy import Tidy
from ..formats.files import read_json, write_json
from ..models.linker import LinkerModel
from .read_corpus import ReadCorpus

_SHEET_TOKENS, _LEAST_BELIEF = 3600, 0.004
_CHARACTER = re.compile(rf"([a-z][a-z0-9]*) *= *(.+?) *(?:\| *({'|'.join(KINDS[1:])}))?")
_ANSWER = re.compile(r"(\d+)([a-z][a-z0-9]*|[-+?])(?:>([a-z][a-z0-9]*))?")
_LOCAL_KEY = re.compile(r"x\d+")


class Slot(NamedTuple):
    """What a number on a sheet stands for: the head word of a phrase, or a quotation."""

    start: int
    end: int
    is_speech: bool


def _shown(candidates: Candidates, kinds: numpy.ndarray) -> list[Reference]:
    """All but the nouns that are surely no one. Any subject may be someone, as a teapot is in a tale."""
    references = candidates.references
    subjects = [ref.word for ref in references if ref.role == "subject" and ref.determiner == "the"]
    figures = {word for word in subjects if subjects.count(word) > 2}
    return [
        ref
        for ref, belief in zip(references, 1 - kinds[:, NONE])
        if ref.form != "addressee"
        and (ref.form not in ("noun", "list") or belief > _LEAST_BELIEF or ref.word in figures or ref.tags >= 0)
    ]


def _sheets(text: Tidy, references: list[Reference]) -> Iterator[tuple[str, list[Slot]]]:
    """Of about equal length. Each ends with a sentence, outside speech."""
    speeches = {ref.start: ref for ref in references if ref.form == "speaker"}
    heads = {ref.head for ref in references if ref.form != "speaker"}
    blocks, sentences = ({span.start for span in spans} for spans in (blocks_of(text), text.sentences))
    breaks = blocks if len(blocks) > len(text.doc) / 500 else sentences
    size = len(text.doc) / max(1, round(len(text.doc) / _SHEET_TOKENS + 0.25))
    pieces, slots, number = list[str](), list[Slot](), 1
    for word in text.doc:
        if word.i >= number * size and word.i in breaks:
            yield "".join(pieces).strip(), slots
            pieces, slots, number = [], [], number + 1
        pieces.append("\n" * (word.i in blocks))
        if speech := speeches.get(word.i):
            last = text.doc[speech.end - 1]
            slots.append(Slot(text.offset(word), text.offset(last) + len(last), True))
            pieces.append(f"{{{len(slots)}}}")
        pieces.append(word.text)
        if word.i in heads:
            slots.append(Slot(text.offset(word), text.offset(word) + len(word), False))
            pieces.append(f"[{len(slots)}]")
        pieces.append(word.whitespace_)
    yield "".join(pieces).strip(), slots


def write_sheets(record: Record, read: ReadCorpus, linker: LinkerModel, folder: Path) -> None:
    """The linker only thins out the nouns that get a number. No sheet shows its answer."""
    passage = passage_of(record)
    text, states = read(passage)
    candidates = find_references(text)
    kinds, _ = linker.classify(candidates, Inputs.of(candidates, states))
    sheets = list(_sheets(text, _shown(candidates, kinds)))
    (folder := folder / record["name"]).mkdir(parents=True, exist_ok=True)
    for number, (sheet, _) in enumerate(sheets, 1):
        (folder / f"{number}.sheet").write_text(sheet + "\n", encoding="utf-8")
    record = {"format": FORMAT, **record, "checksum": checksum(passage.text)}
    write_json(folder / "slots.json", {"record": record, "sheets": [slots for _, slots in sheets]})


def _answers(file: Path, characters: dict[str, Any]) -> dict[int, tuple[str, str | None]]:
    """Each number's key, and its addressee's. Whoever the file introduces is added to `characters`."""

    def known(key: str, line_number: int) -> str:
        if _LOCAL_KEY.fullmatch(key):
            characters.setdefault(key := f"{key}.{file.stem}", {"name": "", "kind": "person", "mentions": []})
        if key not in (*characters, *"-+?"):
            raise InputError.at(file, line_number, f"uses {key!r}, which no line has introduced.")
        return key

    answers = {}
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if named := _CHARACTER.fullmatch(line.strip()):
            characters.setdefault(named[1], {"name": "", "kind": "", "mentions": []})
            characters[named[1]] |= {"name": named[2], "kind": named[3] or "person"}
            continue
        for word in line.split():
            if not (answer := _ANSWER.fullmatch(word)):
                raise InputError.at(file, number, f"has {word!r}, where an answer such as 12ann should be.")
            answers[int(answer[1])] = known(answer[2], number), answer[3] and known(answer[3], number)
    return answers


def read_answers(folder: Path) -> Record | None:
    """A passage's record with its labels, or None while any of its sheets is unanswered."""
    kept = read_json(folder / "slots.json")
    files = [folder / f"{number}.answers" for number in range(1, len(kept["sheets"]) + 1)]
    if not all(file.exists() for file in files):
        return None
    characters: dict[str, Any] = {}
    alone, unsure, speeches = list[Any](), list[Any](), list[Any]()
    for file, slots in zip(files, kept["sheets"]):
        for number, (key, addressee) in sorted(_answers(file, characters).items()):
            if not 0 < number <= len(slots):
                raise InputError.at(file, None, f"answers {number}, which is not on its sheet.")
            start, end, is_speech = slots[number - 1]
            if key == "-":
                continue
            if is_speech:
                speeches.append([start, end, {"?": None, "+": f"alone {start}"}.get(key, key), addressee])
            else:
                {"?": unsure, "+": alone}.get(key, characters.get(key, {}).get("mentions")).append([start, end])
    return {**kept["record"], "characters": characters, "alone": alone, "unsure": unsure, "speeches": speeches}
