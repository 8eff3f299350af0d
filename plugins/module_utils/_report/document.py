"""The report as plain data. This is the stored JSON, and every other format is drawn from it.

A key may be added within a version. Removing or renaming one, or changing its meaning, needs a new version.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from .._model.marks import DEGRADED, STATUSES
from .._model.node import Json, Node
from .._nodes.settings import Policy
from .firmware import firmware_drift
from .machines import Observation, describe_machines

FORMAT = "metalpool.k8s/report"
VERSION = 1


def build_report(seen: Observation, cluster: str) -> dict[str, Any]:
    survey = seen.survey
    machines = describe_machines(seen)
    drift = firmware_drift(machines)
    return {
        "format": FORMAT,
        "version": VERSION,
        "generated_at": datetime.fromtimestamp(survey.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "cluster": cluster,
        "totals": _totals(machines, drift),
        "pools": _pools(machines, survey.nodes, survey.policy),
        "firmware_drift": drift,
        "warnings": [*survey.failures, *seen.rehearsed.failures, *survey.warnings],
        "machines": machines,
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
    }


def _pools(machines: Sequence[Json], nodes: Mapping[str, Node], policy: Policy) -> list[dict[str, Any]]:
    """Declared pools in their order, then those found on Nodes, then the Nodes in none."""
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
    found = sorted({*members, *joining} - {*declared}, key=lambda name: (name is None, name or ""))
    sizes = Counter(map(policy.pool_of, nodes.values()))
    return [
        {
            "name": name,
            "size": sizes[name],
            "nodes": [node["name"] for node in members[name]],
            "joining": joining[name],
            "leaving": leaving[name],
            "pods": _tally([pod.partition("/")[0] for node in members[name] for pod in node["pods"]]),
            "csi_drivers": _tally([driver for node in members[name] for driver in node["csi_drivers"]]),
        }
        for name in (*declared, *found)
    ]


def _tally(names: Sequence[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)))
