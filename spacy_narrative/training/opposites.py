"""Wrong endings that say the opposite of the right one, as often for the worse as for the better."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ..formats.stories import Story

_PAIRS = """happy/sad happy/upset glad/sorry excited/disappointed thrilled/devastated delighted/horrified
pleased/annoyed proud/ashamed proud/embarrassed relieved/worried calm/angry grateful/furious calm/scared
confident/nervous satisfied/frustrated happily/sadly loved/hated liked/disliked enjoyed/regretted won/lost
passed/failed accepted/rejected agreed/refused hired/fired laughed/cried smiled/frowned cheered/booed
remembered/forgot great/terrible good/bad wonderful/awful amazing/horrible delicious/disgusting best/worst
better/worse perfect/ruined fixed/broken well/badly easy/hard fun/boring always/never early/late able/unable
lived/died healthy/sick praised/scolded luckily/unfortunately success/failure everyone/nobody"""
_GOOD_TO_BAD = [tuple(pair.split("/")) for pair in _PAIRS.split()]
_OPPOSITES = {
    **{good: (bad, True) for good, bad in reversed(_GOOD_TO_BAD)},
    **{bad: (good, False) for good, bad in _GOOD_TO_BAD},
}


def opposite_endings(stories: Iterable[Story], count: int, *, balanced: bool = True) -> list[Story]:
    """Up to `count` stories whose ending has exactly one word with an opposite, which the wrong ending has.

    Words take turns. With `balanced`, good and bad outcomes alternate, so that an ending alone tells nothing.
    """
    rng = random.Random(0)
    by_word: dict[str, list[Story]] = defaultdict(list)
    for story in stories:
        right = story.endings[story.label or 0]
        found = [match for match in re.finditer(r"[A-Za-z]+", right) if match[0].lower() in _OPPOSITES]
        if len(found) == 1:
            [match] = found
            opposite = _OPPOSITES[match[0].lower()][0]
            opposite = opposite.capitalize() if match[0].istitle() else opposite
            before = re.sub(r"\b([Aa])n? $", r"\1n " if opposite[0] in "aeiou" else r"\1 ", right[: match.start()])
            wrong, label = before + opposite + right[match.end() :], rng.randrange(2)
            endings = [wrong, right] if label else [right, wrong]
            by_word[match[0].lower()].append(replace(story, endings=endings, label=label))
    sides = [
        sorted(
            (
                (turn, word, story)
                for word, alike in by_word.items()
                if _OPPOSITES[word][1] is good
                for turn, story in enumerate(alike)
            ),
            key=lambda entry: entry[:2],
        )
        for good in (True, False)
    ]
    return [story for group in (zip(*sides) if balanced else sides) for _, _, story in group][:count]
