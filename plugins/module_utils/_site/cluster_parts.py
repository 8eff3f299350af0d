"""The parts of a run that hold for the whole cluster: the control plane, and each product's charts."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import Any

from .._charts.helm.sources import Charts
from .._charts.intents import Intent
from .._charts.result import why_it_stays
from .._charts.run import ChartRun, Mode, run_charts
from .._charts.settings import ChartSettings
from .._common.failures import Failure
from .._control_plane.result import EVICTED_SINCE
from .._control_plane.run import run_control_plane
from .._control_plane.settings import ControlPlaneSettings
from .._kube.client import Client
from .._model.planned import PlannedChange, describe_planned
from .parts import PartOutcome, Pass, eviction
from .plan import Kept, PartPlan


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
        changes += (eviction(pod, EVICTED_SINCE) for pod in outcome.evicted)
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
