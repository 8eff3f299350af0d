"""Picks the next Node whose held change can go ahead once its pods have left."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..._common.text import some
from ..._drain.plan import plan_drain
from ..._model.pod import Pod
from ..._model.workloads import Workloads
from ..planning.survey import Survey
from .holds import RUNNING_PODS, Hold, held_changes, nodes_after
from .pool_size import pool_size
from .running_pods import displaced_by


@dataclass(frozen=True)
class NextDrain:
    node: str
    pods: tuple[Pod, ...]


def next_drain(survey: Survey, workloads: Workloads, holds: Sequence[Hold]) -> tuple[NextDrain | None, list[Hold]]:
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
        # An approval does not lift this. Leaving the pod is no way out either: the change's taint may evict it.
        if not survey.policy.drain_delete_emptydir and (why := _data_loss(pods)):
            amended = others + [replace(hold, why=why) for hold in own]
            continue

        # A pod needs somewhere to go at once, and somewhere to stay when the other drains are done.
        at_once, at_last = nodes_after(survey, amended), nodes_after(survey, lasting)
        at_once[name] = replace(at_once[name], cordoned=True)
        approved = survey.is_approved(draft)
        drain = plan_drain(
            workloads, pods, at_once.values(), at_last.values(), by_cordon=True, now=survey.now, approved=approved
        )
        if drain.stuck and not approved:
            why = f"it cannot be drained, because of {some(map(str, drain.stuck))}"
            amended = others + [replace(hold, why=why) for hold in own]
        elif drain.movable:
            return NextDrain(name, drain.movable), amended
        else:
            amended = others
    return None, amended


def _data_loss(pods: Iterable[Pod]) -> str | None:
    losing = [f"{pod} ({', '.join(pod.empty_dirs)})" for pod in pods if pod.empty_dirs and not pod.terminating]
    if not losing:
        return None
    return (
        f"its drain would delete the emptyDir data of {some(losing)}. An approval does not lift this: "
        "move those pods yourself, or set nodes_drain_delete_emptydir=true"
    )
