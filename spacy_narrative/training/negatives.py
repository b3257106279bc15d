"""Wrong endings for ROCStories, which has only right ones (Mihaylov and Frank, section 2)."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..errors import InputError, check_option
from ..formats.stories import Story

METHODS = ("random", "coherent", "random_coherent")
_NEAREST = 500


def nearest_endings(contexts: Sequence[set[str]], endings: Sequence[set[str]], count: int) -> Iterator[list[int]]:
    """For each context, the endings that share most words with it, and then others to make up the count."""
    with_word = defaultdict(list)
    for position, words in enumerate(endings):
        for word in words:
            with_word[word].append(position)
    for number, words in enumerate(contexts):
        shared = Counter(position for word in sorted(words) for position in with_word[word])
        # Ties go round from the story's number place, so that the same few endings do not win them all.
        ranked = sorted(shared, key=lambda position: (-shared[position], (position - number) % len(endings)))[:count]
        rest = (position for position in range(len(endings)) if position not in shared)
        yield ranked + [position for position, _ in zip(rest, range(count - len(ranked)))]


def add_wrong_endings(
    stories: Sequence[Story],
    pool: Sequence[str],
    method: str,
    count: int,
    words: tuple[Sequence[set[str]], Sequence[set[str]]] = ((), ()),
) -> list[Story]:
    """`count` two-ending stories for each story, whose wrong endings come from the pool.

    The coherent methods need `words`: the noun and pronoun lemmas of each context and of each ending in the pool.
    """
    check_option("method", method, METHODS)
    if len(set(pool)) <= count:
        raise InputError(f"{count} wrong endings a story need more than {len(set(pool))} stories to draw from.")
    rng, made = random.Random(0), []
    nearest = nearest_endings(*words, _NEAREST)
    for story in stories:
        right = story.endings[story.label or 0]
        if method == "random":
            options = rng.sample(range(len(pool)), min(len(pool), 2 * count + 10))
        elif method == "coherent":
            options = next(nearest)
        else:
            options = rng.sample(close := next(nearest), len(close))
        for wrong in list(dict.fromkeys(pool[i] for i in options if pool[i] != right))[:count]:
            label = rng.randrange(2)
            made.append(replace(story, endings=[wrong, right] if label else [right, wrong], label=label))
    return made
