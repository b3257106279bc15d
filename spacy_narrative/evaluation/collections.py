"""`similar`, `align`, `schemas` and `search` against people's labels, each beside its baselines."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
from sklearn.cluster import KMeans

from ..analysis.collection import Collection
from ..analysis.results import Record
from ..datasets import locate
from ..datasets.tellings import FablePair, ScriptStory, read_fable_pairs, read_folktales, read_inscript
from ..pipeline.loading import base_pipeline
from .metrics import bootstrapped, f_score
from .tellings import SPLITS, Outcome, split_accuracy, tale_type, tf_idf

Figures = dict[str, dict[str, Any]]
"""For each split, each system's figure."""
Place = tuple[int, int]
"""A story's number, and an event's offset in it."""
_CACHE = Path("cache/collections")
_HITS, _LEAST_COSINE = 10, 0.4


def cached_collection(name: str, texts: Iterable[str]) -> Collection:
    """None of these measures needs characters or a timeline."""
    nlp = base_pipeline()
    for component in ("event_extractor", "recontextualizer"):
        nlp.add_pipe(component)
    return Collection.build({str(number): text for number, text in enumerate(texts)}, nlp, path=_CACHE / name)


def by_split(systems: dict[str, list[Outcome]]) -> Figures:
    return {
        split: {name: split_accuracy(outcomes, is_dev) for name, outcomes in systems.items()}
        for split, is_dev in SPLITS.items()
    }


def tale_types() -> Figures:
    tales = read_folktales(locate.find("folktales/aat.csv"))
    collection = cached_collection("folktales", texts := [tale.text for tale in tales])
    nearest = (
        [tales[int(other.doc_id)].type for other in collection.similar(doc_id, 1)] for doc_id in collection.doc_ids
    )
    ours = [Outcome([tale.type] == types, tale.type, tale.is_dev) for tale, types in zip(tales, nearest)]
    return by_split({"ours": ours, "tf_idf": tale_type(tales, tf_idf().fit_transform(texts).toarray())})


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
    collection = cached_collection("fables", (side.text for pair in pairs for side in (pair.left, pair.right)))
    links: dict[str, list[set[tuple[int, int]]]] = defaultdict(list)
    for pair, left, right in zip(pairs, collection.doc_ids[::2], collection.doc_ids[1::2]):
        ours, theirs = collection.events(left), collection.events(right)
        in_order = _monotone(collection.vectors(left) @ collection.vectors(right).T)
        links["ours"].append(
            _sentence_links(pair, ((match.left, match.right) for match in collection.align(left, right)))
        )
        links["monotone"].append(_sentence_links(pair, ((ours[i], theirs[j]) for i, j in in_order)))
    return {
        split: {
            name: f_score([(guessed, pair.links) for guessed, pair in zip(found, pairs) if pair.is_dev == is_dev])
            for name, found in links.items()
        }
        for split, is_dev in SPLITS.items()
    }


def b_cubed(types: dict[Place, str], steps: dict[Place, Any]) -> dict[str, Any]:
    """F1 over the typed events. One that is in no step, or was not found, is a cluster of its own."""
    clusters: dict[Place, Hashable] = {place: steps.get(place, ("alone", place)) for place in types}
    sizes, counts = Counter(clusters.values()), Counter(types.values())
    both = Counter((clusters[place], kind) for place, kind in types.items())
    stories: dict[int, numpy.ndarray] = defaultdict(lambda: numpy.zeros(3))
    for place, kind in types.items():
        shared = both[clusters[place], kind]
        stories[place[0]] += shared / sizes[clusters[place]], shared / counts[kind], 1

    def f1(rows: numpy.ndarray) -> float:
        precision, recall, count = rows.sum(axis=0)
        return float(2 * precision * recall / (precision + recall) / count)

    return bootstrapped("f1", f1, list(stories.values())) | {"n": len(types)}


def _place(event: Record) -> Place:
    return int(event["doc_id"]), event["start"]


def scripts() -> tuple[list[ScriptStory], Collection]:
    stories = read_inscript(locate.find("inscript"))
    return stories, cached_collection("inscript", (story.text for story in stories))


def _types(stories: Sequence[ScriptStory], is_kept: Callable[[ScriptStory], bool]) -> dict[Place, str]:
    return {(i, at): kind for i, story in enumerate(stories) if is_kept(story) for at, kind in story.types.items()}


def schemas() -> Figures:
    """All the scenarios are clustered together, and each split is scored on its own."""
    stories, collection = scripts()
    events = [event for doc_id in collection.doc_ids for event in collection.events(doc_id)]
    steps = (step for schema in collection.schemas(progress=True) for step in schema.steps)
    count = len({(story.scenario, kind) for story in stories for kind in story.types.values()})
    vectors = numpy.concatenate([collection.vectors(doc_id) for doc_id in collection.doc_ids])
    means = KMeans(count, random_state=0).fit_predict(vectors.astype(numpy.float32))
    systems = {
        "ours": {_place(hit.event): number for number, step in enumerate(steps) for hit in step.hits},
        "lemma": {_place(event): event["lemma"] for event in events},
        "k_means": dict(zip(map(_place, events), means.tolist())),
    }
    splits = {"dev": lambda story: story.is_dev, "test": lambda story: not story.is_dev, "all": lambda story: True}
    return {
        split: {name: b_cubed(_types(stories, is_kept), clusters) for name, clusters in systems.items()}
        for split, is_kept in splits.items()
    }


def phrases() -> Figures:
    """A type's own name is the phrase, as "turn water on". Of the first ten typed events, the share with that type."""
    stories, collection = scripts()
    events = [event for doc_id in collection.doc_ids for event in collection.events(doc_id)]
    types, texts = _types(stories, lambda story: True), [f"{event['lemma']} {event['sentence']}" for event in events]
    words, outcomes = tf_idf().fit(texts), defaultdict[str, list[Outcome]](list)
    table = words.transform(texts)
    counts = Counter((kind, story.is_dev) for story in stories for kind in story.types.values())
    for name, is_dev in (key for key, count in counts.items() if count >= _HITS):
        phrase = name.replace("_", " ").replace("/", " or ")
        order = numpy.argsort(-(table @ words.transform([phrase]).T).toarray()[:, 0], kind="stable")
        found = {
            "ours": [hit.event for hit in collection.search(phrase, 1000, min_score=-1)],
            "tf_idf": [events[i] for i in order],
        }
        for system, ranked in found.items():
            typed = [types[place] for place in map(_place, ranked) if place in types][:_HITS]
            outcomes[system] += [Outcome(typed[i : i + 1] == [name], name, is_dev) for i in range(_HITS)]
    return by_split(outcomes)


def evaluate_collections() -> dict[str, Figures]:
    return {"tale_type": tale_types(), "alignment": alignments(), "schemas": schemas(), "phrases": phrases()}
