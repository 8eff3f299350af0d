"""Whether a live workload has rolled out, and which pods are its own."""

from __future__ import annotations

from .._common.documents import dig
from .._model.node import Json

AWAITED = ("DaemonSet", "Deployment", "StatefulSet")


def shortfall(workload: Json, nodes_down: int = 0) -> str | None:
    """None once it is ready. A DaemonSet is excused on the `nodes_down` that it selects."""
    spec, status = workload["spec"], workload.get("status") or {}
    if status.get("observedGeneration", 0) < workload["metadata"]["generation"]:
        return "its controller has not seen it yet"
    if workload["kind"] == "DaemonSet":
        wanted = status.get("desiredNumberScheduled", 0) - nodes_down
        ready, updated, surplus = status.get("numberAvailable", 0), status.get("updatedNumberScheduled", 0), 0
    else:
        wanted = spec.get("replicas", 1)
        ready, updated = status.get("availableReplicas", 0), status.get("updatedReplicas", 0)
        surplus = status.get("replicas", 0) - wanted
    by_hand = dig(spec, "updateStrategy", "type") == "OnDelete" or spec.get("paused")
    held_back = dig(spec, "updateStrategy", "rollingUpdate", "partition") or 0
    if updated < wanted - held_back and not by_hand:
        return f"{updated} of {wanted} pods are up to date"
    if ready < wanted:
        return f"{ready} of {wanted} pods are ready"
    return "old pods are still running" if surplus > 0 else None


def owns(workload: Json, pod: Json) -> bool:
    """Labels cannot tell, since two workloads of a chart often share them."""
    metadata, kind, name = pod["metadata"], workload["kind"], workload["metadata"]["name"]
    if kind == "Deployment":
        kind, name = "ReplicaSet", f"{name}-{dig(metadata, 'labels', 'pod-template-hash')}"
    return any((owner["kind"], owner["name"]) == (kind, name) for owner in metadata.get("ownerReferences") or ())
