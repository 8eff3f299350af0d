"""The fleet in counts, above the table. Each count picks its machines out of that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ...module_utils._common.text import counted, some
from ...module_utils._model.marks import DEGRADED, HEALTH, OK, SECURITY, UNKNOWN
from ...module_utils._model.node import Json
from ...module_utils._report.attention import findings
from ...module_utils._report.firmware import FIRMWARE_NAMES
from ...module_utils._report.versions import CURRENT
from .index import HELD_BY, NO_POOL, Entry, SearchIndex, change_entry, firmware_entry, setting_entry

_RESOURCES = {"cores": "Cores", "memory_gib": "Memory, GiB", "gpus": "GPUs"}


def overview(report: Json, index: SearchIndex) -> dict[str, Any]:
    machines = report["machines"]
    tiles, pools = _tiles(report, index), [_pool(pool, machines, index) for pool in report["pools"]]
    out = index.pick(Entry("is", "maintenance"), "Out for maintenance")
    routine = [
        out,
        index.pick(Entry(SECURITY, DEGRADED), "Degraded security"),
        index.pick(Entry("is", "to-update"), "Firmware to update"),
        index.pick(Entry("is", "no-node"), "No Node"),
    ]
    return {
        "tiles": tiles,
        "pools": pools,
        "chips": [pick for pick in (out, *(each["pick"] for each in (*tiles, *pools))) if pick.size],
        "routine": [each for each in routine if each.size],
        "security": _security(machines, index),
        "firmware": list(_firmware(report, index)),
        "changes": _changes(machines, index),
    }


def _tiles(report: Json, index: SearchIndex) -> list[dict[str, Any]]:
    def tile(field: str, value: str, title: str, level: str, note: str) -> dict[str, Any]:
        return {"pick": index.pick(Entry(field, value), title), "level": level, "note": note}

    def size(field: str, value: str) -> int:
        return index.pick(Entry(field, value)).size

    def others(status: str) -> str:
        return f"{size(status, OK)} OK, {size(status, UNKNOWN)} unknown"

    machines = report["machines"]
    with_bmc = sum(each[HEALTH] is not None for each in machines)
    holds = (hold for machine in machines for change in machine["pending"] for hold in change["held_by"])
    guards = [guard for guard, _count in Counter(hold["guard"] for hold in holds).most_common()]
    firmware = (
        tile("is", "to-update", "Firmware to update", "info", f"{size('is', 'ahead')} ahead, {size('is', 'odd')} odd")
        if report["firmware_baseline"]
        else tile("is", "odd", "Odd firmware", "info", f"in {counted(report['totals']['firmware_drift'], 'model')}")
    )
    return [
        tile(HEALTH, DEGRADED, "Degraded health", "bad", others(HEALTH)),
        tile(SECURITY, DEGRADED, "Degraded security", "warning", others(SECURITY)),
        tile("is", "unreadable", "Unreadable BMCs", "unclear", f"of {with_bmc}"),
        firmware,
        tile("is", "pending", "Pending changes", "info", f"of {counted(report['totals']['nodes'], 'Node')}"),
        tile("is", "held", "Held by a guard", "warning", some(guards, 2) or "nothing waits"),
    ]


def _pool(pool: Json, machines: Sequence[Json], index: SearchIndex) -> dict[str, Any]:
    counts = Counter(each[HEALTH] for each in machines if each["node"] and each["node"]["pool"] == pool["name"])
    bar, start = [], 0
    for state in (OK, DEGRADED, UNKNOWN, None):
        if counts[state]:
            bar.append({"state": state, "start": start, "count": counts[state]})
            start += counts[state]
    allocatable, requested = (pool["capacity"][key] for key in ("allocatable", "requested"))
    title = f"Pool {pool['name']}" if pool["name"] else "In no pool"
    return {
        **pool,
        "pick": index.pick(Entry("pool", pool["name"] or NO_POOL), title),
        "bar": bar,
        "health": ", ".join(f"{part['count']} {part['state'] or 'without a BMC'}" for part in bar),
        "namespaces": Counter(pool["pods"]).most_common(),
        "resources": [
            {
                "name": name,
                "share": round(min(1, requested[key] / allocatable[key]), 3) if allocatable[key] else 1,
                "text": f"{_amount(requested[key])} of {_amount(allocatable[key])}",
            }
            for key, name in _RESOURCES.items()
            if allocatable[key] or requested[key]
        ],
    }


def _amount(number: float) -> str:
    return f"{round(number, 1 if number < 100 else 0):,.10g}"


def _security(machines: Sequence[Json], index: SearchIndex) -> list[dict[str, Any]]:
    found = {
        setting_entry(each): each for machine in machines for each in findings(machine, SECURITY) if each["setting"]
    }
    entries = [{**finding, "pick": index.pick(entry)} for entry, finding in found.items()]
    return sorted(entries, key=lambda each: (each["value"] is None, -each["pick"].size, each["setting"]))


def _firmware(report: Json, index: SearchIndex) -> Iterator[dict[str, Any]]:
    """What the baseline judges, and the drift of what it does not. What differs from the baseline comes first."""

    def subject(entry: Json) -> tuple[str, ...]:
        return entry["vendor"], entry["model"], entry["component"]

    judged = sorted(
        report["firmware_baseline"], key=lambda entry: all(each["state"] == CURRENT for each in entry["versions"])
    )
    subjects = set(map(subject, judged))
    for entry in (*judged, *(each for each in report["firmware_drift"] if subject(each) not in subjects)):
        versions = [
            {"state": None, **each, "pick": index.pick(firmware_entry(entry, entry["component"], each["version"]))}
            for each in entry["versions"]
        ]
        yield {"wanted": None, **entry, "component": FIRMWARE_NAMES[entry["component"]], "versions": versions}


def _changes(machines: Sequence[Json], index: SearchIndex) -> list[dict[str, Any]]:
    """Each change once, however many Nodes wait for it."""
    entries = []
    for entry, change in {change_entry(each): each for machine in machines for each in machine["pending"]}.items():
        summary, _, guards = entry.value.partition(HELD_BY)
        entries.append({**change, "summary": summary, "guards": guards, "pick": index.pick(entry)})
    return sorted(
        entries, key=lambda each: (not each["guards"], not each["disruptive"], -each["pick"].size, each["summary"])
    )
