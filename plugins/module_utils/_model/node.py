"""A Kubernetes Node, reduced to what decisions hang on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = Mapping[str, Any]

# Our name in managedFields and in the audit log.
FIELD_MANAGER = "metalpool"

NO_SCHEDULE = "NoSchedule"
NO_EXECUTE = "NoExecute"
EFFECTS = (NO_SCHEDULE, "PreferNoSchedule", NO_EXECUTE)

MASTER = "node-role.kubernetes.io/master"
CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
CORDON = "node.kubernetes.io/unschedulable"
# A kubelet may register with this taint, so that no pod arrives before the Node is in its pool.
UNPLACED = "metalpool.k8s/unplaced"
CONDITION = "HardwareDegraded"
_CONDITION_FIELD = f'k:{{"type":"{CONDITION}"}}'
_DOWN = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
# Distributions give these labels different values, so only their presence counts.
CONTROL_PLANE_LABELS = (
    CONTROL_PLANE,
    MASTER,
    "node-role.kubernetes.io/controlplane",
    "node-role.kubernetes.io/etcd",
    "node.kubernetes.io/microk8s-controlplane",
)


@dataclass(frozen=True)
class Taint:
    key: str
    value: str
    effect: str
    time_added: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"

    @property
    def blocks(self) -> bool:
        return self.effect in (NO_SCHEDULE, NO_EXECUTE)

    @classmethod
    def from_api(cls, taint: Json) -> Taint:
        return cls(taint["key"], taint.get("value") or "", taint["effect"], taint.get("timeAdded"))

    def to_api(self) -> dict[str, str]:
        fields = {"key": self.key, "value": self.value, "effect": self.effect, "timeAdded": self.time_added}
        return {name: value for name, value in fields.items() if value}


CORDON_TAINT = Taint(CORDON, "", NO_SCHEDULE)


@dataclass(frozen=True)
class NodeCondition:
    """The Node's CONDITION. `since` is when its `status` last changed."""

    status: str
    reason: str
    message: str
    since: str = ""

    @classmethod
    def from_api(cls, condition: Json) -> NodeCondition:
        return cls(*(condition.get(key) or "" for key in ("status", "reason", "message", "lastTransitionTime")))


@dataclass(frozen=True)
class Node:
    name: str
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: tuple[Taint, ...] = ()
    annotations: Mapping[str, str] = field(default_factory=dict)
    cordoned: bool = False
    ready: bool = True
    addresses: tuple[str, ...] = ()
    allocatable: Mapping[str, str] = field(default_factory=dict)
    info: Mapping[str, str] = field(default_factory=dict)
    resource_version: str = field(default="", compare=False)
    # The labels, the CORDON and the CONDITION, where someone else was the last to set them.
    edited_by_others: frozenset[str] = field(default=frozenset(), compare=False)
    condition: NodeCondition | None = None
    uid: str = field(default="", compare=False)

    @property
    def is_control_plane(self) -> bool:
        return any(key in self.labels for key in CONTROL_PLANE_LABELS)

    @property
    def role(self) -> str:
        return "control-plane" if self.is_control_plane else "worker"

    @property
    def is_down(self) -> bool:
        return not self.ready or any(taint.key in _DOWN for taint in self.taints)

    @property
    def is_unplaced(self) -> bool:
        return any(taint.key == UNPLACED for taint in self.taints)

    @property
    def takes_ordinary_pods(self) -> bool:
        """Whether a pod with no tolerations can be scheduled and run here."""
        return self.ready and not self.cordoned and not any(taint.blocks for taint in self.taints)

    @classmethod
    def from_api(cls, node: Json) -> Node:
        metadata, spec, status = node["metadata"], node.get("spec") or {}, node.get("status") or {}
        conditions = status.get("conditions") or ()
        return cls(
            name=metadata["name"],
            labels=metadata.get("labels") or {},
            taints=tuple(Taint.from_api(taint) for taint in spec.get("taints") or ()),
            annotations=metadata.get("annotations") or {},
            cordoned=bool(spec.get("unschedulable")),
            ready=any(each["type"] == "Ready" and each["status"] == "True" for each in conditions),
            addresses=tuple(each["address"] for each in status.get("addresses") or ()),
            allocatable=status.get("allocatable") or {},
            info=status.get("nodeInfo") or {},
            resource_version=metadata.get("resourceVersion", ""),
            edited_by_others=_edited_by_others(metadata.get("managedFields") or ()),
            condition=next((NodeCondition.from_api(each) for each in conditions if each["type"] == CONDITION), None),
            uid=metadata.get("uid", ""),
        )


def _edited_by_others(managed_fields: Iterable[Json]) -> frozenset[str]:
    keys: dict[bool, set[str]] = {True: set(), False: set()}
    for entry in managed_fields:
        fields, own = entry.get("fieldsV1") or {}, keys[entry.get("manager") == FIELD_MANAGER]
        own.update(key.removeprefix("f:") for key in fields.get("f:metadata", {}).get("f:labels", ()))
        own.update([CORDON] if "f:unschedulable" in fields.get("f:spec", ()) else [])
        own.update([CONDITION] if _CONDITION_FIELD in fields.get("f:status", {}).get("f:conditions", ()) else [])
    return frozenset(keys[False] - keys[True])
