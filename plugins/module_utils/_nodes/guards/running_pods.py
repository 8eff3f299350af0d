"""Holds a change that would evict pods, or take away the pool or CSI driver that they rely on."""

from __future__ import annotations

from ..._common.text import counted, some
from ..._drain.displacement import Displaced, displaced
from ..._drain.drivers import lost_provider
from ..._model.marks import with_marks
from ..._model.workloads import Workloads
from ..planning.changes import FENCE, MOVE, OLD_KEY
from ..planning.draft import Draft
from ..planning.survey import Survey
from .holds import RUNNING_PODS, Hold


def displaced_by(change: str, draft: Draft, workloads: Workloads) -> tuple[Displaced, ...]:
    edits = {edit.mark: edit.after for edit in draft.edits_of(change)}
    if not edits:
        return ()
    before = with_marks(draft.node, {edit.mark: edit.after for edit in draft.edits if edit.change is None})
    after = with_marks(before, edits)
    if change in (FENCE, MOVE, OLD_KEY):
        return displaced(workloads, before, after)
    # A pod that merely selects one of these labels keeps running.
    return tuple(
        Displaced(pod, f"the DaemonSet {lost[0]}, with its CSI driver, would leave the Node")
        for pod in workloads.ordinary_pods(draft.name)
        if (
            lost := [each for name in workloads.drivers(pod) if (each := lost_provider(workloads, name, before, after))]
        )
    )


def running_pods(survey: Survey, workloads: Workloads) -> list[Hold]:
    """An approved Node is held too where it can be drained: approval asks for the change, not for killing pods."""
    return [
        Hold(name, change, RUNNING_PODS, f"it would displace {counted(len(pods), 'pod')}: {some(map(str, pods))}")
        for name, draft in survey.drafts.items()
        if survey.policy.drain or not survey.is_approved(draft)
        for change in draft.changes
        if (pods := displaced_by(change, draft, workloads))
    ]
