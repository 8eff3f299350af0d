"""Tells the user what became of the releases."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._common.failures import Failure
from .._common.text import printable
from . import changes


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
