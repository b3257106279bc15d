"""Finding stories that two sets share, by their sentences or by runs of words."""

import re
from collections.abc import Iterable

from ..formats.documents import Document
from ..formats.stories import Story
from ..lang.en import word_set
from ..models.fingerprints import letters_of

_SHARED_WORDS = 10
# The linker is measured on Grimm's tales, so nothing is trained on them, or on these other tellings of them.
GRIMM = word_set(
    """alleleiraugh-or-the-many-furred-creature brother-sister cinderella-or-the-little-glass-slipper fox-and-wolf
    golden-goose hans-in-luck jack-my-hedgehog jorinde-and-joringel mother-hulda mr-korbes old-sultan prudent-hans
    robber-bridegroom sleeping-beauty-in-the-wood the-death-of-the-hen the-fox-and-the-wolf the-iron-stove
    the-mouse-the-bird-and-the-sausage the-straw-the-coal-and-the-bean the-war-of-the-wolf-and-the-fox
    the-wolf-and-the-seven-little-goats three-dogs twelve-brothers"""
)


def _word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(*(words[start:] for start in range(_SHARED_WORDS))))


def apart_from(documents: Iterable[Document], held_out: Iterable[str]) -> list[Document]:
    """Those that share no ten words in a row with a held-out text. Collections of tales reprint each other."""
    taken = {run for text in held_out for run in _word_runs(text)}
    return [document for document in documents if taken.isdisjoint(_word_runs(document.text))]


def without_overlap(stories: Iterable[Story], held_out: Iterable[Story]) -> list[Story]:
    """The stories that share no context sentence with any held-out story (Wilner et al., A.4)."""
    taken = {letters_of(sentence) for story in held_out for sentence in story.parts}
    return [story for story in stories if taken.isdisjoint(map(letters_of, story.parts))]
