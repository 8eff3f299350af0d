"""What runs in the cluster, and the storage that it depends on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from .pod import Pod
from .selector import PodSelector, PodTerm
from .storage import DaemonSet, Volume

# None stands for no label in particular.
_Label = tuple[str, str] | None


@dataclass(frozen=True)
class Workloads:
    """`volumes` is keyed by the namespace and name of the claim, and `registered_drivers` by Node.

    `volume_limits` has, by Node, how many volumes of a driver can be attached, where the driver sets a limit.
    """

    pods: tuple[Pod, ...] = ()
    volumes: Mapping[tuple[str, str], Volume] = field(default_factory=dict)
    daemon_sets: tuple[DaemonSet, ...] = ()
    registered_drivers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    volume_limits: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    def pods_on(self, node_name: str) -> tuple[Pod, ...]:
        """Every pod that takes up room on the Node."""
        return tuple(self._by_node.get(node_name, ()))

    def ordinary_pods(self, node_name: str) -> tuple[Pod, ...]:
        return tuple(pod for pod in self.pods_on(node_name) if pod.is_ordinary)

    def requested_on(self, node_name: str) -> Mapping[str, Decimal]:
        return self._requested.get(node_name, {})

    def selected_by(self, selector: PodSelector) -> list[Pod]:
        candidates = self._by_label.get(self._rarest(selector), ())
        return [pod for pod in candidates if selector.matches(pod.namespace, pod.labels)]

    def averse_to(self, pod: Pod) -> list[tuple[PodTerm, Pod]]:
        """The terms of anti-affinity that select the pod, each with the pod that has it."""
        candidates = (each for label in (None, *pod.labels.items()) for each in self._aversions.get(label, ()))
        return [(term, other) for term, other in candidates if term.pods.matches(pod.namespace, pod.labels)]

    def attachments(self, pod: Pod) -> Counter[str]:
        """How many volumes of each CSI driver the pod has."""
        volumes = self._bound(pod, (*pod.claims, *pod.ephemeral_claims))
        return Counter(volume.driver for volume in volumes if volume.driver)

    def lasting_volumes(self, pod: Pod) -> tuple[Volume, ...]:
        """The volumes that the pod's replacement must reach too."""
        return self._bound(pod, pod.claims)

    def drivers(self, pod: Pod) -> tuple[str, ...]:
        """The CSI drivers that the pod needs on its Node."""
        if not (pod.claims or pod.ephemeral_claims or pod.inline_drivers):
            return ()
        return tuple(sorted({*pod.inline_drivers, *self.attachments(pod)}))

    @cached_property
    def csi_daemon_sets(self) -> tuple[DaemonSet, ...]:
        return tuple(each for each in self.daemon_sets if each.words)

    @cached_property
    def known_drivers(self) -> frozenset[str]:
        return frozenset().union(*self.registered_drivers.values(), *map(self.drivers, self.pods))

    def _rarest(self, selector: PodSelector) -> _Label:
        return min(selector.needed_labels, key=lambda label: len(self._by_label.get(label, ())), default=None)

    def _bound(self, pod: Pod, claims: Iterable[str]) -> tuple[Volume, ...]:
        return tuple(volume for claim in claims if (volume := self.volumes.get((pod.namespace, claim))))

    @cached_property
    def _by_node(self) -> dict[str | None, list[Pod]]:
        index: dict[str | None, list[Pod]] = {}
        for pod in self.pods:
            if not pod.is_finished:
                index.setdefault(pod.node, []).append(pod)
        return index

    @cached_property
    def _requested(self) -> dict[str | None, dict[str, Decimal]]:
        totals: dict[str | None, dict[str, Decimal]] = {}
        for node, pods in self._by_node.items():
            total = totals[node] = {}
            for pod in pods:
                for name, amount in pod.requests:
                    total[name] = total.get(name, 0) + amount
        return totals

    @cached_property
    def _by_label(self) -> dict[_Label, list[Pod]]:
        running = [pod for pods in self._by_node.values() for pod in pods]
        index: dict[_Label, list[Pod]] = {None: running}
        for pod in running:
            for label in pod.labels.items():
                index.setdefault(label, []).append(pod)
        return index

    @cached_property
    def _aversions(self) -> dict[_Label, list[tuple[PodTerm, Pod]]]:
        index: dict[_Label, list[tuple[PodTerm, Pod]]] = {}
        for pod in self._by_label[None]:
            for term in pod.aversions:
                index.setdefault(self._rarest(term.pods), []).append((term, pod))
        return index
