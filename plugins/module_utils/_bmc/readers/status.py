"""Turns the Status of Redfish resources into the evidence on a health component."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ..resources import Resource, is_present, text
from ..verdicts.health import FAULTS, SEVERITIES, Component, Part, worst
from .browser import Listing
from .parts import identity_of, name_of

_HEALTH_KEYS = ("Health", "HealthRollup", "HealthRollUp")
_OUT_OF_SERVICE = ("UnavailableOffline", "Quiesced", "Degraded")


def health_of(resource: object) -> str | None:
    return worst(health for key in _HEALTH_KEYS if (health := text(resource, "Status", key)) in SEVERITIES)


def observe(
    part: Resource, name: str | None = None, *, may_be_offline: bool = False, symptom: str | None = None
) -> Component:
    """A part with no health leaves the verdict to the others, unless it is out of service or its health is nonsense.

    `may_be_offline` is for ports and sensors, which are offline on a sound server when nothing is attached to them.
    A `symptom` makes the part a Warning, even if the BMC calls it OK.
    """
    if not is_present(part):
        return Component()
    status = part.get("Status") or {}
    name = name or name_of(part)
    garbled = not isinstance(status, dict) or any(status.get(key) not in (None, *SEVERITIES) for key in _HEALTH_KEYS)
    own, state = text(status, "Health"), text(status, "State")
    problem = f"the health of {name} is not known" if garbled else None
    if own is None and state in _OUT_OF_SERVICE and not may_be_offline:
        problem = f"{name} is {state}, and reports no health"
    fault = own if own in FAULTS else "Warning" if symptom else None
    parts = (Part(name, fault, identity_of(part), symptom),) if fault else ()
    # A part that is disabled, or whose state is null too, is one that the BMC does not watch.
    is_watched = not garbled and status.get("State", "Enabled") not in (None, "Disabled")
    is_withheld = is_watched and any(key in status for key in _HEALTH_KEYS)
    return Component(worst([health_of(part), fault]), parts, problem, not is_withheld, is_withheld)


def combine(components: Iterable[Component]) -> Component:
    evidence = list(components)
    return Component(
        worst(component.health for component in evidence),
        tuple(part for component in evidence for part in component.faulty_parts),
        next((component.problem for component in evidence if component.problem), None),
        any(component.is_silent for component in evidence),
        any(component.is_withheld for component in evidence),
    )


def with_other_view(known: Component, other: Component) -> Component:
    """Adds a list that has some of the same parts under other names, such as an NVMe drive as a controller."""
    serials = {part.identity.serial for part in known.faulty_parts if not part.port} - {None}
    # Dell gives a drive another serial number as a PCIe device, which it names after the drive's model.
    drives = tuple(filter(None, (part.identity.model for part in known.faulty_parts if part.name.startswith("drive"))))
    fresh = tuple(
        part
        for part in other.faulty_parts
        if part.port or not (part.identity.serial in serials or part.name.startswith(drives))
    )
    return combine([known, replace(other, faulty_parts=fresh)])


def observe_all(listing: Listing, *, may_be_offline: bool = False) -> Component:
    parts = [observe(part, may_be_offline=may_be_offline) for part in listing.members]
    return combine([*parts, Component(problem=listing.problem)])
