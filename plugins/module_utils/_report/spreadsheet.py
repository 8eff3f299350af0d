"""The report as CSV, with one row for each machine."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from .._common.documents import dig
from .._common.text import printable, some
from .._model.node import Json
from .attention import PART_FIELDS, findings
from .faults import fault_line, faults_of
from .firmware import FIRMWARE_NAMES

# Where a formula could start. In locales that split on semicolons, a cell also starts after one, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-+=@\uff0b\uff0d\uff1d\uff20])""")
_SEPARATOR = " | "
# Every row has the same list. Spreadsheets and Python's csv refuse a cell that is much longer.
_MOST_OTHER_NODES = 250
_FIRST_COMPONENTS = ("bios", "fans", "temperatures", "battery", "processors", "memory", "network", "storage")


def _at(path: str) -> Callable[[Json], Any]:
    return lambda machine: dig(machine, *path.split("."))


def _changes(machine: Json, held: bool) -> list[str]:
    changes = [change for change in machine["pending"] if bool(change["held_by"]) == held]
    return [f"{change['source'] or change['kind']}: {change['summary']}" for change in changes]


def _of_findings(field: str, machine: Json) -> list[str]:
    """In step with health_findings, so a finding without the field leaves a gap."""
    found = [each.get(field) or "" for each in findings(machine, "health")]
    return found if any(found) else []


# A reader may go by position, so a new column goes at the end.
_COLUMNS: Mapping[str, Callable[[Json], Any]] = {
    "host": _at("host"),
    "node": _at("node.name"),
    **{name: _at(f"node.{name}") for name in ("role", "ready", "schedulable", "pool", "planned_pool")},
    "health": _at("health"),
    **{f"health_{name}": _at(f"hardware.health.components.{name}") for name in _FIRST_COMPONENTS},
    "health_findings": lambda machine: [each["message"] for each in findings(machine, "health")],
    "security": _at("security"),
    "security_findings": lambda machine: [each["message"] for each in findings(machine, "security")],
    "bmc_error": _at("bmc_error"),
    **{
        path.replace(".", "_"): _at(f"hardware.{path}")
        for path in (
            *("vendor", "model", "serial", "bios.version", "bmc.model", "bmc.firmware", "cpu.cores", "memory.gib"),
            *("gpu.count", "storage.hdd", "storage.ssd", "storage.nvme"),
        )
    },
    "kubelet_version": _at("node.kubelet_version"),
    "pods": lambda machine: len(machine["node"]["pods"]) if machine["node"] else None,
    "csi_drivers": _at("node.csi_drivers"),
    "taints": _at("node.taints"),
    "pending": lambda machine: _changes(machine, held=False),
    "held": lambda machine: _changes(machine, held=True),
    **{f"health_{name}": _at(f"hardware.health.components.{name}") for name in ("power", "system")},
    "cpu_enabled_cores": _at("hardware.cpu.enabled_cores"),
    **{f"finding_{field}": partial(_of_findings, field) for field in ("part", *PART_FIELDS)},
    **{f"{name}_{key}": _at(f"firmware.{name}.{key}") for name in FIRMWARE_NAMES for key in ("wanted", "state")},
    "attention_rank": _at("rank"),
    "attention": lambda row: [entry["summary"] for entry in row["attention"]],
    "next_command": lambda row: row["attention"][0]["command"] if row["attention"] else None,
    **{
        f"pool_{side}_{amount}": _at(f"capacity.{side}.{amount}")
        for amount in ("cores", "memory_gib", "gpus")
        for side in ("allocatable", "requested")
    },
    **{f"pool_{key}": _at(f"capacity.{key}") for key in ("largest_node", "fits_without_largest")},
    **{name: _at(name) for name in ("other_nodes_count", "other_nodes")},
    "maintenance": lambda machine: machine["node"] and machine["node"]["maintenance"] is not None,
    **{f"maintenance_{key}": _at(f"node.maintenance.{key}") for key in ("since", "reason", "step")},
    "last_faults": lambda machine: [fault_line(each) for each in faults_of(machine)],
}


def as_csv(report: Json) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(read(row)) for read in _COLUMNS.values()] for row in _rows(report))
    return text.getvalue()


def _rows(report: Json) -> Iterator[Json]:
    """Each machine, with what the rest of the report says of it, of its pool and of the cluster."""
    attention = defaultdict(list)
    for entry in report["attention"]:
        attention[entry["host"]].append(entry)
    ranks = {host: rank for rank, host in enumerate(attention, 1)}
    capacities = {pool["name"]: pool["capacity"] for pool in report["pools"]}
    others = report["other_nodes"]
    names = some((node["name"] for node in others or ()), _MOST_OTHER_NODES, _SEPARATOR)
    for machine in report["machines"]:
        yield {
            **machine,
            "rank": ranks.get(machine["host"]),
            "attention": attention[machine["host"]],
            "capacity": machine["node"] and capacities[machine["node"]["pool"]],
            "other_nodes_count": None if others is None else len(others),
            "other_nodes": names,
        }


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):  # A separator within an item would shift the parts against their serial numbers.
        value = _SEPARATOR.join(item.replace(_SEPARATOR, " / ") for item in value)
    return _FORMULA.sub("'", printable(str(value)))
