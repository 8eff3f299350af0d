"""The Nodes as a part of a run."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._kube.client import Client
from .._kube.settings import Access
from .._model.node import CONDITION
from .._model.planned import PlannedChange, describe_planned
from .._nodes.failures import failures_of
from .._nodes.node_changes import EVICTED, by_node
from .._nodes.planning.changes import Edit
from .._nodes.result import fleet_report
from .._nodes.run import Fleet, NodesResult, reconcile
from .parts import NODES, PartOutcome, Pass, eviction
from .plan import HeldChange, PartPlan
from .settings import PlanSettings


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
    name, title = NODES, "Nodes"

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
        changes = [*_node_changes(outcome), *(eviction(pod, "its Node is drained") for pod in outcome.evicted)]
        holds = [*_holds(outcome), *(replace(hold, planned=True) for hold in let_through)]
        essence = json.dumps([outcome.digest, sorted({hold.node for hold in let_through})])
        return PartPlan(self.name, self.title, essence, changes, holds)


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
