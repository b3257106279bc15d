"""Which labelled texts each part of the character linker learns from, and which it is measured on."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from math import ceil
from typing import Any

from . import litbank, locate, model_labels
from .conllu import gum_files
from .labelled_texts import PDNC_SPLITS, LabelledText, from_passage, read_conll, read_gap, read_gum, read_pdnc
from .patterns import pattern_texts
from .retelling import as_tale

SPLITS = ("train", "held-out", "unread", "dev")
"""The chooser learns how far to trust the pair scorer, so it needs texts that the scorer has not seen: "held-out".
Confidence needs some that neither has seen: "unread" has the dev novels, and later chapters of those in "train"."""
_HELD_OUT_NOVELS = ("TheManWhoWasThursday", "Persuasion")
_HELD_OUT_EVERY, _TALE_SEEDS, _PATTERN_FILLINGS = 7, 1, 16
_MODEL_SPLITS = ("train", "held-out", "train", "dev", "train", "held-out", "train", "held-out", "train")
_GAP_ROWS, _GAP_IN_LOWER_CASE, _NOVEL_CHARS = 1000, 100, 250_000


def litbank_texts(split: str, tales: int = 0) -> Iterator[LabelledText]:
    for passage in litbank.read_coreference(locate.find("litbank"), split, organisations=True):
        yield from map(from_passage, (passage, *(as_tale(passage, seed) for seed in range(tales))))


def novels(split: str) -> Iterator[LabelledText]:
    return (read_pdnc(locate.find("pdnc"), name, finds_names=split == "train") for name in PDNC_SPLITS[split])


def grimm(split: str) -> list[LabelledText]:
    """FantasyCoref's own dev file, of which every other tale serves to choose settings and the rest to report."""
    file = next(iter(sorted(locate.find("fantasycoref").rglob("dev.english*_conll"))), None)
    if file is None:
        raise locate.missing("FantasyCoref's dev.english.v4_gold_conll")
    return list(read_conll(file))[split == "test" :: 2]


def fan_fiction() -> list[LabelledText]:
    """GOLEM's three dev stories, which are too few to split."""
    return list(read_conll(locate.find("golem/dev.conll")))


def model_labelled(split: str, share: float = 1.0) -> Iterator[LabelledText]:
    """`share` thins each kind of text evenly, for a learning curve."""
    for kind in model_labels.KINDS:
        records = [one for one, part in zip(model_labels.read_records(kind), cycle(_MODEL_SPLITS)) if part == split]
        kept = (one for i, one in enumerate(records) if ceil((i + 1) * share) > ceil(i * share))
        yield from map(model_labels.labelled_text, kept)


def _gap() -> Iterator[LabelledText]:
    for i, row in enumerate(islice(read_gap(locate.find("gap/gap-development.tsv")), _GAP_ROWS)):
        yield row._replace(text=row.text.lower()) if i < _GAP_IN_LOWER_CASE and row.text.isascii() else row


def _part(novel: LabelledText, number: int) -> LabelledText:
    """More authors teach more than more chapters of one, and each costs the reader's time."""
    limits = number * _NOVEL_CHARS, (number + 1) * _NOVEL_CHARS
    start, end = (max(0, novel.text.rfind("\n\n", 0, at)) if at < len(novel.text) else len(novel.text) for at in limits)
    return excerpt(novel, start, end)


def excerpt(novel: LabelledText, start: int, end: int) -> LabelledText:
    def within(labels: Sequence[Any]) -> list[Any]:
        inside = (label for label in labels if start <= label.start and label.end <= end)
        return [label._replace(start=label.start - start, end=label.end - start) for label in inside]

    gold = novel.gold._replace(mentions=within(novel.gold.mentions), speeches=within(novel.gold.speeches))
    return novel._replace(text=novel.text[start:end], gold=gold)


def labelled_texts(split: str, model_share: float = 1.0) -> Iterator[LabelledText]:
    """`model_share` is that of the model-labelled texts."""
    if split == "dev":
        yield from grimm("dev")
        return
    if split == "unread":
        parts = (_part(novel, 1) for novel in novels("train") if novel.name not in _HELD_OUT_NOVELS)
        yield from (part for part in parts if part.text)
        yield from (read_pdnc(locate.find("pdnc"), name) for name in PDNC_SPLITS["dev"])
        return
    is_held = split == "held-out"
    yield from model_labelled(split, model_share)
    yield from pattern_texts(_PATTERN_FILLINGS, split)
    passages = enumerate(litbank_texts("train", _TALE_SEEDS))
    yield from (one for i, one in passages if (i // (1 + _TALE_SEEDS) % _HELD_OUT_EVERY == 0) == is_held)
    files = enumerate(gum_files(locate.find("gum"), fiction=False))
    yield from (read_gum(file) for i, file in files if (i % _HELD_OUT_EVERY == 0) == is_held)
    yield from () if is_held else _gap()
    names = (name for name in PDNC_SPLITS["train"] if (name in _HELD_OUT_NOVELS) == is_held)
    for novel in (read_pdnc(locate.find("pdnc"), name) for name in names):
        yield novel if is_held else _part(novel, 0)


def chaptered(split: str) -> Iterator[LabelledText]:
    """Novels whose chapters teach where scenes begin. They are texts that the linker has had read already."""
    if split != "train":
        yield from novels(split)
        return
    names = set(PDNC_SPLITS["train"])
    yield from (text for part in SPLITS[:3] for text in labelled_texts(part, 0) if text.name in names)
    yield from map(model_labels.labelled_text, model_labels.read_records("novels"))
