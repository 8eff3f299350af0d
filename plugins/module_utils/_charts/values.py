"""Helm values as trees, and how a target's placement joins them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._common.documents import dig
from .._common.errors import InvalidValueError
from .._model.node import Json
from .._model.pod import REQUIRED

Path = tuple[str, ...]
TERMS = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")


def merged(*layers: Json) -> dict[str, Any]:
    """As Helm merges: mappings key by key, and anything else whole. Later layers win."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
            result[key] = merged(result[key], value) if both else value
    return result


def nested(path: Path, value: Any) -> Any:
    return {path[0]: nested(path[1:], value)} if path else value


def leaves(tree: Json, within: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, (*within, key))
        else:
            yield (*within, key), value


def without(tree: Json, paths: Iterable[Path]) -> dict[str, Any]:
    """Also drops the mappings that this empties."""
    unwanted = set(paths)
    kept = (
        nested(path, value)
        for path, value in leaves(tree)
        if unwanted.isdisjoint(path[: length + 1] for length in range(len(path)))
    )
    return merged(*kept)


def differing(before: Json, after: Json) -> list[str]:
    # An empty mapping adds nothing to the chart's own.
    old, new = ({path: value for path, value in leaves(tree) if value != {}} for tree in (before, after))
    paths = (path for path in old.keys() | new.keys() if old.get(path, ...) != new.get(path, ...))
    return sorted({".".join(path).partition(".nodeAffinity.")[0] for path in paths})


def selector_paths(defaults: Json, within: Path = ()) -> list[Path]:
    """Where a chart's default values offer a nodeSelector."""
    found = [within] if "nodeSelector" in defaults else []
    for key, value in defaults.items():
        if isinstance(value, Mapping):
            found += selector_paths(value, (*within, key))
    return found


def placed(given: object, scheduling: Json, defaults: object = None) -> dict[str, Any]:
    """`given` with a target's `scheduling` added. What it asks for narrows the target, and is checked later.

    A list replaces the one in the chart's `defaults`, so their items are carried over.
    """
    if not isinstance(given or {}, Mapping):
        raise InvalidValueError("expected a mapping, in which to set the placement")
    result = merged(scheduling, given if isinstance(given, Mapping) else {})
    if ours := scheduling.get("tolerations"):
        theirs = _mappings(("tolerations",), given, defaults)
        result["tolerations"] = [*theirs, *(each for each in ours if each not in theirs)]
    if ours := dig(scheduling, *TERMS):
        # Terms are alternatives, so each of theirs must be paired with each of ours.
        terms = [_both(term, other) for other in _mappings(TERMS, given, defaults) or [{}] for term in ours]
        result = merged(result, nested(TERMS, terms))
    return result


def _mappings(path: Path, given: object, defaults: object) -> list[Json]:
    found = dig(given, *path)
    if found is None:
        found = dig(defaults, *path) or []
    if not isinstance(found, list) or not all(isinstance(each, Mapping) for each in found):
        raise InvalidValueError(f"{'.'.join(path)} must be a list of mappings")
    return found


def _both(ours: Json, theirs: Json) -> Json:
    return {**theirs, "matchExpressions": [*ours["matchExpressions"], *(theirs.get("matchExpressions") or ())]}
