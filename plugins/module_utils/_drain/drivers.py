"""Whether a CSI driver stays on a Node, or would run on another. Where that is unclear, the answer is no."""

from __future__ import annotations

from .._model.node import Node
from .._model.storage import DaemonSet
from .._model.workloads import Workloads
from .._placement.obstacles import admits, evicting_taint


def lost_provider(workloads: Workloads, driver: str, before: Node, after: Node) -> DaemonSet | None:
    """The DaemonSet whose leaving would, or might, take the driver off the Node."""
    if any(_stays(each, after) and admits(after, each.constraints) for each in _naming(workloads, driver)):
        return None
    providers = _providers(workloads, driver, before)
    return next(
        (
            each
            for each in providers
            if not each.constraints.selects(after) or evicting_taint(each.constraints, before, after)
        ),
        None,
    )


def would_run(workloads: Workloads, driver: str, target: Node) -> bool:
    registered = driver in workloads.registered_drivers.get(target.name, ())

    def runs(daemon_set: DaemonSet) -> bool:
        # A NoSchedule taint keeps a new pod of the DaemonSet out, but leaves one that is there.
        return _stays(daemon_set, target) and (registered or admits(target, daemon_set.constraints))

    if named := _naming(workloads, driver):
        return any(map(runs, named))
    suspects = _anonymous(workloads)
    return all(map(runs, suspects)) if suspects else registered


def _providers(workloads: Workloads, driver: str, node: Node) -> list[DaemonSet]:
    named = [each for each in _naming(workloads, driver) if each.constraints.selects(node)]
    return named or [each for each in _anonymous(workloads) if each.constraints.selects(node)]


def _naming(workloads: Workloads, driver: str) -> list[DaemonSet]:
    return [each for each in workloads.csi_daemon_sets if driver in each.words]


def _anonymous(workloads: Workloads) -> list[DaemonSet]:
    return [each for each in workloads.csi_daemon_sets if each.words.isdisjoint(workloads.known_drivers)]


def _stays(daemon_set: DaemonSet, node: Node) -> bool:
    return daemon_set.constraints.selects(node) and not any(map(daemon_set.constraints.is_evicted_by, node.taints))
