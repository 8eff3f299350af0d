"""Which of a set of pods can be evicted, whatever the reason for it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from .._model.node import CORDON_TAINT, Node
from .._model.pod import Pod
from .._model.workloads import Workloads
from .displacement import Displaced, stranded
from .protection import protection

_RETURNS = "it tolerates the cordon, so its replacement could come straight back"


@dataclass(frozen=True)
class DrainPlan:
    movable: tuple[Pod, ...]
    stuck: tuple[Displaced, ...]


def plan_drain(
    workloads: Workloads,
    pods: Collection[Pod],
    *moments: Collection[Node],
    by_cordon: bool,
    now: float = 0,
    approved: bool = False,
) -> DrainPlan:
    """A pod needs another Node in each of `moments`, which are all the cluster's Nodes at some time.

    `by_cordon` says that only a cordon keeps the replacements away, and no taint.
    Unless the drain is `approved`, a pod stays whose annotation protects it `now`.
    """
    stuck = {}
    for pod in pods:
        if by_cordon and pod.constraints.tolerates(CORDON_TAINT):
            stuck[pod] = Displaced(pod, _RETURNS)
        elif not approved and (annotation := protection(pod, now)):
            stuck[pod] = Displaced(pod, f"its annotation {annotation} asks that it not be evicted")
    while True:  # A pod that stays still counts in its zone, so the others are judged again.
        movable = tuple(pod for pod in pods if pod not in stuck)
        found = {each.pod: each for nodes in moments for each in stranded(workloads, movable, nodes)}
        if not found:
            return DrainPlan(movable, tuple(stuck.values()))
        stuck |= found
