"""The health of what a chassis holds: fans, temperature sensors and power supplies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..._common.documents import dig
from ..._common.text import some
from ..resources import Resource, is_present, link_path, mapping, related, sequence, text
from ..verdicts.health import FAULTS, Component, Part, worst
from .browser import Browser, Listing
from .machine import Machine
from .parts import bay_of, hpe_of, name_of
from .status import combine, health_of, observe, observe_all

_ENCLOSURES = ("RackMount", "StandAlone", "Enclosure", "Shelf", "Sled", "Blade")
_BAD_INPUT = {"LossOfInput": "no input power", "OutOfRange": "input power out of range"}


@dataclass(frozen=True)
class _View:
    """One resource's account of a chassis' fans or supplies. `groups` say whether they are redundant."""

    parts: Listing
    groups: Sequence[object]
    fault: str | None = None


@dataclass(frozen=True)
class _Kind:
    """Redfish has an older resource that holds the parts, and a newer one that links to collections of them."""

    noun: str
    older: str
    key: str
    newer_groups: str
    name: Callable[[Resource], str] = name_of
    extras: tuple[str, ...] = ()
    may_be_missing: bool = False


def _supply_name(supply: Resource) -> str:
    bay = bay_of(supply)
    return f"power supply in {bay}" if bay else name_of(supply).removesuffix(" Status")  # Dell says "PS1 Status".


_FANS = _Kind("fan", "Thermal", "Fans", "FanRedundancy", extras=("Pumps",))
_SUPPLIES = _Kind("power supply", "Power", "PowerSupplies", "PowerSupplyRedundancy", _supply_name, may_be_missing=True)


def read_fans(machine: Machine) -> Component:
    return _search(machine, _FANS.older, lambda chassis: _judge_views(machine.browser, chassis, _FANS))


def read_power(machine: Machine) -> Component:
    return _search(machine, _SUPPLIES.older, lambda chassis: _judge_views(machine.browser, chassis, _SUPPLIES))


def read_temperatures(machine: Machine) -> Component:
    def sensors(chassis: Resource) -> Component:
        browser = machine.browser
        has_thermal = related(chassis, "Thermal") is not None
        found = _older(browser, chassis, "Thermal", "Temperatures").parts if has_thermal else _sensors(browser, chassis)
        return observe_all(found, may_be_offline=True)

    return _search(machine, "Thermal", sensors)


def read_batteries(machine: Machine) -> Component:
    batteries = (sequence(hpe_of(chassis), "SmartStorageBattery") for chassis in machine.chassis().members)
    return combine(observe(mapping(battery)) for listed in batteries for battery in listed)


def is_built_for_redundancy(machine: Machine) -> bool:
    """A server with one supply has no redundancy to lose, unless it lists a group that the other was pulled from."""
    views = [_older(machine.browser, chassis, "Power", "PowerSupplies") for chassis in machine.chassis().members]
    return any(
        any(map(_redundancy_of, view.groups)) or view.parts.problem or sum(map(is_present, view.parts.members)) > 1
        for view in views
    )


def lost_redundancy(noun: str, health: str = "Warning", missing: Sequence[str] = ()) -> Component:
    reason = f"lost; not fitted: {some(missing, 4)}" if missing else "lost"
    return Component(health, (Part(f"{noun} redundancy", health, reason=reason),))


def _search(machine: Machine, older: str, judge: Callable[[Resource], Component]) -> Component:
    linked = machine.chassis()
    found = combine([Component(problem=linked.problem), *map(judge, linked.members)])
    if found != Component():
        return found
    every = machine.other_chassis()
    likely = [item for item in every.members if older in item or item.get("ChassisType") in _ENCLOSURES]
    return combine([Component(problem=every.problem), *map(judge, likely)])


def _judge_views(browser: Browser, chassis: Resource, kind: _Kind) -> Component:
    """Many BMCs have both resources, and the newer knows more. Only one of them names parts, so none is named twice."""
    views = [_older(browser, chassis, kind.older, kind.key)]
    parts = _observe_parts(views[0], kind)
    if not parts.faulty_parts:
        views.append(_newer(browser, chassis, kind))
        parts = combine([parts, _observe_parts(views[1], kind)])
    redundancy = worst(_redundancy_of(group) for view in views for group in view.groups)
    if redundancy in FAULTS and worst([redundancy, parts.health]) != parts.health:
        # Sound servers have empty bays too, so only this betrays a part that was pulled.
        listed = next((view.parts.members for view in views if view.parts.members), ())
        missing = [kind.name(part) for part in listed if not is_present(part)]
        parts = combine([parts, lost_redundancy(kind.noun, redundancy, missing)])
    listings = [view.parts.if_offered() if kind.may_be_missing else view.parts for view in views]
    is_listed = any(listing.members and not listing.problem for listing in listings)
    unread = Component(problem=None if is_listed else Listing.join(listings).problem)
    return combine([parts, Component(redundancy), *(Component(view.fault) for view in views), unread])


def _observe_parts(view: _View, kind: _Kind) -> Component:
    return combine(
        observe(part, kind.name(part), symptom=_BAD_INPUT.get(text(part, "LineInputStatus") or ""))
        for part in view.parts.members
    )


def _redundancy_of(group: object) -> str | None:
    state = text(group, "Status", "State")
    if state in ("Absent", "Disabled"):  # Not set up for redundancy.
        return None
    return worst([health_of(group), "Warning" if state == "Degraded" else None])


def _older(browser: Browser, chassis: Resource, name: str, key: str) -> _View:
    found = browser.one(related(chassis, name))
    holder = found.members[0] if found.members else {}
    parts = Listing.join([replace(found, members=()), browser.each(holder.get(key))])
    return _View(parts, sequence(holder, "Redundancy"))


def _newer(browser: Browser, chassis: Resource, kind: _Kind) -> _View:
    found = browser.one(related(chassis, f"{kind.older}Subsystem"))
    holder = found.members[0] if found.members else {}
    extras = (browser.members(related(holder, key)).if_offered() for key in kind.extras)
    parts = Listing.join([replace(found, members=()), browser.members(related(holder, kind.key)), *extras])
    # The thermal subsystem's own health covers temperatures too, so it says nothing of the fans.
    health = health_of(holder) if kind is _SUPPLIES else None
    return _View(parts, sequence(holder, kind.newer_groups), health if health in FAULTS else None)


def _sensors(browser: Browser, chassis: Resource) -> Listing:
    def is_likely(entry: object) -> bool:
        """A BMC may have hundreds of sensors. Of those that it has not expanded, only these are fetched."""
        return bool(dig(entry, "ReadingType")) or "temp" in (link_path(entry) or "").lower()

    sensors = browser.members(related(chassis, "Sensors"), is_likely).if_offered()
    return replace(sensors, members=tuple(s for s in sensors.members if s.get("ReadingType") == "Temperature"))
