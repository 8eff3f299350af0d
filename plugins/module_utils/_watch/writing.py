"""The live cluster as the watcher writes to it: never from outdated facts, and never for long."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .._common.waiting import Progress
from .._drain.eviction import EvictionError
from .._kube.client import Client
from .._model.node import Node
from .._model.pod import Pod
from .._nodes.clusters import LiveCluster
from .._nodes.planning.plan import Step
from .._nodes.planning.survey import Survey

# A drain goes on in the next round, so that no fault waits for it.
_DRAIN_TURN = 3.0


class LaterError(Exception):
    """The rest of this plan is for a later one. It is no failure, so the planner's loop lets it through."""


@dataclass
class Hooks:
    """`nodes` lists them afresh, and may raise LaterError. `drains` says since when each Node is being drained."""

    nodes: Callable[[], Mapping[str, Node]]
    written: Callable[[Step], None]
    drains: dict[str, float]


class WatchedCluster(LiveCluster):
    def __init__(self, client: Client, check: Callable[[], None], progress: Progress, hooks: Hooks) -> None:
        super().__init__(client, check, progress)
        self._hooks = hooks

    def nodes(self) -> Mapping[str, Node]:
        return self._hooks.nodes()

    def write(self, steps: Sequence[Step], survey: Survey, written: Callable[[Step], None]) -> list[str]:
        def tell_both(step: Step) -> None:
            written(step)
            self._hooks.written(step)

        return super().write(steps, survey, tell_both)

    def evict(self, pods: Sequence[Pod], timeout: float) -> None:
        since = self._hooks.drains.setdefault(pods[0].node or "", time.monotonic())
        left = timeout - (time.monotonic() - since)
        try:
            super().evict(pods, max(min(left, _DRAIN_TURN), 0))
        except EvictionError as error:
            if left > _DRAIN_TURN:
                raise LaterError from None
            raise EvictionError(error.left, timeout) from None
