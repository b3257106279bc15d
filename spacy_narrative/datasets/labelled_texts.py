"""Corpora of coreference and speech, in one shape: LitBank, GUM, GAP, FantasyCoref, GOLEMcoref and PDNC."""

import ast
import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import InputError
from ..extraction.characters.constraints import CLUSTERS
from ..extraction.characters.gold import Gold, GoldMention, GoldSpeech
from ..formats.cast import CastRow
from ..formats.sources import read_lines
from . import litbank
from .conllu import read_roles
from .litbank_docs import spaces_after

PDNC_SPLITS = {
    "train": (
        *("APassageToIndia", "AlicesAdventuresInWonderland", "DaisyMiller", "Emma", "MansfieldPark", "OliverTwist"),
        *("Persuasion", "PrideAndPrejudice", "TheManWhoWasThursday", "TheSunAlsoRises", "WinnieThePooh"),
    ),
    "dev": ("HardTimes", "WhereAngelsFearToTread"),
    "test": ("SenseAndSensibility", "TheGambler", "TheMysteriousAffairAtStyles"),
}
_GUM_KINDS = {"person": "person", "animal": "animal", "organization": "organisation"}
_GUM_BRACKET = re.compile(r"\((\d+)-([a-z]+)[^()]*(\))?|(\d+)\)")
_CONLL_BRACKET = re.compile(r"(\()?(\d+)(\))?")
_TITLE = r"(?:(?:Mr|Mrs|Dr)\.?|Miss|Lady|Sir)\s+"


class LabelledText(NamedTuple):
    name: str
    text: str
    gold: Gold
    words: Sequence[str] = ()
    """The corpus's own tokens, if it has any."""
    cast: Sequence[CastRow] = ()

    def doc(self, nlp: Language) -> Doc:
        if not self.words:
            return nlp.tokenizer(self.text)
        spaces, end = [], 0
        for word in self.words:
            end += len(word)
            spaces.append(self.text[end : end + 1] == " ")
            end += spaces[-1]
        return Doc(nlp.vocab, words=list(self.words), spaces=spaces)

    def reference(self, nlp: Language) -> Doc:
        """With a span group for each entity."""
        doc = self.doc(nlp)
        for start, end, entity, is_name, _ in self.gold.mentions:
            span = doc.char_span(start, end, "NAME" if is_name else "", alignment_mode="expand")
            doc.spans.setdefault(f"{CLUSTERS}_{entity}", []).append(span)
        return doc

    def entities(self, nlp: Language) -> list[list[Span]]:
        doc = self.reference(nlp)
        return [list(group) for group in doc.spans.values()]


def from_tokens(name: str, words: list[str], gold: Gold, spaces: list[bool] | None = None) -> LabelledText:
    """`gold` counts tokens."""
    starts, text = [], ""
    for word, space in zip(words, spaces or spaces_after(words)):
        starts.append(len(text))
        text += word + " " * space

    ends = [start + len(word) for start, word in zip(starts, words)]
    mentions = [m._replace(start=starts[m.start], end=ends[m.end - 1]) for m in gold.mentions]
    speeches = [s._replace(start=starts[s.start], end=ends[s.end - 1]) for s in gold.speeches]
    return LabelledText(name, text, gold._replace(mentions=mentions, speeches=speeches), words)


def from_passage(passage: litbank.Passage) -> LabelledText:
    gold = Gold(passage.mentions, passage.speeches, has_all_speeches=bool(passage.speeches))
    return from_tokens(passage.name, passage.words, gold)


def read_gum(file: Path) -> LabelledText:
    words, spaces, mentions = list[str](), list[bool](), []
    opened: dict[str, list[tuple[int, str]]] = {}
    for sentence in read_roles(file):
        if sentence.starts_paragraph and words:
            words, spaces = [*words, "\n\n"], [*spaces[:-1], False, False]
        for row, space in zip(sentence.rows, sentence.spaces):
            notes = dict(note.partition("=")[::2] for note in row[-1].split("|"))
            for begun, kind, is_whole, ended in _GUM_BRACKET.findall(notes.get("Entity", "")):
                if begun:
                    opened.setdefault(begun, []).append((len(words), kind))
                if (is_whole or ended) and opened.get(entity := begun or ended):
                    start, kind = opened[entity].pop()
                    if kind in _GUM_KINDS:
                        mentions.append(GoldMention(start, len(words) + 1, entity, kind=_GUM_KINDS[kind]))
            words.append(row[1])
            spaces.append(space)
    return from_tokens(file.stem, words, Gold(mentions, has_one_voice="_news_" in file.stem), spaces)


def read_conll(file: Path) -> Iterator[LabelledText]:
    """FantasyCoref or GOLEMcoref, whose entities have no kinds."""
    rows = (line.split() for _, line in read_lines(file) if line.strip() and not line.startswith("#"))
    for name, group in groupby(rows, key=lambda row: row[0]):
        words, mentions = list[str](), []
        opened: dict[str, list[int]] = {}
        for row in group:
            for begins, entity, ends in _CONLL_BRACKET.findall(row[-1]):
                if begins:
                    opened.setdefault(entity, []).append(len(words))
                if ends:
                    mentions.append(GoldMention(opened[entity].pop(), len(words) + 1, entity))
            words.append(row[3])
        yield from_tokens(name, words, Gold(mentions))


def _table(file: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
        return list(csv.DictReader(lines, delimiter=delimiter, quoting=quoting))  # type: ignore[call-overload]


def read_gap(file: Path) -> Iterator[LabelledText]:
    """Only one pronoun and two names are labelled in each."""
    for row in _table(file, "\t"):
        text = row["Text"].replace("``", ' "').replace("''", '" ')  # of the same length, so that offsets hold
        entity = next((name for name in "AB" if row[f"{name}-coref"] == "TRUE"), "neither")
        mentions = [
            GoldMention(start := int(row[f"{column}-offset"]), start + len(row[column]), referent, column != "Pronoun")
            for column, referent in (("A", "A"), ("B", "B"), ("Pronoun", entity))
        ]
        yield LabelledText(row["ID"], text, Gold(mentions, has_all_mentions=False))


def _pdnc_cast(folder: Path) -> list[CastRow]:
    genders = {"M": "he", "F": "she"}
    return [
        CastRow(row["Main Name"], tuple(sorted(ast.literal_eval(row["Aliases"]))), None, genders.get(row["Gender"]))
        for row in _table(folder / "character_info.csv")
    ]


def _named_mentions(text: str, owners: dict[str, str]) -> Iterator[GoldMention]:
    """Each whole name that is one character's alias. "Bennet" is not whole in "Mrs. Bennet"."""
    aliases = sorted((alias for alias in owners if not alias.startswith("_")), key=len, reverse=True)
    either = "|".join(r"\s+".join(map(re.escape, alias.split())) for alias in aliases)
    for found in re.finditer(rf"\b(?:({either})\b(?!\s+[A-Z][a-z])|{_TITLE}[A-Z]\w+)", text):
        if found[1]:
            yield GoldMention(*found.span(), owners[" ".join(found[1].split())], True)


def read_pdnc(pdnc: Path, novel: str, *, finds_names: bool = True) -> LabelledText:
    """People labelled the mentions inside speech. With `finds_names`, each use of a listed name is one too."""
    folder = pdnc / "data" / novel if (pdnc / "data").is_dir() else pdnc / novel  # as in PDNC's repository
    if not folder.is_dir():
        raise InputError.at(pdnc, None, f"has no novel {novel}. See docs/data.md.")
    text, cast = (folder / "novel_text.txt").read_text(encoding="utf-8"), _pdnc_cast(folder)
    uses = Counter(alias for row in cast for alias in row.aliases)
    owners = {" ".join(alias.split()): row.name for row in cast for alias in row.aliases if uses[alias] == 1}
    owners |= {row.name: row.name for row in cast}
    mentions = {mention.end: mention for mention in _named_mentions(text, owners) if finds_names}
    speeches = []
    for row in _table(folder / "quotation_info.csv"):
        speaker = owners.get(row["speaker"], row["speaker"])
        addressees = tuple(owners.get(name, name) for name in ast.literal_eval(row["addressees"]))
        places = ast.literal_eval(row["quoteByteSpans"])
        speeches += [GoldSpeech(start, end, speaker, addressees, row["quoteType"]) for start, end in places]
        for spans, entities in zip(*(ast.literal_eval(row[f"mention{part}List"]) for part in ("Spans", "Entities"))):
            for (start, end), names in zip(spans, entities):
                if entity := " & ".join(sorted(owners.get(name, name) for name in names)):
                    mentions[end] = GoldMention(start, end, entity)
    gold = Gold(sorted(mentions.values()), speeches, has_all_mentions=False, has_all_speeches=True)
    return LabelledText(novel, text, gold, cast=cast)
