"""Wrong next sentences, with the flaws that generated stories have. Each maker gives None where it does not apply."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Callable, Sequence

from ..formats.stories import Story
from ..lang.en.first_names import FIRST_NAMES
from .opposites import opposite_endings

Maker = Callable[[list[str], str], str | None]
_OTHER_SEX = {"he": "she", "she": "he", "his": "her", "him": "her", "himself": "herself", "herself": "himself"}
_NOUN = re.compile(r"\b(?:the|a|his|her|their|my|some) ([a-z]{3,})(?=[.,!]| (?:to|and|in|on|at|for|with|was|of)\b)")
_AUXILIARY = re.compile(r"\b(was|were|is|could|would)( not|n't)?\b")


def _names(text: str) -> list[str]:
    return [word for word in re.findall(r"\b[A-Z][a-z]+", text) if word.lower() in FIRST_NAMES]


def _as_sentence(words: Sequence[str]) -> str:
    text = " ".join(words).rstrip(".!?,")
    return f"{text[:1].upper()}{text[1:]}."


class Flaws:
    def __init__(self, stories: Sequence[Story], rng: random.Random) -> None:
        self.rng, self.sentences = rng, [text for story in stories for text in (*story.parts[1:], story.endings[0])]
        self.by_noun: dict[str, list[str]] = defaultdict(list)
        for sentence in self.sentences:
            for noun in _NOUN.findall(sentence):
                self.by_noun[noun].append(sentence)
        self.shares: dict[Maker, float] = {
            **{self.repeat: 2, self.patchwork: 2, self.copy: 0.4, self.loop: 0.8, self.gibberish: 1.2},
            **{self.off_topic: 1.5, self.same_topic: 2.5, self.opposite: 3, self.other_person: 1.5, self.other_noun: 3},
        }

    def __call__(self, context: list[str], right: str, makers: Sequence[Maker] = ()) -> str:
        makers = makers or list(self.shares)
        while True:
            [maker] = self.rng.choices(makers, [self.shares[maker] for maker in makers])
            if (wrong := maker(context, right)) not in (None, right) and any(map(str.isalnum, str(wrong))):
                return str(wrong)

    def harmless(self, context: list[str], right: str) -> str:
        """One that contradicts nothing."""
        return self(context, right, [self.repeat, self.loop, self.gibberish, self.off_topic, self.same_topic])

    def repeat(self, context: list[str], right: str) -> str:
        """As it stood, or with a pronoun for its name."""
        sentence = self.rng.choice(context)
        first, _, rest = sentence.partition(" ")
        pronoun = {"m": "He", "f": "She"}.get(FIRST_NAMES.get(first.lower()) or "")
        return f"{pronoun} {rest}" if pronoun and self.rng.random() < 0.6 else sentence

    def patchwork(self, context: list[str], right: str) -> str | None:
        """Its own beginning, and then the end of an earlier sentence, from a word that they share."""
        words, other = right.split(), self.rng.choice(context).split()
        joints = [(i, j) for i, a in enumerate(words) for j, b in enumerate(other[:-2]) if a == b and i]
        if not joints:
            return None
        i, j = self.rng.choice(joints)
        return " ".join(words[:i] + other[j:])

    def copy(self, context: list[str], right: str) -> str:
        return " ".join(context)

    def loop(self, context: list[str], right: str) -> str:
        words, times = right.rstrip(".!?").split(), self.rng.randint(1, 3)
        if self.rng.random() < 0.5:
            return " ".join([right] * (times + 1))
        return _as_sentence(words + [*["and"] * self.rng.randrange(2), *words[-self.rng.randint(1, 4) :]] * times)

    def gibberish(self, context: list[str], right: str) -> str:
        draw, words = self.rng.random(), right.rstrip(".!?").split()
        if draw < 0.3:
            words = ["".join(self.rng.choices(string.ascii_lowercase, k=len(word))) for word in words[:5]]
        elif draw < 0.6:
            words = [self.rng.choice(self.rng.choice(self.sentences).split()).strip(".") for _ in words]
        return _as_sentence(self.rng.sample(words, len(words)))

    def recast(self, sentence: str, context: list[str]) -> str:
        """Another story's sentence, with this one's hero."""
        theirs, ours = _names(sentence), _names(" ".join(context))
        return sentence.replace(theirs[0], ours[0]) if theirs and ours else sentence

    def off_topic(self, context: list[str], right: str) -> str:
        sentence = self.rng.choice(self.sentences)
        return self.recast(sentence, context) if self.rng.random() < 0.6 else sentence

    def same_topic(self, context: list[str], right: str) -> str | None:
        nouns = [noun for noun in _NOUN.findall(" ".join(context)) if len(self.by_noun[noun]) > 5]
        return self.recast(self.rng.choice(self.by_noun[self.rng.choice(nouns)]), context) if nouns else None

    def opposite(self, context: list[str], right: str) -> str | None:
        """Of the right sentence, or of what the story has said."""
        sentence = right if self.rng.random() < 0.6 else self.repeat(context, right)
        for story in opposite_endings([Story(0, context, [sentence], 0)], 1, balanced=False):
            return story.endings[story.label == 0]
        if sentence == right or not _AUXILIARY.search(sentence):  # a denial of the right one may be as good
            return None
        return _AUXILIARY.sub(lambda found: found[1] + " not" * (not found[2]), sentence, count=1)

    def other_person(self, context: list[str], right: str) -> str | None:
        cast, named = list(dict.fromkeys(_names(" ".join(context)))), _names(right)
        if named and named[0] in cast:
            others = [name for name in cast if name != named[0]] or _names(self.rng.choice(self.sentences))
            return right.replace(named[0], others[0]) if others else None
        present = set(re.findall(r"\w+", " ".join(context).lower()))
        if len(cast) > 1 or not ({"he", "his"}.isdisjoint(present) ^ {"she", "her"}.isdisjoint(present)):
            return None
        return _as_sentence([_OTHER_SEX.get(word.lower(), word) for word in right.split()])

    def other_noun(self, context: list[str], right: str) -> str | None:
        source = " ".join(context) if self.rng.random() < 0.4 else self.rng.choice(self.sentences)
        found, nouns = list(_NOUN.finditer(right)), _NOUN.findall(source)
        if not found or not nouns:
            return None
        start, end = self.rng.choice(found).span(1)
        return right[:start] + self.rng.choice(nouns) + right[end:]

    def choice(self, story: Story) -> Story:
        """Some of a story's opening, with its true next sentence and two flawed ones."""
        sentences = [*story.parts, story.endings[0]]
        if self.rng.random() < 0.1:  # a sentence that comes too late
            context, endings = [sentences[0], *sentences[2:4]], [sentences[4], sentences[1]]
        else:
            *context, right = sentences[: self.rng.choice([2, 3, 3, 4, 4, 5, 5])]
            endings = list(dict.fromkeys([right, self(context, right), self(context, right)]))
        return Story(story.id, context, endings, 0)
