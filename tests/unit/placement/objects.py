"""Nodes and pods, built from what the API would send."""

from plugins.module_utils._model.node import Node, Taint
from plugins.module_utils._model.pod import REQUIRED, Pod
from tests.lab.cluster import taint


def node(name, labels=None, taints=(), room=None, **fields):
    return Node(
        name,
        {"kubernetes.io/hostname": name, **(labels or {})},
        tuple(Taint.from_api(taint(each)) for each in taints),
        allocatable={"cpu": "4", "memory": "8Gi", "pods": "10", **(room or {})},
        **fields,
    )


def pod(name="web", on="old", owner="ReplicaSet", metadata=None, phase="Running", **spec):
    owners = [{"kind": owner, "controller": True}] if owner else []
    metadata = {"name": name, "namespace": "default", "uid": name, "ownerReferences": owners, **(metadata or {})}
    return Pod.from_api({"metadata": metadata, "spec": {"nodeName": on, **spec}, "status": {"phase": phase}})


def affinity(*terms):
    """Each term is a list of (key, operator, *values)."""
    expressions = ([{"key": key, "operator": op, "values": values} for key, op, *values in term] for term in terms)
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": each} for each in expressions]}}}


def container(**requests):
    return {"resources": {"requests": requests}}
