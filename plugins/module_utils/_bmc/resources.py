"""Looks into a BMC's JSON, where any key may be missing and any value of the wrong type."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from typing import Any

from .._common.documents import dig
from .._common.text import printable
from .errors import ResourceError

Resource = Mapping[str, Any]

MAX_NESTING = 64
MAX_TEXT = 200
_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep"
_MAX_NUMBER = 10**15
_GZIP = b"\x1f\x8b"
_MAX_UNPACKED = 8 << 20
_FILLERS = (
    "n/a",
    "na",
    "none",
    "unknown",
    "not available",
    "not specified",
    "default string",
    "to be filled by o.e.m.",
)


def parse_resource(path: str, body: bytes) -> Resource:
    try:
        if body.startswith(_GZIP):  # iLO keeps its registries so, whatever is asked for.
            body = zlib.decompressobj(wbits=31).decompress(body, _MAX_UNPACKED)
        resource = json.loads(body.decode("utf-8-sig", errors="replace"), strict=False)
    except RecursionError:
        raise ResourceError(path, _TOO_DEEP) from None
    except (ValueError, zlib.error):
        raise ResourceError(path, "is a web page" if body.lstrip()[:1] == b"<" else "is not valid JSON") from None
    if not isinstance(resource, dict):
        raise ResourceError(path, "is not a JSON object")
    return within_nesting_limit(path, resource)


def within_nesting_limit(path: str, resource: Resource) -> Resource:
    level: list[Any] = [resource]
    for _depth in range(MAX_NESTING):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for values in children for child in values if isinstance(child, (dict, list))]
        if not level:
            return resource
    raise ResourceError(path, _TOO_DEEP)


def mapping(node: object, *keys: str) -> Resource:
    value = dig(node, *keys)
    return value if value is not None and isinstance(value, (dict, Mapping)) else {}


def sequence(node: object, *keys: str) -> list[object]:
    value = dig(node, *keys)
    return value if isinstance(value, list) else []


def text(node: object, *keys: str) -> str | None:
    """One trimmed line, without control characters."""
    value = dig(node, *keys)
    if not isinstance(value, str):
        return None
    if not value.isprintable():
        value = printable(value[: 4 * MAX_TEXT])
    return " ".join(value.split())[:MAX_TEXT] or None


def label(node: object, *keys: str) -> str | None:
    """Text that names something, unless it is one of the fillers that firmware puts in an unset field."""
    value = text(node, *keys)
    return None if value is None or value.lower() in _FILLERS else value


def number(node: object, *keys: str) -> float | None:
    value = dig(node, *keys)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value < _MAX_NUMBER else None


def count(node: object, *keys: str) -> int | None:
    value = number(node, *keys)
    return int(value) if value is not None and value == int(value) else None


def total(values: list[int | None]) -> int | None:
    """None unless there are values and all are known, since a partial sum would be too low."""
    known = [value for value in values if value]
    return sum(known) if known and len(known) == len(values) else None


def is_present(part: Resource) -> bool:
    return bool(dig(part, "Status", "State") != "Absent")


def link_path(link: object) -> str | None:
    """Where a link points. iLO 4 says `href`, and iLO 5 wraps some links in a list from firmware 2.72 on."""
    if isinstance(link, list) and len(link) == 1:
        link = link[0]
    path = link if isinstance(link, str) else dig(link, "@odata.id") or dig(link, "href")
    return path if isinstance(path, str) and path else None


def related(resource: object, name: str) -> object:
    """The link of that name, wherever this firmware keeps it, or None if there is none."""
    for holder in (mapping(resource, "Links"), mapping(resource, "links"), mapping(resource)):
        if name in holder:
            return {} if holder[name] is None else holder[name]  # A null link is broken, not absent.
    return None


def path_key(path: str) -> str:
    return path.lower().rstrip("/")
