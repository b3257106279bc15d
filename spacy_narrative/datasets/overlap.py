"""Finding stories that two sets share, by their sentences."""

from collections.abc import Iterable

from ..formats.stories import Story
from ..models.fingerprints import letters_of


def without_overlap(stories: Iterable[Story], held_out: Iterable[Story]) -> list[Story]:
    """The stories that share no context sentence with any held-out story (Wilner et al., A.4)."""
    taken = {letters_of(sentence) for story in held_out for sentence in story.parts}
    return [story for story in stories if taken.isdisjoint(map(letters_of, story.parts))]
