"""The Nodes, the control plane and the charts, in one shape, so that a run can plan them all before it writes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Protocol

from .._charts.changes import Identity
from .._charts.helm.sources import Charts
from .._charts.intents import Intent
from .._charts.result import why_it_stays
from .._charts.run import ChartRun, Mode, run_charts
from .._charts.settings import ChartSettings
from .._common.failures import Failure
from .._common.waiting import Progress
from .._control_plane.result import EVICTED_SINCE
from .._control_plane.run import run_control_plane
from .._control_plane.settings import ControlPlaneSettings
from .._kube.client import Client
from .._kube.settings import Access
from .._model.node import CONDITION, Json
from .._model.planned import Gone, PlannedChange, describe_planned
from .._model.pod import Pod
from .._nodes.failures import failures_of
from .._nodes.node_changes import EVICTED, by_node
from .._nodes.planning.changes import Edit
from .._nodes.result import fleet_report
from .._nodes.run import Fleet, NodesResult, reconcile
from .plan import HeldChange, Kept, PartPlan
from .settings import PlanSettings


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


@dataclass
class NodesPart:
    """`digest` is the one that covers the Nodes alone. `told` gets each outcome that the user is to see."""

    client: Client
    fleet: Fleet
    access: Access
    settings: PlanSettings
    told: Callable[[NodesResult], None]
    digest: str | None = None
    leaves = False
    name, title = "nodes", "Nodes"

    def run(self, turn: Pass, approved: PartPlan | None) -> PartOutcome:
        fleet, digest = replace(self.fleet, gone=turn.gone), self.digest
        if approved:
            digest, through = json.loads(approved.essence)
            fleet = fleet.approving(through)
        outcome = reconcile(self.client, fleet, self.access, turn.check, turn.progress, digest)
        plan = self._plan(outcome, [hold for hold in approved.holds if hold.planned] if approved else [])
        seals = self.settings.digest or ()
        # A digest that is not this plan's may be that of one made for approval.
        if turn.check and (self.settings.for_approval or (seals and plan.seal not in seals)):
            other = self._as_if_approved(fleet, outcome, turn)
            outcome, plan = other if self.settings.for_approval or other[1].seal in seals else (outcome, plan)
        if not turn.rehearses:
            self.told(outcome)
        planned = describe_planned(step.after for step in outcome.applied if turn.check)
        turn.planned |= planned
        result: dict[str, Any] = fleet_report(outcome, turn.check, turn.diff, turn.verbose) | {"planned": planned}
        unlet = failures_of(outcome, by_node(outcome), turn.check, goes_on=False) if result["failures"] else []
        return PartOutcome(plan, result, failures=result["failures"], unlet=unlet)

    def _as_if_approved(self, fleet: Fleet, outcome: NodesResult, turn: Pass) -> tuple[NodesResult, PartPlan]:
        let_through: list[HeldChange] = []
        while held := _not_yet_approved(outcome):  # What goes through may bring on further holds.
            let_through += held
            fleet = fleet.approving(hold.node for hold in held)
            outcome = reconcile(self.client, fleet, self.access, True, turn.progress)
        return outcome, self._plan(outcome, let_through)

    def _plan(self, outcome: NodesResult, let_through: Sequence[HeldChange]) -> PartPlan:
        changes = [*_node_changes(outcome), *(_eviction(pod, "its Node is drained") for pod in outcome.evicted)]
        holds = [*_holds(outcome), *(replace(hold, planned=True) for hold in let_through)]
        essence = json.dumps([outcome.digest, sorted({hold.node for hold in let_through})])
        return PartPlan(self.name, self.title, essence, changes, holds)


@dataclass
class ControlPlanePart:
    client: Client
    settings: ControlPlaneSettings
    leaves = False
    name, title = "control_plane", "Control plane"

    def run(self, turn: Pass, approved: PartPlan | None) -> PartOutcome:
        essence = approved.essence if approved else None
        outcome = run_control_plane(self.client, self.settings, turn.check, turn.progress, turn.planned, essence)
        turn.planned = turn.planned | describe_planned(each.after for each in outcome.changes if turn.check)
        changes = [
            PlannedChange("Node", each.before.name, "update", each.summary, each.reason, disruptive=True)
            for each in outcome.changes
        ]
        changes += (_eviction(pod, EVICTED_SINCE) for pod in outcome.evicted)
        result: dict[str, Any] = outcome.as_result(diff=turn.diff) | {"planned": turn.planned}
        stop = Failure(result.pop("msg")) if result.pop("failed", False) else None
        return PartOutcome(PartPlan(self.name, self.title, outcome.essence, changes), result, stop)


@dataclass
class ChartPart:
    name: str
    title: str
    job: Callable[[ChartRun], None]
    leaves: bool
    client: Client
    settings: ChartSettings
    charts: Charts

    def run(self, turn: Pass, approved: PartPlan | None) -> PartOutcome:
        intents = [Intent(*each) for each in json.loads(approved.essence)] if approved else None
        mode = Mode(turn.check, turn.diff, turn.progress, turn.rehearses, intents, turn.created)
        settings = replace(self.settings, planned_nodes=turn.planned)
        outcome = run_charts(self.job, self.client, settings, self.charts, mode)
        turn.gone |= outcome.gone
        turn.created |= {(e.kind, e.namespace or "", e.name) for e in outcome.changes if e.action == "create"}
        essence = json.dumps(sorted(map(astuple, outcome.intents)))
        stays = [Kept(each.kind, each.namespace or None, each.name, why_it_stays(each.kind)) for each in outcome.stays]
        result = replace(outcome, failure=None).as_result()
        return PartOutcome(
            PartPlan(self.name, self.title, essence, outcome.changes, stays=stays), result, outcome.failure
        )


def _holds(outcome: NodesResult) -> list[HeldChange]:
    drafts = outcome.plan.survey.drafts
    return [
        HeldChange(each.node, "; ".join(map(str, drafts[each.node].edits_of(each.change))), each.guard, each.why)
        for each in outcome.plan.holds
    ]


def _not_yet_approved(outcome: NodesResult) -> list[HeldChange]:
    survey = outcome.plan.survey
    return [hold for hold in _holds(outcome) if not survey.is_approved(survey.drafts[hold.node])]


def _node_changes(outcome: NodesResult) -> Iterator[PlannedChange]:
    for node in by_node(outcome):
        yield from (_edit(node.after.name, edit) for edit in node.edits)
        for event in (each for each in node.events if not each.startswith(EVICTED)):
            why = "it follows the health label" if CONDITION in event else "a later run carries on from that"
            yield PlannedChange("Node", node.after.name, "record", event, why)


def _edit(node: str, edit: Edit) -> PlannedChange:
    action = "remove" if edit.after is None else "add" if edit.before is None else "update" if edit.alters else "adopt"
    return PlannedChange(
        "Node",
        node,
        action,
        edit.summary,
        edit.why,
        key=f"{edit.mark.kind} {edit.mark}",
        before=edit.before,
        after=edit.after,
        disruptive=edit.disruptive,
        source=edit.source or edit.source_before,
    )


def _eviction(pod: Pod, why: str) -> PlannedChange:
    loss = f"; it loses the data in its emptyDir {', '.join(pod.empty_dirs)}" if pod.empty_dirs else ""
    return PlannedChange("Pod", pod.name, "evict", f"evict from {pod.node}", why + loss, pod.namespace, disruptive=True)
