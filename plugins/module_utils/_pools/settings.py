"""Pools and rules, as the inventory declares them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .._common import values
from .._common.syntax import label_value, qualified_name, read_marks
from .._common.variables import Variables
from .._model.marks import Mark, Marks
from .._model.node import Node
from .match import Match, read_match

_RULE_FIELDS = ("name", "match", "labels", "taints")
_POOL_FIELDS = (*_RULE_FIELDS, "min_nodes", "external", "selector")


@dataclass(frozen=True)
class Pool:
    """`selector` finds its Nodes. The marks of an external pool describe them, and are never written."""

    name: str
    selector: Mapping[str, str]
    match: Match | None = None
    marks: Marks = field(default_factory=dict)
    min_nodes: int = 1
    external: bool = False

    def contains(self, node: Node) -> bool:
        return all(node.labels.get(key) == value for key, value in self.selector.items())


@dataclass(frozen=True)
class Rule:
    name: str
    match: Match
    marks: Marks


def read_pools(variables: Variables, pool_label: str) -> tuple[Pool, ...]:
    entries = _entries(variables, "metalpool_pools", _POOL_FIELDS)
    return tuple(_pool(name, fields, pool_label) for name, fields in entries)


def read_rules(variables: Variables, pool_label: str) -> tuple[Rule, ...]:
    entries = _entries(variables, "metalpool_rules", _RULE_FIELDS)
    return tuple(_rule(name, fields, pool_label) for name, fields in entries)


def _pool(name: str, fields: Variables, pool_label: str) -> Pool:
    with fields.checking("name"):
        label_value(name)
    external = fields.read("external", values.boolean, False)
    match = read_match(fields)
    selector = fields.read("selector", _selector, {})
    if external and match:
        fields.reject("match", "something else fills an external pool; use selector to say which Nodes are in it")
    if selector and not external:
        fields.reject("selector", "only an external pool has one; use match, or add external: true")
    min_nodes = fields.read("min_nodes", values.count, 0 if external else Pool.min_nodes)
    return Pool(name, selector or {pool_label: name}, match, _marks(fields, pool_label), min_nodes, external)


def _rule(name: str, fields: Variables, pool_label: str) -> Rule:
    match = read_match(fields)
    if match is None:
        fields.reject("match", "a rule needs one; write {} to match every Node")
    if not fields.raw("labels") and not fields.raw("taints"):
        fields.reject("labels", "a rule needs labels or taints; add some, or drop the rule")
    return Rule(name, match or Match(()), _marks(fields, pool_label))


def _marks(fields: Variables, pool_label: str) -> Marks:
    marks = read_marks(fields, "labels", "taints")
    if Mark(pool_label) in marks:
        fields.reject("labels", f"{pool_label} is the pool label, which holds the pool's name; drop it here")
    return marks


def _selector(value: object) -> dict[str, str]:
    return {qualified_name(key): label_value(text) for key, text in values.mapping(value).items()}


def _entries(variables: Variables, variable: str, known: tuple[str, ...]) -> Iterator[tuple[str, Variables]]:
    seen = set()
    for position, entry in enumerate(variables.read(variable, values.sequence, [])):
        if not isinstance(entry, Mapping) or values.is_unset(entry.get("name")):
            variables.reject(variable, f"entry {position + 1} has no name; start it with `- name: ...`")
            continue
        fields = Variables(entry, variables.problems, within=f"{variables.name(variable)}[{entry['name']}].")
        name = fields.read("name", values.text, str(entry["name"]))
        with variables.checking(variable, name):
            values.mapping(entry, known)
        if name in seen:
            fields.reject("name", "is used twice; rename one, or merge them")
        seen.add(name)
        yield name, fields
