"""Reads Nodes, and writes each on condition that nobody else has since."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from .._model.node import CONDITION, Node
from .._model.ownership import timestamp
from .client import GLANCE_TIMEOUT, REQUEST_TIMEOUT, ApiError, Client

NODES = "/api/v1/nodes"


def list_nodes(client: Client, selector: str = "") -> dict[str, Node]:
    nodes = map(Node.from_api, client.items(NODES, labelSelector=selector))
    return {node.name: node for node in nodes}


def read_node(client: Client, name: str, patient: bool = True) -> Node | None:
    found = client.find(f"{NODES}/{name}", patient=patient, timeout=_timeout(patient))
    return None if found is None else Node.from_api(found)


def write_node(
    client: Client, before: Node, after: Node, check: Callable[[], None] | None = None, patient: bool = True
) -> Node | None:
    """Turns `before` into `after` in one write. Returns None, having changed nothing, if `before` is out of date.

    That leaves out the condition. `check` is called before each attempt, and raises if this run may no longer write.
    """
    spec: dict[str, Any] = {}
    if after.taints != before.taints:
        spec["taints"] = [taint.to_api() for taint in after.taints]
    if after.cordoned != before.cordoned:
        spec["unschedulable"] = after.cordoned or None
    metadata = {
        "resourceVersion": before.resource_version,
        "labels": _changes(before.labels, after.labels),
        "annotations": _changes(before.annotations, after.annotations),
    }
    try:
        patch = {"metadata": metadata, "spec": spec}
        path = f"{NODES}/{before.name}"
        return Node.from_api(
            client.request("PATCH", path, patch, patient=patient, timeout=_timeout(patient), check=check)
        )
    except ApiError as error:
        if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
            raise
        return None


def write_condition(client: Client, node: Node, check: Callable[[], None] | None = None) -> None:
    """A strategic patch merges conditions by their type, so it cannot disturb the kubelet's, nor conflict with them."""
    fields = {"$patch": "delete"}
    if condition := node.condition:
        fields = {
            "status": condition.status,
            "reason": condition.reason,
            "message": condition.message,
            "lastTransitionTime": condition.since or timestamp(int(client.now())),
            "lastHeartbeatTime": timestamp(int(client.now())),
        }
    # With the uid, the API server refuses it for another Node of the same name.
    patch = {"metadata": {"uid": node.uid}, "status": {"conditions": [{"type": CONDITION, **fields}]}}
    try:
        path, strategic = f"{NODES}/{node.name}/status", "application/strategic-merge-patch+json"
        client.request("PATCH", path, patch, check=check, content_type=strategic)
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise


def _timeout(patient: bool) -> float:
    return REQUEST_TIMEOUT if patient else GLANCE_TIMEOUT


def _changes(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str | None]:
    return {key: after.get(key) for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
