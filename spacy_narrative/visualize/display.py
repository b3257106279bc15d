"""`render`, for scripts and notebooks. spaCy imports this for every pipeline, so the pages are imported when drawn."""

from collections.abc import Iterable
from html import escape
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import is_in_jupyter


def _page(shown: Any, title: str | None) -> str:
    from .page import render_page

    if isinstance(shown, Iterable) and not isinstance(shown, Doc | Span | str | list):
        shown = list(shown)
    docs = [shown] if isinstance(shown, Doc) else shown
    if not (isinstance(docs, list) and docs and all(isinstance(doc, Doc) for doc in docs)):
        from .results import result_page

        return result_page(shown, title)
    title = "Story" if title is None else title
    return render_page(docs, [title] if len(docs) == 1 else [f"{title} {i}" for i in range(1, len(docs) + 1)])


def render(docs: Any, *, title: str | None = None, jupyter: bool | None = None) -> str | None:
    """Draw a Doc or several, a `Collection`, or what `align`, `differences` or a collection's methods give.

    In a notebook this shows the page inline, as displaCy does. Elsewhere, or with `jupyter=False`, it returns
    the page's HTML.
    """
    html = _page(docs, title)
    if not (is_in_jupyter() if jupyter is None else jupyter):
        return html
    from IPython.display import HTML, display

    # A frame keeps the page's styles and script apart from the notebook's.
    look = 'sandbox="allow-scripts allow-downloads" style="width:100%;height:640px;border:0"'
    frame = f'<iframe {look} title="{escape(title or "Story")}" srcdoc="{escape(html)}"></iframe>'
    display(HTML(f"<div>{frame}</div>"))
    return None
