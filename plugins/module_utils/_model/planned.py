"""How one part of a check run tells the next what the Nodes would look like by then."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from .node import Json, Node, Taint

PLANNED_NODES = "metalpool_planned_nodes"


def describe_planned(nodes: Iterable[Node]) -> dict[str, Json]:
    return {
        node.name: {"labels": dict(node.labels), "taints": [each.to_api() for each in node.taints]} for node in nodes
    }


def as_planned(node: Node, planned: Mapping[str, Json]) -> Node:
    plan = planned.get(node.name, {})
    taints = tuple(map(Taint.from_api, plan["taints"])) if "taints" in plan else node.taints
    return replace(node, labels=plan.get("labels", node.labels), taints=taints)
