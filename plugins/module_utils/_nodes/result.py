"""Tells the user what a run over the Nodes did, held and could not read."""

from __future__ import annotations

from typing import Any

from .._common.text import printable
from .._model.marks import Mark
from .failures import failures_of, unreadable_bmcs
from .listing import describe_maintenance
from .node_changes import NodeChanges, by_node
from .run import NodesResult
from .settings import Policy
from .table import node_table
from .warnings import left_behind, overwritten


def node_report(outcome: NodesResult, check_mode: bool, with_diff: bool) -> dict[str, Any]:
    """A module's result. Its `failures` are for the caller to fail with."""
    result = fleet_report(outcome, check_mode, with_diff)
    return result | {"failures": [failure.spelled(None) for failure in result["failures"]]}


def fleet_report(outcome: NodesResult, check_mode: bool, with_diff: bool, whole: bool = False) -> dict[str, Any]:
    """An action's result, in which each of the `failures` is still a `Failure`. `whole` adds the table of all Nodes."""
    survey, nodes = outcome.plan.survey, by_node(outcome)
    policy = survey.policy
    warnings = [*outcome.before.warnings, *survey.warnings, *outcome.warnings, *overwritten(outcome.applied)]
    warnings += left_behind(outcome.plan)
    if survey.unexcused and policy.on_unreadable != "fail":
        warnings.append(unreadable_bmcs(survey).text)

    result = {
        "changed": bool(outcome.applied or outcome.evicted),
        "nodes": {node.after.name: _entry(node, policy) for node in nodes},
        "unreadable": dict(survey.unreadable),
        "table": node_table(nodes, survey, check_mode),
        "digest": outcome.digest,
        "failures": failures_of(outcome, nodes, check_mode),
        "warnings": list(dict.fromkeys(warnings)),
    }
    if whole:
        result["whole"] = node_table(nodes, survey, check_mode, whole=True)
    if with_diff:
        result["diff"] = [_diff(node) for node in nodes if node.changed]
    return result


def _entry(node: NodeChanges, policy: Policy) -> dict[str, Any]:
    return {
        "host": node.draft.host.name if node.draft else None,
        **{status: node.after.labels.get(key) for status, key in policy.status_labels.items()},
        "pool": policy.pool_of(node.after),
        "maintenance": describe_maintenance(node.after),
        "changed": node.changed,
        "changes": [
            {
                "kind": edit.mark.kind,
                "key": edit.mark.key,
                "effect": edit.mark.effect or None,
                "before": edit.before,
                "after": edit.after,
                "source": edit.source or edit.source_before,
                "adopted": edit.adopts,
                "reason": edit.reason,
            }
            for edit in node.edits
        ],
        "held": [{"change": hold.change, "guard": hold.guard, "reason": hold.why} for hold in node.holds],
        "notes": [*node.events, *(node.draft.declaration.notes if node.draft else ())],
    }


def _diff(node: NodeChanges) -> dict[str, str]:
    def line(mark: Mark, value: str | None, comment: str = "") -> str:
        text = f"# {mark.kind} {mark} goes" if value is None else f"{mark.kind} {mark.spelled(value)}"
        return printable(f"{text}  # {comment}" if comment else text) + "\n"

    before = [line(edit.mark, edit.before) for edit in node.edits if edit.before is not None]
    after = [line(edit.mark, edit.after, edit.comment) for edit in node.edits] + [f"# {each}\n" for each in node.events]
    title = f"Node {node.after.name}"
    return {"before_header": title, "after_header": title, "before": "".join(before), "after": "".join(after)}
