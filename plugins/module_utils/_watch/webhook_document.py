"""What the webhook's receiver gets for one change. docs/alerts.md has the format."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable

from .._common.documents import dig
from .._common.text import printable
from .._model.marks import HEALTH, SECURITY
from .._model.node import Json, Node
from .._model.ownership import timestamp
from .._model.pod import Pod
from .._nodes.hosts import Host
from .._nodes.news import News

VERSION = 1
_LONGEST_TEXT = 1000
# Chat tools read @here and <!here> as a call for everyone. These look the same to a person.
_HARMLESS = str.maketrans(
    {
        "@": "\N{FULLWIDTH COMMERCIAL AT}",
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
        ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
    }
)
# A rulebook hands the document to a playbook as extra variables, where Ansible would run a template in a BMC's words.
_TEMPLATE = re.compile(r"\{(?=[{%#])|#(?=jinja2:)")


def describe_change(news: News, node: Node, host: Host | None, at: float) -> Json:
    """All but the pods."""
    facts = host.facts if host else None
    change = [node.name, node.resource_version, news.kind, news.reason, news.text]
    serial = dig(facts, "serial")
    return {
        "version": VERSION,
        "id": hashlib.sha256(json.dumps(change).encode()).hexdigest()[:32],
        "time": timestamp(int(at)),
        "kind": news.kind,
        "reason": news.reason,
        "severity": "warning" if news.is_warning else "normal",
        "message": f"{node.name} {news.text}",
        "text": _for_chat(f"{node.name} (serial {serial}) {news.text}" if serial else f"{node.name} {news.text}"),
        "node": node.name,
        "host": host.name if host else "",  # A null would stop the filter that limits a rulebook to this host.
        **{name: dig(facts, name) for name in ("vendor", "model", "serial")},
        **{name: dig(facts, name, "status") for name in (HEALTH, SECURITY)},
        "findings": dig(facts, HEALTH, "findings") or [],
        "security_findings": dig(facts, SECURITY, "findings") or [],
    }


def as_body(change: Json, pods: Iterable[Pod] | None) -> bytes:
    listed = [
        {"namespace": pod.namespace, "name": pod.name, "controller": pod.controller}
        for pod in sorted(pods or (), key=str)
        if not pod.is_finished
    ]
    return _TEMPLATE.sub(r"\g<0> ", json.dumps({**change, "pods": None if pods is None else listed})).encode()


def _for_chat(text: str) -> str:
    """A BMC words some of it, and must neither mention anyone nor disguise a link."""
    line = printable(text).translate(_HARMLESS).replace("](", "] (")
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 1]}…"
