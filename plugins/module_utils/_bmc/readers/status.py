"""Turns the Status of Redfish resources into the evidence on a health component."""

from __future__ import annotations

from collections.abc import Iterable

from ..._policy.verdicts.health import FAULTS, SEVERITIES, Component, Part, worst
from ..resources import Resource, is_present, text
from .browser import Listing

_HEALTH_KEYS = ("Health", "HealthRollup", "HealthRollUp")
_NAME_KEYS = ("DeviceLocator", "Socket", "FanName", "Name", "Id", "MemberId")


def health_of(resource: object) -> str | None:
    return worst(health for key in _HEALTH_KEYS if (health := text(resource, "Status", key)) in SEVERITIES)


def name_of(part: Resource) -> str:
    return next(filter(None, (text(part, key) for key in _NAME_KEYS)), "an unnamed part")


def observe(part: Resource, name: str | None = None) -> Component:
    """A part that is absent, or that has no health, counts for nothing. One whose health is nonsense is unreadable."""
    status = part.get("Status")
    if status is None or not is_present(part):
        return Component()
    name = name or name_of(part)
    garbled = not isinstance(status, dict) or any(status.get(key) not in (None, *SEVERITIES) for key in _HEALTH_KEYS)
    own = text(status, "Health")
    return Component(
        health_of(part),
        (Part(name, own),) if own in FAULTS else (),
        f"the health of {name} is not known" if garbled else None,
    )


def combine(components: Iterable[Component]) -> Component:
    evidence = list(components)
    return Component(
        worst(component.health for component in evidence),
        tuple(part for component in evidence for part in component.faulty_parts),
        next((component.problem for component in evidence if component.problem), None),
    )


def observe_all(listing: Listing) -> Component:
    return combine([*map(observe, listing.members), Component(problem=listing.problem)])
