"""A collection at scale: search among a million events, two novel-length tellings, and the schemas of 1,000 plots."""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy
from sklearn.preprocessing import normalize

from spacy_narrative import read_documents, render
from spacy_narrative.analysis import nearest
from spacy_narrative.analysis.alignment import Side, matched_rows
from spacy_narrative.analysis.collection import Collection
from spacy_narrative.datasets import locate
from spacy_narrative.datasets.tellings import read_fairytale_questions
from spacy_narrative.evaluation.collections import cached_collection
from spacy_narrative.formats.collection import CollectionData, Segment

from .books import page_times

_MILLION, _NOVEL_EVENTS, _QUERIES = 1_000_000, 30_000, 30


def _plots() -> Collection:
    return cached_collection(
        "plots", (plot.text for plot in read_documents(locate.find("documents/movie_plots.jsonl")))
    )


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


def _questions(folder: Path) -> dict[str, Any]:
    collection, texts = (
        Collection.from_disk(folder),
        [one.text for one in read_fairytale_questions(locate.find("fairytaleqa"))[1]],
    )
    collection.search(texts[0])
    figures = {"index_seconds": timeit(lambda: collection.passages(texts[0]), number=1)}
    for name, ask in (("phrase_ms", collection.search), ("passages_ms", collection.passages)):
        figures[name] = 1000 * numpy.median([timeit(partial(ask, text), number=1) for text in texts[1 : 1 + _QUERIES]])
    return figures


def search() -> dict[str, Any]:
    """The plots over and over, each time with other vectors."""
    data, rng = _plots().data, numpy.random.default_rng(0)
    plots, real = Segment.joined(data.segments), data.vectors[:].astype(numpy.float32)
    copies = [
        replace(plots, vectors=_blends(real, len(real), rng), sketch=plots.sketch[:0]).relabelled(
            [one._replace(id=f"{number} {one.id}") for one in data.listed()]
        )
        for number in range(-(-_MILLION // len(real)))
    ]
    with tempfile.TemporaryDirectory() as folder:
        Collection(data=CollectionData(data.weights, (Segment.joined(copies),))).to_disk(folder)
        return _apart(_questions, Path(folder)) | _apart(_searches, Path(folder))


def collection_page() -> dict[str, Any]:
    plots = _plots()
    with tempfile.TemporaryDirectory() as folder:
        (html := Path(folder, "page.html")).write_text(str(render(plots)), encoding="utf-8")
        return {"n": len(plots), "megabytes": html.stat().st_size / 1e6} | page_times(html, ".map circle")


def _alignment() -> dict[str, Any]:
    data, rng = _plots().data, numpy.random.default_rng(0)
    real = data.vectors[:].astype(numpy.float32)
    left, texts = numpy.resize(real, (_NOVEL_EVENTS, real.shape[1])), data.events["sentence"].to_pylist()
    sides = (left, normalize(left + _blends(real, len(left), rng)))
    tellings = [Side(vectors, numpy.arange(len(left)) // 3, texts) for vectors in sides]
    return {"events": len(left), "seconds": timeit(lambda: matched_rows(*tellings), number=1)}


def alignment() -> dict[str, Any]:
    """Two tellings with about as many events as Moby Dick: the plots end to end, and a noisy copy."""
    _plots()
    return _apart(_alignment)


def schemas() -> dict[str, Any]:
    plots = _plots()
    return {"n": len(plots), "events": len(plots.data.events), "seconds": timeit(plots.schemas, number=1)}
