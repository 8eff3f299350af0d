"""Tells the user what became of the control plane."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from .._common.text import printable
from .._model.node import Node
from .._model.pod import Pod
from .plan import MEMORY, Change

EVICTED_SINCE = "it does not tolerate the control-plane taint"


@dataclass
class ControlPlaneResult:
    """What a run did, or in check mode would do. It is filled in step by step, so a failed run reports truly too."""

    summary: str = "control_plane_workloads is not set, so the control plane is left alone"
    changes: list[Change] = field(default_factory=list)
    evicted: list[Pod] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    error: str | None = None

    @property
    def essence(self) -> str:
        """What a person approves. Pod names don't count."""
        changes = sorted((change.before.name, change.summary) for change in self.changes)
        return json.dumps([changes, sorted({pod.node or "" for pod in self.evicted})])

    def as_result(self, diff: bool = False) -> dict[str, Any]:
        evictions = (f"{pod.node}: evict {pod} ({EVICTED_SINCE})" for pod in self.evicted)
        done = [printable(str(step)) for step in (*self.changes, *evictions)]
        result: dict[str, Any] = {
            "changed": bool(done),
            "lines": done if self.error else [*done, printable(self.summary)],
            "changed_nodes": [change.before.name for change in self.changes],
            "evicted": [str(pod) for pod in self.evicted],
            "warnings": list(self.warnings),
        }
        if diff:
            result["diff"] = [_diff(change) for change in self.changes]
        if self.error:
            result |= {"failed": True, "msg": self.error if done else f"Nothing was changed. {self.error}"}
        return result


def _diff(change: Change) -> dict[str, str]:
    def marks(node: Node) -> str:
        memory = [f"annotation {MEMORY}: {node.annotations[MEMORY]}"] if MEMORY in node.annotations else []
        return "".join(f"{printable(line)}\n" for line in (*(f"taint {taint}" for taint in node.taints), *memory))

    name = change.before.name
    return {"before_header": name, "after_header": name, "before": marks(change.before), "after": marks(change.after)}
