"""Finds servers of one model that run different firmware."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .._model.node import Json
from .baseline import FirmwareBaseline, wanted_for
from .versions import CURRENT, compare

FIRMWARE_NAMES = {"bios": "BIOS", "bmc": "BMC firmware"}
ODD = "odd"
_VERSION_FIELDS = {"bios": "version", "bmc": "firmware"}


def firmware_drift(machines: Sequence[Json]) -> list[dict[str, Any]]:
    """The most common version comes first. One that could not be read is no difference."""
    hosts: dict[tuple[str, str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for machine in machines:
        facts = machine["hardware"]
        if facts and facts["model"]:
            for component, field in _VERSION_FIELDS.items():
                if version := facts[component][field]:
                    hosts[facts["vendor"] or "", facts["model"], component][version].append(machine["host"])
    return [
        {
            "vendor": vendor or None,
            "model": model,
            "component": component,
            "versions": [
                {"version": version, "hosts": having}
                for version, having in sorted(by_version.items(), key=lambda each: (-len(each[1]), each[0]))
            ],
        }
        for (vendor, model, component), by_version in sorted(hosts.items())
        if len(by_version) > 1
    ]


def _odd_ones_out(drift: Sequence[Json]) -> defaultdict[str, dict[str, str]]:
    """By host and component, each version that is not its model's most common. In a tie, none is."""
    odd: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for entry in drift:
        first, second = entry["versions"][:2]
        tied = len(first["hosts"]) == len(second["hosts"])
        for each in entry["versions"][0 if tied else 1 :]:
            for host in each["hosts"]:
                odd[host][entry["component"]] = each["version"]
    return odd


def with_firmware(machines: Sequence[Json], drift: Sequence[Json], baseline: FirmwareBaseline) -> list[dict[str, Any]]:
    """Each component is judged by the baseline where that names a version for it, and otherwise by the vote."""
    odd = _odd_ones_out(drift)

    def judged(machine: Json, component: str) -> Json:
        facts = machine["hardware"]
        version = facts[component][_VERSION_FIELDS[component]] if facts else None
        wanted = wanted_for(baseline, facts).get(component) if facts else None
        if not (version and facts["model"]):
            state = None
        elif wanted:
            state = compare(version, wanted, facts["vendor"])
        else:
            state = ODD if component in odd[machine["host"]] else CURRENT
        return {"version": version, "wanted": wanted, "state": state}

    return [{**machine, "firmware": {name: judged(machine, name) for name in FIRMWARE_NAMES}} for machine in machines]


def against_baseline(machines: Sequence[Json]) -> list[dict[str, Any]]:
    """Like the drift, for each model and component that has a wanted version, even where all servers agree."""
    hosts: dict[tuple[str, ...], dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for machine in machines:
        for component, each in machine["firmware"].items():
            if each["wanted"] and each["state"]:
                key = (machine["hardware"]["vendor"] or "", machine["hardware"]["model"], component, each["wanted"])
                hosts[key][each["version"], each["state"]].append(machine["host"])
    return [
        {
            "vendor": vendor or None,
            "model": model,
            "component": component,
            "wanted": wanted,
            "versions": [
                {"version": version, "state": state, "hosts": having}
                for (version, state), having in sorted(by_version.items(), key=lambda each: (-len(each[1]), each[0]))
            ],
        }
        for (vendor, model, component, wanted), by_version in sorted(hosts.items())
    ]
