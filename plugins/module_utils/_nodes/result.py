"""Tells the user what a run over the Nodes did, held and could not read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._common.text import counted, printable, table
from .._model.marks import DEGRADED, HARDWARE, STATUSES, Mark
from .._model.node import Node
from .._model.ownership import ANNOTATION
from .guards.holds import RUNNING_PODS, Hold
from .planning.changes import Edit
from .planning.claims import findings
from .planning.draft import Draft
from .run import NodesResult
from .settings import Policy
from .warnings import overwritten

# Past this many Nodes, the table shows only those with news, and no more of them than this.
_TABLE_ROWS = 40
_HARDWARE_LINES = 3


@dataclass
class _NodeChanges:
    """All that happened to one Node, over all the rounds of a run."""

    before: Node
    after: Node
    draft: Draft | None
    holds: Sequence[Hold] = ()
    edits: list[Edit] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    changed: bool = False


def node_report(outcome: NodesResult, check_mode: bool, with_diff: bool) -> dict[str, Any]:
    """A task's result. Its `failures` are for the caller to fail with, once it has shown the table."""
    survey, nodes = outcome.plan.survey, _by_node(outcome)
    policy = survey.policy
    found = [*outcome.before.warnings, *survey.warnings, *outcome.warnings, *overwritten(outcome.applied)]
    warnings = list(dict.fromkeys(found))
    failures = [*outcome.failures, *survey.failures]
    if outcome.plan.holds:
        failures.append(_held(nodes, policy))
    if survey.unreadable:
        (failures if policy.on_unreadable == "fail" else warnings).append(_unreadable(dict(survey.unreadable)))
    degraded = [line for node in nodes for line in _newly_degraded(node, policy)]
    if degraded and policy.fail_on_degraded:
        failures.append("\n".join(["Newly degraded (nodes_fail_on_degraded is set):", *degraded]))

    result = {
        "changed": bool(outcome.applied or outcome.evicted),
        "nodes": {node.after.name: _entry(node, policy) for node in nodes},
        "unreadable": dict(survey.unreadable),
        "table": _table(nodes, policy, len(survey.unreadable), check_mode),
        "digest": outcome.digest,
        "failures": failures,
        "warnings": warnings,
    }
    if with_diff:
        result["diff"] = [_diff(node) for node in nodes if node.changed]
    return result


def _by_node(outcome: NodesResult) -> list[_NodeChanges]:
    nodes = {
        step.before.name: _NodeChanges(step.before, step.before, step.draft, step.holds) for step in outcome.plan.steps
    }
    for step in outcome.applied:
        node = nodes.setdefault(step.before.name, _NodeChanges(step.before, step.after, step.draft))
        if not node.changed:
            node.before, node.changed = step.before, True
        node.after = step.after
        node.edits += step.edits
    for pod in outcome.evicted:
        if emptied := nodes.get(pod.node or ""):
            emptied.changed = True
            loss = f", which loses the data in its emptyDir {', '.join(pod.empty_dirs)}" if pod.empty_dirs else ""
            emptied.events.append(f"evicted {pod}{loss}")
    for node in nodes.values():
        if node.before.cordoned != node.after.cordoned:
            node.events.append("cordoned for its drain" if node.after.cordoned else "lifted the cordon of a drain")
        if node.changed and not node.edits and not node.events:
            node.events.append(f"updated the annotation {ANNOTATION}")
    return [nodes[name] for name in sorted(nodes)]


def _entry(node: _NodeChanges, policy: Policy) -> dict[str, Any]:
    return {
        "host": node.draft.host.name if node.draft else None,
        **{status: node.after.labels.get(key) for status, key in policy.status_labels.items()},
        "pool": policy.pool_of(node.after),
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


def _news(node: _NodeChanges) -> list[str]:
    hardware = [edit for edit in node.edits if HARDWARE in (edit.source, edit.source_before)]
    folded = hardware if len(hardware) > _HARDWARE_LINES else []
    lines = [str(edit) for edit in node.edits if edit not in folded]
    if folded:
        verb = "removed" if all(edit.after is None for edit in folded) else "set"
        lines.append(f"{len(folded)} hardware labels {verb}")
    lines += node.events
    if node.draft:
        lines += [f"HELD by {hold.guard}: {_summary(node.draft, hold.change)}" for hold in node.holds]
        lines += node.draft.declaration.notes
        lines += ["its BMC could not be read"] if node.draft.host.error else []
    return lines


def _summary(draft: Draft, change: str) -> str:
    return ", ".join(edit.summary for edit in draft.edits_of(change))


def _table(nodes: Sequence[_NodeChanges], policy: Policy, unreadable: int, check_mode: bool) -> list[str]:
    shown = nodes
    if len(nodes) > _TABLE_ROWS:
        with_news = [node for node in nodes if _news(node)]
        shown = sorted(with_news, key=lambda node: (not node.holds, not any(e.disruptive for e in node.edits)))
        shown = shown[:_TABLE_ROWS]
    has_pools = bool(policy.pools)
    header = ["NODE", "HEALTH", "SECURITY", *["POOL"] * has_pools, "WOULD CHANGE" if check_mode else "CHANGES"]
    rows = []
    for node in shown:
        statuses = [node.after.labels.get(policy.status_labels[status]) for status in STATUSES]
        cells = [cell or "-" for cell in (node.after.name, *statuses, *[policy.pool_of(node.after)] * has_pools)]
        for line in _news(node) or ["-"]:
            rows.append([*cells, line])
            cells = [""] * len(cells)

    totals = [f"{sum(node.changed for node in nodes)} {'would change' if check_mode else 'changed'}"]
    extras = {
        "held": sum(bool(node.holds) for node in nodes),
        "unreadable": unreadable,
        "not shown": len(nodes) - len(shown),
    }
    totals += [f"{count} {what}" for what, count in extras.items() if count]
    return [*(table(header, rows) if rows else ()), f"{counted(len(nodes), 'Node')}, {', '.join(totals)}"]


def _diff(node: _NodeChanges) -> dict[str, str]:
    def line(mark: Mark, value: str | None, comment: str = "") -> str:
        text = f"# {mark.kind} {mark} goes" if value is None else f"{mark.kind} {mark.spelled(value)}"
        return printable(f"{text}  # {comment}" if comment else text) + "\n"

    before = [line(edit.mark, edit.before) for edit in node.edits if edit.before is not None]
    after = [line(edit.mark, edit.after, edit.why) for edit in node.edits] + [f"# {each}\n" for each in node.events]
    title = f"Node {node.after.name}"
    return {"before_header": title, "after_header": title, "before": "".join(before), "after": "".join(after)}


def _held(nodes: Sequence[_NodeChanges], policy: Policy) -> str:
    changes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for node in nodes:
        for hold in node.holds:
            edits = node.draft.edits_of(hold.change) if node.draft else []
            changes[hold.guard, hold.why].append(printable(f"  - {hold.node}: {'; '.join(map(str, edits))}"))
    lines = ["Guards held these changes. Everything else went through."]
    for (guard, why), held in changes.items():
        lines += [f"- {guard.capitalize()} guard: {why}.", *held]
    names = ",".join(node.after.name for node in nodes if node.holds)
    lines.append(f"To let them through, run again with -e nodes_approve={names} (or some of them, or all).")
    if any(guard == RUNNING_PODS for guard, why in changes):
        lines.append(
            "An approved Node is still drained first. To change it under its pods, also set nodes_drain=false."
            if policy.drain
            else "To move running pods away first, under their PodDisruptionBudgets, set nodes_drain=true."
        )
    return "\n".join(lines)


def _unreadable(causes: dict[str, str]) -> str:
    lines = [f"The BMC of {counted(len(causes), 'host')} could not be read. Their Nodes keep what hangs on it."]
    return "\n".join(lines + [printable(f"- {host}: {cause}") for host, cause in sorted(causes.items())])


def _newly_degraded(node: _NodeChanges, policy: Policy) -> Iterator[str]:
    for status, key in policy.status_labels.items():
        if node.draft and node.after.labels.get(key) == DEGRADED != node.before.labels.get(key):
            yield printable(f"- {node.after.name}: {status} ({findings(node.draft.host.facts, status)})")
