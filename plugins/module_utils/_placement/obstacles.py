"""Why the scheduler would not put a pod on a Node, as far as labels, taints and cordons decide."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .._model.node import CONTROL_PLANE, CORDON, MASTER, NO_SCHEDULE, Node, Taint
from .._model.pod import Constraints
from .._model.selector import Affinity

_CORDON_TAINT = Taint(CORDON, "", NO_SCHEDULE)
_CONDITIONS = ("not-ready", "unreachable", "network-unavailable", "disk-pressure", "memory-pressure", "pid-pressure")


@dataclass(frozen=True)
class Obstacle:
    """Its words name no Node, so that Nodes with the same obstacles form one group."""

    kind: str
    reason: str
    fix: str


def admits(node: Node, constraints: Constraints) -> bool:
    return next(obstacles(node, constraints), None) is None


def evicting_taint(constraints: Constraints, before: Node, after: Node) -> Taint | None:
    """A taint that the change adds, and that would throw a running pod off the Node."""
    return next(
        (taint for taint in after.taints if taint not in before.taints and constraints.is_evicted_by(taint)), None
    )


def obstacles(node: Node, constraints: Constraints) -> Iterator[Obstacle]:
    for requirement in constraints.selector:
        if not requirement.matches(node.labels):
            yield Obstacle(
                "selector",
                f"the nodeSelector needs the label {requirement}",
                f"give a Node the label {requirement}, or correct the nodeSelector",
            )
    if constraints.affinity and not constraints.affinity.matches(node):
        yield _affinity_obstacle(node, constraints.affinity)
    # A cordon is a field, which a controller mirrors as a taint.
    if (node.cordoned or _CORDON_TAINT in node.taints) and not constraints.tolerates(_CORDON_TAINT):
        yield Obstacle("cordon", "cordoned", "run `kubectl uncordon` once the work on the Node is done")
    for taint in sorted(node.taints, key=str):
        if taint.blocks and taint != _CORDON_TAINT and not constraints.tolerates(taint):
            yield Obstacle("taint", f"the taint {taint} is not tolerated", _taint_fix(taint))


def _affinity_obstacle(node: Node, affinity: Affinity) -> Obstacle:
    unmet = tuple(dict.fromkeys(term.unmet(node) for term in affinity.terms if not term.is_empty))
    if not unmet:
        return Obstacle(
            "affinity",
            "the node affinity has only empty terms, which match no Node",
            "give the terms a requirement, or remove the node affinity",
        )
    by_label = [term for term in unmet if not term.fields]
    fix = "correct the node affinity"
    if by_label:
        nearest = min(by_label, key=lambda term: len(term.labels))
        fix = f"label a Node so that it meets {nearest}, or {fix}"
    return Obstacle("affinity", f"the node affinity needs {Affinity(unmet)}", fix)


def _taint_fix(taint: Taint) -> str:
    if taint.key == "node.cloudprovider.kubernetes.io/uninitialized":
        return "check the cloud controller manager, which lifts this taint when it has set the Node up"
    if taint.key in (f"node.kubernetes.io/{condition}" for condition in _CONDITIONS):
        return "see the Node's conditions in `kubectl describe node`; Kubernetes lifts this taint when they clear"
    match = f'value: "{taint.value}"' if taint.value else "operator: Exists"
    tolerate = f"add the toleration {{key: {taint.key}, {match}, effect: {taint.effect}}}"
    if taint.key in (CONTROL_PLANE, MASTER) and taint.effect == NO_SCHEDULE:
        return f"join a worker, run the control_plane playbook with control_plane_workloads=allow, or {tolerate}"
    return f"{tolerate}, or remove the taint"
