"""A pod, reduced to what decides where it can run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from .node import CORDON, NO_EXECUTE, NO_SCHEDULE, Json, Node, Taint
from .resources import pod_requests
from .selector import Affinity, PodTerm, Requirement, Spread, equalities

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_SCHEDULER = "default-scheduler"
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"


@dataclass(frozen=True)
class Toleration:
    """An empty key or effect stands for any."""

    key: str = ""
    operator: str = "Equal"
    value: str = ""
    effect: str = ""
    seconds: int | None = None

    def tolerates(self, taint: Taint) -> bool:
        if self.key not in ("", taint.key) or self.effect not in ("", taint.effect):
            return False
        if self.operator in ("Gt", "Lt"):
            return Requirement(taint.key, self.operator, (self.value,)).matches({taint.key: taint.value})
        return self.operator == "Exists" or self.value == taint.value

    @classmethod
    def from_api(cls, toleration: Json) -> Toleration:
        key, operator, value, effect = (toleration.get(name) or "" for name in ("key", "operator", "value", "effect"))
        return cls(key, operator or "Equal", value, effect, toleration.get("tolerationSeconds"))


_DAEMON_TOLERATIONS = (
    Toleration("node.kubernetes.io/not-ready", "Exists", effect=NO_EXECUTE),
    Toleration("node.kubernetes.io/unreachable", "Exists", effect=NO_EXECUTE),
    Toleration("node.kubernetes.io/disk-pressure", "Exists", effect=NO_SCHEDULE),
    Toleration("node.kubernetes.io/memory-pressure", "Exists", effect=NO_SCHEDULE),
    Toleration("node.kubernetes.io/pid-pressure", "Exists", effect=NO_SCHEDULE),
    Toleration(CORDON, "Exists", effect=NO_SCHEDULE),
)
_HOST_NETWORK_TOLERATION = Toleration("node.kubernetes.io/network-unavailable", "Exists", effect=NO_SCHEDULE)


@dataclass(frozen=True)
class Constraints:
    """What a pod's spec demands of a Node's labels and taints. Replicas have equal ones, so answers can be shared."""

    selector: tuple[Requirement, ...] = ()
    affinity: Affinity | None = None
    tolerations: tuple[Toleration, ...] = ()

    def selects(self, node: Node) -> bool:
        return all(each.matches(node.labels) for each in self.selector) and (
            self.affinity is None or self.affinity.matches(node)
        )

    def tolerates(self, taint: Taint) -> bool:
        return any(toleration.tolerates(taint) for toleration in self.tolerations)

    def is_evicted_by(self, taint: Taint) -> bool:
        """At once, or when its tolerationSeconds are up. Kubernetes heeds only the first toleration that matches."""
        first = next((toleration for toleration in self.tolerations if toleration.tolerates(taint)), None)
        return taint.effect == NO_EXECUTE and (first is None or first.seconds is not None)

    @classmethod
    def from_api(cls, spec: Json) -> Constraints:
        node_affinity = (spec.get("affinity") or {}).get("nodeAffinity") or {}
        return cls(
            equalities(spec.get("nodeSelector")),
            Affinity.from_api(node_affinity.get(REQUIRED)),
            tuple(map(Toleration.from_api, spec.get("tolerations") or ())),
        )

    @classmethod
    def of_daemon_set(cls, spec: Json) -> Constraints:
        """Those of a DaemonSet's pod template, with the tolerations that its controller adds."""
        own = cls.from_api(spec)
        added = (*_DAEMON_TOLERATIONS, *([_HOST_NETWORK_TOLERATION] if spec.get("hostNetwork") else []))
        return replace(own, tolerations=(*added, *own.tolerations))


@dataclass(frozen=True)
class Pod:
    """`claims` outlive the pod; `ephemeral_claims` are made anew for its replacement.

    `enigma` says why we cannot tell where it would be scheduled. Of its `annotations`, only those on eviction are kept.
    """

    namespace: str
    name: str
    uid: str = ""
    node: str | None = None
    controller: str | None = None
    controller_name: str | None = None
    static: bool = False
    phase: str = "Running"
    terminating: bool = False
    constraints: Constraints = field(default_factory=Constraints)
    requests: tuple[tuple[str, Decimal], ...] = (("pods", Decimal(1)),)
    labels: Mapping[str, str] = field(default_factory=dict)
    aversions: tuple[PodTerm, ...] = ()
    host_ports: frozenset[str] = frozenset()
    inline_drivers: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    ephemeral_claims: tuple[str, ...] = ()
    empty_dirs: tuple[str, ...] = ()
    affinities: tuple[PodTerm, ...] = ()
    spreads: tuple[Spread, ...] = ()
    enigma: str | None = None
    annotations: Mapping[str, str] = field(default_factory=dict)
    started: str | None = field(default=None, compare=False)
    ready: bool = field(default=True, compare=False)

    def __hash__(self) -> int:
        return hash((self.namespace, self.name))  # Much cheaper than all its fields.

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def is_finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def is_ordinary(self) -> bool:
        """Whether it is a workload that runs here by chance, unlike a DaemonSet's pod or a static one."""
        return not (self.controller == "DaemonSet" or self.static or self.is_finished)

    @property
    def has_controller(self) -> bool:
        return self.controller is not None

    @classmethod
    def from_api(cls, pod: Json) -> Pod:
        metadata, spec, status = pod["metadata"], pod.get("spec") or {}, pod.get("status") or {}
        labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
        owners, volumes = metadata.get("ownerReferences") or (), spec.get("volumes") or ()
        controller: Json = next((owner for owner in owners if owner.get("controller")), {})
        namespace, name = metadata.get("namespace", "default"), metadata["name"]
        sidecars = [each for each in spec.get("initContainers") or () if each.get("restartPolicy") == "Always"]
        ports = [port for each in (*sidecars, *(spec.get("containers") or ())) for port in each.get("ports") or ()]
        return cls(
            namespace=namespace,
            name=name,
            uid=metadata.get("uid", ""),
            node=spec.get("nodeName") or None,
            controller=controller.get("kind"),
            controller_name=controller.get("name"),
            static="kubernetes.io/config.mirror" in annotations,
            phase=status.get("phase", "Pending"),
            terminating="deletionTimestamp" in metadata,
            constraints=Constraints.from_api(spec),
            requests=tuple(sorted(pod_requests(spec).items())),
            labels=labels,
            aversions=tuple(PodTerm.from_api(term, namespace) for term in _required(spec, "podAntiAffinity")),
            host_ports=frozenset(
                f"{each['hostPort']}/{each.get('protocol', 'TCP')}" for each in ports if each.get("hostPort")
            ),
            inline_drivers=tuple(each["csi"]["driver"] for each in volumes if "csi" in each),
            claims=tuple(
                each["persistentVolumeClaim"]["claimName"] for each in volumes if "persistentVolumeClaim" in each
            ),
            ephemeral_claims=tuple(f"{name}-{each['name']}" for each in volumes if "ephemeral" in each),
            empty_dirs=tuple(each["name"] for each in volumes if "emptyDir" in each),
            affinities=tuple(PodTerm.from_api(term, namespace) for term in _required(spec, "podAffinity")),
            spreads=tuple(
                Spread.from_api(each, namespace, labels)
                for each in spec.get("topologySpreadConstraints") or ()
                if each["whenUnsatisfiable"] == "DoNotSchedule"
            ),
            enigma=_enigma(spec),
            annotations={key: annotations[key] for key in (SAFE_TO_EVICT, DO_NOT_DISRUPT) if key in annotations},
            started=status.get("startTime"),
            ready=any(each["type"] == "Ready" and each["status"] == "True" for each in status.get("conditions") or ()),
        )


def _required(spec: Json, kind: str) -> Sequence[Json]:
    return ((spec.get("affinity") or {}).get(kind) or {}).get(REQUIRED) or ()


def _enigma(spec: Json) -> str | None:
    if spec.get("resourceClaims"):
        return "it has resourceClaims"
    if (scheduler := spec.get("schedulerName") or _SCHEDULER) != _SCHEDULER:
        return f"it has its own scheduler, {scheduler}"
    if any(term.get("namespaceSelector") for term in _required(spec, "podAffinity")):
        return "its pod affinity selects namespaces by their labels"
    return None
