"""Which of a set of pods can be evicted, whatever the reason for it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from .._model.node import CORDON_TAINT, Node
from .._model.pod import Pod
from .._model.workloads import Workloads
from .displacement import Displaced, stranded

_RETURNS = "it tolerates the cordon, so its replacement could come straight back"


@dataclass(frozen=True)
class DrainPlan:
    movable: tuple[Pod, ...]
    stuck: tuple[Displaced, ...]


def plan_drain(workloads: Workloads, pods: Collection[Pod], *moments: Collection[Node], by_cordon: bool) -> DrainPlan:
    """A pod needs another Node in each of `moments`, which are all the cluster's Nodes at some time.

    `by_cordon` says that only a cordon keeps the replacements away, and no taint.
    """
    stuck = {each.pod: each for nodes in moments for each in stranded(workloads, pods, nodes)}
    stuck |= {pod: Displaced(pod, _RETURNS) for pod in pods if by_cordon and pod.constraints.tolerates(CORDON_TAINT)}
    return DrainPlan(tuple(pod for pod in pods if pod not in stuck), tuple(stuck.values()))
