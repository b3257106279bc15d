"""Questions for a person about who is who: those that are most worth their time, or a random sample."""

import heapq
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from spacy.tokens import Doc

from ..annotations import storage
from ..annotations.records import MENTION as MENTIONS
from ..annotations.records import QUOTE, MentionRecord, QuoteRecord
from ..annotations.roster import roster_of
from ..errors import InputError, check_option
from ..formats.corrections import MENTION, SPEAKER
from .questions import Question, Sampling

# Chosen on the dev novels.
_WEIGHTS = {SPEAKER: 1.0, MENTION: 0.05}
_NAMESAKE_DOUBT, _STRANGER_DOUBT = 0.05, 0.4
"""From which a merge is asked about, where the two share a name and where they do not."""
_FOLLOWING, _LEAST_SHARE = 0.7, 0.1
"""The share of its dependants that follow a correction, at each step down."""


@dataclass(eq=False, slots=True)
class _Decision:
    doc: Doc
    kind: str
    at: int
    record: MentionRecord | QuoteRecord
    error: float
    """The chance that it is wrong, and that no question so far will mend it."""
    dependants: list["_Decision"] = field(default_factory=list)

    def question(self, affects: int, *, everywhere: bool = False, sampling: Sampling | None = None) -> Question:
        return Question(self.doc, self.kind, self.at, self.record, affects, everywhere, sampling)


def _decisions(doc: Doc) -> list[_Decision]:
    found = [(MENTION, *placed) for placed in storage.find(doc, MENTIONS)]
    found += [(SPEAKER, *placed) for placed in storage.find(doc, QUOTE)]  # type: ignore[misc]
    if any("confidence" not in record for _, _, record in found):
        raise InputError('A review needs confidences, which this Doc lacks. Run the default "linker" on it.')
    decisions = {(kind, at): _Decision(doc, kind, at, record, 1 - record["confidence"]) for kind, at, record in found}
    for decision in decisions.values():
        kind, step = decision.record.get("basis", ("", 0))
        if basis := decisions.get((kind, decision.at + step)):
            basis.dependants.append(decision)
    return list(decisions.values())


def _hanging_on(roots: list[_Decision], following: float) -> dict[_Decision, float]:
    """Each with the chance that it follows if they are corrected."""
    shares, level, share = dict[_Decision, float](), roots, 1.0
    while level and share >= _LEAST_SHARE:
        shares |= dict.fromkeys(level, share)
        level = [one for above in level for one in above.dependants if one not in shares and one.error > 0]
        share *= following
    return shares


@dataclass(eq=False)
class _Candidate:
    roots: list[_Decision]
    everywhere: bool = False
    ambiguity: float = 0.0
    """The chance that a name is another's. Few such names are labelled, so the confidences make too little of it."""

    @property
    def doubt(self) -> float:
        """What is common to most uses of a name is doubt about the name."""
        return max(self.ambiguity, sorted(root.error for root in self.roots)[len(self.roots) // 4])

    def mended(self) -> dict[_Decision, float]:
        """How much of each decision's error an answer is expected to remove."""
        doubt, shares = self.doubt, _hanging_on(self.roots, 1 if self.everywhere else _FOLLOWING)
        return {one: share * min(doubt, max(one.error, self.ambiguity)) for one, share in shares.items()}


def _merges(doc: Doc, decisions: list[_Decision]) -> Iterator[_Candidate]:
    """Each form of a name, and each unnamed character, that may be someone who is mentioned more."""
    roster, uses = roster_of(doc), defaultdict(list)
    for decision in decisions:
        if decision.kind == MENTION and decision.error > 0:
            record: MentionRecord = decision.record  # type: ignore[assignment]
            entry = roster.get(decision.at + record["character"])
            if entry and ("alias" in record or (not entry.aliases and record["span"][2:])):
                uses[entry, record.get("alias")].append(decision)
    for (entry, alias), roots in uses.items():
        rivals = filter(None, (roster.get(roots[0].at + step) for step in roots[0].record["alternatives"]))
        is_minor = bool(entry.aliases) and len(roots) < max(entry.aliases.values())
        larger = [rival for rival in rivals if is_minor or len(rival.mentions) > len(entry.mentions)]
        is_namesake = alias is not None and any(
            alias.split()[-1] in other.split() for one in larger for other in one.aliases
        )
        merge = _Candidate(roots, everywhere=True, ambiguity=is_minor * (1 - roots[0].record.get("name_share", 1)))
        if roots[1:] and larger and merge.doubt >= (_NAMESAKE_DOUBT if is_namesake else _STRANGER_DOUBT):
            yield merge


def _ranked(candidates: Iterable[_Candidate], weights: dict[str, float]) -> Iterator[Question]:
    """Each question lowers the worth of those that it would settle, so one conversation does not fill the list."""

    def worth(mended: dict[_Decision, float]) -> float:
        return sum(weights[decision.kind] * error for decision, error in mended.items())

    heap = [(-worth(candidate.mended()), order, candidate) for order, candidate in enumerate(candidates)]
    heapq.heapify(heap)
    asked = set[_Decision]()
    while heap:
        _, order, candidate = heapq.heappop(heap)
        if candidate.roots[0] in asked or not (value := worth(mended := candidate.mended())):
            continue
        if heap and value < -heap[0][0]:
            heapq.heappush(heap, (-value, order, candidate))
            continue
        asked.add(candidate.roots[0])
        for decision, error in mended.items():
            decision.error = max(0, decision.error - error)
        yield candidate.roots[0].question(len(mended), everywhere=candidate.everywhere)


def _sample(decisions: list[_Decision], size: int, seed: int) -> list[Question]:
    """As many speakers as mentions, where there are enough of each, in the order of the text."""
    pools = sorted(([one for one in decisions if one.kind == kind] for kind in (SPEAKER, MENTION)), key=len)
    fewer = min(size // 2, len(pools[0]))
    rng, docs = random.Random(seed), {id(one.doc): place for place, one in enumerate(decisions)}
    drawn = [
        (one, Sampling(seed, len(pool)))
        for pool, share in zip(pools, (fewer, size - fewer))
        for one in rng.sample(pool, min(share, len(pool)))
    ]
    drawn.sort(key=lambda pair: (docs[id(pair[0].doc)], pair[0].at))
    return [one.question(len(_hanging_on([one], _FOLLOWING)), sampling=sampling) for one, sampling in drawn]


def review(
    docs: Doc | Iterable[Doc], count: int = 100, *, kind: str | None = None, sample: bool = False, seed: int = 0
) -> list[Question]:
    """The questions whose answers are expected to mend most, the best first.

    kind: "speaker" or "mention", to ask about those alone.
    sample: draw them at random with `seed` instead, to measure the error rate.
    """
    check_option("kind", kind, (SPEAKER, MENTION, None))
    if count < 1:
        raise InputError(f"count is {count}. Ask for 1 question or more.")
    found = [(doc, _decisions(doc)) for doc in ([docs] if isinstance(docs, Doc) else docs)]
    wanted = [one for _, decisions in found for one in decisions if kind in (None, one.kind)]
    if sample:
        return _sample(wanted, count, seed)
    merges = [merge for doc, decisions in found for merge in _merges(doc, decisions) if kind != SPEAKER]
    weights = {each: weight if kind is None else float(each == kind) for each, weight in _WEIGHTS.items()}
    return list(islice(_ranked([*merges, *(_Candidate([one]) for one in wanted if one.error > 0)], weights), count))
