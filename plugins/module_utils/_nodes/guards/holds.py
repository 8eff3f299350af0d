"""A guard's answer: which change to which Node must wait, and why."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..._model.node import Node
from ..._model.workloads import Workloads
from ..planning.draft import Draft, lifted
from ..planning.survey import Survey

BUDGET, POOL_SIZE, RUNNING_PODS = "budget", "pool size", "running pods"


@dataclass(frozen=True)
class Hold:
    node: str
    change: str
    guard: str
    why: str


def held_changes(holds: Iterable[Hold]) -> defaultdict[str, set[str]]:
    changes = defaultdict(set)
    for hold in holds:
        changes[hold.node].add(hold.change)
    return changes


def nodes_after(survey: Survey, holds: Iterable[Hold]) -> dict[str, Node]:
    """The whole cluster, once everything that is not held has gone through."""
    held = held_changes(holds)
    return {
        name: survey.drafts[name].outcome(held[name])
        if name in survey.drafts
        else lifted(node, survey.records.get(name))
        for name, node in survey.nodes.items()
    }


def is_fresh(draft: Draft, survey: Survey, workloads: Workloads) -> bool:
    """Nothing can depend on a Node that runs no ordinary pods, if we have never written it or only now place it."""
    return (draft.name not in survey.records or draft.places) and not workloads.ordinary_pods(draft.name)
