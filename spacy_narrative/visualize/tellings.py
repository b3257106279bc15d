"""Two tellings side by side, with lines between the events that they share, under how they differ."""

from collections.abc import Iterator, Sequence
from html import escape
from textwrap import shorten
from typing import Any

from spacy.tokens import Doc, Span

from ..analysis.differences import Differences, Episode
from ..analysis.results import Match
from ..annotations.views import Event, get_character
from ..extraction.text.sentences import sentences_of
from .markup import spaced
from .pictures import html_list
from .shell import data_element, whole_page

_NAMES = ("Left", "Right")
_ROLES = {"agents": "Who does it", "patients": "To whom or what"}


def _telling(tokens: Doc | Span, marked: dict[int, int], title: str, alone: Sequence[Episode]) -> str:
    first, last, paragraphs = *((tokens[0].i, tokens[-1].i) if len(tokens) else (0, -1)), []
    own = {word.i for episode in alone for word in episode.span}
    for sentence in sentences_of(tokens.doc):
        if words := [word for word in sentence if first <= word.i <= last and not word.is_space]:
            shown = (
                spaced(w, f"<button>{escape(w.text)}</button>" if w.i in marked else escape(w.text)) for w in words
            )
            kind = "matched" if any(word.i in marked for word in words) else "alone" if words[0].i in own else ""
            paragraphs.append(f'<p class="{kind}">{"".join(shown)}</p>')
    return f'<div class="telling"><h2>{escape(title)}</h2>{"".join(paragraphs)}</div>'


def _traits(event: Event) -> dict[str, str]:
    def called(span: Span) -> str:
        return character.name if (character := get_character(span)) else " ".join(span.text.split())

    roles = {label: " and ".join(map(called, getattr(event, role))) or "no one" for role, label in _ROLES.items()}
    told = "denied" if event.negated else "told as fact" if event.realis else "not told as fact"
    return {"The verb": event.lemma, **roles, "It is": told}


def _contrasts(match: Match) -> list[tuple[str, str, str]]:
    left, right = _traits(match.left), _traits(match.right)
    return [(label, left[label], right[label]) for label in left if left[label].lower() != right[label].lower()]


def _summary(found: Differences, names: Sequence[str]) -> Iterator[str]:
    def quoted(episode: Episode) -> str:
        return f"“{escape(shorten(episode.span.text, 240, placeholder='…'))}”"

    for name, episodes in zip(names, (found.left_only, found.right_only)):
        yield from (f"<b>Only in {escape(name)}:</b> {quoted(episode)}" for episode in episodes)
    yield from (f"<b>Told at another place:</b> {quoted(move.left)}" for move in found.moved)
    if pairs := "; ".join(escape(f"{left.name} and {right.name}") for left, right, _ in found.characters):
        yield f"<b>The same part:</b> {pairs}"


def alignment_page(
    matches: Sequence[Match],
    tellings: Sequence[Doc | Span],
    title: str,
    found: Differences | None = None,
    names: Sequence[str] = _NAMES,
) -> str:
    pairs = [(match.left.predicate.i, match.right.predicate.i) for match in matches]
    marked = [{i: place for place, i in enumerate(sorted({pair[side] for pair in pairs}))} for side in (0, 1)]
    links: list[dict[str, Any]] = [
        {"ends": (marked[0][i], marked[1][j]), "score": round(match.score, 2), "contrasts": _contrasts(match)}
        for (i, j), match in zip(pairs, matches)
    ]
    note = (
        f"{len(links):,} matches. A darker line is a closer one, a grey sentence has none, and a dotted edge marks an "
    )
    note += "episode that the other lacks. Choose a verb to see it beside its best match."
    body = f'<h1>{escape(title)}</h1><p class="note">{note}</p>'
    if items := list(_summary(found, names)) if found else []:
        body += f'<details class="differences" open><summary>How they differ</summary>{html_list(items, "")}</details>'
    columns = "".join(
        map(_telling, tellings, marked, names, (found.left_only, found.right_only) if found else ((), ()))
    )
    lines = '<svg preserveAspectRatio="none" aria-hidden="true"></svg>'
    body += f'<div class="tellings">{columns}{lines}{data_element(links)}</div>'
    body += '<div class="pair" role="status" tabindex="0"></div>'
    return whole_page(title, body, ("pictures.css", "dom.js", "tellings.js"))


def differences_page(found: Differences, title: str, names: Sequence[str] = _NAMES) -> str:
    return alignment_page(found.matches, (found.matches.left, found.matches.right), title, found, names)
