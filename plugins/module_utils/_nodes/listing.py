"""Describes the cluster's Nodes and pools."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .._common.text import some
from .._kube.client import Client
from .._kube.nodes import list_nodes
from .._kube.workloads import list_pods, registered_drivers
from .._model.maintenance import UnreadableMaintenanceError, describe_out, is_out, read_maintenance
from .._model.node import Node
from .._model.ownership import Ownership, read_records, timestamp
from .._model.workloads import Workloads
from .settings import Policy


def describe_nodes(
    client: Client, policy: Policy, names: Collection[str] | None = None, selector: str = "", with_pods: bool = True
) -> dict[str, Any]:
    nodes = {name: node for name, node in list_nodes(client, selector).items() if names is None or name in names}
    records, damaged = read_records(nodes)
    drivers = registered_drivers(client)
    workloads = Workloads(list_pods(client)) if with_pods else None
    described = {
        name: {
            **describe_node(node, records.get(name), policy),
            "csi_drivers": sorted(drivers.get(name, ())),
            "pods": sorted(map(str, workloads.pods_on(name))) if workloads else None,
        }
        for name, node in nodes.items()
    }

    members: dict[str, list[str]] = {pool.name: [] for pool in policy.pools}
    for name, node in nodes.items():
        if pool := policy.pool_of(node):
            members.setdefault(pool, []).append(name)
    pools = {
        pool: {
            "nodes": held,
            "pods": sorted(pod for name in held for pod in described[name]["pods"]) if with_pods else None,
        }
        for pool, held in members.items()
    }
    warnings = [f"Node {name}: {cause}" for name, cause in damaged.items()]
    if missing := sorted(set(names or ()) - nodes.keys()):
        warnings.append(f"No Node was found for {some(missing)}.")
    return {"changed": False, "nodes": described, "pools": pools, "warnings": warnings}


def describe_node(node: Node, record: Ownership | None, policy: Policy) -> dict[str, Any]:
    return {
        "name": node.name,
        "role": node.role,
        "ready": node.ready,
        "schedulable": not node.cordoned,
        "pool": policy.pool_of(node),
        **{status: node.labels.get(key) for status, key in policy.status_labels.items()},
        "labels": dict(node.labels),
        "taints": [taint.to_api() for taint in node.taints],
        "addresses": list(node.addresses),
        "system_uuid": node.info.get("systemUUID") or None,
        "kubelet_version": node.info.get("kubeletVersion") or None,
        "owner": record.owner if record else None,
        "owned": record.owned if record else {},
        "held": {change: hold.change for change, hold in record.held.items()} if record else {},
        "maintenance": describe_maintenance(node),
    }


def describe_maintenance(node: Node) -> dict[str, str | None] | None:
    """None for a Node in service. Of an annotation that cannot be read, there is only the summary."""
    if not is_out(node):
        return None
    try:
        record = read_maintenance(node)
    except UnreadableMaintenanceError:
        record = None
    return {
        "since": timestamp(record.since) if record else None,
        "reason": record.why if record else None,
        "operation": record.operation if record else None,
        "step": record.step if record else None,
        "summary": describe_out(node),
    }
