"""`similar`, `align`, `schemas` and `search` against people's labels, each beside its baselines."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from ..analysis.collection import Collection
from ..analysis.results import Record
from ..datasets import locate
from ..datasets.tellings import FablePair, ScriptStory, read_fable_pairs, read_folktales, read_inscript
from .metrics import f_score, grouped_accuracy, resampled_statistic
from .tellings import Outcome, tale_type

Figures = dict[str, dict[str, Any]]
"""For each split, each system's figure."""
Place = tuple[int, int]
"""A story's number, and an event's offset in it."""
_CACHE = Path("cache/collections")
_SPLITS = {"dev": True, "test": False}
_HITS, _LEAST_COSINE = 10, 0.4


def _collection(name: str, texts: Iterable[str]) -> Collection:
    return Collection.build({str(number): text for number, text in enumerate(texts)}, path=_CACHE / name)


def _by_split(systems: dict[str, list[Outcome]]) -> Figures:
    def figure(outcomes: list[Outcome], is_dev: bool) -> dict[str, Any]:
        groups = defaultdict(list)
        for outcome in (own for own in outcomes if own.is_dev == is_dev):
            groups[outcome.group].append(outcome.is_right)
        return grouped_accuracy(list(groups.values()))

    return {split: {name: figure(own, is_dev) for name, own in systems.items()} for split, is_dev in _SPLITS.items()}


def _words(texts: Sequence[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True, stop_words="english").fit(texts)


def tale_types() -> Figures:
    tales = read_folktales(locate.find("folktales/aat.csv"))
    shelf = _collection("folktales", texts := [tale.text for tale in tales])
    nearest = ([tales[int(own.doc_id)].type for own in shelf.similar(doc_id, 1)] for doc_id in shelf.doc_ids)
    ours = [Outcome([tale.type] == types, tale.type, tale.is_dev) for tale, types in zip(tales, nearest)]
    return _by_split({"ours": ours, "tf_idf": tale_type(tales, _words(texts).transform(texts).toarray())})


def _monotone(cosines: numpy.ndarray) -> list[tuple[int, int]]:
    """The pairs, in order on both sides, whose cosines most exceed a floor."""
    best = numpy.zeros((len(cosines) + 1, cosines.shape[1] + 1))
    for i, gains in enumerate(cosines - _LEAST_COSINE):
        best[i + 1, 1:] = numpy.maximum.accumulate(numpy.maximum(best[i, 1:], best[i, :-1] + gains))
    (i, j), pairs = cosines.shape, []
    while i and j:
        is_up, is_left = best[i, j] == best[i - 1, j], best[i, j] == best[i, j - 1]
        pairs += [] if is_up or is_left else [(i - 1, j - 1)]
        i, j = (i - 1, j) if is_up else (i, j - 1) if is_left else (i - 1, j - 1)
    return pairs


def _sentence_links(pair: FablePair, matches: Iterable[tuple[Record, Record]]) -> set[tuple[int, int]]:
    return {
        (bisect_right(pair.left.starts, left["start"]) - 1, bisect_right(pair.right.starts, right["start"]) - 1)
        for left, right in matches
    }


def alignments() -> Figures:
    pairs = read_fable_pairs(locate.find("aesop"))
    shelf = _collection("fables", (side.text for pair in pairs for side in (pair.left, pair.right)))
    links: dict[str, list[set[tuple[int, int]]]] = defaultdict(list)
    for pair, left, right in zip(pairs, shelf.doc_ids[::2], shelf.doc_ids[1::2]):
        ours, theirs = shelf.events(left), shelf.events(right)
        in_order = _monotone(shelf.vectors(left) @ shelf.vectors(right).T)
        links["ours"].append(_sentence_links(pair, ((own.left, own.right) for own in shelf.align(left, right))))
        links["monotone"].append(_sentence_links(pair, ((ours[i], theirs[j]) for i, j in in_order)))
    return {
        split: {
            name: f_score([(own, pair.links) for own, pair in zip(found, pairs) if pair.is_dev == is_dev])
            for name, found in links.items()
        }
        for split, is_dev in _SPLITS.items()
    }


def b_cubed(types: dict[Place, str], steps: dict[Place, Any]) -> dict[str, Any]:
    """F1 over the typed events. One that is in no step, or was not found, is a cluster of its own."""
    clusters: dict[Place, Hashable] = {place: steps.get(place, ("alone", place)) for place in types}
    sizes, counts = Counter(clusters.values()), Counter(types.values())
    both = Counter((clusters[place], own) for place, own in types.items())
    stories: dict[int, numpy.ndarray] = defaultdict(lambda: numpy.zeros(3))
    for place, own in types.items():
        shared = both[clusters[place], own]
        stories[place[0]] += shared / sizes[clusters[place]], shared / counts[own], 1

    def f1(rows: numpy.ndarray) -> float:
        precision, recall, count = rows.sum(axis=0)
        return float(2 * precision * recall / (precision + recall) / count)

    figure = resampled_statistic(numpy.array(list(stories.values())), f1)
    return {"f1": figure["value"], "ci95": figure["ci95"], "n": len(types)}


def _place(event: Record) -> Place:
    return int(event["doc_id"]), event["start"]


def _scripts() -> tuple[list[ScriptStory], Collection]:
    stories = read_inscript(locate.find("inscript"))
    return stories, _collection("inscript", (story.text for story in stories))


def _types(stories: Sequence[ScriptStory], is_kept: Callable[[ScriptStory], bool]) -> dict[Place, str]:
    return {(i, at): own for i, story in enumerate(stories) if is_kept(story) for at, own in story.types.items()}


def schemas() -> Figures:
    """All the scenarios are clustered together, and each split is scored on its own."""
    stories, shelf = _scripts()
    events = [event for doc_id in shelf.doc_ids for event in shelf.events(doc_id)]
    steps = (step for schema in shelf.schemas(progress=True) for step in schema.steps)
    count = len({(story.scenario, own) for story in stories for own in story.types.values()})
    means = KMeans(count, random_state=0).fit_predict(shelf.shelf.vectors.astype(numpy.float32))
    systems = {
        "ours": {_place(hit.event): number for number, step in enumerate(steps) for hit in step.hits},
        "lemma": {_place(event): event["lemma"] for event in events},
        "k_means": dict(zip(map(_place, events), means.tolist())),
    }
    splits = {"dev": lambda story: story.is_dev, "test": lambda story: not story.is_dev, "all": lambda story: True}
    return {
        split: {name: b_cubed(_types(stories, is_kept), own) for name, own in systems.items()}
        for split, is_kept in splits.items()
    }


def phrases() -> Figures:
    """A type's own name is the phrase, as "turn water on". Of the first ten typed events, the share with that type."""
    stories, shelf = _scripts()
    events = [event for doc_id in shelf.doc_ids for event in shelf.events(doc_id)]
    types, texts = _types(stories, lambda story: True), [f"{own['lemma']} {own['sentence']}" for own in events]
    words, outcomes = _words(texts), defaultdict[str, list[Outcome]](list)
    table = words.transform(texts)
    counts = Counter((own, story.is_dev) for story in stories for own in story.types.values())
    for name, is_dev in (key for key, count in counts.items() if count >= _HITS):
        phrase = name.replace("_", " ").replace("/", " or ")
        order = numpy.argsort(-(table @ words.transform([phrase]).T).toarray()[:, 0], kind="stable")
        found = {"ours": [hit.event for hit in shelf.search(phrase, 1000)], "tf_idf": [events[i] for i in order]}
        for system, own in found.items():
            typed = [types[place] for place in map(_place, own) if place in types][:_HITS]
            outcomes[system] += [Outcome(typed[i : i + 1] == [name], name, is_dev) for i in range(_HITS)]
    return _by_split(outcomes)


def evaluate_collections() -> dict[str, Figures]:
    return {"tale_type": tale_types(), "alignment": alignments(), "schemas": schemas(), "phrases": phrases()}
