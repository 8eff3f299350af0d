"""Tells the user what became of the releases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from .._common.failures import Failure
from .._common.hiding import Secrets
from .._common.text import printable, some
from .._model.planned import Gone, PlannedChange
from .changes import Diff
from .drift import REPAIR
from .intents import Intent
from .leaving import CLAIM, CRD, Leftover
from .objects import ObjectChange
from .planner import ReleasePlan
from .values import differing

_WHY_IT_STAYS = {
    CLAIM: "they hold your data",
    CRD: "deleting one deletes all its objects",
    "Namespace": "other things may be in them",
    "Secret": "data and certificates may depend on them",
}


@dataclass
class ChartResult:
    """What a run did, or in check mode would do. It is filled in step by step, so a failed run reports truly too."""

    changed: bool = False
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    diffs: list[Diff] = field(default_factory=list)
    releases: dict[str, dict[str, Any]] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    failure: Failure | None = None
    changes: list[PlannedChange] = field(default_factory=list)
    intents: set[Intent] = field(default_factory=set)
    gone: Gone = field(default_factory=Gone)
    stays: list[Leftover] = field(default_factory=list)

    def add(self, plan: ReleasePlan, *, failed: bool, repairs: bool, with_diff: bool) -> None:
        """A plan that has been carried out, or in check mode would be."""
        drift = [plan.secrets.scrub(str(each)) for each in plan.drift]
        self.changed |= plan.writes(repairs)
        self.lines.append(f"{plan}: failed" if failed else str(plan))
        self.diffs += plan.diffs() if plan.verb and with_diff else ()
        self.changes += [_release_change(plan, failed)] if plan.verb else []
        if not repairs:
            self.warnings += [f"{plan.release} has drifted: {'. '.join(drift)}. {REPAIR}"] if drift else []
        elif not failed:
            self.lines += (f"put back {each}" for each in drift)
            self.changes += (
                PlannedChange("Release", plan.release.name, "update", "put back", each, plan.release.namespace)
                for each in drift
            )
            self.diffs += (diff for each in plan.drift if with_diff for diff in each.diffs(plan.secrets))
        self.releases[plan.release.name] = {
            "namespace": plan.release.namespace,
            "version": plan.chart and plan.chart.version,
            "action": plan.verb or ("repair" if repairs and drift else None),
            "drift": drift,
            "workloads": {},
        }

    def add_object(self, step: ObjectChange, secrets: Secrets, *, with_diff: bool) -> None:
        self.changed = True
        self.lines.append(str(step))
        self.diffs += step.diffs(secrets) if with_diff else ()
        if step.before and step.after:
            reason = f"it differs in {some(differing(step.before, step.after), 5) or 'an empty field'}"
        else:
            reason = "the inventory has it as absent" if step.before else "the cluster lacks it"
        kind, name = step.manifest["kind"], step.manifest["metadata"]["name"]
        self.changes.append(
            PlannedChange(kind, name, step.verb, step.verb, reason, step.within, disruptive=step.after is None)
        )

    def as_result(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "changed": self.changed,
            "lines": [printable(line) for line in (*self.lines, *_stay_lines(self.stays))],
            "releases": self.releases,
            "warnings": list(dict.fromkeys(self.warnings)),
            **self.extra,
        }
        if self.diffs:
            result["diff"] = self.diffs
        if self.failure:
            result |= {"failed": True, "msg": "\n".join(map(printable, self.failure.text.splitlines()))}
        return result


def why_it_stays(kind: str) -> str:
    return _WHY_IT_STAYS.get(kind, "the chart has Helm keep them")


def _stay_lines(stays: Sequence[Leftover]) -> Iterator[str]:
    """In full, since no later run can tell what they belonged to."""
    if stays:
        yield "These stay on purpose:"
    for kind, found in groupby(stays, lambda each: each.kind):
        names = ("/".join(filter(None, (each.namespace, each.name))) for each in found)
        yield f"- {kind} ({why_it_stays(kind)}): {', '.join(names)}"


def _release_change(plan: ReleasePlan, failed: bool) -> PlannedChange:
    release, verb = plan.release, str(plan.verb)
    before, after = (each.version if each else None for each in (plan.installed, plan.chart))
    unasked = "the inventory has it as absent" if release.absent else "the cluster lacks it"
    return PlannedChange(
        "Release",
        release.name,
        verb,
        f"{verb} {release.chart} {after or before}" + " (failed)" * failed,
        "; ".join(plan.notes) or unasked,
        release.namespace,
        before=before,
        after=after,
        disruptive=release.absent,
    )
