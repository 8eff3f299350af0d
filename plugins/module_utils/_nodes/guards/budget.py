"""Limits how many Nodes get worse in a day, so that one wrong reading or setting cannot take out the fleet."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..._common.text import counted, some
from ..._model.maintenance import is_out
from ..._model.marks import OK, POOL, STATUSES, Mark
from ..._model.node import Node
from ..._model.ownership import Ownership
from ..._model.workloads import Workloads
from ..planning.changes import FENCE, STATUS
from ..planning.draft import Draft
from ..planning.survey import Survey
from .holds import BUDGET, Hold, is_fresh, nodes_after

_FAULTS = (STATUS, FENCE)


def counts_against_budget(draft: Draft, survey: Survey, workloads: Workloads) -> bool:
    """`nodes_state: absent` is a person's explicit order, and so as good as an approval."""
    is_exempt = is_fresh(draft, survey, workloads) and not any(edit.daemon_sets for edit in draft.edits)
    return not (draft.host.absent or survey.is_approved(draft) or is_exempt)


def budget(survey: Survey, workloads: Workloads) -> list[Hold]:
    """Faults are weighed against faults alone, so that no move keeps a broken Node in service. The rest against all."""
    planned = {
        (name, edit.change): None
        for name, draft in survey.drafts.items()
        for edit in draft.edits
        if edit.change and edit.disruptive and counts_against_budget(draft, survey, workloads)
    }
    if not planned:
        return []
    after = nodes_after(survey, ())
    faults = [(name, change) for name, change in planned if change in _FAULTS]
    of_faults, of_all = (
        _excess(faults, survey, after, only_faults=True),
        _excess(planned, survey, after, only_faults=False),
    )
    whys = ((name, change, of_faults if change in _FAULTS else of_all) for name, change in planned)
    return [Hold(name, change, BUDGET, why) for name, change, why in whys if why]


def room_for_faults(survey: Survey) -> tuple[int, int]:
    """How many more Nodes a fault may disrupt, as the cluster stands, and how many in all."""
    limit = _limit(survey)[0]
    return max(0, limit - len(_disrupted(survey, survey.nodes, only_faults=True))), limit


def _excess(
    planned: Collection[tuple[str, str]], survey: Survey, after: Mapping[str, Node], only_faults: bool
) -> str | None:
    now_disrupted = {name for name, change in planned}
    earlier = sorted(_disrupted(survey, after, only_faults) - now_disrupted)
    limit, managed = _limit(survey)
    if len(now_disrupted) + len(earlier) <= limit:
        return None
    return (
        f"this plan disrupts {counted(len(now_disrupted), 'Node')}"
        + (f", on top of {some(earlier)} in the last 24 h" if earlier else "")
        + f", and nodes_max_disruption ({survey.policy.budget}) allows {limit} of {managed}"
    )


def _disrupted(survey: Survey, nodes: Mapping[str, Node], only_faults: bool) -> set[str]:
    return {
        name
        for name, record in survey.records.items()
        if any(_is_fault(mark, record) or not only_faults for mark in record.disrupting(nodes[name], survey.now))
        and not is_out(nodes[name])
        and not (name in survey.drafts and survey.is_approved(survey.drafts[name]))
    }


def _limit(survey: Survey) -> tuple[int, int]:
    managed = len(survey.records.keys() | survey.drafts.keys())
    return survey.policy.budget.of(managed), managed


def _is_fault(mark: Mark, record: Ownership) -> bool:
    source = record.marks.get(mark)
    return source != POOL if mark.effect else source in STATUSES and record.disruptions[mark].was == OK
