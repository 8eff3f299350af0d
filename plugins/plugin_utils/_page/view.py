"""Arranges the report for the page's template."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...module_utils._bmc.verdicts.health import COMPONENTS
from ...module_utils._common.text import counted
from ...module_utils._model.marks import DEGRADED, HEALTH, OK, SECURITY, UNKNOWN
from ...module_utils._model.node import Json
from ...module_utils._report.attention import findings, remarks_by_host, urgency
from ...module_utils._report.document import is_held
from ...module_utils._report.firmware import FIRMWARE_NAMES, odd_ones_out

# From the worst to the best, which is how a column of them sorts. None is a machine or a part with nothing to read.
_STATES = ("Critical", DEGRADED, "Warning", UNKNOWN, OK, None)


@dataclass(frozen=True)
class Group:
    """Machines that one button picks out of the table."""

    id: int
    title: str
    size: int


class _Groups:
    def __init__(self) -> None:
        self.of_host: defaultdict[str, list[int]] = defaultdict(list)
        self._count = 0

    def add(self, title: str, hosts: Iterable[str]) -> Group:
        self._count += 1
        members = set(hosts)
        for host in members:
            self.of_host[host].append(self._count)
        return Group(self._count, title, len(members))


def page_view(report: Json) -> dict[str, Any]:
    groups, machines = _Groups(), report["machines"]
    overview = {
        "tiles": _tiles(report, groups),
        "pools": [_pool(pool, machines, groups) for pool in report["pools"]],
        "security": _security(machines, groups),
        "firmware": list(_firmware(report["firmware_drift"], groups)),
        "changes": _changes(machines, groups),
        "unreadable": [machine for machine in machines if machine["bmc_error"]],
    }
    remarks = remarks_by_host(report)
    rows = [
        {
            **machine,
            "remarks": remarks[machine["host"]],
            "urgency": urgency(remarks[machine["host"]]),
            "groups": groups.of_host[machine["host"]],
            "components": _components(machine),
            "facts": _facts(machine["hardware"]) if machine["hardware"] else {},
        }
        for machine in machines
    ]
    return {
        **overview,
        "report": report,
        "time": report["generated_at"].replace("T", " ")[:16] + " UTC",
        "rows": sorted(rows, key=lambda row: row["urgency"]),
        "components": COMPONENTS,
        "rank": _STATES.index,
    }


def _tiles(report: Json, groups: _Groups) -> list[dict[str, Any]]:
    def tile(title: str, level: str, note: str, belongs: Callable[[Json], object]) -> dict[str, Any]:
        group = groups.add(title, (each["host"] for each in report["machines"] if belongs(each)))
        return {"group": group, "level": level, "note": note}

    def others(status: str) -> str:
        counts = Counter(each[status] for each in report["machines"])
        return f"{counts[OK]} OK, {counts[UNKNOWN]} unknown"

    totals, odd = report["totals"], odd_ones_out(report["firmware_drift"])
    with_bmc = sum(each[HEALTH] is not None for each in report["machines"])
    models = counted(totals["firmware_drift"], "model")
    return [
        tile("Degraded health", "bad", others(HEALTH), lambda each: each[HEALTH] == DEGRADED),
        tile("Degraded security", "warning", others(SECURITY), lambda each: each[SECURITY] == DEGRADED),
        tile("Unreadable BMCs", "unclear", f"of {with_bmc}", lambda each: each["bmc_error"]),
        tile("Odd firmware", "info", f"in {models}", lambda each: each["host"] in odd),
        tile("Pending changes", "info", f"of {counted(totals['nodes'], 'Node')}", lambda each: each["pending"]),
        tile("Held by a guard", "warning", "waiting for approval", is_held),
    ]


def _pool(pool: Json, machines: Sequence[Json], groups: _Groups) -> dict[str, Any]:
    members = [each for each in machines if each["node"] and each["node"]["pool"] == pool["name"]]
    counts = Counter(each[HEALTH] for each in members)
    bar, start = [], 0
    for state in (OK, DEGRADED, UNKNOWN, None):
        if counts[state]:
            bar.append({"state": state, "start": start, "count": counts[state]})
            start += counts[state]
    title = f"Pool {pool['name']}" if pool["name"] else "In no pool"
    return {
        **pool,
        "group": groups.add(title, (each["host"] for each in members)),
        "bar": bar,
        "health": ", ".join(f"{part['count']} {part['state'] or 'without a BMC'}" for part in bar),
        "namespaces": Counter(pool["pods"]).most_common(),
    }


def _security(machines: Sequence[Json], groups: _Groups) -> list[dict[str, Any]]:
    hosts = defaultdict(list)
    for machine in machines:
        for finding in findings(machine, SECURITY):
            if finding["setting"]:
                hosts[finding["setting"], finding["value"], finding["wanted"]].append(machine["host"])
    entries = [
        {"setting": name, "value": value, "wanted": wanted, "group": groups.add(f"{name} {value or 'unknown'}", having)}
        for (name, value, wanted), having in hosts.items()
    ]
    return sorted(entries, key=lambda each: (each["value"] is None, -each["group"].size, each["setting"]))


def _firmware(drift: Sequence[Json], groups: _Groups) -> Iterator[dict[str, Any]]:
    for entry in drift:
        name = FIRMWARE_NAMES[entry["component"]]
        versions = {
            each["version"]: groups.add(f"{entry['model']} with {name} {each['version']}", each["hosts"])
            for each in entry["versions"]
        }
        yield {"model": entry["model"], "component": name, "versions": versions}


def _changes(machines: Sequence[Json], groups: _Groups) -> list[dict[str, Any]]:
    """Each change once, however many Nodes wait for it. Hardware labels are too many to list."""
    hosts = defaultdict(list)
    for machine in machines:
        for change in machine["pending"]:
            summary = "hardware labels" if change["source"] == "hardware" else change["summary"]
            guards = " and ".join(hold["guard"] for hold in change["held_by"])
            hosts[guards, change["disruptive"], summary].append(machine["host"])
    ordered = sorted(hosts, key=lambda key: (not key[0], not key[1], -len(set(hosts[key])), key[2]))
    return [{"guards": key[0], "summary": key[2], "group": groups.add(key[2], hosts[key])} for key in ordered]


def _components(machine: Json) -> Mapping[str, str | None]:
    """The facts have null both for a part that is absent and for one that could not be read."""
    if not machine["hardware"]:
        return dict.fromkeys(COMPONENTS, machine[HEALTH])
    unknown = {each["component"] for each in findings(machine, HEALTH) if each["status"] == UNKNOWN}
    states = machine["hardware"][HEALTH]["components"]
    return {name: states[name] or (UNKNOWN if unknown & {name, None} else None) for name in COMPONENTS}


def _facts(facts: Json) -> dict[str, str | None]:
    def known(*parts: tuple[object, str], separator: str = ", ") -> str | None:
        return separator.join(f"{value}{unit}" for value, unit in parts if value) or None

    cpu, memory, storage, gpu = (facts[name] for name in ("cpu", "memory", "storage", "gpu"))
    drives = [(storage["nvme"], " NVMe"), (storage["ssd"], " SSD"), (storage["hdd"], " HDD")]
    models = ", ".join(gpu["models"] or ())
    return {
        "Model": known((facts["vendor"], ""), (facts["model"], ""), separator=" "),
        "Serial number": facts["serial"],
        "Power": facts["power_state"],
        "BIOS": facts["bios"]["version"],
        "BMC": known((facts["bmc"]["model"], ""), (facts["bmc"]["firmware"], "")),
        "Processors": known((cpu["architecture"], ""), (cpu["cores"], " cores"), (cpu["threads"], " threads")),
        "Memory": known((memory["gib"], " GiB"), (memory["persistent_gib"], " GiB persistent")),
        "Drives": known(*drives, *((level, "") for level in storage["raid_levels"] or ())),
        "GPUs": "none" if gpu["count"] == 0 else known((gpu["count"], ""), (models, ""), separator=" \u00d7 "),
    }
