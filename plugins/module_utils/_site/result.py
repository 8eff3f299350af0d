"""Tells the user of the whole site's plan."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._common.commands import Invocation
from .._common.failures import NextRun
from .._common.text import counted, printable
from .parts import NODES, PartOutcome
from .run import ONLY_IN_CHECK, SiteRun


def site_result(run: SiteRun, invocation: Invocation) -> dict[str, Any]:
    """Under `parts`, each has the result that its own role would register."""
    outcomes = [each for each in run.outcomes if each.result]
    result = {
        "changed": any(each.result["changed"] for each in outcomes),
        "parts": {each.plan.name: _registered(each, invocation) for each in outcomes},
        "summary": [*(line for each in outcomes for line in _summary(each)), *_to_approve(run)],
        "planned": run.mode.planned if run.mode.check else {},
        "approve": [name for each in run.planned for name in each.plan.approve],
    }
    diffs = [diff for each in outcomes for diff in each.result.get("diff", ())]
    return result | ({"digest": run.digest} if run.digest else {}) | ({"diff": diffs} if diffs else {})


def opening_line(run: SiteRun) -> str:
    counts = [f"{each.plan.title} {len(each.plan.changes)}" for each in run.planned if each.plan.changes]
    total = sum(len(each.plan.changes) for each in run.planned)
    held = sum(not hold.planned for each in run.planned for hold in each.plan.holds)
    changes = f"{counted(total, 'change')} ({', '.join(counts)})" if counts else "no changes"
    return f"Plan: {changes}" + (f", {held} held" if held else "")


def closing_lines(run: SiteRun, invocation: Invocation) -> list[str]:
    if not (run.mode.check and run.digest):
        return []
    lines = ["", *_to_approve(run), opening_line(run), f"Digest: {run.digest}"]
    if any(each.plan.changes for each in run.planned) and invocation.awx_template is None:
        apply = NextRun(
            "To apply exactly this plan", variables=ONLY_IN_CHECK | {"metalpool_apply_digest": run.digest}, check=False
        )
        lines += apply.lines(invocation)
    return lines


def unapproved_beside(run: SiteRun, nodes_digest: str | None) -> list[str]:
    others = [each.plan.title for each in run.planned if each.plan.changes and each.plan.name != NODES]
    if not (nodes_digest and others) or run.settings.digest:
        return []
    return [
        f"nodes_apply_digest covers only the Nodes, and this run also changes: {', '.join(others)}. "
        "To hold those to a plan too, give its metalpool_plan_digest as metalpool_apply_digest."
    ]


def _registered(outcome: PartOutcome, invocation: Invocation) -> dict[str, Any]:
    result = {key: value for key, value in outcome.result.items() if key not in ("warnings", "whole")}
    failures = {"failures": [each.spelled(invocation) for each in outcome.failures]} if "failures" in result else {}
    return result | failures | {"failed": bool(outcome.stop)} | ({"msg": outcome.stop.text} if outcome.stop else {})


def _summary(outcome: PartOutcome) -> list[str]:
    lines = outcome.result.get("table") or outcome.result.get("lines", ())
    return [f"== {outcome.plan.title}", *lines] if outcome.plan.essence else []


def _to_approve(run: SiteRun) -> Iterator[str]:
    by_guard: dict[tuple[str, str], list[str]] = {}
    for hold in (hold for each in run.planned for hold in each.plan.holds if hold.planned):
        by_guard.setdefault((hold.guard, hold.reason), []).append(f"  - {hold.node}: {hold.change}")
    if by_guard:
        yield "The guards would hold these changes. Approving this plan lets them through:"
    for (guard, why), held in by_guard.items():
        yield from map(printable, [f"- {guard.capitalize()} guard: {why}.", *held])
