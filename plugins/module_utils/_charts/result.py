"""Tells the user what became of the releases."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._common.failures import Failure
from .._common.text import printable
from . import changes
from .drift import REPAIR
from .planner import ReleasePlan


@dataclass
class ChartResult:
    """What a run did, or in check mode would do. It is filled in step by step, so a failed run reports truly too."""

    changed: bool = False
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    diffs: list[changes.Diff] = field(default_factory=list)
    releases: dict[str, dict[str, Any]] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    failure: Failure | None = None

    def add(self, plan: ReleasePlan, *, failed: bool, repairs: bool, with_diff: bool) -> None:
        """A plan that has been carried out, or in check mode would be."""
        drift = [plan.secrets.scrub(str(each)) for each in plan.drift]
        self.changed |= plan.writes(repairs)
        self.lines.append(f"{plan}: failed" if failed else str(plan))
        self.diffs += plan.diffs() if plan.verb and with_diff else ()
        if not repairs:
            self.warnings += [f"{plan.release} has drifted: {'. '.join(drift)}. {REPAIR}"] if drift else []
        elif not failed:
            self.lines += (f"put back {each}" for each in drift)
            self.diffs += (diff for each in plan.drift if with_diff for diff in each.diffs(plan.secrets))
        self.releases[plan.release.name] = {
            "namespace": plan.release.namespace,
            "version": plan.chart and plan.chart.version,
            "action": plan.verb or ("repair" if repairs and drift else None),
            "drift": drift,
            "workloads": {},
        }

    def as_result(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "changed": self.changed,
            "lines": [printable(line) for line in self.lines],
            "releases": self.releases,
            "warnings": list(dict.fromkeys(self.warnings)),
            **self.extra,
        }
        if self.diffs:
            result["diff"] = self.diffs
        if self.failure:
            result |= {"failed": True, "msg": "\n".join(map(printable, self.failure.text.splitlines()))}
        return result
