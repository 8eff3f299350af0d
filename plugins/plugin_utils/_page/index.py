"""What the page's filter searches: each machine as pairs of a field and a value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, NamedTuple

from ...module_utils._bmc.facts import Facts, facts_in
from ...module_utils._bmc.verdicts.health import COMPONENTS, SEVERITIES
from ...module_utils._common.text import printable
from ...module_utils._model.marks import DEGRADED, HEALTH, OK, SECURITY, STATUSES, UNKNOWN
from ...module_utils._model.node import Json
from ...module_utils._nodes.planning.hardware_labels import PREFIX
from ...module_utils._report.attention import Remark, findings, remarks_by_host
from ...module_utils._report.document import is_held
from ...module_utils._report.firmware import FIRMWARE_NAMES, ODD
from ...module_utils._report.machines import maintenance_of
from ...module_utils._report.versions import AHEAD, BEHIND, CURRENT, DIFFERENT

NO_POOL = "(none)"
HELD_BY = ", held by "
_VERDICTS = (OK, DEGRADED, UNKNOWN)
_SWITCH = ("true", "false")
_STATES: Mapping[str, Callable[[Json], object]] = {
    "unreadable": lambda machine: machine["bmc_error"],
    "not-ready": lambda machine: machine["node"] and not machine["node"]["ready"],
    "cordoned": lambda machine: machine["node"] and not machine["node"]["schedulable"],
    "maintenance": maintenance_of,
    "no-node": lambda machine: not machine["node"],
    "pending": lambda machine: machine["pending"],
    "held": is_held,
    "to-update": lambda machine: _has_firmware(machine, BEHIND, DIFFERENT),
    "behind": lambda machine: _has_firmware(machine, BEHIND),
    "ahead": lambda machine: _has_firmware(machine, AHEAD),
    "odd": lambda machine: _has_firmware(machine, ODD),
}
_EQUIPMENT = {"storage.nvme": "NVMe", "storage.ssd": "SSD", "storage.hdd": "HDD", "gpu.count": "GPU"}
# As kubectl get nodes spells them.
_READY, _NOT_READY, _CORDONED = _NODE_STATUSES = ("Ready", "NotReady", "SchedulingDisabled")
_PART_FIELDS = {
    "location": "part.location",
    "model": "part.model",
    "part_number": "part.number",
    "spare_part_number": "part.spare",
    "serial": "part.serial",
}
_TEXT_FIELDS = (
    "name",
    "host",
    "node",
    "kubelet",
    "finding",
    "setting",
    "firmware",
    "error",
    "remark",
    "change",
    "guard",
)
_LIST_FIELDS = {"taints": "taint", "pods": "pod", "csi_drivers": "csi"}
# What a field takes: any "text", a "number", a whole "name", or one of some choices.
_Kind = str | tuple[str, ...]


class Entry(NamedTuple):
    """A word without a field looks only in `plain` entries. The others repeat a fact, or say nothing by themselves."""

    field: str
    value: str
    plain: bool = True


@dataclass(frozen=True)
class Pick:
    """A count that a click makes a filter. `name` goes into the address, so it must hold for the next report too."""

    name: str
    title: str
    size: int


class SearchIndex:
    def __init__(self, report: Json) -> None:
        self._pools = tuple(pool["name"] or NO_POOL for pool in report["pools"])
        self._numbers: dict[Entry, int] = {}
        self._of_host: dict[str, list[int]] = {}
        self._hosts: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        remarks = remarks_by_host(report)
        for machine in report["machines"]:
            host = machine["host"]
            entries = dict.fromkeys(each for each in _entries(machine, remarks[host]) if each.value)
            self._of_host[host] = [self._numbers.setdefault(each, len(self._numbers)) for each in entries]
            for each in entries:
                self._hosts[each.field, each.value].add(host)

    def pick(self, entry: Entry, title: str | None = None) -> Pick:
        """Counts what the script will find, so the two cannot disagree."""
        return Pick(f"{entry.field}:{entry.value}", title or entry.value, len(self._hosts[entry.field, entry.value]))

    def as_json(self) -> dict[str, Any]:
        """Machines share most of their entries, so each is stored, and searched, once."""
        return {
            "fields": {**_fields(), "pool": self._pools},
            "entries": [(field, printable(value), int(plain)) for field, value, plain in self._numbers],
            "hosts": [(printable(host), numbers) for host, numbers in self._of_host.items()],
        }


def component_states(machine: Json) -> Mapping[str, str | None]:
    """The facts have null both for a part that is absent and for one that could not be read."""
    if not machine["hardware"]:
        return dict.fromkeys(COMPONENTS, machine[HEALTH])
    unknown = {each["component"] for each in findings(machine, HEALTH) if each["status"] == UNKNOWN}
    states = machine["hardware"][HEALTH]["components"]
    return {name: states.get(name) or (UNKNOWN if unknown & {name, None} else None) for name in COMPONENTS}


def setting_entry(finding: Json) -> Entry:
    return Entry("setting", f"{finding['setting']} {finding['value'] or 'unknown'}", plain=False)


def firmware_entry(server: Json, component: str, version: str) -> Entry:
    model = " ".join(filter(None, (server["vendor"], server["model"])))
    return Entry("firmware", f"{model} with {FIRMWARE_NAMES[component]} {version}", plain=False)


def change_entry(change: Json) -> Entry:
    """Hardware labels are too many to list. They and the verdicts' labels would also match by their old value."""
    summary = "hardware labels" if change["source"] == "hardware" else change["summary"]
    guards = " and ".join(dict.fromkeys(hold["guard"] for hold in change["held_by"]))
    return Entry("change", summary + (HELD_BY + guards if guards else ""), change["source"] not in STATUSES)


def _has_firmware(machine: Json, *states: str) -> bool:
    return any(each["state"] in states for each in machine["firmware"].values())


def _fact_kinds(group: type = Facts, path: str = "") -> Iterator[tuple[str, _Kind]]:
    """Each fact by its path, so that a new one can be searched without a word here."""
    for name, fact in facts_in(group).items():
        if is_dataclass(fact.kind):
            if name not in (HEALTH, "findings"):
                yield from _fact_kinds(fact.kind, f"{path}{name}.")
        elif name not in ("status", "skipped"):
            yield path + name, _SWITCH if fact.kind is bool else "number" if fact.kind is int else "text"


_FACTS = dict(_fact_kinds())


def _fields() -> dict[str, _Kind]:
    return {
        **dict.fromkeys((*_TEXT_FIELDS, *_PART_FIELDS.values(), *_LIST_FIELDS.values()), "text"),
        **dict.fromkeys(("role", "namespace"), "name"),
        **dict.fromkeys(STATUSES, _VERDICTS),
        **{f"{name}.health": (*SEVERITIES, UNKNOWN) for name in COMPONENTS},
        **{f"{name}.state": (CURRENT, BEHIND, AHEAD, DIFFERENT, ODD) for name in FIRMWARE_NAMES},
        **_FACTS,
        "pods": "number",
        "is": tuple(_STATES),
        "has": tuple(_EQUIPMENT.values()),
        "status": _NODE_STATUSES,
    }


def _entries(machine: Json, remarks: Sequence[Remark]) -> Iterator[Entry]:
    node = machine["node"]
    yield Entry("name", machine["name"])
    yield Entry("host", machine["host"], machine["host"] != machine["name"])
    yield from (Entry(status, machine[status]) for status in STATUSES)
    yield from (Entry(f"{name}.health", state or "", False) for name, state in component_states(machine).items())
    yield from (Entry("is", state) for state, applies in _STATES.items() if applies(machine))
    yield Entry("error", machine["bmc_error"])
    yield from _remarks(machine, remarks)
    if machine["hardware"]:
        yield from _facts(machine["hardware"])
        yield from _findings(machine)
    for component, each in machine["firmware"].items():
        if each["state"]:
            yield firmware_entry(machine["hardware"], component, each["version"])
            yield from (Entry(field, each["state"], plain=False) for field in ("firmware", f"{component}.state"))
    for change in machine["pending"]:
        yield change_entry(change)
        yield from (Entry("guard", hold["guard"], plain=False) for hold in change["held_by"])
    if node:
        yield from _node(node)


def _facts(facts: Json) -> Iterator[Entry]:
    for path, kind in _FACTS.items():
        group, _, name = path.rpartition(".")
        found = (facts[group] if group else facts).get(name)
        for value in found if isinstance(found, list) else () if found is None else (found,):
            yield Entry(path, value if kind == "text" else str(value).lower(), kind == "text")
        if found and path in _EQUIPMENT:
            yield Entry("has", _EQUIPMENT[path])


def _remarks(machine: Json, remarks: Sequence[Remark]) -> Iterator[Entry]:
    """What the table says can be typed. But a machine must not be found by what it was, or by what it should be."""
    said = {each["message"] for status in STATUSES for each in findings(machine, status)}
    for text in (remark.text for remark in remarks if remark.text not in said):
        for each in machine["firmware"].values():
            text = text.removesuffix(f" {each['wanted']}")
        yield Entry("remark", text, not text.startswith("pending:"))


def _findings(machine: Json) -> Iterator[Entry]:
    for finding in findings(machine, HEALTH):
        yield Entry("finding", finding["message"])
        yield from (Entry(field, finding.get(key, "")) for key, field in _PART_FIELDS.items())
    for finding in findings(machine, SECURITY):
        yield Entry("finding", finding["message"])
        if finding["setting"]:
            yield setting_entry(finding)


def _node(node: Json) -> Iterator[Entry]:
    yield Entry("node", node["name"], plain=False)
    yield Entry("pool", node["pool"] or NO_POOL, node["pool"] is not None)
    yield Entry("role", node["role"])
    yield Entry("status", _READY if node["ready"] else _NOT_READY, not node["ready"])
    yield Entry("status", "" if node["schedulable"] else _CORDONED)
    yield Entry("kubelet", node["kubelet_version"])
    yield Entry("pods", str(len(node["pods"])), plain=False)
    for key, field in _LIST_FIELDS.items():
        yield from (Entry(field, value) for value in node[key])
    yield from (Entry("namespace", pod.partition("/")[0], plain=False) for pod in node["pods"])
    for key, value in node["labels"].items():
        # A label that copies a fact may lag behind it, and "gpu" must not find gpu=false.
        yield Entry("label", f"{key}={value}", not key.startswith(PREFIX) and value not in (*_VERDICTS, "false"))
