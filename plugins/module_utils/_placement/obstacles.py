"""Why the scheduler would not put a pod on a Node, as far as labels, taints and cordons decide."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._model.maintenance import describe_out, is_out
from .._model.marks import CUSTOM, HARDWARE, HEALTH, POOL, RULES, SECURITY, Mark
from .._model.node import CONTROL_PLANE, CORDON_TAINT, MASTER, NO_SCHEDULE, UNPLACED, Node, Taint
from .._model.ownership import Ownership
from .._model.pod import Constraints
from .._model.selector import Affinity, Requirement, Term

_CONDITIONS = ("not-ready", "unreachable", "network-unavailable", "disk-pressure", "memory-pressure", "pid-pressure")
# The taints that come and go with maintenance.
_WHILE_OUT = {f"node.kubernetes.io/{name}" for name in ("unschedulable", "not-ready", "unreachable", "out-of-service")}
BRING_BACK = "run the maintenance_end playbook for its host once the work is done"
_UNMANAGED = Ownership(owner="", host="")
_REMEDIES = {
    HEALTH: "repair the hardware or BMC fault that the report playbook shows",
    SECURITY: "correct the BIOS setting or BMC fault that the report playbook shows",
    HARDWARE: "add a server with that hardware to the inventory",
    CUSTOM: "change the host's node_{kind}s in the inventory",
    POOL: "change the pool or its members in the inventory",
    RULES: "repair any fault that its rule matches (see the report playbook) or change the rule in the inventory",
}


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


def obstacles(node: Node, constraints: Constraints, ownership: Ownership | None = None) -> Iterator[Obstacle]:
    """The Node's `ownership` changes only the fixes, so that none is an edit that the next run undoes."""
    ownership = ownership or _UNMANAGED
    for requirement in constraints.selector:
        if not requirement.matches(node.labels):
            fix = _owned_fix(Mark(requirement.key), ownership) or f"give a Node the label {requirement}"
            yield Obstacle(
                "selector", f"the nodeSelector needs the label {requirement}", f"{fix}, or correct the nodeSelector"
            )
    if constraints.affinity and not constraints.affinity.matches(node):
        yield _affinity_obstacle(node, constraints.affinity, ownership)
    # A cordon is a field, which a controller mirrors as a taint.
    is_cordoned = (node.cordoned or CORDON_TAINT in node.taints) and not constraints.tolerates(CORDON_TAINT)
    taints = [each for each in node.taints if each.blocks and each != CORDON_TAINT and not constraints.tolerates(each)]
    if is_out(node) and (is_cordoned or any(each.key in _WHILE_OUT for each in taints)):
        yield Obstacle("cordon" if is_cordoned else "taint", describe_out(node), BRING_BACK)
        taints = [each for each in taints if each.key not in _WHILE_OUT]
    elif is_cordoned:
        yield Obstacle("cordon", "cordoned", _cordon_fix(ownership))
    for taint in sorted(taints, key=str):
        yield Obstacle("taint", f"the taint {taint} is not tolerated", _taint_fix(taint, ownership))


def once_back(node: Node) -> Node:
    """A Node that is out for maintenance, as it will be afterwards. Any other, as it is."""
    taints = tuple(taint for taint in node.taints if taint.key not in _WHILE_OUT)
    return replace(node, cordoned=False, taints=taints) if is_out(node) else node


def _affinity_obstacle(node: Node, affinity: Affinity, ownership: Ownership) -> Obstacle:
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
        fix = f"{_labels_fix(nearest.labels, ownership)}, or {fix}"
    return Obstacle("affinity", f"the node affinity needs {Affinity(unmet)}", fix)


def _labels_fix(unmet: tuple[Requirement, ...], ownership: Ownership) -> str:
    free = tuple(each for each in unmet if Mark(each.key) not in ownership.marks)
    steps = [f"label a Node so that it meets {Term(free)}" if free else None]
    steps += [_owned_fix(Mark(each.key), ownership) for each in unmet]
    return "; also, ".join(dict.fromkeys(filter(None, steps)))


def _owned_fix(mark: Mark, ownership: Ownership) -> str | None:
    source = ownership.marks.get(mark)
    if source is None:
        return None
    if ":" in source:
        return f"a play keeps the {mark.kind} {mark} under the manager {source.partition(':')[2]}: change that play"
    return (
        f"metalpool.k8s owns the {mark.kind} {mark} (source: {source}) and would undo a change by hand: "
        f"{_REMEDIES[source].format(kind=mark.kind)}, then run the nodes playbook"
    )


def _cordon_fix(ownership: Ownership) -> str:
    if ownership.cordoned:
        return "metalpool.k8s owns this cordon, for a drain: let the nodes playbook finish, or run it again"
    return "run `kubectl uncordon` once the work on the Node is done"


def _taint_fix(taint: Taint, ownership: Ownership) -> str:
    if taint.key == "node.cloudprovider.kubernetes.io/uninitialized":
        return "check the cloud controller manager, which lifts this taint when it has set the Node up"
    if taint.key in (f"node.kubernetes.io/{condition}" for condition in _CONDITIONS):
        return "see the Node's conditions in `kubectl describe node`; Kubernetes lifts this taint when they clear"
    if taint.key == UNPLACED and Mark(taint.key, taint.effect) not in ownership.marks:
        return (
            "the Node waits for its pool: put its host in the inventory and run the nodes playbook, "
            "which lifts this taint or says why not"
        )
    match = f'value: "{taint.value}"' if taint.value else "operator: Exists"
    tolerate = f"add the toleration {{key: {taint.key}, {match}, effect: {taint.effect}}}"
    if taint.key in (CONTROL_PLANE, MASTER) and taint.effect == NO_SCHEDULE:
        return f"join a worker, run the control_plane playbook with control_plane_workloads=allow, or {tolerate}"
    if owned := _owned_fix(Mark(taint.key, taint.effect), ownership):
        return f"{owned}, or, if the pod belongs on such a Node, {tolerate}"
    return f"{tolerate}, or remove the taint"
