"""Describes the cluster's Nodes as inventory hosts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._kube.client import Client
from .._kube.nodes import list_nodes
from .._model.ownership import read_records
from .listing import describe_node
from .settings import Policy

_GROUPED_BY = ("pool", "role", "health", "security")


def describe_hosts(client: Client, policy: Policy, selector: str) -> list[dict[str, Any]]:
    """Needs only the right to list Nodes."""
    nodes = list_nodes(client, selector)
    records, _damaged = read_records(nodes)
    return [describe_node(node, records.get(name), policy) for name, node in nodes.items()]


def host_variables(node: Mapping[str, Any]) -> dict[str, Any]:
    """Neither node_labels nor node_pool: they declare what to own, and would adopt everything that is on the Node."""
    return {"node_name": node["name"], "k8s_node": node}


def groups_of(node: Mapping[str, Any]) -> list[str]:
    names = [f"{key}_{node[key]}" for key in _GROUPED_BY if node[key]]
    names += ["out_for_maintenance"] if node.get("maintenance") else []  # An older release's cache lacks the key.
    return ["ready" if node["ready"] else "not_ready", *(re.sub(r"\W", "_", name).lower() for name in names)]
