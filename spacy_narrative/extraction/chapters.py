"""Which headings begin chapters."""

from collections.abc import Iterator

from spacy.tokens import Span

from ..annotations.records import CHAPTER, SegmentRecord
from ..lang.en import headings
from .draft import Draft
from .text.tidy import Tidy


def _runs(text: Tidy) -> Iterator[list[Span]]:
    """Headings with nothing between them."""
    run: list[Span] = []
    for heading in text.headings:
        if run and run[-1].end < heading.start:
            yield run
            run = []
        run.append(heading)
    if run and run[-1].end < len(text.doc):
        yield run


def record_chapters(draft: Draft) -> None:
    """A run of headings begins one chapter, and a table of contents none."""
    draft.clear(CHAPTER)
    for run in _runs(draft.text):
        titles = [" ".join(draft.text.source_span(heading).text.lstrip("# ").split()) for heading in run]
        labelled = [i for i, title in enumerate(titles) if headings.CHAPTER.match(title)]
        numbered = labelled or [i for i, title in enumerate(titles) if headings.BARE_NUMBER.fullmatch(title)]
        unnumbered = [i for i, title in enumerate(titles) if headings.UNNUMBERED_CHAPTER.match(title)]
        first = max((*labelled, *unnumbered) or numbered, default=len(run) - 1)
        if len(numbered) > 2 and titles[first][:11] not in (title[:11] for title in titles[:first]):
            continue  # the contents, with no first chapter straight after them
        divisions = [i for i in range(max(0, first - 2), first) if headings.DIVISION.match(titles[i])]
        first = divisions[-1] if divisions and len(numbered) < 2 else first
        draft.put(CHAPTER, run[first][0], SegmentRecord(heading=" ".join(titles[first:])))
