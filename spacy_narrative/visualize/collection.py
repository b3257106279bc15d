"""A collection as one page, on which its map, a search, its schemas and its texts lead to each other."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import Any

import numpy
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from ..analysis import nearest
from ..analysis.collection import Collection
from ..analysis.results import Hit, Schema, describe
from .shell import data_element, whole_page

_ASSETS = ("controls.css", "collection.css", "dom.js", "words.js", "excerpt.js", "map.js", "collection.js")
_FEWEST_FOR_TSNE, _NEAREST, _HITS, _ROWS_AT_ONCE = 30, 5, 20, 1024
_MOST_CHARS = 30_000_000
"""Past this, each text is cut to an even share, so that a browser can still open the page."""


def _places(vectors: numpy.ndarray) -> numpy.ndarray:
    if len(numpy.unique(vectors, axis=0)) < 2:
        return numpy.full((len(vectors), 2), 0.5)
    points = PCA(min(50, len(vectors)), random_state=0).fit_transform(vectors)
    if len(vectors) >= _FEWEST_FOR_TSNE:
        points = TSNE(perplexity=min(30, len(vectors) / 10), random_state=0).fit_transform(points)
    points = points[:, :2] - points[:, :2].min(axis=0)
    return numpy.asarray(points / points.max(axis=0).clip(min=0.2 * points.max()), float)


def _nearest(vectors: numpy.ndarray, numbers: numpy.ndarray) -> Iterator[list[tuple[int, float]]]:
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        for row, cosines in enumerate(vectors[start : start + _ROWS_AT_ONCE] @ vectors.T, start):
            best = [i for i in nearest.best_places(cosines, _NEAREST + 1).tolist() if i != row][:_NEAREST]
            yield [(int(numbers[i]), round(min(1, float(cosines[i])), 2)) for i in best]


def _texts(collection: Collection) -> Iterator[dict[str, Any]]:
    """Each with the offset at which it starts. A collection that has no texts gives its events' sentences."""
    rows = collection.data.texts.to_pylist()
    is_cut = sum(row["end"] - row["start"] for row in rows if row["text"]) > _MOST_CHARS
    for doc_id, row in zip(collection.doc_ids, rows):
        if row["text"] is None:
            sentences = {event["sentence_start"]: event["sentence"] for event in collection.events(doc_id)}
            yield {"text": " ".join(sentences.values()), "start": None, "isWhole": False}
        else:
            end = min(row["end"], row["start"] + _MOST_CHARS // len(rows)) if is_cut else row["end"]
            yield {"text": row["text"][row["start"] : end], "start": row["start"], "isWhole": end == row["end"]}


def _stories(collection: Collection) -> list[dict[str, Any]]:
    stories = [{"title": title, **text, "nearest": []} for title, text in zip(collection.titles, _texts(collection))]
    if len(numbers := numpy.flatnonzero(collection.data.event_counts)):
        vectors = collection.data.story_vectors[numbers].astype(numpy.float32)
        for number, point, others in zip(numbers, _places(vectors).round(4).tolist(), _nearest(vectors, numbers)):
            stories[number] |= {"point": point, "nearest": others}
    return stories


def _hit(hit: Hit, numbers: dict[str, int]) -> dict[str, Any]:
    """Offsets count characters, as Python does."""
    event = hit.event
    place = {name: event[name] for name in ("start", "end", "sentence", "sentence_start")}
    return {"story": numbers[hit.doc_id], "label": describe(event), "score": round(hit.score, 2), **place}


def _schema(schema: Schema, numbers: dict[str, int]) -> dict[str, Any]:
    steps = [
        {"label": step.label, "support": step.support, "examples": [_hit(hit, numbers) for hit in step.examples]}
        for step in schema.steps
    ]
    return {"label": schema.label, "stories": [numbers[doc_id] for doc_id in schema.stories], "steps": steps}


def collection_page(collection: Collection, title: str, phrases: Sequence[str] = (), *, schemas: bool = True) -> str:
    """A page has no model, so it searches by words, and holds the hits of these phrases."""
    numbers = {doc_id: number for number, doc_id in enumerate(collection.doc_ids)}
    data = {
        "searches": [(phrase, [_hit(hit, numbers) for hit in collection.search(phrase, _HITS)]) for phrase in phrases],
        "stories": _stories(collection),
        "schemas": [_schema(schema, numbers) for schema in collection.schemas(progress=True)] if schemas else None,
    }
    template = (files(__package__) / "static" / "collection.html").read_text(encoding="utf-8")
    body = template.format(title=escape(title), count=f"{len(collection):,}", data=data_element(data))
    return whole_page(title, body, _ASSETS)
