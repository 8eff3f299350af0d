"""The report as one HTML page that needs no other file, and no script to be read."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from ...module_utils._common.text import counted, printable
from ...module_utils._model.node import Json
from .view import page_view

_HERE = Path(__file__).parent


def as_html(report: Json) -> str:
    # Not Ansible's templar, which escapes nothing, and is slow over a thousand rows.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    environment.filters["counted"] = counted
    style, script = ((_HERE / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    # Behind the escaping, the browser itself refuses any other script or style, and any request.
    policy = f"default-src 'none'; base-uri 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    return environment.get_template("page.html.j2").render(
        page_view(report), style=Markup(style), script=Markup(script), policy=policy
    )


def _shown(value: object) -> object:
    if value is None:
        return "\N{EN DASH}"
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
