"""Judges a server's health from what its BMC says of each component."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

SYSTEM = "system"
COMPONENTS = ("bios", "fans", "temperatures", "battery", "processors", "memory", "network", "storage", "power", SYSTEM)
SEVERITIES = ("OK", "Warning", "Critical")
FAULTS = ("Warning", "Critical")
_UNEXPLAINED = "no component says why; read the BMC's event log"


@dataclass(frozen=True)
class Identity:
    """What a ticket needs to know of a part."""

    location: str | None = None
    model: str | None = None
    part_number: str | None = None
    spare_part_number: str | None = None
    serial: str | None = None

    @property
    def to_order(self) -> str | None:
        if self.spare_part_number:
            return f"spare part {self.spare_part_number}"
        return self.part_number and f"part {self.part_number}"


@dataclass(frozen=True)
class Port:
    """`names` is all that the BMC calls it."""

    names: tuple[str, ...]
    mac: str | None
    is_down: bool


@dataclass(frozen=True)
class Part:
    name: str
    health: str
    identity: Identity = Identity()
    reason: str | None = None
    port: Port | None = None
    advice: str | None = None


@dataclass(frozen=True)
class Component:
    """With no `health`, `problem` or parts, a component is absent or not monitored, and doesn't count."""

    health: str | None = None
    faulty_parts: tuple[Part, ...] = ()
    problem: str | None = None  # Why some or all of it could not be read.
    is_silent: bool = False  # A part has no health at all, which in Redfish means that the BMC does not support it.
    is_withheld: bool = False  # A part's health is null, which means that the BMC cannot tell just now.
    excused: str | None = None  # The health that the BMC gives to something that the user has declared harmless.

    @property
    def status(self) -> str | None:
        """A fault stands on its own, but OK needs all the evidence."""
        return self.health if self.health in FAULTS or self.problem is None else None

    @property
    def why_unknown(self) -> str | None:
        if self.status is not None:
            return None
        return self.problem or ("none of its parts reports a health" if self.is_silent or self.is_withheld else None)


@dataclass(frozen=True)
class HealthFinding:
    component: str | None
    status: str
    part: str | None
    message: str
    location: str | None = None
    model: str | None = None
    part_number: str | None = None
    spare_part_number: str | None = None
    serial: str | None = None


@dataclass(frozen=True)
class HealthVerdict:
    status: str
    findings: tuple[HealthFinding, ...]


def worst(healths: Iterable[str | None]) -> str | None:
    return max((health for health in healths if health is not None), key=SEVERITIES.index, default=None)


def unknown_health(reason: str) -> HealthVerdict:
    return HealthVerdict("Unknown", (HealthFinding(None, "Unknown", None, reason),))


def judge_health(components: Mapping[str, Component], chosen: Sequence[str] = COMPONENTS) -> HealthVerdict:
    """The BMC's verdict on the whole system counts only for what no component explains, chosen or not."""
    system = components[SYSTEM]
    # Whoever chooses the system alone wants the BMC's own verdict.
    witnesses = [name for name in chosen if name != SYSTEM] or [SYSTEM]
    explained = _gravest_cause({SYSTEM: system} if witnesses == [SYSTEM] else components)
    unexplained = None if worst([system.health, explained]) == explained else system.health

    judged = {name: components[name] for name in chosen}
    if system.health:  # That verdict covers the parts that the BMC does not report one by one.
        judged = {name: replace(component, is_silent=False) for name, component in judged.items()}
    if SYSTEM in judged and system.health:
        judged[SYSTEM] = replace(system, health=worst(["OK", *(part.health for part in system.faulty_parts)]))

    faults = [finding for name, component in judged.items() for finding in _faults(name, component)]
    gaps = [
        HealthFinding(name, "Unknown", None, f"{name} Unknown: {component.why_unknown}")
        for name, component in judged.items()
        if component.why_unknown
    ]
    remarks: list[HealthFinding] = []
    if unexplained and SYSTEM in judged:
        finding = HealthFinding(SYSTEM, unexplained, None, f"{SYSTEM} {unexplained}: {_UNEXPLAINED}")
        (faults if unexplained == "Critical" else remarks).append(finding)
    if not faults and not gaps and not any(judged[name].status == "OK" for name in witnesses):
        gaps += unknown_health(f"this BMC monitors none of: {', '.join(witnesses)}").findings
    return HealthVerdict("Degraded" if faults else "Unknown" if gaps else "OK", (*faults, *gaps, *remarks))


def _gravest_cause(components: Mapping[str, Component]) -> str | None:
    causes = [component.health for name, component in components.items() if name != SYSTEM]
    causes += [part.health for component in components.values() for part in component.faulty_parts]
    return worst(["OK", *causes, *(component.excused for component in components.values())])


def _faults(name: str, component: Component) -> list[HealthFinding]:
    health = component.health
    if health is None or health not in FAULTS:
        return []
    # The BMC weighs redundancy into the component's health, so no finding sounds worse than that.
    findings = [
        _finding(name, min(part.health, health, key=SEVERITIES.index), part) for part in _once(component.faulty_parts)
    ]
    if not any(finding.status == health for finding in findings):
        findings.insert(0, HealthFinding(name, health, None, f"{name} {health}"))
    return findings


def _finding(component: str, status: str, part: Part) -> HealthFinding:
    notes = ", ".join(filter(None, (part.reason, part.identity.to_order)))
    message = f"{component} {status}: {part.name}" + (f" ({notes})" if notes else "")
    message += f"; {part.advice}" if part.advice else ""
    return HealthFinding(component, status, part.name, message, **asdict(part.identity))


def _once(parts: Iterable[Part]) -> list[Part]:
    """A part that the BMC lists in two places is one finding, with all that either place knows."""
    merged: list[Part] = []
    for part in parts:
        index = next((index for index, other in enumerate(merged) if _is_same(part, other)), None)
        if index is None:
            merged.append(part)
            continue
        first = merged[index]
        known = {key: value for key, value in asdict(first.identity).items() if value}
        health = max(first.health, part.health, key=SEVERITIES.index)
        merged[index] = replace(
            first, health=health, identity=replace(part.identity, **known), reason=first.reason or part.reason
        )
    return merged


def _is_same(one: Part, other: Part) -> bool:
    serials = {one.identity.serial, other.identity.serial} - {None}
    return (one.name, one.port) == (other.name, other.port) and len(serials) < 2
