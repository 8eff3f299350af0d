"""The one shape of a run's parts, so that it can plan them all before it writes.

Ansible compiles a collection's modules anew in every run, so the parts have files of their own: a role loads only its.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from .._common.failures import Failure
from .._common.waiting import Progress
from .._model.node import Json
from .._model.planned import Gone, PlannedChange
from .._model.pod import Pod
from .plan import PartPlan

if TYPE_CHECKING:
    from .._charts.changes import Identity

NODES = "nodes"


@dataclass
class Pass:
    """One walk through the parts. Each leaves in its last three fields what those after it must reckon with."""

    check: bool
    progress: Progress
    diff: bool = False
    verbose: bool = False
    rehearses: bool = False
    planned: dict[str, Json] = field(default_factory=dict)
    gone: Gone = field(default_factory=Gone)
    created: frozenset[Identity] = frozenset()


@dataclass
class PartOutcome:
    """`result` is that of the part's role. A `stop` ends the run, while the `failures` wait for its end.

    `unlet` are those failures as they read if the run stops at its plan.
    """

    plan: PartPlan
    result: dict[str, Any]
    stop: Failure | None = None
    failures: Sequence[Failure] = ()
    unlet: Sequence[Failure] = ()


class SitePart(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def leaves(self) -> bool:
        """Whether it is being uninstalled, for which it needs the Nodes as they are."""

    def run(self, turn: Pass, approved: PartPlan | None) -> PartOutcome:
        """Writes nothing but what is `approved`, if that is given."""


@dataclass
class IdlePart:
    """One that is not configured, or not selected. With no `result`, its role would not have run at all."""

    name: str
    title: str
    result: dict[str, Any] = field(default_factory=dict)
    leaves = False

    def run(self, turn: Pass, approved: PartPlan | None) -> PartOutcome:
        planned = {"planned": dict(turn.planned)} if "planned" in self.result else {}
        return PartOutcome(PartPlan(self.name, self.title), self.result | planned)


def eviction(pod: Pod, why: str) -> PlannedChange:
    loss = f"; it loses the data in its emptyDir {', '.join(pod.empty_dirs)}" if pod.empty_dirs else ""
    return PlannedChange("Pod", pod.name, "evict", f"evict from {pod.node}", why + loss, pod.namespace, disruptive=True)
