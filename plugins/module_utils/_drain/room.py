"""Books pods onto Nodes, to see whether there is room for all of them among the pods that are there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from .._model.node import Node
from .._model.pod import Pod
from .._model.resources import Amounts, amounts
from .._model.workloads import Workloads

# A topology key and its value, such as one host or one zone.
_Domain = tuple[str, str]


@dataclass
class _Vacancy:
    free: Amounts
    used_ports: set[str] = field(default_factory=set)

    def take(self, pod: Pod) -> None:
        self.used_ports |= pod.host_ports
        for name, amount in pod.requests:
            self.free[name] = self.free.get(name, Decimal(0)) - amount


class Room:
    """A pod that is to leave still counts where it is: it may not have gone when another arrives."""

    def __init__(self, workloads: Workloads, nodes: Iterable[Node]) -> None:
        self._workloads = workloads
        self._vacancies: dict[str, _Vacancy] = {}
        self._residents = [(pod, node) for node in nodes for pod in workloads.pods_on(node.name)]
        self.booked: dict[Pod, str] = {}
        self._averse = [(pod, node) for pod, node in self._residents if pod.aversions]

    def place(self, pod: Pod, nodes: Sequence[Node]) -> list[str] | None:
        """Books the pod onto the emptiest Node that can take it, as the scheduler would; or returns each's refusal."""
        barred = self._barred_domains(pod)
        refusals = {node.name: self._refusal(pod, node, barred) for node in nodes}
        chosen = max((node for node in nodes if not refusals[node.name]), key=self._emptiness, default=None)
        if chosen is None:
            return list(filter(None, refusals.values()))
        self._vacancy(chosen).take(pod)
        self.booked[pod] = chosen.name
        self._residents.append((pod, chosen))
        if pod.aversions:
            self._averse.append((pod, chosen))
        return None

    def _refusal(self, pod: Pod, node: Node, barred: set[_Domain]) -> str | None:
        vacancy = self._vacancy(node)
        if short := [name for name, amount in pod.requests if amount > vacancy.free.get(name, 0)]:
            return "no room for more pods" if "pods" in short else f"not enough free {' and '.join(short)}"
        if taken := pod.host_ports & vacancy.used_ports:
            return f"the host port {min(taken)} is taken"
        if barred and not barred.isdisjoint(node.labels.items()):
            return "pod anti-affinity keeps it away"
        return None

    def _barred_domains(self, pod: Pod) -> set[_Domain]:
        """Anti-affinity works both ways: the pod's own, and that of the pods it would join."""
        own = [(term, other, node) for term in pod.aversions for other, node in self._residents if term.repels(other)]
        theirs = [(term, other, node) for other, node in self._averse for term in other.aversions if term.repels(pod)]
        return {
            (term.topology_key, node.labels[term.topology_key])
            for term, other, node in (*own, *theirs)
            if other != pod and term.topology_key in node.labels
        }

    def _emptiness(self, node: Node) -> tuple[Decimal, ...]:
        return tuple(self._vacancy(node).free.get(name, Decimal(0)) for name in ("memory", "cpu", "pods"))

    def _vacancy(self, node: Node) -> _Vacancy:
        if node.name not in self._vacancies:
            self._vacancies[node.name] = _Vacancy(amounts(node.allocatable))
            for pod in self._workloads.pods_on(node.name):
                self._vacancies[node.name].take(pod)
        return self._vacancies[node.name]
