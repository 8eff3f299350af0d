"""Limits how many Nodes get worse in a day, so that one wrong reading or setting cannot take out the fleet."""

from __future__ import annotations

from ..._common.text import counted, some
from ..._model.workloads import Workloads
from ..planning.draft import Draft
from ..planning.survey import Survey
from .holds import BUDGET, Hold, is_fresh, nodes_after


def counts_against_budget(draft: Draft, survey: Survey, workloads: Workloads) -> bool:
    """`nodes_state: absent` is a person's explicit order, and so as good as an approval."""
    return not (draft.host.absent or survey.is_approved(draft) or is_fresh(draft, survey, workloads))


def budget(survey: Survey, workloads: Workloads) -> list[Hold]:
    planned = {
        (name, edit.change): None
        for name, draft in survey.drafts.items()
        for edit in draft.edits
        if edit.change and edit.disruptive and counts_against_budget(draft, survey, workloads)
    }
    if not planned:
        return []
    now_disrupted = {name for name, change in planned}
    after = nodes_after(survey, ())
    earlier = sorted(
        name
        for name, record in survey.records.items()
        if record.disrupts(after[name], survey.now)
        and name not in now_disrupted
        and not (name in survey.drafts and survey.is_approved(survey.drafts[name]))
    )
    managed = len(survey.records.keys() | survey.drafts.keys())
    limit = survey.policy.budget.of(managed)
    if len(now_disrupted) + len(earlier) <= limit:
        return []
    why = (
        f"this plan disrupts {counted(len(now_disrupted), 'Node')}"
        + (f", on top of {some(earlier)} in the last 24 h" if earlier else "")
        + f", and nodes_max_disruption ({survey.policy.budget}) allows {limit} of {managed}"
    )
    return [Hold(name, change, BUDGET, why) for name, change in planned]
