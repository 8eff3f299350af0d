"""Where a plan is carried out: on the cluster, or on a copy of it in memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Protocol

from .._common.waiting import throttled
from .._drain.budgets import DisruptionBudget, Forecast, foresee
from .._drain.displacement import after_eviction
from .._drain.eviction import evict, eviction_obstacle, list_budgets
from .._drain.run import Evictor
from .._kube.client import Client
from .._kube.nodes import list_nodes, read_node, write_node
from .._kube.workloads import list_daemon_sets, load_workloads
from .._model.node import Node
from .._model.pod import Pod
from .._model.storage import DaemonSet
from .._model.workloads import Workloads
from .news import news_between
from .planning.plan import Step, replan_step
from .planning.survey import Survey
from .settings import Policy
from .showing import write_conditions, write_events

_ATTEMPTS = 8


class Cluster(Evictor, Protocol):
    def nodes(self) -> Mapping[str, Node]: ...

    def workloads(self) -> Workloads: ...

    def daemon_sets(self) -> Sequence[DaemonSet]:
        """They cost little to list, and say whether the pods are worth listing."""

    def write(self, steps: Sequence[Step], survey: Survey, written: Callable[[Step], None]) -> list[str]:
        """Tells `written` of each step as it lands. Returns the Nodes that have changed too much for theirs."""

    def write_conditions(self, steps: Sequence[Step], policy: Policy) -> dict[str, str]:
        """Returns the cause for each Node whose condition was refused."""

    def tell(self, steps: Sequence[Step], policy: Policy) -> list[str]:
        """Writes the Events of steps that have landed. Returns warnings, and never raises."""

    def eviction_obstacle(self) -> str | None: ...

    def forecast(self) -> Forecast:
        """What would stand in the way of the evictions that were only rehearsed."""


class LiveCluster:
    """`check` raises once this run may no longer write."""

    def __init__(self, client: Client, check: Callable[[], None], progress: Callable[[str], None]) -> None:
        self._client = client
        self._check = check
        self._progress = progress

    def now(self) -> int:
        return int(self._client.now())

    def nodes(self) -> Mapping[str, Node]:
        return list_nodes(self._client)

    def workloads(self) -> Workloads:
        return load_workloads(self._client)

    def daemon_sets(self) -> Sequence[DaemonSet]:
        return list_daemon_sets(self._client)

    def write(self, steps: Sequence[Step], survey: Survey, written: Callable[[Step], None]) -> list[str]:
        pool = ThreadPoolExecutor(survey.policy.workers)
        progress, landed = throttled(self._progress), []
        try:
            for done in pool.map(lambda step: self._write_one(step, survey, written), steps):
                landed.append(done)
                progress(f"Wrote {sum(landed)} of {len(steps)} Nodes")
        finally:
            pool.shutdown(cancel_futures=True)
        return [step.before.name for step, done in zip(steps, landed, strict=True) if not done]

    def write_conditions(self, steps: Sequence[Step], policy: Policy) -> dict[str, str]:
        return write_conditions(self._client, [step.after for step in steps], policy, self._check)

    def tell(self, steps: Sequence[Step], policy: Policy) -> list[str]:
        news = [(step.after, each) for step in steps for each in news_between(step.before, step.after, policy, step)]
        return write_events(self._client, news, policy)

    def eviction_obstacle(self) -> str | None:
        return eviction_obstacle(self._client)

    def forecast(self) -> Forecast:
        return Forecast()

    def evict(self, pods: Sequence[Pod], timeout: float) -> None:
        evict(self._client, pods, timeout=timeout, check=self._check, progress=self._progress)

    def _write_one(self, step: Step, survey: Survey, written: Callable[[Step], None]) -> bool:
        for _attempt in range(_ATTEMPTS):
            if not step.writes_marks:
                return True
            if write_node(self._client, step.before, step.after, self._check):
                written(step)
                return True
            node = read_node(self._client, step.before.name)
            if node is None or (newer := replan_step(step, node, survey)) is None:
                return False
            step = newer
        return False


class Rehearsal:
    """Every write lands, and every evicted pod moves at once.

    That goes for a pod whose budget blocks it too. The budget may clear, so the digest must cover all that follows.
    """

    def __init__(
        self,
        nodes: Mapping[str, Node],
        load: Callable[[], Workloads],
        now: int,
        eviction_obstacle: Callable[[], str | None] = lambda: None,
        daemon_sets: Callable[[], Sequence[DaemonSet]] | None = None,
    ) -> None:
        self.daemon_sets: Callable[[], Sequence[DaemonSet]] = cache(
            daemon_sets or (lambda: self.workloads().daemon_sets)
        )
        self.eviction_obstacle = eviction_obstacle
        self.budgets: Callable[[], Sequence[DisruptionBudget] | None] = tuple
        self._evicted: dict[str, Pod] = {}
        self._nodes = dict(nodes)
        self._load = load
        self._loaded: Workloads | None = None
        self._now = now

    @classmethod
    def of(cls, client: Client, nodes: Mapping[str, Node] | None = None) -> Rehearsal:
        obstacle, daemon_sets = partial(eviction_obstacle, client), partial(list_daemon_sets, client)
        nodes = list_nodes(client) if nodes is None else nodes
        rehearsal = cls(nodes, partial(load_workloads, client), int(client.now()), obstacle, daemon_sets)
        rehearsal.budgets = partial(list_budgets, client)
        return rehearsal

    def now(self) -> int:
        return self._now

    def nodes(self) -> Mapping[str, Node]:
        return dict(self._nodes)

    def workloads(self) -> Workloads:
        if self._loaded is None:
            self._loaded = self._load()
        return self._loaded

    def write(self, steps: Sequence[Step], survey: Survey, written: Callable[[Step], None]) -> list[str]:
        for step in steps:
            self._nodes[step.after.name] = step.after
            written(step)
        return []

    def write_conditions(self, steps: Sequence[Step], policy: Policy) -> dict[str, str]:
        self._nodes |= {step.after.name: step.after for step in steps if not step.writes_marks}
        return {}

    def tell(self, steps: Sequence[Step], policy: Policy) -> list[str]:
        return []

    def forecast(self) -> Forecast:
        return foresee(self._evicted.values(), self.budgets()) if self._evicted else Forecast()

    def evict(self, pods: Sequence[Pod], timeout: float) -> None:
        self._evicted = {str(pod): pod for pod in pods} | self._evicted  # One that moves twice is named where it is.
        self._loaded = after_eviction(self.workloads(), pods, list(self._nodes.values()))
