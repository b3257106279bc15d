"""A collection's results as pages: hits, passages, similar stories, schemas and characters."""

from collections.abc import Iterable, Sequence
from html import escape

from ..analysis.results import (
    Hit,
    Inference,
    Match,
    Passage,
    Record,
    RecurringCharacter,
    Schema,
    Similar,
    Step,
    describe,
)
from .shell import whole_page


def picture_page(title: str, note: str, body: str) -> str:
    return whole_page(title, f'<h1>{escape(title)}</h1><p class="note">{note}</p>{body}', ("pictures.css",))


def html_list(items: Iterable[str], kind: str) -> str:
    return f'<ol class="{kind}">{"".join(f"<li>{item}</li>" for item in items)}</ol>'


def marked_sentence(event: Record, margin: int = 2000) -> str:
    text, (start, end) = event["sentence"], (event[edge] - event["sentence_start"] for edge in ("start", "end"))
    before, after = text[max(0, start - margin) : start], text[end : end + margin]
    before, after = "…" * (start > margin) + before, after + "…" * (end + margin < len(text))
    return f"{escape(before)}<mark>{escape(text[start:end])}</mark>{escape(after)}"


def _hit(hit: Hit) -> str:
    place = " · ".join(filter(None, (hit.doc_id, hit.event["chapter"], describe(hit.event), f"{hit.score:.2f}")))
    place += f" · in {hit.support:,} similar stories" if isinstance(hit, Inference) else ""
    line = f"{marked_sentence(hit.event)}<br><small>{escape(place)}</small>"
    if hit.context is None:
        return line
    passage = marked_sentence(hit.event | {"sentence": hit.context.text, "sentence_start": hit.context.start})
    return f"<details><summary>{line}</summary><blockquote>{passage}</blockquote></details>"


def passages_page(found: Sequence[Passage], title: str) -> str:
    items = (f"{escape(one.text)}<br><small>{escape(one.doc_id)} · {one.score:.2f}</small>" for one in found)
    return picture_page(title, f"{len(found):,} passages, the best first.", html_list(items, "hits"))


def _folded(summary: str, items: Iterable[str]) -> str:
    return f"<details><summary>{summary}</summary>{html_list(items, '')}</details>"


def characters_page(found: Sequence[RecurringCharacter], title: str) -> str:
    items = (
        _folded(
            f"<b>{escape(one.name)}</b> <small>in {one.support:,} documents, as {escape(', '.join(one.names))}</small>",
            (f"{escape(doc_id)}: {count:,} events" for doc_id, count in one.documents.items()),
        )
        for one in found
    )
    return picture_page(title, f"{len(found):,} characters, the most widespread first.", html_list(items, "hits"))


def hits_page(hits: Sequence[Hit], title: str) -> str:
    return picture_page(
        title, f"{len(hits):,} events, the best first. Choose one for its passage.", html_list(map(_hit, hits), "hits")
    )


def _pairs(matches: Sequence[Match]) -> str:
    return html_list(
        (f"<div>{marked_sentence(pair.left)}</div><div>{marked_sentence(pair.right)}</div>" for pair in matches),
        "pairs",
    )


def pairs_page(matches: Sequence[Match], title: str) -> str:
    return picture_page(title, f"{len(matches):,} shared events.", _pairs(matches))


def similar_page(found: Sequence[Similar], title: str) -> str:
    sections = (
        f"<section><h2>{escape(story.doc_id)} <small>{story.score:.2f}, with {len(story.events):,} shared events"
        f"</small></h2>{_pairs(story.events)}</section>"
        for story in found
    )
    return picture_page(
        title, f"{len(found):,} stories. The one that was asked about is on the left.", "".join(sections)
    )


def _step(step: Step) -> str:
    titles = {"agents": "Who", "patients": "Whom or what"}
    roles = "".join(
        f"{titles[role]}: {escape(', '.join(words))}<br>" for role, words in step.participants.items() if words
    )
    examples = _folded(f"In {step.support:,} stories", map(_hit, step.examples))
    return f"<b>{escape(step.label)}</b><br>{roles}{examples}"


def schemas_page(schemas: Sequence[Schema], title: str) -> str:
    sections = (
        f"<section><h2>{escape(schema.label)} <small>in {schema.support:,} stories</small></h2>"
        f"{_folded('Its stories', map(escape, schema.stories))}{html_list(map(_step, schema.steps), 'flow')}</section>"
        for schema in schemas
    )
    return picture_page(
        title, f"{len(schemas):,} schemas, each with its steps in their usual order.", "".join(sections)
    )
