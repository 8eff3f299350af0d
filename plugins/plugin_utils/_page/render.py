"""The report as one HTML page that needs no other file, and no script to be read."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from ...module_utils._common.text import counted, printable, some
from ...module_utils._model.node import Json
from .view import page_view

_HERE = Path(__file__).parent
# Each file may use what stands before it.
_STYLES = ("base", "overview", "table", "machine", "print")
_SCRIPTS = ("index", "terms", "query", "address", "table", "filter", "details", "main")


def as_html(report: Json) -> str:
    # Not Ansible's templar, which escapes nothing, and is slow over a thousand rows.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    environment.filters.update(counted=counted, some=some, as_data=_as_data, breakable=_breakable)
    style = "".join(_source(f"styles/{name}.css") for name in _STYLES)
    script = '"use strict";\n' + "".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    # Behind the escaping, the browser itself refuses any other script or style, and any request.
    policy = f"default-src 'none'; base-uri 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    return environment.get_template("page.html.j2").render(
        page_view(report), style=Markup(style), script=Markup(script), policy=policy
    )


def _source(path: str) -> str:
    return (_HERE / path).read_text(encoding="utf-8")


def _as_data(value: object) -> Markup:
    """Only a `<` could end the element that holds it."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def _breakable(text: str) -> Markup:
    """Lets a narrow column break a long key after its prefix, and not in the middle of a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[a-z]/)", printable(text)))


def _shown(value: object) -> object:
    if value is None:
        return "\N{EN DASH}"
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
