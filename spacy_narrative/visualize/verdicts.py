"""What `ending_scorer` has set, as HTML: the endings, contradictions, and coherence along the story."""

from bisect import bisect_right
from collections.abc import Sequence
from html import escape

from spacy.tokens import Doc, Span

from ..annotations import storage
from ..annotations.judgements import (
    get_contradictions,
    get_ending_plausibility,
    get_sentence_coherence,
    get_story_coherence,
)
from ..extraction.text.tidy import Tidy
from .shell import bar

_MOVES_SHOWN, _WEAK = 3, 0.5
_POINTS = (
    " Under each are the sentences that moved it most: +12 points means that its share would be 12 percentage points"
    " lower without that sentence."
)


def _sentences(doc: Doc) -> list[str]:
    tidy = Tidy(doc)
    return [escape(tidy.source_span(sentence).text) for sentence in tidy.sentences]


def _scores(doc: Doc) -> list[float]:
    return list(doc.user_data.get(storage.doc_key("ending_scores")) or ())


def overview(docs: Sequence[Doc], titles: Sequence[str]) -> str:
    """Of several stories with endings: each one's verdict beside its label."""
    rows, outcomes = [], []
    for number, (doc, title) in enumerate(zip(docs, titles), 1):
        if scores := _scores(doc):
            best, label = scores.index(max(scores)), doc._.ending_label
            outcomes += [] if label is None else [best == label]
            verdict = "" if label is None else "agrees" if best == label else '<span class="badge">differs</span>'
            cells = [
                f'<a href="#story={number}">{escape(title)}</a>',
                f"{escape(doc._.endings[best])} ({scores[best]:.0%})",
            ]
            cells += ["" if label is None else escape(doc._.endings[label]), verdict]
            rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    if len(rows) < 2:
        return ""
    header = "".join(f"<th>{name}</th>" for name in ("Story", "The judge's choice", "Labelled as right", "Verdict"))
    note = f" The judge agrees with {sum(outcomes):,} of the {len(outcomes):,} labels." if outcomes else ""
    table = f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
    head = f'<h1>All the stories</h1><p class="note">{len(rows):,} stories.{note}</p>'
    return f'<section class="overview">{head}{table}</section>'


def endings(doc: Doc) -> str:
    if not (scores := _scores(doc)):
        return ""
    moves, alone, items = list(zip(_sentences(doc), doc._.ending_explanation)), get_ending_plausibility(doc), []
    for i, (ending, score) in enumerate(zip(doc._.endings, scores)):
        strongest = sorted(((shifts[i], text) for text, shifts in moves), key=lambda move: -abs(move[0]))[:_MOVES_SHOWN]
        reasons = "".join(f"<li><b>{100 * move:+.1f} points</b> {text}</li>" for move, text in strongest)
        badge = ' <span class="badge chosen">the judge\'s choice</span>' * (i == scores.index(max(scores)))
        badge += ' <span class="badge">labelled as right</span>' * (i == doc._.ending_label)
        plausible = f' <span class="note">Judged alone, {alone[i]:.0%} plausible.</span>' if alone[i:] else ""
        line = f"<b>{score:.1%}</b> {escape(ending)}{badge}{plausible}"
        items.append(f'<li>{line}{bar(score)}<ul class="moves">{reasons}</ul></li>')
    note = f'<p class="note">The endings share 100% between them.{_POINTS if moves else ""}</p>'
    return f'<div class="verdict endings"><h2>Endings</h2>{note}<ul>{"".join(items)}</ul></div>'


def coherence(doc: Doc) -> str:
    if (whole := get_story_coherence(doc)) is None:
        return ""
    flag = ' <span class="badge">does not follow</span>'
    items = "".join(
        f"<li><b>{score:.0%}</b> {text}{flag * (score < _WEAK)}{bar(score)}</li>"
        for text, score in zip(_sentences(doc)[1:], get_sentence_coherence(doc))
    )
    note = '<p class="note">How likely each sentence is to follow from those before it.</p>'
    return f'<div class="verdict coherence"><h2>Coherence: {whole:.2f}</h2>{note}<ul>{items}</ul></div>'


def contradictions(doc: Doc, blocks: Sequence[int]) -> str:
    """`blocks` has the first word of each paragraph on the page, to which a sentence leads."""

    def entry(label: str, sentence: Span) -> str:
        block = bisect_right(blocks, sentence.start) - 1
        return f'<button class="entry" data-block="{block}">{escape(sentence.text)}<small>{label}</small></button>'

    if (found := get_contradictions(doc)) is None:
        return ""
    items = "".join(
        f"<li>{entry('Earlier', one.earlier)}{entry(f'Later · {one.score:.0%} sure', one.span)}</li>" for one in found
    )
    note = "Choose a sentence to read it in its place. Some are false alarms." if found else "The judge found none."
    head = f'<h2>Contradictions: {len(found):,}</h2><p class="note">{note}</p>'
    return f'<div class="verdict contradictions">{head}<ul>{items}</ul></div>'
