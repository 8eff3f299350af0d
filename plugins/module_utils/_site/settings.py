"""The variables about the plan as a whole, which every role that writes to the cluster shares."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from .._common import values
from .._common.files import destination
from .._common.variables import Variables, variable
from .plan import parse_digest


@dataclass(frozen=True)
class PlanSettings:
    json: Path | None = variable(
        "metalpool_plan_json",
        destination,
        None,
        "A file to write the plan to as JSON, also in check mode.",
        on_slip="warn",
    )
    markdown: Path | None = variable(
        "metalpool_plan_markdown",
        destination,
        None,
        "A file to write the plan to as a pull request's comment, also in check mode.",
        on_slip="warn",
    )
    fail_on_changes: bool = variable(
        "metalpool_fail_on_changes",
        values.boolean,
        False,
        "Fails a check run if anything would change.",
        on_slip="stop",
    )
    digest: frozenset[str] | None = variable(
        "metalpool_apply_digest",
        parse_digest,
        None,
        "The digest of an approved check run. If the plan has changed since, nothing is written.",
        on_slip="stop",
    )
    for_approval: bool = variable(
        "metalpool_plan_for_approval",
        values.boolean,
        False,
        "Has a check run plan what the guards hold as if it were approved, and list it, instead of failing. "
        "That plan's digest lets exactly those Nodes through.",
        on_slip="warn",
    )

    @property
    def has_files(self) -> bool:
        return bool(self.json or self.markdown)


def read_plan_settings(variables: Variables, check_mode: bool) -> PlanSettings:
    settings = variables.load(PlanSettings)
    if settings.json and settings.json == settings.markdown:
        variables.reject("metalpool_plan_markdown", "is also metalpool_plan_json; give each format its own file")
    if settings.for_approval and not check_mode:
        variables.reject("metalpool_plan_for_approval", "would approve every held change unseen; add --check")
    return settings


def parts_for_tags(
    parts: Collection[str], run: Collection[str], skip: Collection[str], own: Collection[str]
) -> list[str]:
    """As Ansible would choose among plays that each have their part's tag, and the task's `own` from further up.

    The playbook tags the task `always`, or where that is skipped, with the parts' tags.
    """
    inherited = set(own) - {"always", *(parts if "always" in skip else ())}
    selects_all = inherited if "never" in inherited else {*inherited, "all", "tagged"}
    return [part for part in parts if {part, *selects_all} & set(run) and {part, "all"}.isdisjoint(skip)]
