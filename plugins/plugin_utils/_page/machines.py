"""Each machine as the page shows it: in the table, among those that need attention, and in its details."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...module_utils._model.node import Json
from ...module_utils._report.attention import PART_FIELDS, ROUTINE, remarks_by_host, urgency, widespread
from ...module_utils._report.faults import fault_line, faults_of
from ...module_utils._report.versions import CURRENT
from .index import component_states

_PART_LABELS = dict(zip(PART_FIELDS, ("Location", "Model", "Part", "Spare", "Serial"), strict=True))
# A word, or an option with its value. A name that a line's end cuts at a hyphen gets typed wrongly.
_UNBROKEN = re.compile(r"(?:-[^ ]+ +)?[^ ]+ *")


def machine_rows(report: Json) -> list[dict[str, Any]]:
    """In the order of the report's `attention`, and then the rest."""
    remarks, attention = remarks_by_host(report), defaultdict(list)
    common = widespread(report["attention"])
    for entry in report["attention"]:
        sharing = len(common.get(entry["summary"], ()))
        attention[entry["host"]].append({**entry, "ticket": _ticket(entry["part"] or {}), "sharing": sharing})

    def row(machine: Json) -> dict[str, Any]:
        entries = attention.get(machine["host"], [])
        return {
            **machine,
            "remarks": remarks[machine["host"]],
            "asides": [each for each in remarks[machine["host"]] if each.kind is None],
            "steps": _steps(entries),
            "urgent_steps": _steps([each for each in entries if each["kind"] not in ROUTINE]),
            "last_faults": [fault_line(each) for each in reversed(faults_of(machine))],
            "components": component_states(machine),
            "facts": _facts(machine) if machine["hardware"] else {},
        }

    return sorted(map(row, report["machines"]), key=lambda each: urgency(each["remarks"]))


def _ticket(part: Json) -> dict[str, str]:
    return {label: part[field] for field, label in _PART_LABELS.items() if part.get(field)}


def _steps(entries: Sequence[Json]) -> list[Json]:
    """Each command once, with the entries that ask for it and the advice of the gravest."""
    sharing = defaultdict(list)
    for entry in entries:
        sharing[entry["command"]].append(entry)
    return [
        {"entries": own, "advice": own[0]["advice"], "pieces": _UNBROKEN.findall(command)}
        for command, own in sharing.items()
    ]


def _facts(machine: Json) -> dict[str, str | None]:
    def known(*parts: tuple[object, str], separator: str = ", ") -> str | None:
        return separator.join(f"{value}{unit}" for value, unit in parts if value) or None

    def firmware(component: str) -> str | None:
        each = machine["firmware"][component]
        wanted = each["state"] != CURRENT and each["wanted"]
        return known((each["version"], ""), (wanted and f"wanted {wanted}", ""))

    facts = machine["hardware"]
    cpu, memory, storage, gpu = (facts[name] for name in ("cpu", "memory", "storage", "gpu"))
    enabled = cpu.get("enabled_cores") not in (None, cpu["cores"]) and cpu["enabled_cores"]
    cores = [(cpu["cores"], " cores"), (enabled, " cores enabled"), (cpu["threads"], " threads")]
    drives = [(storage["nvme"], " NVMe"), (storage["ssd"], " SSD"), (storage["hdd"], " HDD")]
    models = ", ".join(gpu["models"] or ())
    return {
        "Power": facts["power_state"],
        "BIOS": firmware("bios"),
        "BMC": known((facts["bmc"]["model"], ""), (firmware("bmc"), "")),
        "Processors": known((cpu["architecture"], ""), *cores),
        "Memory": known((memory["gib"], " GiB"), (memory["persistent_gib"], " GiB persistent")),
        "Drives": known(*drives, *((level, "") for level in storage["raid_levels"] or ())),
        "GPUs": "none" if gpu["count"] == 0 else known((gpu["count"], ""), (models, ""), separator=" \u00d7 "),
    }
