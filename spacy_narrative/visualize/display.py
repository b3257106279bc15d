"""`render`, for scripts and notebooks."""

from collections.abc import Iterable
from html import escape

from spacy.tokens import Doc, Span
from spacy.util import is_in_jupyter

from ..errors import InputError
from .page import render_page


def render(docs: Doc | Iterable[Doc], *, title: str = "Story", jupyter: bool | None = None) -> str | None:
    """Draw the events, characters and endings that a pipeline has set.

    In a notebook this shows the page inline, as displaCy does. Elsewhere, or with `jupyter=False`, it returns
    the page's HTML.
    """
    listed = [docs] if isinstance(docs, Doc | Span | str) else list(docs)
    if not all(isinstance(doc, Doc) for doc in listed):
        raise InputError(
            "render takes a Doc or a list of Docs. Call nlp(text) first, or span.as_doc(copy_user_data=True)."
        )
    titles = [title] if len(listed) == 1 else [f"{title} {number}" for number in range(1, len(listed) + 1)]
    html = render_page([doc for doc in listed if isinstance(doc, Doc)], titles)
    if not (is_in_jupyter() if jupyter is None else jupyter):
        return html
    from IPython.display import HTML, display

    # A frame keeps the page's styles and script apart from the notebook's.
    look = 'sandbox="allow-scripts" style="width:100%;height:640px;border:0"'
    frame = f'<iframe {look} title="{escape(title)}" srcdoc="{escape(html)}"></iframe>'
    display(HTML(f"<div>{frame}</div>"))
    return None
