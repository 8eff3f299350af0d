"""Books pods onto Nodes, to see whether there is room for all of them together."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal

from .._model.node import Node
from .._model.pod import Pod
from .._model.resources import Amounts, amounts
from .._model.workloads import Workloads


class Room:
    """A pod that is to leave still counts where it is: it may not have gone when another arrives."""

    def __init__(self, workloads: Workloads) -> None:
        self._workloads = workloads
        self._free: dict[str, Amounts] = {}

    def objection(self, pod: Pod, node: Node) -> str | None:
        free = self._free_on(node)
        short = [name for name, amount in pod.requests if amount > free.get(name, 0)]
        if "pods" in short:
            return "no room for more pods"
        return f"not enough free {' and '.join(short)}" if short else None

    def place(self, pod: Pod, nodes: Iterable[Node]) -> bool:
        """Books the pod onto the emptiest of `nodes` that can take it, as the scheduler would."""
        node = max((node for node in nodes if not self.objection(pod, node)), key=self._emptiness, default=None)
        if node is not None:
            _subtract(self._free_on(node), pod)
        return node is not None

    def _emptiness(self, node: Node) -> tuple[Decimal, ...]:
        return tuple(self._free_on(node).get(name, Decimal(0)) for name in ("memory", "cpu", "pods"))

    def _free_on(self, node: Node) -> Amounts:
        if node.name not in self._free:
            self._free[node.name] = amounts(node.allocatable)
            for pod in self._workloads.pods_on(node.name):
                _subtract(self._free[node.name], pod)
        return self._free[node.name]


def _subtract(free: Amounts, pod: Pod) -> None:
    for name, amount in pod.requests:
        free[name] = free.get(name, Decimal(0)) - amount
