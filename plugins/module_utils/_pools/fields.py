"""The fields that a `match` can look at, and what each one holds."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any

from .._bmc.facts import Fact, Facts, facts_in
from .._common.errors import InvalidValueError
from .._common.text import suggestion
from .._model.marks import Mark
from .._model.node import CORDON, UNPLACED, Json, Node

Path = tuple[str, ...]

# A field is a type, a tuple of its possible values, or a mapping of fields. A list's type is that of its items.
TEXT, NUMBER, BOOLEAN, ANYTHING, TEXT_BY_KEY = "text", "number", "boolean", "anything", "text by key"
_KINDS = {str: TEXT, int: NUMBER, bool: BOOLEAN}


def _fields_of(facts: type) -> Json:
    def field_of(fact: Fact) -> Any:
        if is_dataclass(fact.unknown):
            return _fields_of(fact.kind)
        if isinstance(fact.unknown, Mapping):
            return dict.fromkeys(fact.unknown, fact.choices)
        return fact.choices or _KINDS.get(fact.kind, ANYTHING)

    return {name: field_of(fact) for name, fact in facts_in(facts).items()}


FIELDS: Json = {
    "hardware": _fields_of(Facts),
    "node": {
        **dict.fromkeys(("name", "addresses", "taints", "architecture", "os_image"), TEXT),
        **dict.fromkeys(("kernel_version", "kubelet_version"), TEXT),
        "role": ("worker", "control-plane"),
        "ready": BOOLEAN,
        "labels": TEXT_BY_KEY,
        "annotations": TEXT_BY_KEY,
    },
}

QUOTING = 'quote a key that holds ".", "-" or "/", as in node.labels."topology.kubernetes.io/zone"'


def node_fields(node: Node, ours: Collection[Mark]) -> Json:
    """`node` in a match. It leaves out what we write, so that no rule reads its own output."""
    return {
        "name": node.name,
        "role": node.role,
        "ready": node.ready,
        "addresses": list(node.addresses),
        "labels": {key: value for key, value in node.labels.items() if Mark(key) not in ours},
        "taints": [
            taint.key
            for taint in node.taints
            # Kubernetes turns a cordon, ours too, into a taint. And we lift UNPLACED.
            if Mark(taint.key, taint.effect) not in ours and taint.key not in (CORDON, UNPLACED)
        ],
        "annotations": {key: value for key, value in node.annotations.items() if not key.startswith("metalpool.k8s/")},
        "architecture": node.info.get("architecture"),
        "os_image": node.info.get("osImage"),
        "kernel_version": node.info.get("kernelVersion"),
        "kubelet_version": node.info.get("kubeletVersion"),
    }


def field_at(path: Path) -> Any:
    """What the field holds. A misspelt one is an error that suggests the right one."""
    field: Any = FIELDS
    for depth, name in enumerate(path):
        if field == ANYTHING:
            break
        if field == TEXT_BY_KEY:
            if depth < len(path) - 1:
                raise InvalidValueError(f"{'.'.join(path)} is not a field; {QUOTING}")
            return TEXT
        if not isinstance(field, Mapping) or name not in field:
            raise InvalidValueError(f"{'.'.join(path)} is not a field; {_nearest(path)}")
        field = field[name]
    return field


def _nearest(path: Path) -> str:
    known = [".".join(each) for each in _leaves(FIELDS, ())]
    same_ending = [name for name in known if name.endswith("." + ".".join(path[-2:]))]
    return suggestion(same_ending[0] if len(same_ending) == 1 else ".".join(path), known)


def _leaves(field: Any, path: Path) -> Iterator[Path]:
    if isinstance(field, Mapping):
        for name, inner in field.items():
            yield from _leaves(inner, (*path, name))
    else:
        yield path


def paths_in(tree: Json) -> list[Path]:
    """The fields that a parsed JMESPath expression reads."""
    kind, children = tree["type"], [child for child in tree["children"] if isinstance(child, Mapping)]
    if kind == "field":
        return [(tree["value"],)]
    if kind == "expref":
        return []
    if kind in ("subexpression", "pipe"):
        prefix: Path = ()
        for child in children:
            if child["type"] != "field" and not is_plain_path(child):
                return [prefix + path for path in paths_in(child)] or ([prefix] if prefix else [])
            prefix += paths_in(child)[0]
        return [prefix]
    if kind.endswith("projection") or kind in ("index_expression", "flatten"):
        return paths_in(children[0])  # The other children look into items, not into the document.
    return [path for child in children for path in paths_in(child)]


def is_plain_path(tree: Json) -> bool:
    return bool(
        tree["type"] == "field" or (tree["type"] == "subexpression" and all(map(is_plain_path, tree["children"])))
    )


def check_facts(facts: object) -> Json:
    """Facts that a user passes in must have the shape of `hardware_info`'s. Any of them may be missing."""
    kinds: Mapping[Any, Any] = {TEXT: (str, list), NUMBER: (int, float), BOOLEAN: bool, ANYTHING: list}

    def check(value: object, field: Any, path: Path) -> None:
        if value is None:
            return
        if isinstance(field, Mapping) and isinstance(value, Mapping):
            for name, inner in field.items():
                check(value.get(name), inner, (*path, name))
        elif isinstance(field, Mapping) or not (
            value in field if isinstance(field, tuple) else isinstance(value, kinds[field])
        ):
            raise InvalidValueError(
                f"{'.'.join(path)} cannot be {value!r}; pass the facts as hardware_info returns them"
            )

    check(facts, FIELDS["hardware"], ("hardware",))
    return dict(facts) if isinstance(facts, Mapping) else {}
