"""Writes Events about Nodes."""

from __future__ import annotations

import secrets
import time

from .._model.node import FIELD_MANAGER, Node
from .._model.ownership import timestamp
from .client import GLANCE_TIMEOUT, Client

# A Node has no namespace, and Kubernetes then takes its Events in this one.
NAMESPACE = "default"
_NAME_LENGTH = 200


def write_event(client: Client, node: Node, reason: str, message: str, is_warning: bool) -> None:
    """Tried once. `kubectl describe node` finds it by the uid."""
    now = timestamp(int(client.now()))
    event = {
        "metadata": {"name": f"{node.name[:_NAME_LENGTH].rstrip('.-')}.{time.time_ns():x}{secrets.token_hex(2)}"},
        "involvedObject": {"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": node.uid},
        "type": "Warning" if is_warning else "Normal",
        "reason": reason,
        "message": message,
        "source": {"component": FIELD_MANAGER},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
    client.request("POST", f"/api/v1/namespaces/{NAMESPACE}/events", event, patient=False, timeout=GLANCE_TIMEOUT)
