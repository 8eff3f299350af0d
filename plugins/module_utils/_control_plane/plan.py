"""Decides whether the control plane takes ordinary pods, and plans the taints that say so."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from .._common.errors import MetalpoolError
from .._common.text import some
from .._drain.plan import plan_drain
from .._model.maintenance import is_out
from .._model.marks import Mark
from .._model.node import CONTROL_PLANE, MASTER, NO_SCHEDULE, Node, Taint
from .._model.ownership import UnreadableOwnershipError, read_ownership
from .._model.pod import Pod
from .._model.workloads import Workloads
from .settings import ControlPlaneSettings

MEMORY = "metalpool.k8s/control-plane"
_WORKER_SEEN = {"version": 1, "worker_seen": True}

Version = tuple[int, int]


@dataclass(frozen=True)
class Change:
    before: Node
    after: Node
    reason: str

    @property
    def summary(self) -> str:
        steps = [f"remove the taint {taint}" for taint in self.before.taints if taint not in self.after.taints]
        steps += [f"add the taint {taint}" for taint in self.after.taints if taint not in self.before.taints]
        if self.before.annotations != self.after.annotations:
            steps.append(f"{'remember' if MEMORY in self.after.annotations else 'forget'} that a worker has joined")
        return ", ".join(steps)

    def __str__(self) -> str:
        return f"{self.before.name}: {self.summary} ({self.reason})"


@dataclass(frozen=True)
class TaintPlan:
    """`nodes` are all of the cluster's, as they will be afterwards."""

    nodes: tuple[Node, ...]
    summary: str
    changes: tuple[Change, ...] = ()
    warnings: tuple[str, ...] = ()


def plan_taints(settings: ControlPlaneSettings, nodes: Collection[Node], version: Version) -> TaintPlan:
    """Raises, and so plans nothing, if any of the changes would be unsafe or would be undone by someone else."""
    plane = [node for node in nodes if node.is_control_plane]
    if not plane:
        return TaintPlan(
            tuple(nodes), "The cluster has no control-plane Nodes, as when a provider runs its control plane"
        )
    workers = [node for node in nodes if not node.is_control_plane]
    decide = {"allow": _allow, "forbid": _forbid, "auto": _auto}[settings.workloads or ""]
    wanted, reason, warnings = decide(plane, workers, version, settings.force)

    changes = tuple(Change(old, new, reason) for old, new in zip(plane, wanted, strict=True) if old != new)
    for change in changes:
        _check_rivals(change)
    return TaintPlan(
        (*wanted, *workers), f"{_state(wanted)} ({reason})", changes, (*warnings, *_leftovers(wanted, version))
    )


def plan_evictions(plan: TaintPlan, workloads: Workloads, now: float = 0) -> tuple[tuple[Pod, ...], tuple[str, ...]]:
    """The pods to move off the control plane, and a warning for each that has to stay."""
    unwelcome = [
        pod
        for node in plan.nodes
        if node.is_control_plane and not is_out(node)
        for pod in workloads.ordinary_pods(node.name)
        if not pod.terminating and not all(map(pod.constraints.tolerates, _role_taints(node)))
    ]
    drain = plan_drain(workloads, unwelcome, plan.nodes, by_cordon=False, now=now)
    return drain.movable, tuple(f"{each.pod} stays on {each.pod.node}: {each.reason}" for each in drain.stuck)


# The control-plane Nodes as they should be, why, and warnings.
_Decision = tuple[list[Node], str, list[str]]


def _allow(plane: Sequence[Node], workers: Sequence[Node], version: Version, force: bool) -> _Decision:
    starvation = (
        "Workloads on the control plane can starve etcd and the API server of CPU, memory and I/O. "
        f"This cluster has workers ({some((node.name for node in workers), 3)}): consider control_plane_workloads=auto."
    )
    return [_opened(node) for node in plane], "control_plane_workloads is allow", [starvation] if workers else []


def _forbid(plane: Sequence[Node], workers: Sequence[Node], version: Version, force: bool) -> _Decision:
    wanted = [_closed(node, version) for node in plane]
    if wanted != list(plane) and not force and not any(map(_is_usable, workers)):
        raise MetalpoolError(
            f"Tainting the control plane would leave ordinary pods nowhere to run: {_shortage(workers)}. "
            "Add a usable worker, use control_plane_workloads=auto, or insist with control_plane_force=true."
        )
    if any(map(_is_usable, workers)):  # So that a later auto knows an outage from a cluster's first day.
        wanted = [new if new == old else _remembering(new) for old, new in zip(plane, wanted, strict=True)]
    return wanted, "control_plane_workloads is forbid", []


def _auto(plane: Sequence[Node], workers: Sequence[Node], version: Version, force: bool) -> _Decision:
    warnings = [
        f"{node.name}: the annotation {MEMORY} is damaged or from a newer release, so auto never opens the control "
        "plane. Upgrade the collection, or clear the annotation with control_plane_workloads=allow."
        for node in plane
        if not _memory_is_legible(node)
    ]
    if usable := next(filter(_is_usable, workers), None):
        wanted = [_remembering(_closed(node, version)) for node in plane]
        return wanted, f"auto: {usable.name} can take ordinary pods", warnings
    has_joined = any(MEMORY in node.annotations for node in plane)
    if not has_joined and not any(node.is_down or is_out(node) for node in workers):
        return [_opened(node) for node in plane], f"auto: {_shortage(workers)}", warnings
    # An outage opens nothing. Nor is it the time to close a Node that an administrator has opened by hand.
    warnings.append(
        f"No worker can take ordinary pods: {_shortage(workers)}. The control plane's taints stay as they are; "
        "control_plane_workloads=allow removes them."
    )
    wanted = [_remembering(node) if has_joined else node for node in plane]
    return wanted, "auto: a worker has joined before", warnings


def _is_usable(worker: Node) -> bool:
    return _flaw(worker) is None


def _flaw(worker: Node) -> str | None:
    if is_out(worker):
        return "is out for maintenance"
    if not worker.ready:
        return "is not Ready"
    if worker.cordoned:
        return "is cordoned"
    if worker.labels.get("kubernetes.io/os") == "windows":
        return "runs Windows"
    return next((f"has the taint {taint}" for taint in worker.taints if taint.blocks), None)


def _shortage(workers: Sequence[Node]) -> str:
    return some((f"{node.name} {_flaw(node)}" for node in workers), 3) or "there is no worker"


def _role_taints(node: Node) -> list[Taint]:
    return [taint for taint in node.taints if taint.key in (MASTER, CONTROL_PLANE) and taint.blocks]


def _opened(node: Node) -> Node:
    return replace(
        node,
        taints=tuple(taint for taint in node.taints if taint not in _role_taints(node)),
        annotations={key: value for key, value in node.annotations.items() if key != MEMORY},
    )


def _closed(node: Node, version: Version) -> Node:
    present = {taint.key for taint in _role_taints(node)}
    if present and _own_setting(node, allow=False):
        return node
    # Add-ons tolerate the taint that kubeadm set in their day.
    keys = [key for key, applies in ((MASTER, version <= (1, 24)), (CONTROL_PLANE, version >= (1, 24))) if applies]
    return replace(node, taints=(*node.taints, *(Taint(key, "", NO_SCHEDULE) for key in keys if key not in present)))


def _remembering(node: Node) -> Node:
    return replace(node, annotations={MEMORY: json.dumps(_WORKER_SEEN), **node.annotations})


def _memory_is_legible(node: Node) -> bool:
    try:
        return MEMORY not in node.annotations or bool(json.loads(node.annotations[MEMORY]) == _WORKER_SEEN)
    except ValueError:
        return False


def _own_setting(node: Node, allow: bool) -> str | None:
    """What to do instead, on a distribution whose own controller keeps the taint."""
    word = str(allow).lower()
    if "node.openshift.io/os_id" in node.labels:
        patch = json.dumps({"spec": {"mastersSchedulable": allow}})
        command = f"oc patch schedulers.config.openshift.io cluster --type merge --patch '{patch}'"
        return f"OpenShift keeps it in line with mastersSchedulable. Run: {command}"
    if node.info.get("osImage", "").startswith("Talos"):
        return (
            f"Talos keeps it in line with its machine configuration. Set cluster.allowSchedulingOnControlPlanes: {word}"
        )
    return None


def _check_rivals(change: Change) -> None:
    node = change.before
    if node.taints == change.after.taints:
        return
    removed = [taint for taint in node.taints if taint not in change.after.taints]
    if instead := _own_setting(node, allow=bool(removed)):
        raise MetalpoolError(f"The control-plane taint of {node.name} has to change ({change.reason}), but {instead}")
    try:
        ownership = read_ownership(node) if removed else None
    except UnreadableOwnershipError as error:
        raise MetalpoolError(f"Cannot tell whether the inventory declares the taint of {node.name}: {error}") from None
    for taint in removed:
        if ownership and Mark(taint.key, taint.effect) in ownership.marks:
            raise MetalpoolError(
                f"The taint {taint} has to leave {node.name} ({change.reason}), but the nodes playbook would put it "
                "back. Take it out of node_taints, or of the pool or rule that declares it, and run nodes first."
            )


def _state(plane: Sequence[Node]) -> str:
    open_nodes = [node.name for node in plane if not _role_taints(node)]
    if len(open_nodes) in (0, len(plane)):
        return f"The control plane is {'open' if open_nodes else 'closed'} to ordinary pods"
    return f"The control plane is open to ordinary pods only on {some(open_nodes)}"


def _leftovers(plane: Sequence[Node], version: Version) -> list[str]:
    warnings = []
    for node in plane:
        role_keys = {taint.key for taint in _role_taints(node)}
        if not role_keys and (others := [str(taint) for taint in node.taints if taint.blocks]):
            warnings.append(f"{node.name} still keeps ordinary pods away with other taints: {some(others)}")
        if MASTER in role_keys and version > (1, 24) and not _own_setting(node, allow=False):
            warnings.append(
                f"{node.name} still has the taint {MASTER}, which newer add-ons do not tolerate. "
                f"Remove it with: kubectl taint node {node.name} {MASTER}-"
            )
    return warnings
