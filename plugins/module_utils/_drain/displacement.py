"""Which running pods a change to a Node would displace, and which of them could go nowhere else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache

from .._common.text import counted, some
from .._model.maintenance import is_out
from .._model.node import Node
from .._model.pod import Constraints, Pod
from .._model.storage import Volume
from .._model.workloads import Workloads
from .._placement.obstacles import evicting_taint, obstacles
from . import drivers
from .neighbours import UNJUDGED
from .room import Room


@dataclass(frozen=True)
class Displaced:
    """It is not `certain` where the scheduler might do what we cannot foresee."""

    pod: Pod
    reason: str
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.pod} ({self.reason})"


def displaced(workloads: Workloads, before: Node, after: Node) -> tuple[Displaced, ...]:
    """The ordinary pods that turning `before` into `after` would evict, or deprive of a label or driver they need."""
    reasons = ((pod, _harm(workloads, pod, before, after)) for pod in workloads.ordinary_pods(before.name))
    return tuple(Displaced(pod, reason) for pod, reason in reasons if reason)


def stranded(workloads: Workloads, pods: Iterable[Pod], nodes: Collection[Node]) -> tuple[Displaced, ...]:
    """Those of `pods` that would not start again on another of `nodes`, if all of `pods` were evicted."""
    return _relocate(workloads, pods, nodes, nodes, _unplaceable)[1]


def without_room(
    workloads: Workloads, pods: Iterable[Pod], nodes: Collection[Node], targets: Collection[Node]
) -> tuple[Displaced, ...]:
    """Those of `pods` that would not fit the `targets` among `nodes`, whoever were to start them again."""
    return _relocate(workloads, pods, nodes, targets, _unjudged)[1]


def after_eviction(workloads: Workloads, pods: Collection[Pod], nodes: Collection[Node]) -> Workloads:
    """The workloads with each of `pods` on the Node where its replacement is likely to land."""
    landings, gone = _relocate(workloads, pods, nodes, nodes, _unplaceable)[0], set(pods)
    moved = (replace(pod, node=node) for pod, node in landings.items())
    return replace(workloads, pods=(*(pod for pod in workloads.pods if pod not in gone), *moved))


def _relocate(
    workloads: Workloads,
    pods: Iterable[Pod],
    nodes: Collection[Node],
    targets: Collection[Node],
    set_aside: Callable[[Pod], Displaced | None],
) -> tuple[dict[Pod, str], tuple[Displaced, ...]]:
    @cache  # Replicas ask the same question.
    def survey(constraints: Constraints, volumes: tuple[Volume, ...], needed: tuple[str, ...]) -> dict[str, str]:
        answers = ((node.name, _objection(workloads, node, constraints, volumes, needed)) for node in targets)
        return {name: answer for name, answer in answers if answer}

    leaving = [pod for pod in pods if not pod.terminating]  # The others have been replaced already.
    stuck = {pod: each for pod in leaving if (each := set_aside(pod))}
    objections = {
        pod: survey(pod.constraints, workloads.lasting_volumes(pod), workloads.drivers(pod))
        for pod in leaving
        if pod not in stuck
    }
    room = Room(workloads, nodes, objections, targets)
    for pod in sorted(objections, key=lambda pod: _difficulty(pod, objections[pod])):
        if (refusals := room.place(pod, objections[pod])) is not None:
            stuck[pod] = Displaced(pod, _summary(refusals), not any(each.endswith(UNJUDGED) for each in refusals))
    return room.booked, tuple(stuck[pod] for pod in leaving if pod in stuck)


def _unplaceable(pod: Pod) -> Displaced | None:
    return _unjudged(pod) if pod.has_controller else Displaced(pod, "no controller would start it again")


def _unjudged(pod: Pod) -> Displaced | None:
    return Displaced(pod, f"{pod.enigma}, so where it fits cannot be judged", certain=False) if pod.enigma else None


def _harm(workloads: Workloads, pod: Pod, before: Node, after: Node) -> str | None:
    constraints = pod.constraints
    if taint := evicting_taint(constraints, before, after):
        return f"the taint {taint} would evict it"
    if constraints.selects(before) and not constraints.selects(after):
        lost = [str(each) for each in constraints.selector if not each.matches(after.labels)]
        return f"it selects {' and '.join(lost) or constraints.affinity}"
    for volume in workloads.lasting_volumes(pod):
        if volume.affinity and volume.affinity.matches(before) and not volume.affinity.matches(after):
            return f"its volume {volume.name} needs {volume.affinity}"
    for driver in workloads.drivers(pod):
        if daemon_set := drivers.lost_provider(workloads, driver, before, after):
            verb = "runs" if driver in daemon_set.words else "may run"
            return f"the DaemonSet {daemon_set}, which {verb} its CSI driver {driver}, would leave the Node"
    return None


def _objection(
    workloads: Workloads, node: Node, constraints: Constraints, volumes: Iterable[Volume], needed: Iterable[str]
) -> str | None:
    if is_out(node):
        return "out for maintenance"
    if not node.ready:
        return "not Ready"
    if obstacle := next(obstacles(node, constraints), None):
        return obstacle.reason
    for volume in volumes:
        if volume.affinity and not volume.affinity.matches(node):
            return f"its volume {volume.name} needs {volume.affinity}"
    for driver in needed:
        if not drivers.would_run(workloads, driver, node):
            return f"its CSI driver {driver} would not run there"
    return None


def _difficulty(pod: Pod, ruled_out: Collection[str]) -> tuple[float, ...]:
    """Sorts the pods with the fewest Nodes to choose from first, and among them the largest."""
    requests = dict(pod.requests)
    choices = (pod.node in ruled_out) - len(ruled_out)
    devices = sum(amount for name, amount in pod.requests if "/" in name)
    return (choices, -float(devices), -float(requests.get("memory", 0)), -float(requests.get("cpu", 0)))


def _summary(objections: Collection[str]) -> str:
    if not objections:
        return "there is no other Node"
    groups = (f"{counted(count, 'Node')}: {objection}" for objection, count in Counter(objections).most_common())
    return f"it fits no other Node; {some(groups, 4)}"
