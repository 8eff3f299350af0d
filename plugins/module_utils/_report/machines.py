"""Describes each host: what its BMC says, what its Node is now, and what a run of `nodes` would do to that."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .._common.errors import Problems
from .._model.marks import STATUSES, UNKNOWN
from .._model.node import Json, Node
from .._model.workloads import Workloads
from .._nodes.clusters import Rehearsal
from .._nodes.guards.holds import Hold
from .._nodes.hosts import Host
from .._nodes.listing import describe_node
from .._nodes.planning.binding import NodeIndex, bind
from .._nodes.planning.changes import Edit
from .._nodes.planning.survey import Survey
from .._nodes.run import Fleet, NodesResult, converge
from .faults import describe_faults


@dataclass(frozen=True)
class Observation:
    """`survey` is the cluster as it is, and `rehearsed` what a run made of a copy of it."""

    fleet: Fleet
    survey: Survey
    rehearsed: NodesResult
    workloads: Workloads
    drivers: Mapping[str, frozenset[str]]

    @cached_property
    def index(self) -> NodeIndex:
        return NodeIndex(self.survey.nodes, self.survey.records, self.survey.policy.owner)


def observe(
    fleet: Fleet,
    nodes: Mapping[str, Node],
    workloads: Workloads,
    drivers: Mapping[str, frozenset[str]],
    now: int,
    eviction_obstacle: Callable[[], str | None] = lambda: None,
) -> Observation:
    """Takes no client, so it cannot write, and the present and the pending come from one snapshot."""
    copy = Rehearsal(nodes, lambda: workloads, now, eviction_obstacle)
    plan = fleet.plan(copy)
    return Observation(fleet, plan.survey, converge(copy, fleet, plan), workloads, drivers)


def natural_order(name: str) -> list[str | int]:
    """Puts worker2 before worker10."""
    return [int(part) if position % 2 else part for position, part in enumerate(re.split(r"([0-9]+)", name))]


def maintenance_of(machine: Json) -> Json | None:
    return machine["node"]["maintenance"] if machine["node"] else None


def describe_machines(seen: Observation) -> list[dict[str, Any]]:
    survey = seen.survey
    # The survey has no draft for a Node that is another owner's, but the report shows that Node too.
    bound, without_node = bind(seen.fleet.hosts, seen.index, Problems())
    pending = _pending(seen.rehearsed)
    planned = {step.after.name: step.after for step in seen.rehearsed.applied}
    machines = [_machine(host) for host in without_node if host.has_bmc or not host.is_jump_host]
    for name, host in bound.items():
        node, draft = survey.nodes[name], survey.drafts.get(name)
        # Facts that are another machine's count as unreadable.
        error = survey.unreadable.get(host.name)
        machine = _machine(replace(host, facts=None, error=error) if error else host)
        machine["notes"] += draft.declaration.notes if draft else ["the nodes role skips it; see the warnings"]
        after = planned.get(name, node)
        if node.cordoned and not after.cordoned:
            pending[name].append(_change("cordon", "uncordon", "an earlier drain left it", disruptive=False))
        machines.append(machine | {"name": name, "node": _node(node, after, seen), "pending": pending[name]})
    return sorted(machines, key=lambda machine: natural_order(machine["name"]))


def describe_other_nodes(seen: Observation) -> list[dict[str, Any]] | None:
    """The Nodes of no host, in this run or outside it. None where the rest of the inventory is not known."""
    if seen.fleet.inventory is None:
        return None
    covered = {
        name for host in (*seen.fleet.hosts, *seen.fleet.inventory.others()) for name in seen.index.candidates(host)
    }
    described = []
    for name in sorted(seen.survey.nodes.keys() - covered, key=natural_order):
        node, record = seen.survey.nodes[name], seen.survey.records.get(name)
        managed = record if record and record.host else None
        origin = {"owner": managed and managed.owner, "recorded_host": managed and managed.host}
        described.append(_node(node, node, seen) | origin)
    return described


def _machine(host: Host) -> dict[str, Any]:
    without_facts = UNKNOWN if host.error else None
    return {
        "name": host.name,
        "host": host.name,
        **{status: host.facts[status]["status"] if host.facts else without_facts for status in STATUSES},
        "bmc_error": host.error,
        "hardware": host.facts,
        "node": None,
        "pending": [],
        "notes": ["nodes_state is absent, so its hardware is not read"] if host.absent else [],
    }


def _node(node: Node, planned: Node, seen: Observation) -> dict[str, Any]:
    policy = seen.survey.policy
    listed = describe_node(node, None, policy)
    return {
        **{key: listed[key] for key in ("name", "role", "ready", "schedulable", "pool")},
        "planned_pool": policy.pool_of(planned),
        "kubelet_version": listed["kubelet_version"],
        "labels": dict(sorted(node.labels.items())),
        "taints": [str(taint) for taint in node.taints],
        "pods": sorted(map(str, seen.workloads.pods_on(node.name))),
        "csi_drivers": sorted(seen.drivers.get(node.name, ())),
        "maintenance": listed["maintenance"],
        "faults": describe_faults(node, seen.survey.now),
    }


def _pending(rehearsed: NodesResult) -> defaultdict[str, list[dict[str, Any]]]:
    """By Node: what is held, then what would go through, disruptions first."""
    changes: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for step in rehearsed.plan.steps:
        for change in dict.fromkeys(hold.change for hold in step.holds):
            holds = [hold for hold in step.holds if hold.change == change]
            edits = step.draft.edits_of(change) if step.draft else []
            changes[step.before.name] += [_edit(edit, holds) for edit in edits]
    for step in rehearsed.applied:
        changes[step.before.name] += map(_edit, step.edits)
    for pod in rehearsed.evicted:
        changes[pod.node or ""].append(_change("pod", f"evict {pod}", "nodes_drain is set", disruptive=True))
    for each in changes.values():
        each.sort(key=lambda change: (not change["held_by"], not change["disruptive"]))
    return changes


def _edit(edit: Edit, holds: Sequence[Hold] = ()) -> dict[str, Any]:
    return {
        **_change(edit.mark.kind, edit.summary, edit.why, edit.disruptive),
        "change": edit.change,
        "source": edit.source or edit.source_before,
        "held_by": [{"guard": hold.guard, "reason": hold.why} for hold in holds],
    }


def _change(kind: str, summary: str, reason: str, disruptive: bool) -> dict[str, Any]:
    described = {"kind": kind, "summary": summary, "reason": reason, "disruptive": disruptive}
    return described | {"change": None, "source": None, "held_by": []}
