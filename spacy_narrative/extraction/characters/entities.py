"""An entity's profile, which grows as references join it."""

import math
from collections import Counter
from dataclasses import dataclass, field

from ...formats.cast import CastRow
from ...lang.en import people
from .names import Name
from .references import PARTS, Reference

SINGULAR = ("I", "he", "she", "it")
_FADING = (0.9, 0.985)
_SURE_SEX = 0.7


@dataclass(eq=False, slots=True)
class Entity:
    names: list[Name] = field(default_factory=list)
    titles: set[str] = field(default_factory=set)
    last_names: set[str] = field(default_factory=set)
    name_shares: dict[Name, float] = field(default_factory=dict)
    """How clearly each form is its own, where another might have had it."""
    uses: int = 0
    """Of its names, in the whole text."""
    sex: str | None = None
    """What a title, a cast or many uses of its name settle. No pronoun can go against it."""
    is_narrator: bool = False
    listed: CastRow | None = None
    is_given: bool = False
    """Whether it is another component's cluster or the subject of a correction, with no name."""
    is_struck: bool = False
    members: tuple["Entity", ...] = ()
    rows: list[int] = field(default_factory=list)
    forms: Counter[str] = field(default_factory=Counter)
    sexes: list[float] = field(default_factory=lambda: [0.01, 0.01, 0.01])
    kinds: list[float] = field(default_factory=lambda: [0.0, 0.01, 0.0, 0.0])
    numbers: list[float] = field(default_factory=lambda: [0.01, 0.01])
    """How often it is singular, and plural."""
    nouns: Counter[str] = field(default_factory=Counter)
    labels: set[str] = field(default_factory=set)
    modifiers: set[str] = field(default_factory=set)
    ties: set[tuple["Entity", str]] = field(default_factory=set)
    """Whose what it is: Ann's sister."""
    saliences: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Fading counts at its last reference: of all, quickly and slowly, and of those that show it to be present."""
    last_turn: int = -99
    last_narrated: int = -9999
    became: "Entity | None" = None
    """The entity that it turned out to be."""

    @property
    def latest(self) -> "Entity":
        return self.became.latest if self.became else self

    @property
    def is_anchored(self) -> bool:
        return bool(self.names) or self.is_narrator or self.is_given or self.listed is not None

    @property
    def is_plural(self) -> bool:
        return self.numbers[1] > self.numbers[0]

    @property
    def _likely_sex(self) -> str | None:
        male, female, _ = (belief / sum(self.sexes) for belief in self.sexes)
        return self.sex or ("m" if male > _SURE_SEX else "f" if female > _SURE_SEX else None)

    def is_other_sex(self, other: "Entity") -> bool:
        return {self._likely_sex, other._likely_sex} == {"m", "f"}

    def salience(self, row: int) -> tuple[float, float, float]:
        gap = row - self.rows[-1] if self.rows else 0
        quick, slow, present = self.saliences
        return quick * _FADING[0] ** gap, slow * (fading := _FADING[1] ** gap), present * fading

    def answers_to(self, word: str) -> bool:
        """Whether a noun is part of its name, as "the colonel" is of "Colonel Ashby"."""
        return word in self.last_names or people.SAME_TITLE.get(word, word) in self.titles

    def add_name(self, name: Name) -> None:
        self.names.append(name)
        self.titles.add(name.title)
        self.last_names.add(name.words[-1])
        self.sex = self.sex or name.titled_sex

    def add(self, row: int, ref: Reference, sexes: list[float], kinds: list[float], owner: "Entity | None") -> None:
        is_present = ref.quote < 0 or ref.form in PARTS or ref.role == "called"
        quick, slow, present = self.salience(row)
        self.saliences = quick + 1, slow + 1, present + is_present
        self.rows.append(row)
        self.forms[ref.form] += 1
        self.last_narrated = row if ref.quote < 0 else self.last_narrated
        if ref.form in ("name", "noun", "he", "she", "it", "they"):
            self.sexes = [old + new for old, new in zip(self.sexes, sexes)]
        if ref.form not in ("you", *PARTS):
            self.numbers[ref.is_plural] += 1
        if ref.form in ("name", "noun"):
            self.kinds = [old + new for old, new in zip(self.kinds, kinds)]
        if ref.form == "noun":
            self.nouns[ref.word] += 1
            self.labels.add(ref.label.lower())
            self.modifiers |= ref.modifiers
            self.ties |= {(owner, ref.word)} if owner else set()

    def absorb(self, other: "Entity", row: int) -> None:
        self.saliences = tuple(map(math.fsum, zip(self.salience(row), other.salience(row))))  # type: ignore[assignment]
        self.rows = sorted([*self.rows, *other.rows]) if self.rows[-1:] > other.rows[:1] else self.rows + other.rows
        for totals in ("sexes", "kinds", "numbers"):
            setattr(self, totals, list(map(math.fsum, zip(getattr(self, totals), getattr(other, totals)))))
        for name in other.names:
            self.add_name(name)
        self.name_shares, self.uses = self.name_shares | other.name_shares, self.uses + other.uses
        self.is_narrator |= other.is_narrator
        self.forms += other.forms
        self.nouns += other.nouns
        self.labels |= other.labels
        self.modifiers |= other.modifiers
        self.ties |= other.ties
        self.last_turn = max(self.last_turn, other.last_turn)
        self.last_narrated = max(self.last_narrated, other.last_narrated)
