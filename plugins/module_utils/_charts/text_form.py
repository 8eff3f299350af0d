"""Placement for charts that take it as YAML text and pass it through `tpl`, as HashiCorp's do."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations
from typing import Any

from .._common.documents import dig, yaml_documents
from .._common.errors import InvalidValueError
from .._model.node import Json
from .values import Path, placed

FIELDS = ("nodeSelector", "tolerations", "affinity")
# How a template, a chart's schema and our own reading of the manifests each complain of the other form.
_WRONG_FORM = re.compile(r"expected:? \[?string|want string|(nodeSelector|tolerations|affinity)\b.* must be", re.I)


def placed_as(as_text: Collection[str], given: object, scheduling: Json, defaults: object) -> dict[str, Any]:
    """As `placed`, but a field comes out as text if it is in `as_text`, or if the text that it adds to is."""
    if not isinstance(given, Mapping) and given:
        return placed(given, scheduling, defaults)
    given = dict(given) if isinstance(given, Mapping) else {}
    texts = {}
    for name in FIELDS:
        theirs = dig(defaults, name) if given.get(name) is None else given[name]
        if isinstance(theirs, str) and name in scheduling:
            texts[name], given[name] = theirs, parsed(name, theirs)
    result = placed(given, scheduling, defaults)
    for name in FIELDS:
        if "{{" in texts.get(name, ""):
            result[name] = _appended(name, texts[name], scheduling[name])
        elif name in texts and result[name] == given[name]:  # Spelled anew, it would be a reason to upgrade.
            result[name] = texts[name]
        elif (name in as_text or texts.get(name, "").strip()) and isinstance(result.get(name), Mapping | list):
            result[name] = _text(result[name])
    return result


def is_wrong_form(complaint: str) -> bool:
    return _WRONG_FORM.search(complaint) is not None


def guesses(defaults: Mapping[Path, object], templates: str) -> Iterator[frozenset[Path]]:
    """Which fields a chart that has refused a structure may want as text. `defaults` has the default of each.

    The first guess takes in all that it leaves null, since one of them may take a structure without a word.
    """
    evident = frozenset(path for path in defaults if _is_treated_as_text(path, templates))
    blank = {path for path, default in defaults.items() if default in (None, "")}
    kinds = sorted({path[-1] for path in defaults})
    groups = (group for size in range(len(kinds), 0, -1) for group in combinations(kinds, size))
    by_kind = (evident | {path for path in defaults if path[-1] in group} for group in groups)
    yield from filter(None, dict.fromkeys((evident | blank, evident, *by_kind)))


def _is_treated_as_text(path: Path, templates: str) -> bool:
    value = re.escape(".".join((".Values", *path)))
    return re.search(rf"tpl\s+\$?{value}\b|\{{\{{-?\s*\$?{value}\s*\|\s*(n?indent|trim)", templates) is not None


def parsed(name: str, text: str) -> object:
    """Text with a template in it is no YAML yet, and is added to as text."""
    empty: object = [] if name == "tolerations" else {}
    try:
        tree = empty if "{{" in text else next(iter(yaml_documents(text)), None) or empty
    except InvalidValueError as error:
        raise InvalidValueError(f"the text of {name} is {error}") from None
    if type(tree) is not type(empty):
        raise InvalidValueError(f"the text of {name} must be a YAML {'list' if empty == [] else 'mapping'}")
    return tree


def _appended(name: str, text: str, ours: Any) -> str:
    if isinstance(ours, Mapping):
        theirs = {key for key in ours if re.search(rf"""(?<![\w./-]){re.escape(key)}["']?\s*:""", text)}
        if theirs and name == "affinity":
            raise InvalidValueError(
                "the pools cannot be added to a nodeAffinity in text that holds a template; write it without {{ }}, "
                "or name the pools in it yourself and set chart_placement: []"
            )
        ours = {key: value for key, value in ours.items() if key not in theirs}  # Theirs wins, and is checked.
    if not ours:
        return text
    margin = min(len(line) - len(line.lstrip()) for line in text.splitlines() if line.strip())
    return "".join(f"{line[margin:]}\n" for line in text.splitlines()) + _text(ours)


def _text(tree: Mapping[str, Any] | list[Any]) -> str:
    """Block YAML, to which a chart may add lines. JSON quotes all that Helm could read as another type."""
    if isinstance(tree, list):
        return "".join(f"- {json.dumps(item)}\n" for item in tree)
    return "".join(f"{json.dumps(key)}: {json.dumps(value)}\n" for key, value in tree.items())
