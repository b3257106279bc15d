"""The windows that the reader learns from: two treebanks for syntax and roles, and LitBank for realis."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..datasets import litbank, locate
from ..datasets.conllu import GoldSentence, gum_files, read_roles
from ..datasets.litbank_docs import passage_doc
from ..errors import check_option
from ..extraction.events.reading import LONGEST_SENTENCE, WINDOW_WORDS, Analysis, Window, grouped
from ..extraction.text.layout import layout_of
from ..models.reader import Labelled
from ..pipeline.samples import with_sample
from .story_reader import Reader, read_once


def _windows(doc: Doc, edges: list[int], gold: Analysis, size: int) -> Iterator[Labelled]:
    layout = layout_of(doc)
    if len(layout.words) != len(doc):
        raise ValueError(f"A labelled text has a token that is no word: {doc[:20]}")
    for words in grouped(edges, size):
        if len(words) <= LONGEST_SENTENCE:
            yield Labelled(Window.of(layout, layout.words.forms, words), gold[words.start : words.stop])


def _paragraphs(path: Path) -> Iterator[list[GoldSentence]]:
    paragraph: list[GoldSentence] = []
    for sentence in read_roles(path):
        if sentence.starts_paragraph and paragraph:
            yield paragraph
            paragraph = []
        paragraph.append(sentence)
    yield paragraph


def _treebank(nlp: Language, path: Path, size: Callable[[], int], *, has_entities: bool) -> Iterator[Labelled]:
    for sentences in _paragraphs(path):
        gold = Analysis()
        for sentence in sentences:
            gold.extend(sentence.analysis(has_entities=has_entities))
        words, spaces = [w for each in sentences for w in each.words], [s for each in sentences for s in each.spaces]
        edges = list(accumulate((len(sentence.rows) for sentence in sentences), initial=0))
        yield from _windows(Doc(nlp.vocab, words=words, spaces=spaces), edges, gold, size())


def _litbank(nlp: Language, split: str, size: Callable[[], int]) -> Iterator[Labelled]:
    for passage in litbank.read_events(locate.find("litbank"), split):
        triggers = set(passage.triggers)
        gold = Analysis(realis=[float(i in triggers) for i in range(len(passage.words))])
        yield from _windows(passage_doc(nlp, passage), [*passage.sentence_starts, len(passage.words)], gold, size())


@registry.readers("spacy_narrative.ReaderWindows.v1")
def create_window_reader(split: str, seed: int = 0, litbank_dev: bool = False) -> Reader:
    """One example a window. `seed` decides where the windows end, and `litbank_dev` trains on those passages too."""
    check_option("split", split, ("train", "dev"))

    def read(nlp: Language) -> list[Example]:
        rng = random.Random(seed)

        def size() -> int:  # a text may be a single sentence, so some windows are
            return rng.choice([1, WINDOW_WORDS // 2, WINDOW_WORDS, WINDOW_WORDS]) if split == "train" else WINDOW_WORDS

        parts: list[Iterable[Labelled]] = [
            _treebank(nlp, locate.find(f"ud_ewt/en_ewt-ud-{split}.conllu"), size, has_entities=False),
            _litbank(nlp, split, size),
        ]
        if split == "train":
            files = gum_files(locate.find("gum"), fiction=False)
            parts += [_treebank(nlp, file, size, has_entities=True) for file in files]
            parts += [_litbank(nlp, "dev", size)] if litbank_dev else []
        # Batches are made by the number of words. On dev, a Doc with words would be read for nothing.
        samples = ((sample.window.words if split == "train" else (), sample) for part in parts for sample in part)
        return [with_sample(Doc(nlp.vocab, words=list(words)), sample) for words, sample in samples]

    return read_once(read)
