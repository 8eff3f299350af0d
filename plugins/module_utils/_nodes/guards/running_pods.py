"""Holds a fence or move that would evict pods, or take away the pool or CSI driver that they rely on."""

from __future__ import annotations

from ..._common.text import counted, some
from ..._drain.displacement import Displaced, displaced
from ..._model.marks import with_marks
from ..._model.workloads import Workloads
from ..planning.draft import FENCE, MOVE, Draft
from ..planning.survey import Survey
from .holds import RUNNING_PODS, Hold


def displaced_by(change: str, draft: Draft, workloads: Workloads) -> tuple[Displaced, ...]:
    edits = {edit.mark: edit.after for edit in draft.edits_of(change)}
    return displaced(workloads, draft.node, with_marks(draft.node, edits)) if edits else ()


def running_pods(survey: Survey, workloads: Workloads) -> list[Hold]:
    """An approved Node is held too where it can be drained: approval asks for the change, not for killing pods."""
    return [
        Hold(name, change, RUNNING_PODS, f"it would displace {counted(len(pods), 'pod')}: {some(map(str, pods))}")
        for name, draft in survey.drafts.items()
        if survey.policy.drain or not survey.is_approved(draft)
        for change in (FENCE, MOVE)
        if (pods := displaced_by(change, draft, workloads))
    ]
