"""Installed means running: waits for the CSI drivers to be registered, and for the products to be available."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..._charts.changes import title
from ..._charts.run import ChartRun
from ..._charts.target import Target
from ..._charts.wait import Watcher, nodes_of, reaction_timer, wait_until, why_waiting
from ..._common.documents import dig
from ..._common.errors import MetalpoolError
from ..._common.hiding import Secrets
from ..._common.text import some
from ..._kube.nodes import list_nodes
from ..._kube.workloads import registered_drivers
from ..._model.node import Json, Node
from ..._model.pod import Constraints, Pod
from ..._placement.explanation import explanation
from ..._placement.fit import Subject, placements
from ..._placement.obstacles import admits
from .availability import Sighting
from .catalogue import operator_of
from .groups import role_groups
from .reading import if_permitted, read_pods, sight
from .settings import Platform

_PODS_SHOWN = 3


def verify_drivers(run: ChartRun, daemon_sets: Mapping[str, Constraints]) -> None:
    """`daemon_sets` are by driver. A taint that keeps one off a Node was warned of when it was planned."""
    if daemon_sets and _can_verify(run):
        with if_permitted(run):
            _verify_drivers(run, daemon_sets)


def _verify_drivers(run: ChartRun, daemon_sets: Mapping[str, Constraints]) -> None:
    nodes: dict[str, list[Node]] = {}
    lacking: dict[str, list[Node]] = {}

    def missing() -> list[str]:
        registered, current = registered_drivers(run.client), list_nodes(run.client)
        for driver, constraints in daemon_sets.items():
            # A Node that has joined since the run began is not waited for, or a growing pool would never be done.
            nodes[driver] = [node for name, node in current.items() if name in run.nodes and constraints.selects(node)]
            lacking[driver] = [node for node in nodes[driver] if driver not in registered.get(node.name, ())]
        return [
            f"the CSI driver {driver} on {some(names, 5)}"
            for driver, constraints in daemon_sets.items()
            if (names := [node.name for node in lacking[driver] if admits(node, constraints) and not node.is_down])
        ]

    unregistered = wait_until(missing, _timeout(run), run.mode.progress)
    for driver in daemon_sets:
        served = [node.name for node in nodes[driver] if node not in lacking[driver]]
        run.outcome.lines.append(f"CSI driver {driver} is registered on {some(served, 5) or 'no Node'}")
        if down := [node.name for node in lacking[driver] if node.is_down]:
            run.outcome.warnings.append(f"The CSI driver {driver} is not on {some(down, 5)}, which must come up first.")
    if unregistered:
        _report(
            run,
            f"The CSINodes do not list {' or '.join(unregistered)}{_after(run)}, so pods that need it would hang there."
            "\n  If the driver's pods are ready, the kubelet most likely has its folder elsewhere: set "
            "stackable_kubelet_dir to its --root-dir. Otherwise, see the log of their node-driver-registrar.",
        )


@dataclass
class _Awaited:
    """`before` is how it was before the run wrote to it."""

    manifest: Json = field(repr=False)
    before: Sighting | None
    seen: Sighting | None = None
    excuse: str | None = None
    shortfall: str | None = "not seen yet"


class ProductWatch:
    """Make it before the products are applied. `upgraded` are the operators that may now restart their products."""

    def __init__(self, platform: Platform, run: ChartRun, upgraded: Collection[str]) -> None:
        self._platform, self._run, self._upgraded = platform, run, upgraded
        self._nodes: Mapping[str, Node] = {}
        self._products: list[_Awaited] = []
        if _can_verify(run) and (manifests := [each.given for each in platform.products if each.pods]):
            with if_permitted(run):
                self._nodes = list_nodes(run.client)
                self._products = [_Awaited(each, self._sight(each)) for each in manifests]

    def verify(self) -> None:
        if _can_verify(self._run):
            with if_permitted(self._run):
                self._verify()

    def _verify(self) -> None:
        run = self._run
        is_early = reaction_timer(_timeout(run))

        def unavailable() -> list[str]:
            for each in self._products:
                if each.shortfall:
                    self._look_at(each, is_early())
            return [f"{title(each.manifest)} ({each.shortfall})" for each in self._products if each.shortfall]

        wait_until(unavailable, _timeout(run), run.mode.progress)
        if problems := [line for each in self._products for line in self._conclude(each)]:
            _report(run, self._scrubbed("\n".join(problems)))

    def _look_at(self, awaited: _Awaited, is_early: bool) -> None:
        awaited.seen = seen = self._sight(awaited.manifest)
        awaited.excuse = (seen.excuse or self._lack_of_nodes(seen.product)) if seen else None
        if seen is None or awaited.excuse:
            awaited.shortfall = None if seen else "it is gone"
            return
        is_upgraded = operator_of(seen.product["apiVersion"]) in self._upgraded
        awaited.shortfall = seen.shortfall(self._nodes.values()) or seen.lag(awaited.before, is_upgraded, is_early)

    def _lack_of_nodes(self, product: Json) -> str | None:
        """An external pool may be empty, or its Nodes wait for node-sitter."""
        controllers = self._platform.controllers
        needs = [(str(group), self._platform.drivers, group.pod.constraints) for group in role_groups(product)]
        if operator_of(product["apiVersion"]) in self._platform.operators:
            needs.append(("its operator", controllers, Constraints.from_api(controllers.scheduling())))
        for name, pools, constraints in needs:
            if not any(admits(node, constraints) for node in pools.without_stopped(self._nodes.values())):
                return f"waiting for a Node for {name}"
        return None

    def _conclude(self, awaited: _Awaited) -> Iterator[str]:
        """Notes how it is, and yields what is wrong."""
        outcome, name, seen = self._run.outcome, title(awaited.manifest), awaited.seen
        pods = read_pods(self._run.client, seen.product) if seen else []
        pods = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
        if seen is None or awaited.shortfall:
            yield f"{name} is not available{_after(self._run)}: {awaited.shortfall}."
            yield from (f"  {line}" for line in (self._causes(seen, pods) if seen else ()))
            yield "  Look at its pods and at its operator's log, or raise metalpool_wait_timeout. It stays applied."
            return
        if awaited.excuse:
            outcome.lines.append(f"{name} is {awaited.excuse}, so it is not waited for")
        elif seen.reports or seen.workloads:
            outcome.lines.append(f"{name} is available on {some(nodes_of(pods), 5) or 'no Node'}")
        else:
            outcome.warnings.append(f"{name} has neither a status nor a workload. Look at its operator's log.")
        if dig(seen.product, "status", "phase") == "Failed":
            outcome.warnings.append(f"{name} has failed. Its operator runs it again only if it is made anew.")
        if seen.complaint:
            outcome.warnings.append(self._scrubbed(f"The operator of {name} says: {seen.complaint}"))
        if awaited.excuse not in ("paused", "stopped"):
            yield from self._strays(seen.product, pods)

    def _causes(self, seen: Sighting, pods: Sequence[Json]) -> Iterator[str]:
        if said := seen.warning_about(seen.product):
            yield f"Its operator says: {said}"
        yield from (f"{title(each)}: {said}" for each in seen.workloads if (said := seen.warning_about(each)))
        subjects = [Subject.from_pod(pod) for pod in pods]
        unscheduled = [subject for subject in subjects if not subject.node]
        nodes = list_nodes(self._run.client).values()
        # Why a pod is not on Nodes that it never asked for would only distract.
        asked = [node for node in nodes if any(each.constraints.selects(node) for each in unscheduled)]
        yield from explanation(placements(unscheduled, asked or nodes))
        troubles = (
            f"{subject} on {subject.node}: {'; '.join(reasons)}"
            for pod, subject in zip(pods, subjects, strict=True)
            if subject.node
            and not Pod.from_api(pod).ready
            and (reasons := list(filter(None, (why_waiting(pod), seen.warning_about(pod)))))
        )
        yield from islice(troubles, _PODS_SHOWN)

    def _strays(self, product: Json, pods: Iterable[Json]) -> Iterator[str]:
        """A pod of no role group, such as a job that the operator runs beside them, was never placed."""
        watcher, pools = Watcher(self._run.client, self._run.objects, self._nodes), self._platform.drivers
        groups = list(role_groups(product))
        for pod in pods:
            own = [group for group in groups if group.made(pod)]
            if own or Pod.from_api(pod).controller != "Job":
                homes = (pools.reached_by(group.pod.constraints).pools for group in own or groups)
                named = {pool.name: pool for each in homes for pool in each}
                yield from watcher.outside([pod], Target(tuple(named.values()) or pools.pools))

    def _sight(self, manifest: Json) -> Sighting | None:
        return sight(self._run, manifest, self._platform.products_namespace)

    def _scrubbed(self, text: str) -> str:
        return Secrets([product.given for product in self._platform.products]).scrub(text)


def _can_verify(run: ChartRun) -> bool:
    """In check mode, how things are says nothing once something is to change."""
    return run.settings.wait and not (run.mode.rehearses or (run.mode.check and run.outcome.changed))


def _timeout(run: ChartRun) -> int:
    """Check mode takes one look."""
    return 0 if run.mode.check else run.settings.timeout


def _after(run: ChartRun) -> str:
    return "" if run.mode.check else f" after {run.settings.timeout} s"


def _report(run: ChartRun, problem: str) -> None:
    if not run.mode.check:
        raise MetalpoolError(problem)
    run.outcome.warnings.append(problem)
