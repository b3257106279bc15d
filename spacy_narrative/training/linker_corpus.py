"""The lessons of the character linker's three parts, for `spacy train`."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from tqdm import tqdm

from ..datasets.character_corpora import labelled_texts
from ..errors import check_option
from ..extraction.characters.labelling import label
from ..extraction.characters.references import find_references
from ..formats.cast import Cast
from ..models.linker import RUN, ChoiceLesson, Inputs, Lesson, LinkerModel, MentionLesson
from ..pipeline.linker_lessons import Taught, choice_lesson, mention_lesson, pair_inputs, pair_lessons
from ..pipeline.prepared import PreparedDoc
from ..pipeline.reader_pass import ReaderPass
from ..pipeline.stock import pipes_made_by
from .read_corpus import CACHE, ReadCorpus
from .story_reader import Reader

PARTS = ("mentions", "pairs", "choices")
_LESSON_SIZE = 32
# A novel has many more labels than a passage, and of fewer kinds. These are the shares of its own that a round takes.
_NOVEL_MENTIONS, _NOVEL_PAIRS, _NOVEL_CHOICES = 0.12, 0.5, 0.4
_NOVEL_REFERENCES, _GAP_SHARE = 5000, 0.15


def _taught(model: LinkerModel, split: str, cache: Path) -> Iterator[Taught]:
    read = ReadCorpus(model.reader, cache)
    for labelled in tqdm(labelled_texts(split), desc=f"Reading {split}", unit=" texts", mininterval=10):
        text, states = read(labelled)
        scene = find_references(text)
        inputs = Inputs.of(scene.references, scene, states)
        yield Taught(scene, inputs, label(scene, text, labelled.gold), labelled.gold.has_all_mentions)


def _share(text: Taught, of_novel: float, of_gap: float = 1.0) -> float:
    return of_novel if len(text.scene.references) > _NOVEL_REFERENCES else 1.0 if text.has_all_mentions else of_gap


def _drawn(size: int, share: float, rng: random.Random) -> Iterator[numpy.ndarray]:
    rows = numpy.array(rng.sample(range(size), round(size * share)), int)
    return (rows[start : start + _LESSON_SIZE] for start in range(0, len(rows), _LESSON_SIZE))


def _mentions(model: LinkerModel, texts: Iterable[Taught], rng: random.Random) -> Iterator[list[Lesson]]:
    wholes = [(mention_lesson(text), _share(text, _NOVEL_MENTIONS)) for text in texts]
    while True:
        yield [
            MentionLesson(whole.inputs, whole.rows[rows], whole.labels)
            for whole, share in wholes
            for rows in _drawn(len(whole.rows), share, rng)
        ]


def _pairs(model: LinkerModel, texts: Iterable[Taught], rng: random.Random) -> Iterator[list[Lesson]]:
    wholes = [(pair_inputs(model, text), _share(text, _NOVEL_PAIRS, _GAP_SHARE)) for text in texts]
    while True:
        yield [
            own for whole, share in wholes for own in pair_lessons(*whole, rng.randrange(RUN)) if rng.random() < share
        ]


def _choices(model: LinkerModel, texts: Iterable[Taught], rng: random.Random) -> Iterator[list[Lesson]]:
    """Each round resolves the texts anew, with the chooser as it then is, and goes over those choices thrice."""
    weighed = [(text, *model.weigh(text.scene, text.inputs.states, Cast())) for text in texts]
    while True:
        lessons: list[Lesson] = []
        for text, evidence, rows in weighed:
            options, truth = choice_lesson(model, evidence, text.labels.entities[rows], text.has_all_mentions)
            draws = (own for _ in range(3) for own in _drawn(len(truth), _share(text, _NOVEL_CHOICES), rng))
            lessons += [ChoiceLesson(options[own], truth[own]) for own in draws]
        yield lessons


@registry.readers("spacy_narrative.LinkerLessons.v1")
def create_lesson_reader(part: str, seed: int = 0, cache: str = CACHE) -> Reader:
    """Lessons without end for one part of the linker: "mentions", "pairs" or "choices", to be trained in that order."""
    check_option("part", part, PARTS)
    splits = {"mentions": ("train", "held-out"), "pairs": ("train",), "choices": ("held-out",)}[part]
    rounds_of = {"mentions": _mentions, "pairs": _pairs, "choices": _choices}[part]

    def read(nlp: Language) -> Iterator[Example]:
        [linker] = pipes_made_by(nlp, "character_linker")
        rng, blank = random.Random(seed), Doc(nlp.vocab, words=["lesson"])
        texts = (text for split in splits for text in _taught(linker.ready(), split, Path(cache)))
        for lessons in rounds_of(linker.ready(), texts, rng):
            rng.shuffle(lessons)
            yield from (Example(PreparedDoc(blank, lesson), blank) for lesson in lessons)

    return read


@registry.readers("spacy_narrative.LinkerDev.v1")
def create_dev_reader(cache: str = CACHE) -> Reader:
    """The tales that serve to choose settings, as the reader has read them."""

    def read(nlp: Language) -> Iterator[Example]:
        [linker] = pipes_made_by(nlp, "character_linker")
        corpus = ReadCorpus(linker.built.reader, Path(cache))
        for labelled in labelled_texts("dev"):
            text, states = corpus(labelled)
            yield Example(PreparedDoc(text.source, ReaderPass(text.doc, states)), labelled.reference(nlp))

    return read
