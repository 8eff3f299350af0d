"""Waits for workloads and for new kinds, and sees where the pods are."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from .._common.errors import MetalpoolError
from .._common.text import some
from .._common.waiting import Backoff, Progress, throttled
from .._kube.client import Client
from .._kube.nodes import read_node
from .._kube.objects import Objects
from .._model.node import Json, Node
from .._placement.fit import Subject
from .._placement.manifests import workloads_in
from .._placement.obstacles import admits
from .changes import title
from .readiness import AWAITED, owns, shortfall
from .release import Release, is_named
from .target import Target

# Seconds for an operator to act on a change. After that, the change counts as one that it has nothing to say to.
REACTION_TIME = 10


def wait_until(waiting_for: Callable[[], list[str]], timeout: int, progress: Progress) -> list[str]:
    """Returns what is still awaited when the time is up."""
    deadline, backoff = time.monotonic() + timeout, Backoff(0.1, 2, growth=1.5)
    progress = throttled(progress, every=20)
    while (awaited := waiting_for()) and time.monotonic() < deadline:
        progress(f"Waiting for {some(awaited, 3)}")
        backoff.wait()
    return awaited


def reaction_timer(timeout: int) -> Callable[[], bool]:
    """Tells whether it is still too early to take an operator's silence for consent."""
    deadline = time.monotonic() + min(REACTION_TIME, timeout / 2)
    return lambda: time.monotonic() < deadline


def wait_for_kinds(objects: Objects, kinds: Collection[Json], timeout: int, progress: Progress) -> None:
    """Each of `kinds` has an apiVersion and a kind."""

    def missing() -> list[str]:
        if not all(map(objects.resource, kinds)):
            objects.refresh()
        return sorted({f"{each['kind']} ({each['apiVersion']})" for each in kinds if not objects.resource(each)})

    if unknown := wait_until(missing, timeout, progress):
        raise MetalpoolError(
            f"After {timeout} s the cluster still knows no {some(unknown)}. Check the kind and its version, and the "
            "log of the operator that should define it."
        )


@dataclass
class Rollout:
    """A workload of a release, and the pods that it was last seen with."""

    release: Release
    manifest: Json = field(repr=False)
    subject: Subject
    target: Target | None
    shortfall: str | None = "not seen yet"
    pods: list[Json] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        return f"{title(self.manifest)} of {self.release}"

    @property
    def nodes(self) -> list[str]:
        return nodes_of(self.pods)


def nodes_of(pods: Iterable[Json]) -> list[str]:
    return sorted({pod["spec"]["nodeName"] for pod in pods if pod["spec"].get("nodeName")})


def why_waiting(pod: Json) -> str | None:
    states = (each.get("state", {}).get("waiting") for each in pod["status"].get("containerStatuses", ()))
    return Subject.from_pod(pod).message or next((state.get("reason") for state in states if state), None)


def rollouts_of(release: Release, manifests: Iterable[Json]) -> Iterator[Rollout]:
    for manifest in manifests:
        if manifest["kind"] in AWAITED and manifest["apiVersion"] == "apps/v1":
            subject = workloads_in([manifest], release.namespace)[0]
            target = None if is_named(subject, release.unplaced) else release.target_of(subject)
            yield Rollout(release, manifest, subject, target)


class Watcher:
    def __init__(self, client: Client, objects: Objects, nodes: Mapping[str, Node]) -> None:
        self._client, self._objects, self._nodes = client, objects, nodes

    def unready(self, rollouts: Iterable[Rollout]) -> list[str]:
        for rollout in rollouts:
            if rollout.shortfall:
                rollout.shortfall = self._shortfall(rollout)
        return [f"{rollout} ({rollout.shortfall})" for rollout in rollouts if rollout.shortfall]

    def find_pods(self, rollouts: Collection[Rollout]) -> None:
        for namespace in {rollout.subject.namespace for rollout in rollouts}:
            listed = self._client.items(f"/api/v1/namespaces/{namespace}/pods", fieldSelector="status.phase!=Failed")
            pods = [pod for pod in listed if "deletionTimestamp" not in pod["metadata"]]
            for rollout in rollouts:
                if rollout.subject.namespace == namespace:
                    rollout.pods = [pod for pod in pods if owns(rollout.manifest, pod)]

    def strays(self, rollout: Rollout) -> Iterable[str]:
        return self.outside(rollout.pods, rollout.target) if rollout.target else ()

    def outside(self, pods: Iterable[Json], target: Target) -> Iterator[str]:
        """A pod stays where it is when its Node changes pool, and an admission webhook can rewrite its spec."""
        for pod in pods:
            name = pod["spec"].get("nodeName")
            if not name or (name in self._nodes and target.contains(self._nodes[name])):
                continue
            if (node := read_node(self._client, name)) and not target.contains(node):
                yield (
                    f"The pod {Subject.from_pod(pod)} runs on {name}, outside {target}. "
                    "If the Node has left the pool, delete the pod so that it is scheduled again."
                )

    def why_unready(self, rollout: Rollout) -> Iterator[str]:
        """What Kubernetes says about a workload that is not ready."""
        live = self._objects.find(rollout.manifest, rollout.release.namespace) or {}
        for condition in live.get("status", {}).get("conditions", ()):
            if condition["type"] == "ReplicaFailure":
                yield str(condition.get("message"))
        yield from (f"{Subject.from_pod(pod)}: {said}" for pod in rollout.pods if (said := why_waiting(pod)))

    def _shortfall(self, rollout: Rollout) -> str | None:
        nodes, constraints = self._nodes.values(), rollout.subject.constraints
        if rollout.target and not any(admits(node, constraints) for node in rollout.target.without_stopped(nodes)):
            return None  # Its pool is external and empty, which the plan has warned of.
        live = self._objects.find(rollout.manifest, rollout.release.namespace)
        down = sum(not node.ready and admits(node, constraints) for node in nodes)
        return shortfall(live, down) if live else "it is gone"
