"""How the parts of a run tell what they change: to the user, and to the parts that are planned after them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from .node import CORDON_TAINT, Json, Node, Taint
from .ownership import ANNOTATION, read_records
from .workloads import Workloads

PLANNED_NODES = "metalpool_planned_nodes"


@dataclass(frozen=True)
class PlannedChange:
    """One entry of a plan. A `disruptive` one takes something away. A Node's mark has a `key` and a `source`."""

    kind: str
    name: str
    action: str
    summary: str
    reason: str
    namespace: str | None = None
    key: str | None = None
    before: str | None = None
    after: str | None = None
    disruptive: bool = False
    source: str | None = None


@dataclass(frozen=True)
class Gone:
    """What goes with the objects that a run deletes: pods by their UID, and DaemonSets as `namespace/name`."""

    pods: frozenset[str] = frozenset()
    daemon_sets: frozenset[str] = frozenset()

    def __or__(self, other: Gone) -> Gone:
        return Gone(self.pods | other.pods, self.daemon_sets | other.daemon_sets)

    def out_of(self, workloads: Workloads) -> Workloads:
        if self == Gone():
            return workloads
        return replace(
            workloads,
            pods=tuple(pod for pod in workloads.pods if pod.uid not in self.pods),
            daemon_sets=tuple(each for each in workloads.daemon_sets if str(each) not in self.daemon_sets),
        )


def describe_planned(nodes: Iterable[Node]) -> dict[str, Json]:
    """A Node with a held change brings its record along, so that a later part can name the hold."""
    named = {node.name: node for node in nodes}
    held = {name for name, record in read_records(named)[0].items() if record.held}
    return {
        name: {
            "labels": dict(node.labels),
            "taints": [each.to_api() for each in node.taints],
            "cordoned": node.cordoned,
        }
        | ({"annotations": {ANNOTATION: node.annotations[ANNOTATION]}} if name in held else {})
        for name, node in named.items()
    }


def as_planned(node: Node, planned: Mapping[str, Json]) -> Node:
    plan = planned.get(node.name, {})
    taints = tuple(map(Taint.from_api, plan["taints"])) if "taints" in plan else node.taints
    annotations = {**node.annotations, **plan.get("annotations", {})}
    cordoned = plan.get("cordoned", node.cordoned)
    if node.cordoned and not cordoned:  # The controller that mirrors a cordon as a taint will follow.
        taints = tuple(each for each in taints if each != CORDON_TAINT)
    return replace(
        node, labels=plan.get("labels", node.labels), taints=taints, annotations=annotations, cordoned=cordoned
    )
