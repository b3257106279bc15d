"""Sheets on which to label the events of passages, and the reader of the answers. assets/events/README.md has both."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import srsly
from spacy.language import Language

from ..annotations.views import get_events
from ..datasets.event_labels import FORMAT, passage_of
from ..datasets.model_labels import Record, checksum
from ..extraction.parsing.paragraphs import run_by_paragraph
from ..formats.files import write_jsonl

_SLOTS, _ANSWER = "slots.jsonl", re.compile(r"(\d+) ([ASRPNU])(?: (\d+|-))?(?: +(.*))?")


def write_sheet(records: Iterable[Record], nlp: Language, folder: Path) -> None:
    """Each predicate is numbered. None of the extractor's answers is shown."""
    slots, parts = [], []
    for number, record in enumerate(records, 1):
        [doc] = run_by_paragraph(nlp, [nlp.make_doc(text := passage_of(record))])
        numbers = {event.predicate.i: n for n, event in enumerate(get_events(doc), 1)}
        shown = "".join(t.text + f"[{numbers[t.i]}]" + t.whitespace_ if t.i in numbers else t.text_with_ws for t in doc)
        parts += [f"# {number}", *(" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", shown.strip()))]
        slots.append({**record, "checksum": checksum(text), "offsets": [doc[i].idx for i in numbers]})
    write_jsonl(folder / _SLOTS, slots)
    (folder / "sheet.txt").write_text("\n".join(parts) + "\n", encoding="utf-8")


def _place(words: str, text: str, offset: int) -> list[int] | None:
    """Of the phrase's nearest use."""
    pattern = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", re.sub(r"\[\d+\]", "", words))))
    uses = re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else ()
    return min((list(use.span()) for use in uses), key=lambda span: abs(span[0] - offset), default=None)


def _event(answer: re.Match[str], text: str, offsets: list[int]) -> list[object] | None:
    number, mark, rank, notes = answer.groups()
    if not 0 < int(number) <= len(offsets):
        return None
    offset, phrases = (
        offsets[int(number) - 1],
        [note.strip().split("=", 1) for note in (notes or "").split("|") if note],
    )
    spans = [[_place(note[-1], text, offset) for note in phrases if note[0] == key] for key in "tpc"]
    is_whole = all(map(all, spans)) and sum(map(len, spans)) == len(phrases)
    return [offset, mark, int(rank) if rank and rank != "-" else None, *spans] if is_whole else None


def read_answers(folder: Path) -> Iterator[Record]:
    """A line that cannot be matched with the text is left out."""
    answered = "\n".join(file.read_text(encoding="utf-8") for file in sorted(folder.glob("answers*.txt")))
    parts = re.split(r"^# *(\d+).*$", answered, flags=re.MULTILINE)
    answers = dict(zip(map(int, parts[1::2]), parts[2::2]))
    slots: list[Record] = list(srsly.read_jsonl(folder / _SLOTS))
    for number, slot in enumerate(slots, 1):
        text, offsets = passage_of(slot), slot.pop("offsets")
        lines = filter(None, (_ANSWER.fullmatch(line.strip()) for line in answers.get(number, "").splitlines()))
        if events := list(filter(None, (_event(line, text, offsets) for line in lines))):
            yield {"format": FORMAT, "labelled_by": "model", **slot, "events": events}
