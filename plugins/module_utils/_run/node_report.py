"""Tells the user what a run over the Nodes did, held and could not read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._model.node import Node
from .._policy.claims import findings
from .._policy.draft import Draft, Edit
from .._policy.guards.holds import RUNNING_PODS, Hold
from .._policy.marks import DEGRADED, HARDWARE, STATUSES, Mark
from .._policy.ownership import ANNOTATION
from .._policy.policy import Policy
from .._text import counted, printable, table
from .reconcile import Outcome

# Past this many Nodes, the table shows only those with news, and no more of them than this.
_TABLE_ROWS = 40
_HARDWARE_LINES = 3


@dataclass
class _Story:
    """All that happened to one Node, over all the rounds of a run."""

    before: Node
    after: Node
    draft: Draft | None
    holds: Sequence[Hold] = ()
    edits: list[Edit] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    changed: bool = False


def node_report(outcome: Outcome, check_mode: bool, with_diff: bool) -> dict[str, Any]:
    """A task's result. Its `failures` are for the caller to fail with, once it has shown the table."""
    survey, stories = outcome.plan.survey, _stories(outcome)
    policy = survey.policy
    warnings, failures = list(survey.warnings), [*outcome.failures, *survey.failures]
    if outcome.plan.holds:
        failures.append(_held(stories, policy))
    if survey.unreadable:
        (failures if policy.fail_on_unreadable else warnings).append(_unreadable(dict(survey.unreadable)))
    degraded = [line for story in stories for line in _newly_degraded(story, policy)]
    if degraded and policy.fail_on_degraded:
        failures.append("\n".join(["Newly degraded (nodes_fail_on_degraded is set):", *degraded]))

    result = {
        "changed": bool(outcome.applied or outcome.evicted),
        "nodes": {story.after.name: _entry(story, policy) for story in stories},
        "unreadable": dict(survey.unreadable),
        "table": _table(stories, policy, len(survey.unreadable), check_mode),
        "digest": outcome.digest,
        "failures": failures,
        "warnings": warnings,
    }
    if with_diff:
        result["diff"] = [_diff(story) for story in stories if story.changed]
    return result


def _stories(outcome: Outcome) -> list[_Story]:
    stories = {
        step.before.name: _Story(step.before, step.before, step.draft, step.holds) for step in outcome.plan.steps
    }
    for step in outcome.applied:
        story = stories.setdefault(step.before.name, _Story(step.before, step.after, step.draft))
        if not story.changed:
            story.before, story.changed = step.before, True
        story.after = step.after
        story.edits += step.edits
    for pod in outcome.evicted:
        if story_of_pod := stories.get(pod.node or ""):
            story_of_pod.changed = True
            story_of_pod.events.append(f"evicted {pod}")
    for story in stories.values():
        if story.before.cordoned != story.after.cordoned:
            story.events.append("cordoned for its drain" if story.after.cordoned else "lifted the cordon of a drain")
        if story.changed and not story.edits and not story.events:
            story.events.append(f"updated the annotation {ANNOTATION}")
    return [stories[name] for name in sorted(stories)]


def _entry(story: _Story, policy: Policy) -> dict[str, Any]:
    return {
        "host": story.draft.host.name if story.draft else None,
        **{status: story.after.labels.get(key) for status, key in policy.status_labels.items()},
        "pool": policy.pool_of(story.after),
        "changed": story.changed,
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
            for edit in story.edits
        ],
        "held": [{"change": hold.change, "guard": hold.guard, "reason": hold.why} for hold in story.holds],
        "notes": [*story.events, *(story.draft.declaration.notes if story.draft else ())],
    }


def _news(story: _Story) -> list[str]:
    hardware = [edit for edit in story.edits if HARDWARE in (edit.source, edit.source_before)]
    folded = hardware if len(hardware) > _HARDWARE_LINES else []
    lines = [str(edit) for edit in story.edits if edit not in folded]
    if folded:
        verb = "removed" if all(edit.after is None for edit in folded) else "set"
        lines.append(f"{len(folded)} hardware labels {verb}")
    lines += story.events
    if story.draft:
        lines += [f"HELD by {hold.guard}: {_summary(story.draft, hold.change)}" for hold in story.holds]
        lines += story.draft.declaration.notes
        lines += ["its BMC could not be read"] if story.draft.host.error else []
    return lines


def _summary(draft: Draft, change: str) -> str:
    return ", ".join(edit.summary for edit in draft.edits_of(change))


def _table(stories: Sequence[_Story], policy: Policy, unreadable: int, check_mode: bool) -> list[str]:
    shown = stories
    if len(stories) > _TABLE_ROWS:
        with_news = [story for story in stories if _news(story)]
        shown = sorted(with_news, key=lambda story: (not story.holds, not any(e.disruptive for e in story.edits)))
        shown = shown[:_TABLE_ROWS]
    has_pools = bool(policy.pools)
    header = ["NODE", "HEALTH", "SECURITY", *["POOL"] * has_pools, "WOULD CHANGE" if check_mode else "CHANGES"]
    rows = []
    for story in shown:
        statuses = [story.after.labels.get(policy.status_labels[status]) for status in STATUSES]
        cells = [cell or "-" for cell in (story.after.name, *statuses, *[policy.pool_of(story.after)] * has_pools)]
        for line in _news(story) or ["-"]:
            rows.append([*cells, line])
            cells = [""] * len(cells)

    totals = [f"{sum(story.changed for story in stories)} {'would change' if check_mode else 'changed'}"]
    extras = {
        "held": sum(bool(story.holds) for story in stories),
        "unreadable": unreadable,
        "not shown": len(stories) - len(shown),
    }
    totals += [f"{count} {what}" for what, count in extras.items() if count]
    return [*(table(header, rows) if rows else ()), f"{counted(len(stories), 'Node')}, {', '.join(totals)}"]


def _diff(story: _Story) -> dict[str, str]:
    def line(mark: Mark, value: str | None, comment: str = "") -> str:
        text = f"# {mark.kind} {mark} goes" if value is None else f"{mark.kind} {mark.spelled(value)}"
        return printable(f"{text}  # {comment}" if comment else text) + "\n"

    before = [line(edit.mark, edit.before) for edit in story.edits if edit.before is not None]
    after = [line(edit.mark, edit.after, edit.why) for edit in story.edits] + [f"# {each}\n" for each in story.events]
    title = f"Node {story.after.name}"
    return {"before_header": title, "after_header": title, "before": "".join(before), "after": "".join(after)}


def _held(stories: Sequence[_Story], policy: Policy) -> str:
    changes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for story in stories:
        for hold in story.holds:
            edits = story.draft.edits_of(hold.change) if story.draft else []
            changes[hold.guard, hold.why].append(printable(f"  - {hold.node}: {'; '.join(map(str, edits))}"))
    lines = ["Guards held these changes. Everything else went through."]
    for (guard, why), held in changes.items():
        lines += [f"- {guard.capitalize()} guard: {why}.", *held]
    names = ",".join(story.after.name for story in stories if story.holds)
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


def _newly_degraded(story: _Story, policy: Policy) -> Iterator[str]:
    for status, key in policy.status_labels.items():
        if story.draft and story.after.labels.get(key) == DEGRADED != story.before.labels.get(key):
            yield printable(f"- {story.after.name}: {status} ({findings(story.draft.host.facts, status)})")
