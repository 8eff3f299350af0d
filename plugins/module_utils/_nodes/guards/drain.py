"""Picks the next Node whose held change can go ahead once its pods have left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..._common.text import some
from ..._drain.displacement import Displaced, stranded
from ..._model.node import CORDON, NO_SCHEDULE, Taint
from ..._model.pod import Pod
from ..._model.workloads import Workloads
from ..planning.survey import Survey
from .holds import RUNNING_PODS, Hold, held_changes, nodes_after
from .pool_size import pool_size
from .running_pods import displaced_by

_CORDON_TAINT = Taint(CORDON, "", NO_SCHEDULE)
_RETURNS = "it tolerates the cordon, so its replacement could come straight back"


@dataclass(frozen=True)
class Drain:
    node: str
    pods: tuple[Pod, ...]


def next_drain(survey: Survey, workloads: Workloads, holds: Sequence[Hold]) -> tuple[Drain | None, list[Hold]]:
    """Returns the drain, and `holds` amended with why each Node tried before it cannot be drained."""
    otherwise_held = {(hold.node, hold.change) for hold in holds if hold.guard != RUNNING_PODS}
    liftable = [hold for hold in holds if (hold.node, hold.change) not in otherwise_held]
    lasting = [hold for hold in holds if (hold.node, hold.change) in otherwise_held]
    amended = list(holds)
    candidates = held_changes(liftable)
    # A drain that an earlier run began comes first.
    for name in sorted(candidates, key=lambda name: (not survey.drafts[name].record.cordoned, name)):
        draft = survey.drafts[name]
        own = [hold for hold in liftable if hold.node == name]
        others = [hold for hold in amended if hold not in own]
        if too_few := [hold for hold in pool_size(survey, workloads, others) if hold.node == name]:
            amended += too_few
            continue

        pods = {
            each.pod: None for change in sorted(candidates[name]) for each in displaced_by(change, draft, workloads)
        }
        # A pod needs somewhere to go at once, and somewhere to stay when the other drains are done.
        moments = (nodes_after(survey, others), nodes_after(survey, lasting))
        stuck = {each.pod: each for nodes in moments for each in stranded(workloads, pods, list(nodes.values()))}
        stuck |= {pod: Displaced(pod, _RETURNS) for pod in pods if pod.constraints.tolerates(_CORDON_TAINT)}
        if stuck and not survey.is_approved(draft):
            why = f"it cannot be drained, because of {some(map(str, stuck.values()))}"
            amended = others + [replace(hold, why=why) for hold in own]
        elif movable := tuple(pod for pod in pods if pod not in stuck):
            return Drain(name, movable), amended
        else:
            amended = others
    return None, amended
