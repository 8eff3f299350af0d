"""Foresees the evictions that PodDisruptionBudgets would refuse."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._common.text import some
from .._model.node import Json
from .._model.pod import Pod
from .._model.selector import PodSelector

OVERLAP_REMEDY = "Kubernetes evicts no such pod: change the budgets' selectors so that only one covers it"
_UNKNOWN = (
    "PodDisruptionBudgets were not checked, since this account may not list them. "
    "To foresee a blocked eviction, apply the collection's rbac/read.yml."
)


@dataclass(frozen=True)
class DisruptionBudget:
    name: str
    pods: PodSelector
    allowed: int
    healthy: int
    needed: int
    expected: int
    frees_unready: bool

    def refuses(self, pod: Pod) -> bool:
        is_spare = not pod.ready and (self.frees_unready or self.healthy >= self.needed > 0)
        return self.allowed <= 0 and not is_spare

    @classmethod
    def from_api(cls, budget: Json) -> DisruptionBudget:
        metadata, spec, status = budget["metadata"], budget.get("spec") or {}, budget.get("status") or {}
        return cls(
            metadata["name"],
            PodSelector.from_api(spec.get("selector"), (metadata["namespace"],)),
            allowed=status.get("disruptionsAllowed", 0),
            healthy=status.get("currentHealthy", 0),
            needed=status.get("desiredHealthy", 0),
            expected=status.get("expectedPods", 0),
            frees_unready=spec.get("unhealthyPodEvictionPolicy") == "AlwaysAllow",
        )


@dataclass(frozen=True)
class Forecast:
    """The `blocked` pods, of which `failures` tells, stay until someone acts. What `warnings` tells of may pass."""

    blocked: tuple[Pod, ...] = ()
    failures: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def foresee(pods: Iterable[Pod], budgets: Sequence[DisruptionBudget] | None) -> Forecast:
    """`budgets` is None where they could not be listed."""
    if budgets is None:
        return Forecast(warnings=(_UNKNOWN,))
    lasting, passing = {}, {}
    for pod in pods:
        if pod.terminating or pod.phase == "Pending":  # The Eviction API asks no budget about these.
            continue
        covering = [each for each in budgets if each.pods.matches(pod.namespace, pod.labels)]
        if len(covering) > 1:
            names = some(each.name for each in covering)
            lasting[pod] = f"it has more than one PodDisruptionBudget ({names}). {OVERLAP_REMEDY}"
        elif covering and (budget := covering[0]).refuses(pod):
            cause = f"the disruption budget {budget.name} allows no disruption, as it needs {budget.needed} healthy"
            if 0 < budget.expected <= budget.needed:
                lasting[pod] = f"{cause} of {budget.expected}. Relax it, or add a replica"
            else:
                passing[pod] = f"{cause} and has {budget.healthy}"
    return Forecast(
        tuple(lasting),
        _listed("A real run would fail to evict these pods:", lasting),
        _listed("A real run would wait for these pods, and fail unless their budgets clear in time:", passing),
    )


def _listed(heading: str, causes: dict[Pod, str]) -> tuple[str, ...]:
    lines = (f"- {pod} on {pod.node}: {cause}." for pod, cause in causes.items())
    return (f"{heading}\n" + some(lines, separator="\n"),) if causes else ()
