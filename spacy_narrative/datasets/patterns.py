"""Short labelled texts, filled in from model-written patterns. Books seldom show one contrast so plainly.

In a pattern, [a:words] is a mention of a, <a:words> is speech by a, {did} is any of those words, and {job:a} is
the same one throughout. {Job:a} is that with a capital. The characters a and b are of one sex, x and t are of the
other, and o and p are organisations.
"""

import random
import re
from collections.abc import Iterator
from typing import Any

from ..extraction.characters.gold import Gold, GoldMention, GoldSpeech
from ..formats.files import read_json
from .labelled_texts import LabelledText
from .model_labels import FOLDER

_PIECE = re.compile(r"[\[<]\w:|[\]>]|\{[\w:]+\}|[^\[\]<>{]+")


class _Filling:
    def __init__(self, source: dict[str, Any], rng: random.Random) -> None:
        self.source, self.rng, self.sexes, self.chosen = source, rng, rng.sample("mf", 2), dict[tuple[str, str], str]()

    def _words(self, key: str) -> dict[str, str]:
        return {**self.source["words"], **self.source["people"][self.sexes[key in ("x", "t")]]}

    def word(self, slot: str, key: str = "") -> str:
        if slot not in self._words(key):
            return self.word(slot.lower(), key).title()
        options = re.split(" " if slot == "name" else r"\|", self._words(key)[slot])
        if not key:
            return self.rng.choice(options)
        taken = {word for (other, _), word in self.chosen.items() if other == slot}
        return self.chosen.setdefault((slot, key), self.rng.choice([word for word in options if word not in taken]))

    def mention(self, words: str, key: str) -> str:
        if words == "title":
            return f"{self._words(key)['title']} {self.word('surname', key)}"
        return self.word("name", key) if words == "name" else self._words(key).get(words, words)


def _filled(pattern: str, filling: _Filling) -> tuple[str, Gold]:
    text, opened, mentions, speeches = "", list[tuple[str, int]](), [], []
    for piece in _PIECE.findall(pattern):
        if piece[0] in "[<":
            opened.append((piece[1], len(text)))
        elif piece == "]":
            key, start = opened.pop()
            mentions.append(GoldMention(start, len(text), key, kind="organisation" if key in "op" else "person"))
        elif piece == ">":
            key, start = opened.pop()
            speeches.append(GoldSpeech(start, len(text), key))
        else:
            if piece[0] == "{":
                piece = filling.word(*piece[1:-1].split(":"))
            elif opened:
                piece = filling.mention(piece, opened[-1][0])
            is_opening = not text or text.endswith((". ", "\n"))
            text += piece[0].upper() + piece[1:] if is_opening else piece
    return text, Gold(mentions, speeches, has_all_speeches=True)


def pattern_texts(count: int, seed: str) -> Iterator[LabelledText]:
    """So many of each pattern."""
    source, rng = read_json(FOLDER / "patterns.json"), random.Random(seed)
    for number, pattern in enumerate(source["patterns"] * count):
        yield LabelledText(f"pattern {number}", *_filled(pattern, _Filling(source, rng)))
