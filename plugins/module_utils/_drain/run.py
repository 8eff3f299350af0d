"""Drains one Node of the pods that its caller names, round after round, within one deadline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from .._common.errors import MetalpoolError
from .._common.text import some
from .._model.pod import Pod
from .eviction import EvictionError, PodsLeftError

# A second round catches a pod that was scheduled just as the cordon went up.
_ROUNDS = 2


class Evictor(Protocol):
    def now(self) -> int: ...

    def evict(self, pods: Sequence[Pod], timeout: float) -> None: ...


class Drain:
    """Its time runs from when it is made. `remedy` ends the error at the deadline. The cordon is the caller's."""

    def __init__(self, cluster: Evictor, node: str, timeout: int, remedy: str) -> None:
        self.evicted: list[Pod] = []
        self._cluster, self._node, self._remedy = cluster, node, remedy
        self._deadline = cluster.now() + timeout
        self._rounds = 0

    def evict(self, pods: Sequence[Pod]) -> None:
        """Returns once they are gone, and raises if the drain is given up. `evicted` is true either way."""
        given_up = f"The drain of {self._node} was given up"
        self._rounds += 1
        if self._rounds > _ROUNDS:
            arrivals = f"pods keep arriving in spite of its cordon: {some(map(str, pods))}"
            raise MetalpoolError(f"{given_up}, since {arrivals}. Find out what puts them there.")
        try:
            self._cluster.evict(pods, max(self._deadline - self._cluster.now(), 0))
        except MetalpoolError as error:
            self.evicted += [pod for pod in pods if isinstance(error, PodsLeftError) and pod not in error.left]
            remedy = f"\n{self._remedy}" if isinstance(error, EvictionError) else ""
            raise MetalpoolError(f"{given_up}. {error}{remedy}") from None
        self.evicted += pods
