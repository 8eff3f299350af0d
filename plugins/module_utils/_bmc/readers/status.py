"""Turns the Status of Redfish resources into the evidence on a health component."""

from __future__ import annotations

from collections.abc import Iterable

from ..resources import Resource, is_present, text
from ..verdicts.health import FAULTS, SEVERITIES, Component, Part, worst
from .browser import Listing

_HEALTH_KEYS = ("Health", "HealthRollup", "HealthRollUp")
_NAME_KEYS = ("DeviceLocator", "Socket", "FanName", "Name", "Id", "MemberId")
_OUT_OF_SERVICE = ("UnavailableOffline", "Quiesced", "Degraded")


def health_of(resource: object) -> str | None:
    return worst(health for key in _HEALTH_KEYS if (health := text(resource, "Status", key)) in SEVERITIES)


def name_of(part: Resource) -> str:
    return next(filter(None, (text(part, key) for key in _NAME_KEYS)), "an unnamed part")


def observe(part: Resource, name: str | None = None, *, may_be_offline: bool = False) -> Component:
    """A part with no health leaves the verdict to the others, unless it is out of service or its health is nonsense.

    `may_be_offline` is for ports and sensors, which are offline on a sound server when nothing is attached to them.
    """
    if not is_present(part):
        return Component()
    status = part.get("Status")
    if status is None:
        return Component(has_parts=True)
    name = name or name_of(part)
    garbled = not isinstance(status, dict) or any(status.get(key) not in (None, *SEVERITIES) for key in _HEALTH_KEYS)
    own, state = text(status, "Health"), text(status, "State")
    problem = f"the health of {name} is not known" if garbled else None
    if own is None and state in _OUT_OF_SERVICE and not may_be_offline:
        problem = f"{name} is {state}, and reports no health"
    return Component(health_of(part), (Part(name, own),) if own in FAULTS else (), problem, has_parts=True)


def combine(components: Iterable[Component]) -> Component:
    evidence = list(components)
    return Component(
        worst(component.health for component in evidence),
        tuple(part for component in evidence for part in component.faulty_parts),
        next((component.problem for component in evidence if component.problem), None),
        any(component.has_parts for component in evidence),
    )


def observe_all(listing: Listing, *, may_be_offline: bool = False) -> Component:
    parts = [observe(part, may_be_offline=may_be_offline) for part in listing.members]
    return combine([*parts, Component(problem=listing.problem)])
