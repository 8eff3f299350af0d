"""Pools and rules, as the inventory declares them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._common import values
from .._common.syntax import label_value, list_or_words, own_mark, qualified_name, read_marks
from .._common.variables import Variable, Variables, variable
from .._model.marks import Mark, Marks
from .._model.node import Node
from .match import Match, read_match

FILL_THE_POOL = "run the nodes playbook first, or mark the pool `external: true` if something else fills it."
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


POOL_LABEL = Variable(
    "metalpool_pool_label", qualified_name, "nodepool", "The key of the label that names a Node's pool."
)
_LABELS, _TAINTS = Variable("labels", values.pairs, {}, ""), Variable("taints", list_or_words, [], "")


@dataclass(frozen=True)
class Pools:
    pool_label: str = POOL_LABEL.as_field()
    pools: Sequence[Pool] = variable(
        "metalpool_pools",
        values.sequence,
        [],
        "Pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes), C(external) and "
        "C(selector). A Node joins the first that it matches.",
    )
    rules: Sequence[Rule] = variable(
        "metalpool_rules",
        values.sequence,
        [],
        "Rules, each with a C(name), a C(match), and C(labels) or C(taints). Every rule that matches applies.",
    )


def read_pools(variables: Variables) -> Pools:
    label = variables.get(POOL_LABEL)

    def pools(listed: list[Any]) -> list[Pool]:
        return [_pool(*each, label) for each in _entries(variables, "metalpool_pools", listed, _POOL_FIELDS)]

    def rules(listed: list[Any]) -> list[Rule]:
        return [_rule(*each, label) for each in _entries(variables, "metalpool_rules", listed, _RULE_FIELDS)]

    found = variables.load(Pools, {"pools": pools, "rules": rules}, pool_label=label)
    if not (found.pools and all(pool.external for pool in found.pools)):  # Otherwise the label is only read.
        with variables.checking(POOL_LABEL):
            own_mark(label)
    return found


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
    marks = read_marks(fields, _LABELS, _TAINTS)
    if Mark(pool_label) in marks:
        fields.reject("labels", f"{pool_label} is the pool label, which holds the pool's name; drop it here")
    return marks


def _selector(value: object) -> dict[str, str]:
    return {qualified_name(key): label_value(text) for key, text in values.pairs(value).items()}


def _entries(
    variables: Variables, variable: str, listed: list[Any], known: tuple[str, ...]
) -> Iterator[tuple[str, Variables]]:
    seen = set()
    for position, entry in enumerate(listed):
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
