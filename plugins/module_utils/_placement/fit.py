"""Which Nodes a pod or a workload fits, and why not the others."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from .._model.maintenance import describe_out, is_out
from .._model.node import NO_EXECUTE, Json, Node
from .._model.ownership import Ownership, read_records
from .._model.pod import Constraints, Pod
from .obstacles import Obstacle, obstacles


@dataclass(frozen=True)
class Subject:
    """A live pod, or a manifest. Only the former has a `phase`, and only the latter is `pinned_to` a nodeName."""

    kind: str
    namespace: str | None
    name: str
    constraints: Constraints
    pinned_to: str | None = None
    phase: str | None = None
    node: str | None = None
    controller: str | None = None
    message: str | None = None

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"

    @classmethod
    def from_pod(cls, live: Json) -> Subject:
        pod = Pod.from_api(live)
        message = _why_pending(live) if pod.phase == "Pending" else None
        return cls(
            "Pod",
            pod.namespace,
            pod.name,
            pod.constraints,
            phase=pod.phase,
            node=pod.node,
            controller=pod.controller,
            message=message,
        )


@dataclass(frozen=True)
class Exclusion:
    """Nodes that are ruled out by the very same obstacles."""

    nodes: tuple[str, ...]
    obstacles: tuple[Obstacle, ...]


@dataclass(frozen=True)
class Placement:
    """`excluded` starts with the groups that take the fewest fixes. `absence` is of the pod's own Node, if out."""

    subject: Subject
    fits: tuple[str, ...]
    excluded: tuple[Exclusion, ...]
    absence: str | None = None

    def as_result(self) -> dict[str, Any]:
        fields = ("kind", "namespace", "name", "phase", "node", "message")
        return {name: getattr(self.subject, name) for name in fields} | {
            "fits": list(self.fits),
            "excluded": [
                {"nodes": list(group.nodes), "obstacles": [dict(vars(each)) for each in group.obstacles]}
                for group in self.excluded
            ],
        }


def placements(subjects: Iterable[Subject], nodes: Collection[Node]) -> tuple[Placement, ...]:
    """`nodes` may be planned ones as well as the cluster's."""
    ordered = sorted(nodes, key=lambda node: node.name)
    # No run touches a Node whose record is damaged, so there a change by hand does last.
    records, _damaged = read_records({node.name: node for node in ordered})

    @cache  # Replicas ask the same question.
    def survey(constraints: Constraints, pinned_to: str | None) -> tuple[tuple[str, ...], tuple[Exclusion, ...]]:
        groups: dict[tuple[Obstacle, ...], list[str]] = {}
        for node in ordered:
            ownership = records.get(node.name)
            if pinned_to:
                found = _pinned_obstacles(node, constraints, pinned_to, ownership)
            else:
                found = obstacles(node, constraints, ownership)
            groups.setdefault(tuple(found), []).append(node.name)
        fits = tuple(groups.pop((), ()))
        excluded = (Exclusion(tuple(names), found) for found, names in groups.items())
        return fits, tuple(sorted(excluded, key=lambda group: (len(group.obstacles), -len(group.nodes))))

    out = {node.name: describe_out(node) for node in ordered if is_out(node)}
    return tuple(
        Placement(subject, *survey(subject.constraints, subject.pinned_to), out.get(subject.node or ""))
        for subject in subjects
    )


def _pinned_obstacles(
    node: Node, constraints: Constraints, pinned_to: str, ownership: Ownership | None
) -> Iterator[Obstacle]:
    """A nodeName bypasses the scheduler. The kubelet still checks labels and NoExecute taints."""
    if node.name != pinned_to:
        yield Obstacle("node_name", f"nodeName pins it to {pinned_to}", "correct or remove the nodeName")
    else:
        evicting = tuple(taint for taint in node.taints if taint.effect == NO_EXECUTE)
        yield from obstacles(replace(node, taints=evicting, cordoned=False), constraints, ownership)


def _why_pending(pod: Json) -> str | None:
    """What Kubernetes itself says about a Pending pod."""
    spec, status = pod["spec"], pod.get("status") or {}
    if spec.get("nodeName"):
        containers = (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
        waiting: Json = next(filter(None, (each.get("state", {}).get("waiting") for each in containers)), {})
        return ": ".join(filter(None, (waiting.get("reason"), waiting.get("message")))) or None
    if gates := spec.get("schedulingGates"):
        return f"held back by the scheduling gates {', '.join(gate['name'] for gate in gates)}"
    for condition in status.get("conditions") or ():
        if condition["type"] == "PodScheduled" and condition.get("message"):
            return str(condition["message"])
    return f"no word yet from its scheduler, {spec.get('schedulerName')}; check that it is running"
