"""A collection's results as pages: hits, similar stories, schemas, and the map."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from ..analysis.collection import Collection
from ..analysis.results import Hit, Match, Record, Schema, Similar, Step, describe
from .shell import whole_page

_MAP_SIZE, _MARGIN = numpy.array([1000, 680]), numpy.array([80, 24])
_LABEL_CELL, _LABEL_CHARS, _FEWEST_FOR_TSNE = numpy.array([150, 16]), 24, 30


def _page(title: str, note: str, body: str) -> str:
    return whole_page(title, f'<h1>{escape(title)}</h1><p class="note">{note}</p>{body}', ("pictures.css",))


def _list(items: Iterable[str], kind: str) -> str:
    return f'<ol class="{kind}">{"".join(f"<li>{item}</li>" for item in items)}</ol>'


def _sentence(event: Record) -> str:
    text, (start, end) = event["sentence"], (event[edge] - event["sentence_start"] for edge in ("start", "end"))
    return f"{escape(text[:start])}<mark>{escape(text[start:end])}</mark>{escape(text[end:])}"


def _hit(hit: Hit) -> str:
    place = " · ".join(filter(None, (hit.doc_id, hit.event["chapter"], describe(hit.event), f"{hit.score:.2f}")))
    return f"{_sentence(hit.event)}<br><small>{escape(place)}</small>"


def hits_page(hits: Sequence[Hit], title: str) -> str:
    return _page(title, f"{len(hits):,} events, the nearest first.", _list(map(_hit, hits), "hits"))


def _pairs(matches: Sequence[Match]) -> str:
    return _list((f"<div>{_sentence(pair.left)}</div><div>{_sentence(pair.right)}</div>" for pair in matches), "pairs")


def pairs_page(matches: Sequence[Match], title: str) -> str:
    return _page(title, f"{len(matches):,} shared events.", _pairs(matches))


def similar_page(found: Sequence[Similar], title: str) -> str:
    sections = (
        f"<section><h2>{escape(story.doc_id)} <small>{story.score:.2f}, with {len(story.events):,} shared events"
        f"</small></h2>{_pairs(story.events)}</section>"
        for story in found
    )
    return _page(title, f"{len(found):,} stories. The one that was asked about is on the left.", "".join(sections))


def _step(step: Step) -> str:
    titles = {"agents": "Who", "patients": "Whom or what"}
    roles = "".join(
        f"{titles[role]}: {escape(', '.join(words))}<br>" for role, words in step.participants.items() if words
    )
    examples = f"<details><summary>In {step.support:,} stories</summary>{_list(map(_hit, step.examples), '')}</details>"
    return f"<b>{escape(step.label)}</b><br>{roles}{examples}"


def schemas_page(schemas: Sequence[Schema], title: str) -> str:
    sections = (
        f"<section><h2>{escape(schema.label)} <small>in {schema.support:,} stories</small></h2>"
        f"{_list(map(_step, schema.steps), 'flow')}</section>"
        for schema in schemas
    )
    return _page(title, f"{len(schemas):,} schemas, each with its steps in their usual order.", "".join(sections))


def _places(vectors: numpy.ndarray) -> numpy.ndarray:
    if len(numpy.unique(vectors, axis=0)) < 2:
        return numpy.full((len(vectors), 2), 0.5)
    points = PCA(min(50, len(vectors)), random_state=0).fit_transform(vectors)
    if len(vectors) >= _FEWEST_FOR_TSNE:
        points = TSNE(perplexity=min(30, len(vectors) / 10), random_state=0).fit_transform(points)
    points = points[:, :2] - points[:, :2].min(axis=0)
    return numpy.asarray(points / points.max(axis=0).clip(min=0.2 * points.max()))


def map_page(collection: Collection, title: str) -> str:
    """Every story has its name on hover, and in print where there is room."""
    has_events = collection.data.event_counts > 0
    names = [name for name, is_kept in zip(collection.titles, has_events) if is_kept]
    vectors = collection.data.story_vectors[has_events].astype(numpy.float32)
    dots, labels, labelled = [], [], numpy.empty((0, 2))
    for name, point in zip(names, _places(vectors) * (_MAP_SIZE - 2 * _MARGIN) + _MARGIN if names else ()):
        x, y = point.round(1).tolist()
        dots.append(f'<circle cx="{x}" cy="{y}" r="5"><title>{escape(name)}</title></circle>')
        if (abs(labelled - point) >= _LABEL_CELL).any(axis=1).all():
            labelled, short = numpy.vstack([labelled, point]), name[:_LABEL_CHARS] + "…" * bool(name[_LABEL_CHARS:])
            labels.append(f'<text x="{x}" y="{y - 8}" text-anchor="middle">{escape(short)}</text>')
    note = (
        f"{len(names):,} stories. Near ones have similar plots; long distances mean little. Point at one for its name."
    )
    if left_out := len(collection) - len(names):
        note += f" {left_out:,} with no events are not shown."
    frame = 'class="map" viewBox="0 0 {} {}" role="img" aria-label="A map of the stories"'.format(*_MAP_SIZE)
    return _page(title, note, f"<svg {frame}>{''.join(dots + labels)}</svg>")
