"""The report as plain data. This is the stored JSON, and every other format is drawn from it.

A key may be added within a version. Removing or renaming one, or changing its meaning, needs a new version.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from .._model.marks import DEGRADED, STATUSES
from .._model.node import Json, Node
from .._nodes.planning.hardware_labels import PREFIX
from .attention import needing_attention
from .baseline import FirmwareBaseline, unmatched_models
from .capacity import pool_capacity
from .firmware import against_baseline, firmware_drift, with_firmware
from .machines import Observation, describe_machines, describe_other_nodes, maintenance_of
from .next_commands import NextCommands

FORMAT = "metalpool.k8s/report"
VERSION = 1


def build_report(seen: Observation, cluster: str, baseline: FirmwareBaseline, commands: NextCommands) -> dict[str, Any]:
    survey = seen.survey
    described = describe_machines(seen)
    drift = firmware_drift(described)
    machines = with_firmware(described, drift, baseline)
    return {
        "format": FORMAT,
        "version": VERSION,
        "generated_at": datetime.fromtimestamp(survey.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "cluster": cluster,
        "totals": _totals(machines, drift),
        "attention": needing_attention(machines, seen, commands),
        "pools": _pools(machines, seen),
        "firmware_drift": drift,
        "firmware_baseline": against_baseline(machines),
        "warnings": [*survey.failures, *seen.rehearsed.failures, *survey.warnings, *_slips(baseline, machines, seen)],
        "machines": machines,
        "other_nodes": describe_other_nodes(seen),
    }


def is_held(machine: Json) -> bool:
    return any(change["held_by"] for change in machine["pending"])


def _totals(machines: Sequence[Json], drift: Sequence[Json]) -> dict[str, int]:
    return {
        "machines": len(machines),
        "nodes": sum(each["node"] is not None for each in machines),
        **{f"{status}_degraded": sum(each[status] == DEGRADED for each in machines) for status in STATUSES},
        "unreadable": sum(each["bmc_error"] is not None for each in machines),
        "firmware_drift": len({(each["vendor"], each["model"]) for each in drift}),
        "pending": sum(bool(each["pending"]) for each in machines),
        "held": sum(map(is_held, machines)),
        "maintenance": sum(maintenance_of(each) is not None for each in machines),
    }


def _slips(baseline: FirmwareBaseline, machines: Sequence[Json], seen: Observation) -> list[str]:
    """A server that this run has not read is known by its Node's label."""
    read = [each["hardware"] for each in machines if each["hardware"]]
    labelled = [model for node in seen.survey.nodes.values() if (model := node.labels.get(f"{PREFIX}model"))]
    inventory = seen.fleet.inventory
    is_whole = inventory is not None and len(inventory.names) == len(seen.fleet.hosts)
    return unmatched_models(baseline, read, labelled) if labelled or (is_whole and read) else []


def _pools(machines: Sequence[Json], seen: Observation) -> list[dict[str, Any]]:
    """Declared pools in their order, then those found on Nodes, then the Nodes in none."""
    policy = seen.survey.policy
    members: dict[str | None, list[Json]] = defaultdict(list)
    joining: dict[str | None, list[str]] = defaultdict(list)
    leaving: dict[str | None, list[str]] = defaultdict(list)
    for machine in machines:
        if node := machine["node"]:
            members[node["pool"]].append(node)
            if node["planned_pool"] != node["pool"]:
                joining[node["planned_pool"]].append(node["name"])
                leaving[node["pool"]].append(node["name"])

    declared: list[str | None] = [pool.name for pool in policy.pools]
    in_cluster: dict[str | None, list[Node]] = defaultdict(list)
    for each in seen.survey.nodes.values():
        in_cluster[policy.pool_of(each)].append(each)
    found = sorted({*members, *joining} - {*declared}, key=lambda name: (name is None, name or ""))
    return [
        {
            "name": name,
            "size": len(in_cluster[name]),
            "nodes": [node["name"] for node in members[name]],
            "joining": joining[name],
            "leaving": leaving[name],
            "pods": _tally([pod.partition("/")[0] for node in members[name] for pod in node["pods"]]),
            "csi_drivers": _tally([driver for node in members[name] for driver in node["csi_drivers"]]),
            "capacity": pool_capacity(in_cluster[name], seen),
        }
        for name in (*declared, *found)
    ]


def _tally(names: Sequence[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)))
