"""Who tells each chapter: one narrator throughout, unless the text shows that a chapter is another's."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from scipy.special import expit

from ...lang.en.references import AROUND_NARRATORS
from .aliases import Bearer
from .evidence import Evidence

_NARRATED_SHARE, _CALLED_BELIEF, _CLAIM = 0.1, 0.3, 3


@dataclass
class _Signs:
    """Of how a stretch of text uses someone's name."""

    uses: int = 0
    narrated: int = 0
    calls: int = 0
    belief: float = 0.0
    """That the narrator is the one who is called, summed over the calls."""
    claims: int = 0
    """As in "My name is Ann", or the signature of a letter."""

    def __add__(self, other: "_Signs") -> "_Signs":
        return _Signs(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values())))

    @property
    def is_third_person(self) -> bool:
        return self.narrated > _NARRATED_SHARE * self.uses

    @property
    def score(self) -> float:
        """The narrator is whom others call by a name that the narration does not use, or who claims one."""
        is_fit = not self.is_third_person and (self.claims or self.belief > _CALLED_BELIEF * self.calls)
        return self.belief + _CLAIM * self.claims if is_fit else 0.0


def _is_personal(bearer: Bearer) -> bool:
    """As a lone word at the end of a chapter, which may be the next part's title, is not."""
    return any(form.title or form.words[1:] or form.gender for form in bearer.forms)


def _signs(evidence: Evidence, bearers: Iterable[Bearer], told: Collection[int]) -> dict[int, dict[Bearer, _Signs]]:
    """By chapter. `told` has the rows of the narrators' "I"."""
    references, reach = evidence.references, evidence.sames.shape[1]
    own = {references[i].head for i in told}
    own |= {ref.head for ref in references if ref.word == "name" and ref.possessor in own}
    last_names = {ref.chapter: ref for ref in references}
    signs: dict[int, dict[Bearer, _Signs]] = defaultdict(lambda: defaultdict(_Signs))
    for bearer in bearers:
        for i in bearer.rows:
            ref = references[i]
            is_alone = ref.quote < 0 and ref.subject < 0 and ref.role != "oblique"
            is_signature = is_alone and ref is last_names[ref.chapter] and _is_personal(bearer)
            is_claim = ref.partner in own or ref.gives_own_name or is_signature
            near = [j for j in range(i - reach, i + reach + 1) if j in told] if ref.role == "called" else []
            belief = float(expit([evidence.sames[max(i, j), abs(i - j) - 1] for j in near]).mean()) if near else 0.0
            is_narrated = ref.quote < 0 and ref.role != "called" and not is_claim
            signs[ref.chapter][bearer] += _Signs(1, is_narrated, ref.role == "called", belief, is_claim)
    return signs


def _names_of_one(signs: Iterable[dict[Bearer, _Signs]]) -> list[Bearer]:
    """The likeliest name of whoever tells all these chapters, and then their others."""
    totals: dict[Bearer, _Signs] = defaultdict(_Signs)
    for of_chapter in signs:
        for bearer, sign in of_chapter.items():
            totals[bearer] += sign
    scores = Counter({bearer: sign.score for bearer, sign in totals.items() if sign.score}).most_common()
    least, sex = (max(_CLAIM, 0.2 * scores[0][1]), scores[0][0].sex) if scores else (0, None)
    return [one for i, (one, score) in enumerate(scores) if not i or (score > least and one.sex in (None, sex))]


def _heading_bearer(heading: Iterable[str], bearers: Iterable[Bearer]) -> Bearer | None:
    """Whose name is all that a heading says, as in "Chapter 2: Marcus"."""
    words = {word for word in heading if word not in AROUND_NARRATORS}
    named = (one for one in bearers if words and any(words <= {form.title, *form.words} for form in one.forms))
    return max(named, key=lambda bearer: bearer.count, default=None)


def find_narrators(evidence: Evidence, bearers: list[Bearer]) -> dict[int, tuple[Bearer, ...]]:
    """For each chapter that has an "I", the names of its narrator, who may have none."""
    told = {i: ref.chapter for i, ref in enumerate(evidence.references) if ref.is_narrator}
    if not told:
        return {}
    chapters, signs = sorted(set(told.values())), _signs(evidence, bearers, told)
    main = tuple(_names_of_one(signs.values()))
    headed = {
        chapter: bearer
        for chapter in chapters
        if (bearer := _heading_bearer(evidence.headings[chapter], bearers))
        and not signs[chapter][bearer].is_third_person
    }
    is_by_headings = len(set(headed.values())) > 1 and 2 * len(headed) > len(chapters)
    narrators: dict[int, tuple[Bearer, ...]] = {}
    last: dict[tuple[str, ...], tuple[Bearer, ...]] = {}
    for chapter in chapters:
        here, series = signs[chapter], evidence.headings[chapter][:1]  # letters may be one's, and chapters another's
        narrator = last.get(series, main)
        of_main, local = sum((here[one] for one in main), _Signs()), _names_of_one([here])[:1]
        if is_by_headings and chapter in headed:
            narrator = (headed[chapter],)
        elif of_main.score:
            narrator = main
        elif local and (here[local[0]].claims or (here[local[0]].score > 1 and (of_main.narrated > 1 or not main))):
            narrator = (local[0],)
        elif narrator != main and any(here[one].is_third_person for one in narrator):
            narrator = main
        narrators[chapter] = last[series] = main if {*narrator} <= {*main} else narrator
    return narrators
