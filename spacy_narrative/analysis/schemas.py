"""Schemas (Chambers and Jurafsky 2009): steps that occur in the same stories, in their usual order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from scipy.stats import poisson

from ..extraction.characters.phrases import PRONOUN_FORMS
from ..formats.collection import CollectionData
from ..lang.en.schemas import REFLEXIVE_ENDINGS, SOMEONE, TELLING_NOUNS, VAGUE_PRONOUNS
from .results import Hit, Record, Schema, Step
from .steps import NO_STEP, find_steps

MakeHits = Callable[[numpy.ndarray, numpy.ndarray], list[Hit]]
"""From rows and their scores."""
_LEAST_OVERLAP, _LEAST_WITHIN, _RARE_STEP = 0.18, 0.6, 0.05
_LEAST_SHARE, _LEAST_EXCESS = 0.1, 0.12
_CHANCE, _LEAST_INSIDE, _LEAST_OF_FULLEST, _ROUNDS = 0.05, 0.4, 0.25, 3
_USUAL, _RIVAL, _WORDS_SHOWN, _STEPS_NAMED = 0.25, 0.6, 3, 3


def _clusters(overlaps: numpy.ndarray, least: float) -> numpy.ndarray:
    tree = linkage(squareform(1 - overlaps, checks=False).clip(min=0), "average")
    return numpy.asarray(fcluster(tree, 1 - least, "distance"))


def _groups(has: csr_array, min_support: int) -> list[numpy.ndarray]:
    """`has` is (steps, stories). Steps group by those rows' cosine, and a group joins one that has its stories."""
    both = (has @ has.T).toarray()
    supports = both.diagonal()
    labels = _clusters(both / numpy.sqrt(numpy.outer(supports, supports)) * (both >= min_support), _LEAST_OVERLAP)
    groups: list[numpy.ndarray] = []
    tellers: list[numpy.ndarray] = []
    for label in numpy.argsort(-numpy.bincount(labels, supports), kind="stable")[: labels.max()]:
        steps = numpy.flatnonzero(labels == label)
        counts = has[steps].sum(axis=0)
        shares = [counts @ told / counts.sum() for told in tellers]
        if shares and max(shares) >= _LEAST_WITHIN:
            best = int(numpy.argmax(shares))
            groups[best] = numpy.append(groups[best], steps)
        elif len(steps) > 1:
            groups.append(steps)
            tellers.append(counts >= numpy.clip(_USUAL * len(steps), 2, 5))
    return groups


def _beyond_chance(has: csr_array, group: numpy.ndarray, min_support: int) -> list[numpy.ndarray]:
    """The parts of a group whose steps share more stories than their frequency and the stories' lengths explain."""
    lengths, both = has.sum(axis=0), (has[group] @ has[group].T).toarray()
    products = numpy.outer(both.diagonal(), both.diagonal())
    excess = (both - products * (lengths**2).sum() / lengths.sum() ** 2) / numpy.sqrt(products)
    labels = _clusters(excess.clip(min=0) * (both >= min_support), _LEAST_EXCESS)
    return [group[labels == label] for label in numpy.flatnonzero(numpy.bincount(labels) > 1)]


def told_together(has: csr_array, min_support: int) -> Iterator[numpy.ndarray]:
    """Each schema's steps. Common steps meet in any long story, so a group that its stories barely tell is split."""
    for group in _groups(has, min_support):
        supports = has[group].sum(axis=1)
        group = group[supports >= _RARE_STEP * supports.max()]
        told = has[group].sum(axis=0)
        is_loose = told[told > 1].sum() < _LEAST_SHARE * len(group) * (told > 1).sum()
        yield from _beyond_chance(has, group, min_support) if is_loose else [group]


def _word(role: Record) -> str | None:
    form = PRONOUN_FORMS.get(head := role["head"].lower())
    if form in ("it", "they") or head.endswith(REFLEXIVE_ENDINGS) or head in VAGUE_PRONOUNS:
        return None
    return SOMEONE if form or (role["character"] and role["head"].istitle()) else str(head)


def _usual(words: Sequence[str | None], least: float) -> list[str]:
    counts = Counter(filter(None, words)).most_common(_WORDS_SHOWN)
    return [word for word, count in counts if count >= least]


def _step(hits: list[Hit]) -> Step:
    events = [hit.event for hit in hits]
    verbs = Counter("not " * event["negated"] + event["lemma"] for event in events).most_common(2)
    roles = {role: [_word(span) for event in events for span in event[role]] for role in ("agents", "patients")}
    obliques = (span for event in events for span in event["obliques"])
    places = [f"{span['preposition']} {word}" for span in obliques if (word := _word(span))]
    usual = _usual([*roles["patients"], *places], max(2, _USUAL * len(events)))
    objects = [word for word in usual if not word.startswith(verbs[0][0])]  # Not "sail sail" or "inherit inheritance".
    label = " ".join(["/".join(verb for verb, count in verbs if count >= _RIVAL * verbs[0][1]), *objects[:1]])
    return Step(label, {role: _usual(words, max(2, 0.1 * len(events))) for role, words in roles.items()}, hits)


def _in_order(steps: list[Step]) -> list[Step]:
    """By each step's mean place among those that its stories have. Its most typical event stands for it in each."""
    stories: dict[str, dict[int, int]] = defaultdict(dict)
    for number, step in enumerate(steps):
        for hit in step.hits:
            stories[hit.doc_id].setdefault(number, hit.row)
    places = defaultdict(list)
    for rows in stories.values():
        for place, number in enumerate(sorted(rows, key=rows.__getitem__)):
            places[number].append((place + 0.5) / len(rows))
    return [steps[number] for number in sorted(places, key=lambda number: (numpy.mean(places[number]), number))]


def _is_habit(hits: list[Hit]) -> bool:
    """Of summarising, as in "the film ends"."""
    about = [
        any(role["head"].lower() in TELLING_NOUNS for role in hit.event["agents"] or hit.event["patients"])
        for hit in hits
    ]
    return sum(about) >= _USUAL * len(hits)


def tellers(has: csr_array, group: numpy.ndarray, min_support: int) -> tuple[numpy.ndarray, numpy.ndarray]:
    """A schema's own steps, and the stories that tell it, the fullest first.

    A story must have a fair part of what the fullest have. Unless most of the collection tells the schema, it must also
    have more than its length would give it by chance. A step must have much of its support among those.
    """
    lengths, stories = has.sum(axis=0), numpy.arange(0)
    for _ in range(_ROUNDS if len(group) > 1 else 0):
        supports, counts = has[group].sum(axis=1), has[group].sum(axis=0)
        is_told = counts >= max(2, _LEAST_OF_FULLEST * numpy.sort(counts)[-min_support:].min())
        if is_told.mean() < 0.5:
            is_told &= poisson.sf(counts - 1, lengths * supports.sum() / lengths.sum()) < _CHANCE
        inside = has[group] @ is_told.astype(numpy.float32)
        group = group[(inside >= min_support) & (inside >= _LEAST_INSIDE * supports)]
        counts = has[group].sum(axis=0) * is_told
        stories = numpy.argsort(-counts, kind="stable")[: (counts > 1).sum()]
    return group, stories


def _schemas(steps: list[list[Hit]], has: csr_array, ids: list[str], min_support: int) -> Iterator[Schema]:
    for together in told_together(has, min_support):
        group, stories = tellers(has, numpy.array([i for i in together if not _is_habit(steps[i])], int), min_support)
        told = dict.fromkeys(ids[number] for number in stories)
        found = (_step(hits) for i in group if (hits := [hit for hit in steps[i] if hit.doc_id in told]))
        ordered = _in_order([step for step in found if step.support >= min_support])
        main = sorted(range(len(ordered)), key=lambda place: -ordered[place].support)[:_STEPS_NAMED]
        tell = {hit.doc_id for step in ordered for hit in step.hits}
        if len(ordered) > 1:
            yield Schema(
                ", ".join(ordered[place].label for place in sorted(main)), ordered, [i for i in told if i in tell]
            )


def induce_schemas(data: CollectionData, make_hits: MakeHits, min_support: int, progress: bool) -> list[Schema]:
    stories = data.owners
    labels = find_steps(data.vectors, stories, min_support, progress) if len(stories) else stories
    rows, steps = numpy.flatnonzero(labels != NO_STEP), []
    if labels.max(initial=0) < 1:
        return []
    by_step = rows[numpy.argsort(labels[rows], kind="stable")]
    for members in numpy.split(by_step, numpy.bincount(labels[rows]).cumsum()[:-1]):
        vectors = data.vectors[members].astype(numpy.float32)
        scores = vectors @ (total := vectors.sum(axis=0)) / numpy.linalg.norm(total)
        order = numpy.argsort(-scores, kind="stable")
        steps.append(make_hits(members[order], scores[order].clip(max=1)))
    has = (csr_array((numpy.ones(len(rows)), (labels[rows], stories[rows]))) > 0).astype(numpy.float32)
    found = _schemas(steps, has, data.documents["doc_id"].to_pylist(), min_support)
    return sorted(found, key=lambda schema: (-schema.support, -len(schema.steps)))
