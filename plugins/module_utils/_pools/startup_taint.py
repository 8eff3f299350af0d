"""The taint with which a cloud creates a Node, and which node-sitter lifts once the Node is configured."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from .._common import values
from .._common.syntax import own_mark
from .._common.variables import Variable, Variables
from .._model.marks import Mark
from .._model.node import Node
from .settings import Pools


def _key(value: object) -> str:
    """Of a whole taint, too, only the key counts."""
    return own_mark(re.split("[=:]", values.text(value))[0], "NoSchedule").key


STARTUP_TAINT = Variable(
    "node_sitter_startup_taint",
    _key,
    None,
    "The key of the taint with which the cloud creates each Node, and which node-sitter lifts.",
)


def refuse_permanent_use(
    variables: Variables,
    key: str,
    pools: Pools,
    hosts: Iterable[tuple[str | None, Iterable[Mark]]],
) -> None:
    """We would put back what node-sitter has lifted, and every chart would tolerate a pool's taint."""
    declared = [
        *((None, f"metalpool_pools[{pool.name}].taints", pool.marks) for pool in pools.pools),
        *((None, f"metalpool_rules[{rule.name}].taints", rule.marks) for rule in pools.rules),
        *((host, "node_taints", marks) for host, marks in hosts),
    ]
    message = (
        f"{key} is also {STARTUP_TAINT}, and node-sitter lifts every taint with that key for good; "
        "drop the taint here, or give it another key"
    )
    for host, variable, marks in declared:
        if any(mark.effect and mark.key == key for mark in marks):
            variables.problems.add(host, variable, message)


def once_started(node: Node, key: str | None) -> Node:
    return replace(node, taints=tuple(taint for taint in node.taints if taint.key != key))
