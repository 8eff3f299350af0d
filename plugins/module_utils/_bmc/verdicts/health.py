"""Judges a server's health from what its BMC says of each component."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

COMPONENTS = ("bios", "fans", "temperatures", "battery", "processors", "memory", "network", "storage")
SEVERITIES = ("OK", "Warning", "Critical")
FAULTS = ("Warning", "Critical")


@dataclass(frozen=True)
class Part:
    name: str
    health: str


@dataclass(frozen=True)
class Component:
    """With no `health`, `problem` or parts, a component is absent or not monitored, and doesn't count."""

    health: str | None = None
    faulty_parts: tuple[Part, ...] = ()
    problem: str | None = None  # Why some or all of it could not be read.
    has_parts: bool = False  # Whether any part is present, with a health or without.

    @property
    def status(self) -> str | None:
        """A fault stands on its own, but OK needs all the evidence."""
        return self.health if self.health in FAULTS or self.problem is None else None

    @property
    def why_unknown(self) -> str | None:
        if self.status is not None:
            return None
        return self.problem or ("none of its parts reports a health" if self.has_parts else None)


@dataclass(frozen=True)
class HealthFinding:
    component: str | None
    status: str
    part: str | None
    message: str


@dataclass(frozen=True)
class HealthVerdict:
    status: str
    findings: tuple[HealthFinding, ...]


def worst(healths: Iterable[str | None]) -> str | None:
    return max((health for health in healths if health is not None), key=SEVERITIES.index, default=None)


def unknown_health(reason: str) -> HealthVerdict:
    return HealthVerdict("Unknown", (HealthFinding(None, "Unknown", None, reason),))


def judge_health(components: Mapping[str, Component], chosen: Sequence[str] = COMPONENTS) -> HealthVerdict:
    judged = {name: components.get(name, Component(problem="it was not read")) for name in chosen}
    faults = [finding for name, component in judged.items() for finding in _faults(name, component)]
    gaps = [
        HealthFinding(name, "Unknown", None, f"{name} Unknown: {component.why_unknown}")
        for name, component in judged.items()
        if component.why_unknown
    ]
    if faults or gaps:
        return HealthVerdict("Degraded" if faults else "Unknown", (*faults, *gaps))
    if not any(component.status == "OK" for component in judged.values()):
        return unknown_health(f"this BMC monitors none of: {', '.join(chosen)}")
    return HealthVerdict("OK", ())


def _faults(name: str, component: Component) -> list[HealthFinding]:
    health = component.health
    if health is None or health not in FAULTS:
        return []
    findings = []
    for part in dict.fromkeys(component.faulty_parts):
        # The BMC weighs redundancy into the component's health, so no finding sounds worse than that.
        status = min(part.health, health, key=SEVERITIES.index)
        findings.append(HealthFinding(name, status, part.name, f"{name} {status}: {part.name}"))
    if not any(finding.status == health for finding in findings):
        findings.insert(0, HealthFinding(name, health, None, f"{name} {health}"))
    return findings
