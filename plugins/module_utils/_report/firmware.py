"""Finds servers of one model that run different firmware."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .._model.node import Json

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


def odd_ones_out(drift: Sequence[Json]) -> defaultdict[str, dict[str, str]]:
    """By host and component, each version that is not its model's most common. In a tie, none is."""
    odd: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for entry in drift:
        first, second = entry["versions"][:2]
        tied = len(first["hosts"]) == len(second["hosts"])
        for each in entry["versions"][0 if tied else 1 :]:
            for host in each["hosts"]:
                odd[host][entry["component"]] = each["version"]
    return odd
