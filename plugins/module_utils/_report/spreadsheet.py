"""The report as CSV, with one row for each machine."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Mapping
from typing import Any

from .._bmc.verdicts.health import COMPONENTS
from .._common.documents import dig
from .._common.text import printable
from .._model.node import Json
from .attention import findings

# Where a formula could start. In locales that split on semicolons, a cell also starts after one, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-+=@\uff0b\uff0d\uff1d\uff20])""")


def _at(path: str) -> Callable[[Json], Any]:
    return lambda machine: dig(machine, *path.split("."))


def _changes(machine: Json, held: bool) -> list[str]:
    changes = [change for change in machine["pending"] if bool(change["held_by"]) == held]
    return [f"{change['source'] or change['kind']}: {change['summary']}" for change in changes]


_COLUMNS: Mapping[str, Callable[[Json], Any]] = {
    "host": _at("host"),
    "node": _at("node.name"),
    **{name: _at(f"node.{name}") for name in ("role", "ready", "schedulable", "pool", "planned_pool")},
    "health": _at("health"),
    **{f"health_{name}": _at(f"hardware.health.components.{name}") for name in COMPONENTS},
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
}


def as_csv(report: Json) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(read(machine)) for read in _COLUMNS.values()] for machine in report["machines"])
    return text.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA.sub("'", printable(" | ".join(value) if isinstance(value, list) else str(value)))
