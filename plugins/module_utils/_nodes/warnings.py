"""Warns of the edits that overwrite or delete what someone else had put on a Node, and of what is left behind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._common.text import some
from .._model.node import CONDITION
from .planning.changes import Edit
from .planning.condition import has_our_condition
from .planning.draft import Draft
from .planning.plan import Plan, Step

_ADOPTED = "These had another value before the collection adopted them. nodes_state=restored gives that back."
_UNDONE = "The run undoes someone else's edits of these. To change them for good, edit the inventory."
_TAKEN = "The inventory now declares these, which a play's own manager had set. They go when it no longer does."
_DELETED = "nodes_state=absent deletes these, which were there before the collection. nodes_state=restored would not."


def overwritten(steps: Iterable[Step]) -> list[str]:
    nodes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for step in steps:
        for edit in step.edits:
            if step.draft and (warning := _warning(edit, step.draft)):
                found = step.draft.record.found.get(edit.mark, "")
                what = edit.mark.spelled(found) if warning == _DELETED else edit.summary
                nodes[warning][what].append(step.before.name)
    return [
        f"{warning} {some((f'{what} on {some(names, 5)}' for what, names in edits.items()), separator='; ')}"
        for warning, edits in nodes.items()
    ]


def left_behind(plan: Plan) -> list[str]:
    """With nodes_conditions on, the warning about the account's rights has said enough."""
    policy = plan.survey.policy
    if policy.conditions or policy.may_write_conditions:
        return []
    names = [name for name, draft in plan.survey.drafts.items() if has_our_condition(draft.node)]
    return [
        f"The condition {CONDITION} is left on Node {some(names, 5)}, and nothing keeps it true. "
        "To remove it, run this once with an account that may patch nodes/status."
    ] * bool(names)


def _warning(edit: Edit, draft: Draft) -> str | None:
    found = draft.record.found.get(edit.mark)
    if edit.source not in (None, edit.source_before) and ":" in (edit.source_before or ""):
        return _TAKEN
    if not edit.alters:
        return None
    if draft.host.absent:
        return _DELETED if found is not None and not draft.host.restores else None
    if edit.adopts:
        return _ADOPTED
    if edit.source_before is None or edit.after is None:
        return None
    # An adopted value that we never had to change is still its first author's.
    by_hand = not edit.mark.effect and edit.mark.key in draft.node.edited_by_others and edit.before != found
    return _UNDONE if edit.before is None or by_hand else None
