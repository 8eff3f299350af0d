"""What runs in the cluster, and the storage that it depends on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .pod import Pod
from .storage import DaemonSet, Volume


@dataclass(frozen=True)
class Workloads:
    """`volumes` is keyed by the namespace and name of the claim, and `registered_drivers` by Node."""

    pods: tuple[Pod, ...] = ()
    volumes: Mapping[tuple[str, str], Volume] = field(default_factory=dict)
    daemon_sets: tuple[DaemonSet, ...] = ()
    registered_drivers: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def pods_on(self, node_name: str) -> tuple[Pod, ...]:
        """Every pod that takes up room on the Node."""
        return tuple(self._by_node.get(node_name, ()))

    def ordinary_pods(self, node_name: str) -> tuple[Pod, ...]:
        return tuple(pod for pod in self.pods_on(node_name) if pod.is_ordinary)

    def lasting_volumes(self, pod: Pod) -> tuple[Volume, ...]:
        """The volumes that the pod's replacement must reach too."""
        return self._bound(pod, pod.claims)

    def drivers(self, pod: Pod) -> tuple[str, ...]:
        """The CSI drivers that the pod needs on its Node."""
        volumes = self._bound(pod, (*pod.claims, *pod.ephemeral_claims))
        return tuple(sorted({*pod.inline_drivers, *(volume.driver for volume in volumes if volume.driver)}))

    @cached_property
    def csi_daemon_sets(self) -> tuple[DaemonSet, ...]:
        return tuple(each for each in self.daemon_sets if each.words)

    @cached_property
    def known_drivers(self) -> frozenset[str]:
        return frozenset().union(*self.registered_drivers.values(), *map(self.drivers, self.pods))

    def _bound(self, pod: Pod, claims: Iterable[str]) -> tuple[Volume, ...]:
        return tuple(volume for claim in claims if (volume := self.volumes.get((pod.namespace, claim))))

    @cached_property
    def _by_node(self) -> dict[str | None, list[Pod]]:
        index: dict[str | None, list[Pod]] = {}
        for pod in self.pods:
            if not pod.is_finished:
                index.setdefault(pod.node, []).append(pod)
        return index
