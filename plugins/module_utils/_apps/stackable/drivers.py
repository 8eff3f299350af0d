"""Keeps the CSI node drivers where their volumes are in use. Without its driver, a pod can neither restart nor end."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from ..._charts.target import Target
from ..._common.text import some
from ..._model.node import Node, Taint
from ..._model.pod import Constraints, Pod
from ..._model.storage import Volume
from ..._model.workloads import Workloads
from ..._pools.settings import Pool
from .catalogue import DRIVERS

_HOSTNAME = "kubernetes.io/hostname"
# Kubernetes sets these while a Node can run nothing, and lifts them by itself. The driver then comes back.
_PASSING = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")


@dataclass(frozen=True)
class Usage:
    """The pods on the Nodes, and the bound volumes."""

    workloads: Workloads
    volumes: tuple[Volume, ...] = ()

    def users(self, drivers: Collection[str], lost: Collection[Node], left: Collection[Node]) -> Iterator[str]:
        """The pods on the `lost` Nodes that mount the drivers' volumes, and the volumes that no Node `left` reaches."""
        for node in lost:
            yield from (f"pod {pod} on {node.name}" for pod in self.pods(drivers, node))
        for volume in self.volumes:
            reaches = volume.affinity.matches if volume.affinity else lambda node: True
            if volume.driver in drivers and any(map(reaches, lost)) and not any(map(reaches, left)):
                yield f"volume {volume.name}"

    def pods(self, drivers: Collection[str], node: Node) -> list[Pod]:
        return [pod for pod in self.workloads.pods_on(node.name) if set(drivers) & set(self.workloads.drivers(pod))]

    def without(self, uids: Collection[str]) -> Usage:
        """As it will be once these pods have gone, and their ephemeral volumes with them."""
        gone = [pod for pod in self.workloads.pods if pod.uid in uids]
        freed = {self.workloads.volumes.get((pod.namespace, claim)) for pod in gone for claim in pod.ephemeral_claims}
        pods = tuple(pod for pod in self.workloads.pods if pod.uid not in uids)
        return Usage(replace(self.workloads, pods=pods), tuple(each for each in self.volumes if each not in freed))


@dataclass(frozen=True)
class Foothold:
    """What keeps a driver where its pools alone would not: `taints` to tolerate, and `nodes` outside the pools."""

    taints: tuple[Taint, ...] = ()
    nodes: tuple[Node, ...] = ()

    def __str__(self) -> str:
        parts = [
            *([f"tolerates {some(map(str, self.taints))}"] if self.taints else []),
            *([f"stays on {some(node.name for node in self.nodes)}, outside its pools"] if self.nodes else []),
        ]
        return " and ".join(parts)

    def widen(self, target: Target) -> Target:
        pools = (Pool(f"the Node {node.name}", {_HOSTNAME: node.labels[_HOSTNAME]}) for node in self.nodes)
        return replace(target, pools=(*target.pools, *pools), also_tolerated=(*target.also_tolerated, *self.taints))


def foothold_for(
    target: Target, declared: Constraints, before: Constraints, nodes: Collection[Node], usage: Usage
) -> Foothold:
    """`declared` has the inventory's tolerations, and `before` is the installed DaemonSet. The drivers stay together.

    A taint stays tolerated for as long as it is there, so that a pod can come back to its Node.
    """

    def in_use(node: Node) -> bool:
        return any(usage.users(DRIVERS.values(), [node], [other for other in nodes if other is not node]))

    def has_left(node: Node) -> bool:
        """Leaving out a whole pool is refused instead, and a pod that never started has nothing to unmount."""
        if _HOSTNAME not in node.labels or before.selects(replace(node, labels={**node.labels, _HOSTNAME: ""})):
            return False
        if before.selects(node):
            return in_use(node)
        return any(pod.phase != "Pending" for pod in usage.pods(DRIVERS.values(), node))

    members = [node for node in nodes if target.contains(node)]
    outside = [node for node in nodes if not target.contains(node) and has_left(node)]
    taints = {
        taint
        for node in (*members, *outside)
        for taint in _fences(node, declared)
        if before.tolerates(taint) or in_use(node)
    }
    return Foothold(tuple(sorted(taints, key=str)), tuple(outside))


def _fences(node: Node, declared: Constraints) -> Iterable[Taint]:
    return (
        each for each in node.taints if each.blocks and not (each.key.startswith(_PASSING) or declared.tolerates(each))
    )
