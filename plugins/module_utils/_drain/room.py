"""Books pods onto Nodes, to see whether there is room for all of them among the pods that are there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import cached_property

from .._model.node import Node
from .._model.pod import Pod
from .._model.resources import amounts
from .._model.workloads import Workloads
from .neighbours import Neighbours


class _Vacancy:
    """A pod that is to leave still counts where it is: it may not have gone when another arrives."""

    def __init__(self, workloads: Workloads, node: Node) -> None:
        self.node, self._workloads = node, workloads
        self._free = amounts(node.allocatable)
        self._spend(workloads.requested_on(node.name))

    def take(self, pod: Pod) -> None:
        self._spend(dict(pod.requests))
        if pod.host_ports:
            self._ports.update(pod.host_ports)
        if attachments := self._workloads.attachments(pod):
            self._attached.update(attachments)

    def refusal(self, pod: Pod) -> str | None:
        if short := [name for name, amount in pod.requests if amount > self._free.get(name, 0)]:
            return "no room for more pods" if "pods" in short else f"not enough free {' and '.join(short)}"
        if pod.host_ports and (taken := pod.host_ports & self._ports):
            return f"the host port {min(taken)} is taken"
        for driver, limit in self._workloads.volume_limits.get(self.node.name, {}).items():
            if (needed := self._workloads.attachments(pod)[driver]) and self._attached[driver] + needed > limit:
                return f"no more volumes of {driver} can be attached"
        return None

    def _spend(self, requests: Mapping[str, Decimal]) -> None:
        for name, amount in requests.items():
            self._free[name] = self._free.get(name, 0) - amount
        self.fullness = tuple(-float(self._free.get(name, 0)) for name in ("memory", "cpu", "pods"))

    @cached_property
    def _ports(self) -> set[str]:
        return {port for pod in self._workloads.pods_on(self.node.name) for port in pod.host_ports}

    @cached_property
    def _attached(self) -> Counter[str]:
        return sum(map(self._workloads.attachments, self._workloads.pods_on(self.node.name)), Counter())


class Room:
    """Pods may land on the `targets`. The rest of `nodes` still count as neighbours."""

    def __init__(
        self, workloads: Workloads, nodes: Collection[Node], leaving: Collection[Pod], targets: Collection[Node]
    ) -> None:
        self.booked: dict[Pod, str] = {}
        self._vacancies = [_Vacancy(workloads, node) for node in targets]
        self._neighbours = Neighbours(workloads, nodes, leaving, self.booked)

    def place(self, pod: Pod, objections: Mapping[str, str]) -> list[str] | None:
        """Books the pod onto the emptiest Node that can take it, as the scheduler would; or returns each's refusal.

        `objections` names the Nodes that are ruled out already, each with why.
        """
        rules, refusals = self._neighbours.rules(pod), []
        self._vacancies.sort(key=lambda vacancy: vacancy.fullness)
        for vacancy in self._vacancies:
            node = vacancy.node
            if node.name == pod.node:
                continue
            refusal = objections.get(node.name) or vacancy.refusal(pod)
            if refusal := refusal or next(filter(None, (rule(node) for rule in rules)), None):
                refusals.append(refusal)
            else:
                vacancy.take(pod)
                self.booked[pod] = node.name
                return None
        return refusals
