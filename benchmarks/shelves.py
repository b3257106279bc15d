"""A collection at scale: search among a million events, two novel-length tellings, and the schemas of 1,000 plots."""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy
from sklearn.preprocessing import normalize

from spacy_narrative.analysis import nearest
from spacy_narrative.analysis.alignment import matched_rows
from spacy_narrative.analysis.collection import Collection
from spacy_narrative.datasets import locate

_PLOTS = Path("cache/collections/plots")
_MILLION, _NOVEL_EVENTS, _QUERIES = 1_000_000, 30_000, 30


def _plots() -> Collection:
    return Collection.build(locate.find("documents/movie_plots.jsonl"), path=_PLOTS)


def _blends(real: numpy.ndarray, count: int, rng: numpy.random.Generator) -> numpy.ndarray:
    """Made-up vectors that are spread as real ones are: each is one of those, with some of two others."""
    first, second, third = (real[rng.integers(len(real), size=count)] for _ in range(3))
    return numpy.asarray(normalize(first + 0.6 * second + 0.4 * third), numpy.float16)


def _with_peak(work: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    return work(*arguments) | {"gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def _apart(work: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """In a process that has none of this one's memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _searches(folder: Path) -> dict[str, Any]:
    collection, seconds, found = Collection.from_disk(folder), [], []
    queries = [collection.hit(row) for row in range(0, _MILLION, _MILLION // _QUERIES)][:_QUERIES]
    collection.search(queries[0])
    for query in queries:
        start = time.perf_counter()
        found.append({hit.row for hit in collection.search(query, 10)})
        seconds.append(time.perf_counter() - start)
    vectors = collection.data.vectors
    exact = nearest.product(vectors, vectors[[query.row for query in queries]].astype(numpy.float32).T).T
    recall = numpy.mean([len(hits.intersection(nearest.best_places(row, 10))) / 10 for hits, row in zip(found, exact)])
    return {"events": len(vectors), "n": len(queries), "ms": 1000 * numpy.median(seconds), "recall": recall}


def search() -> dict[str, Any]:
    plots, rng = _plots().data, numpy.random.default_rng(0)
    real, counts = plots.vectors.astype(numpy.float32), numpy.bincount(numpy.arange(_MILLION) % len(plots.documents))
    large = replace(
        plots,
        documents=plots.documents.set_column(3, "events", [counts]),
        events=plots.events.take(numpy.arange(_MILLION) % len(plots.events)),
        vectors=numpy.concatenate([_blends(real, _MILLION // 50, rng) for _ in range(50)]),
        sketch=plots.sketch[:0],
    )
    with tempfile.TemporaryDirectory() as folder:
        Collection(data=large).to_disk(folder)
        return _apart(_searches, Path(folder))


def _alignment() -> dict[str, Any]:
    real, rng = Collection.from_disk(_PLOTS).data.vectors.astype(numpy.float32), numpy.random.default_rng(0)
    left = numpy.resize(real, (_NOVEL_EVENTS, real.shape[1]))
    right, sentences = normalize(left + _blends(real, len(left), rng)), numpy.arange(len(left)) // 3
    return {
        "events": len(left),
        "seconds": timeit(lambda: matched_rows((left, sentences), (right, sentences)), number=1),
    }


def alignment() -> dict[str, Any]:
    """Two tellings with about as many events as Moby Dick: the plots end to end, and a noisy copy."""
    _plots()
    return _apart(_alignment)


def schemas() -> dict[str, Any]:
    plots = _plots()
    return {"n": len(plots), "events": len(plots.data.events), "seconds": timeit(plots.schemas, number=1)}
