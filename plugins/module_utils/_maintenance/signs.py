"""What a Node carries while it is out, and how that is undone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from .._model.maintenance import Maintenance, read_maintenance, with_maintenance
from .._model.marks import Mark, value_on, with_marks
from .._model.node import CORDON, NO_EXECUTE, Node

OUT_OF_SERVICE = Mark("node.kubernetes.io/out-of-service", NO_EXECUTE)
# These tell medik8s' operators, the cluster autoscaler and Karpenter to leave an empty or silent Node alone.
_LABELS = ("remediation.medik8s.io/exclude-from-remediation",)
_ANNOTATIONS = ("cluster-autoscaler.kubernetes.io/scale-down-disabled", "karpenter.sh/do-not-disrupt")


def boot_of(node: Node) -> str:
    return node.info.get("bootID", "")


def taken_out(node: Node, record: Maintenance) -> Node:
    """Someone else's cordon serves as well, and stays theirs."""
    if read_maintenance(node) is None:
        signs = ((node.labels, _LABELS), (node.annotations, _ANNOTATIONS))
        record = replace(record, found={key: given[key] for given, keys in signs for key in keys if key in given})
    marked = replace(
        node,
        cordoned=True,
        labels={**node.labels, **dict.fromkeys(_LABELS, "true")},
        annotations={**node.annotations, **dict.fromkeys(_ANNOTATIONS, "true")},
    )
    return with_maintenance(marked, replace(record, cordoned=record.cordoned or not node.cordoned))


def out_of_service(node: Node, record: Maintenance) -> Node:
    """Only for a server that is known to be off: Kubernetes then detaches its volumes at once."""
    if value_on(node, OUT_OF_SERVICE) is not None:
        return node
    return with_maintenance(with_marks(node, {OUT_OF_SERVICE: "nodeshutdown"}), replace(record, tainted=True))


def in_service(node: Node, record: Maintenance) -> Node:
    untainted = with_marks(node, {OUT_OF_SERVICE: None} if record.tainted else {})
    return with_maintenance(untainted, replace(record, tainted=False))


def released(node: Node, record: Maintenance) -> Node:
    def restored(given: Mapping[str, str], keys: tuple[str, ...]) -> dict[str, str]:
        others = {key: value for key, value in given.items() if key not in keys}
        return others | {key: record.found[key] for key in keys if key in record.found}

    node = with_maintenance(in_service(node, record), None)
    is_ours = record.cordoned and CORDON not in node.edited_by_others  # Or someone has put up their own since.
    return replace(
        node,
        cordoned=node.cordoned and not is_ours,
        labels=restored(node.labels, _LABELS),
        annotations=restored(node.annotations, _ANNOTATIONS),
    )
