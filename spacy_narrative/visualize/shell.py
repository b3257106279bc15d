"""The frame of every page: one file that needs no network."""

import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import Any

_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title><style>{style}</style></head><body><main>{body}</main><script>"use strict";
{script}</script></body></html>
"""


def data_element(data: Any) -> str:
    # With no "<" in it, the data cannot end its script element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{text}</script>'


def bar(share: float) -> str:
    return f'<div class="bar"><div style="width:{100 * share:.1f}%"></div></div>'


def whole_page(title: str, body: str, assets: Sequence[str]) -> str:
    """`assets` names the styles and scripts of static/ that it needs."""
    folder = files(__package__) / "static"
    style, script = (
        "".join((folder / name).read_text(encoding="utf-8") for name in ("base.css", *assets) if name.endswith(suffix))
        for suffix in (".css", ".js")
    )
    return _PAGE.format(title=escape(title), style=style, script=script, body=body)
