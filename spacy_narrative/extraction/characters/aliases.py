"""Which names are one character's: "Elizabeth Bennet", "Miss Eliza" and "Lizzy", but not "Mrs. Bennet"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import combinations, groupby, product

import numpy
from scipy.special import expit

from ...lang.en import people
from ...lang.en.first_names import FIRST_NAMES
from .evidence import Evidence
from .names import Name, familiar_forms
from .selection import ORGANISATION

_SURE_SEX, _VOTE, _DOUBT, _HIGH_AFFINITY = 0.75, 4, 0.6, 0.5
_OFTEN_NARRATED, _RIVAL_SHARE = 25, 0.3


@dataclass(eq=False)
class Bearer:
    """Whoever bears some forms of a name."""

    forms: list[Name]
    count: int
    sexes: numpy.ndarray
    """Summed over its uses."""
    is_organisation: bool
    titled_sex: str | None = None
    """What a title or a cast settles."""
    rows: list[int] = field(default_factory=list)
    shares: dict[Name, float] = field(default_factory=dict)
    """For each form that others might have had, this one's share of the scores."""

    @property
    def sex(self) -> str | None:
        male, female, _ = self.sexes / self.sexes.sum()
        return self.titled_sex or ("m" if male > _SURE_SEX else "f" if female > _SURE_SEX else None)

    @property
    def titles(self) -> set[str]:
        return {form.title for form in self.forms} - {""}

    @property
    def full_names(self) -> list[tuple[str, ...]]:
        return [form.words for form in self.forms if len(form.words) > 1]


def titles_agree(first: Iterable[str], second: Iterable[str]) -> bool:
    """ "Dr. Grey" may be "Mr. Grey", but "Miss Grey" is not "Mrs. Grey", nor "Sir John" "Mr. John"."""

    def agree(a: str, b: str) -> bool:
        sexes = {people.TITLES[a], people.TITLES[b]}
        is_same_state = any({a, b} <= alike for alike in people.ALIKE_TITLES)
        return (
            a == b or (None in sexes and "f" not in sexes) or is_same_state or not {a, b}.isdisjoint(people.KIN_TITLES)
        )

    return all(agree(a, b) for a, b in product(first, second))


def _is_within(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    remaining = iter(full if short[0] in (full[0], full[0][0]) or full[0] not in FIRST_NAMES else ())
    is_ordered = all(any(word == part or word == part[0] for part in remaining) for word in short)
    return is_ordered or (short[-1] == full[-1] and short[0] in familiar_forms(full[0]))


def _pronoun_votes(evidence: Evidence) -> numpy.ndarray:
    """(references, sexes): how many "he" and "she" the pair scorer gives to each."""
    votes = numpy.zeros_like(evidence.sexes)
    for i, ref in enumerate(evidence.references):
        if ref.form in ("he", "she"):
            earlier = votes[:i][::-1][: evidence.sames.shape[1]]
            earlier[:, int(ref.form == "she")] += evidence.antecedents[i, 1 : len(earlier) + 1]
    return votes


class _Grouping:
    def __init__(self, evidence: Evidence) -> None:
        named = [(i, ref) for i, ref in enumerate(evidence.references) if ref.name and ref.name.words]
        rows: dict[Name, list[int]] = defaultdict(list)
        self.together, self.near, self.alike = Counter[object](), Counter[object](), defaultdict[object, float](float)
        for place, (i, ref) in enumerate(named):
            assert ref.name
            rows[ref.name].append(i)
            for j, other in named[max(0, place - 12) : place]:
                if i - j <= evidence.sames.shape[1] and other.name != ref.name:
                    self.near[pair := frozenset((ref.name, other.name))] += 1
                    self.alike[pair] += float(expit(evidence.sames[i, i - j - 1]))
        for _, clause in groupby((ref for _, ref in named), key=lambda ref: (ref.sentence, ref.quote)):
            forms = {ref.name for ref in clause if ref.partner < 0 and ref.role != "called"}
            self.together.update(map(frozenset, combinations(forms, 2) if len(forms) < 12 else ()))
        self.narrated = Counter(ref.name for _, ref in named if ref.quote < 0)
        votes = _pronoun_votes(evidence)
        self.of: dict[Name, Bearer] = {}
        self.by_word: dict[str, list[Name]] = defaultdict(list)
        for form, form_rows in sorted(rows.items(), key=lambda entry: -len(entry[1])):
            is_organisation = bool(evidence.kinds[form_rows].mean(axis=0)[1:].argmax() + 1 == ORGANISATION)
            sexes, sex = evidence.sexes[form_rows].sum(axis=0) + _VOTE * votes[form_rows].sum(axis=0), form.titled_sex
            sexes[:2] += _DOUBT * len(form_rows) ** 0.5 * (form.gender is None)
            self.of[form] = Bearer([form], len(form_rows), sexes, is_organisation, sex, form_rows)
            for word in {*form.words, form.title, "".join(word[0] for word in form.words).upper()}:
                self.by_word[word].append(form)

    def _pairs(self, first: Bearer, second: Bearer) -> list[frozenset[Name]]:
        return list(map(frozenset, product(first.forms, second.forms)))

    def nearness(self, first: Bearer, second: Bearer) -> int:
        return sum(self.near[pair] for pair in self._pairs(first, second))

    def affinity(self, first: Bearer, second: Bearer) -> float:
        """The pair scorer's mean belief that they corefer where they stand near each other."""
        alike = sum(self.alike.get(pair, 0.0) for pair in self._pairs(first, second))
        return alike / (self.nearness(first, second) + 3)

    def _are_rivals(self, first: Bearer, second: Bearer) -> bool:
        """A narrator keeps to one form, so a frequent "Tom" and a frequent "Mr. Gradgrind" are son and father."""
        givens = {words[0] for words in first.full_names}
        given = sum(self.narrated[form] for form in first.forms if not form.title and {form.words[-1]} <= givens)
        titled = sum(self.narrated[form] for form in second.forms if form.title and form.words[-1] not in givens)
        return min(given, titled) >= max(_OFTEN_NARRATED, _RIVAL_SHARE * max(given, titled))

    def _are_ends_of_one_name(self, first: Bearer, second: Bearer) -> bool:
        """Whether all that has shared a sentence is as "Walter" and "Finch" are, beside a "Walter Finch"."""
        ends = {frozenset(Name("", (words[end],)) for end in (0, -1)) for words in second.full_names}
        return all(pair in ends for pair in self._pairs(first, second) if self.together[pair])

    def _titles_fit(self, first: Bearer, second: Bearer) -> bool:
        """The text decides for a title of no sex: its pronouns for "Dr." and "Miss", and its links for two ranks."""
        ranks = [{title for title in one.titles if people.TITLES[title] is None} for one in (first, second)]
        if all(ranks) and ranks[0].isdisjoint(ranks[1]) and (near := self.nearness(first, second)):
            return self.affinity(first, second) * (near + 3) / near > _HIGH_AFFINITY
        if first.sex == second.sex == "f":
            return titles_agree(first.titles - ranks[0], second.titles - ranks[1])
        return titles_agree(first.titles, second.titles)

    def may_join(self, first: Bearer, second: Bearer) -> bool:
        """One person is seldom called by two names in a sentence."""
        together, rarer = (
            sum(self.together[pair] for pair in self._pairs(first, second)),
            min(first.count, second.count),
        )
        is_short_text = first.count + second.count < 10 and not self._are_ends_of_one_name(first, second)
        are_apart = together > 0.04 * rarer and (together > 1 or is_short_text)
        are_apart |= self._are_rivals(first, second) or self._are_rivals(second, first)
        sexes_agree = None in (first.sex, second.sex) or first.sex == second.sex
        return first is not second and sexes_agree and not are_apart and self._titles_fit(first, second)

    def bearers(self, word: str, fits: Callable[[Name], bool] = lambda form: True) -> list[Bearer]:
        return list(dict.fromkeys(self.of[form] for form in self.by_word.get(word, [])[:50] if fits(form)))

    def join(self, form: Name, options: Iterable[Bearer], *, if_sole: bool = False) -> bool:
        """Give the form's bearer to the likeliest of these that it may be."""
        bearer = self.of[form]
        fitting = [other for other in options if self.may_join(bearer, other)]
        if not fitting or (if_sole and len(fitting) > 1):
            return False
        scores = {other: (self.affinity(bearer, other) + 0.02) * other.count**0.5 for other in fitting}
        best = max(scores, key=scores.__getitem__)
        best.shares |= {one: bearer.shares.get(one, 1) * scores[best] / sum(scores.values()) for one in bearer.forms}
        best.forms += bearer.forms
        best.rows += bearer.rows
        best.count, best.sexes = best.count + bearer.count, best.sexes + bearer.sexes
        best.titled_sex = best.titled_sex or bearer.titled_sex
        self.of.update(dict.fromkeys(bearer.forms, best))
        return True

    def full_name(self, form: Name) -> None:
        def is_fuller(other: Name) -> bool:
            return len(other.words) >= len(form.words) and _is_within(form.words, other.words)

        self.join(form, self.bearers(form.words[-1], is_fuller))

    def given_name(self, form: Name) -> None:
        [word] = form.words
        is_surname = self.bearers(word, lambda other: other.words[1:][-1:] == (word,))
        if not form.title or (form.title in people.TITLES_BEFORE_GIVEN_NAMES and not is_surname):
            options = self.bearers(word, lambda other: other.words[0] == word and len(other.words) > 1)
            surnamed = sum(bearer.count for bearer in self.bearers(word, lambda other: other.words[-1] == word))
            is_mostly_surname = surnamed - self.of[form].count > 3 * sum(bearer.count for bearer in options)
            if form.title or not is_mostly_surname:
                self.join(
                    form,
                    [bearer for bearer in options if form.title or "mrs" not in bearer.titles or bearer.sex == "f"],
                )

    def titled_name(self, form: Name) -> None:
        [word] = form.words
        family = self.bearers(word, lambda other: other.words[-1] == word and len(other.words) > 1)
        if self.join(form, [bearer for bearer in family if form.title in bearer.titles]):
            return
        titles = {other.title for other in self.by_word[word] if other.words[-1] == word}
        if form.title in people.MARRIED_TITLES and not titles.isdisjoint(people.UNMARRIED_TITLES):
            return
        if not self.join(form, family, if_sole=form.title in people.MARRIED_TITLES) and not family:
            self.join(form, self.bearers(word, lambda other: other.words == form.words and bool(other.title)))

    def bare_name(self, form: Name) -> None:
        """A bare surname is a man's, as in older prose, unless the pronouns say otherwise."""
        [word] = form.words
        options = self.bearers(word, lambda other: other.words[-1] == word)
        men = [bearer for bearer in options if bearer.sex == "m"]
        if not (self.join(form, men) or self.join(form, options) or self.join(form, self.bearers(word))):
            self.join(form, self.bearers(word.upper()) if len(word) > 1 else [], if_sole=True)

    def nickname(self, form: Name) -> None:
        bearer, [word] = self.of[form], form.words
        options = [
            other
            for familiar in sorted(familiar_forms(word))
            for other in self.bearers(familiar, lambda name: name.words[0] == familiar and not name.title)  # noqa: B023
            if self.nearness(bearer, other) >= 0.3 * min(bearer.count, other.count)
        ]
        self.join(form, options)

    def stranger(self, form: Name) -> None:
        """Names with no word in common, which the pair scorer takes for one person's again and again."""
        bearer = self.of[form]
        others = dict.fromkeys(other for other in self.of.values() if other.count > bearer.count)
        self.join(form, [other for other in others if self.affinity(bearer, other) > _HIGH_AFFINITY], if_sole=True)


def find_bearers(evidence: Evidence) -> dict[Name, Bearer]:
    """Fuller forms are settled first, and of those the commoner."""
    grouping = _Grouping(evidence)
    of = grouping.of
    singles = [form for form in of if len(form.words) == 1]
    for form in sorted(of.keys() - set(singles), key=lambda form: (-len(form.words), -of[form].count, form)):
        grouping.full_name(form)
    steps = (
        (grouping.given_name, singles),
        (grouping.titled_name, [form for form in singles if form.title]),
        (grouping.bare_name, [form for form in singles if not form.title]),
    )
    for step, forms in steps:
        for form in forms:
            if of[form].forms[0] == form and not of[form].full_names:
                step(form)
    for form in singles:
        if not of[form].full_names and not form.title and not of[form].is_organisation:
            grouping.nickname(form)
    for form in singles[:300]:
        if not of[form].full_names and of[form].count > 4:
            grouping.stranger(form)
    return of
