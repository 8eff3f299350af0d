"""Carries a Node's last faults on, by what its BMC says now. The guards have no say in that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..._common.documents import dig
from ..._common.text import clipped
from ..._model.faults import CRITICAL, KEPT, SEVERITIES, Fault
from ..._model.marks import DEGRADED, HEALTH, OK
from ..._model.node import Json

_LENGTH = 200


def fault_findings(facts: Json | None) -> list[Json]:
    """Critical ones first. Facts that a play passes in may name only the components."""
    if dig(facts, HEALTH, "status") != DEGRADED:
        return []
    listed = (each for each in dig(facts, HEALTH, "findings") or () if isinstance(each, Mapping))
    found = [each for each in listed if each.get("status") in SEVERITIES and each.get("component")]
    components = (dig(facts, HEALTH, "components") or {}).items()
    found = found or [{"component": name, "status": health} for name, health in components if health in SEVERITIES]
    return sorted(found, key=lambda each: each["status"] != CRITICAL)


def as_fault(finding: Json, now: int) -> Fault:
    component, part, serial = (clipped(str(finding.get(key) or ""), _LENGTH) for key in ("component", "part", "serial"))
    return Fault(component, part or None, finding["status"], now, serial=serial or None)


def is_unread(fault: Fault, facts: Json | None) -> bool:
    """Whether the facts say nothing of the fault's component."""
    return (
        dig(facts, HEALTH, "status") != OK
        and dig(facts, HEALTH, "components", fault.component) is None
        and all(each["component"] != fault.component for each in fault_findings(facts))
    )


def carried_on(faults: Sequence[Fault], facts: Json | None, now: int) -> tuple[Fault, ...]:
    """Where more than KEPT last at once, those that are recorded stay, so that later runs write nothing."""
    seen = [as_fault(each, now) for each in fault_findings(facts)]
    ended = [fault for fault in faults if fault.until is not None]
    lasting = []
    for fault in (each for each in faults if each.until is None):
        if again := next(_sightings(fault, seen, faults), None):
            severity = max(fault.severity, again.severity, key=SEVERITIES.index)
            lasting.append(replace(fault if fault.part else again, since=fault.since, severity=severity))
        elif is_unread(fault, facts):
            lasting.append(fault)
        else:
            ended.append(replace(fault, until=now))
    for fault in sorted(seen, key=lambda each: each.part is None):
        if not any(each.component == fault.component and fault.part in (None, each.part) for each in lasting):
            lasting.append(fault)
    lasting.sort(key=lambda fault: fault.severity != CRITICAL)
    ended.sort(key=lambda fault: -(fault.until or 0))
    return tuple(sorted([*lasting, *ended][:KEPT], key=lambda each: (each.since, each.until or now + 1, str(each))))


def _sightings(fault: Fault, seen: Sequence[Fault], recorded: Sequence[Fault]) -> Iterator[Fault]:
    """A BMC may know that a component is faulty, and not, or not yet, which part of it."""
    alike = [each for each in seen if each.component == fault.component]
    named = [each for each in alike if each.part]
    if not named:
        return iter(alike)
    if fault.part:
        return (each for each in named if each.part == fault.part)
    taken = {each.place for each in recorded if each.until is None}
    return (each for each in named if each.place not in taken)
