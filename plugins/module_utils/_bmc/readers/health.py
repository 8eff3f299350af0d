"""The health of each component, from iLO's own summary or from the standard resources."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..resources import Resource, is_present, mapping, related, text
from ..verdicts.health import FAULTS, SYSTEM, Component, Part, worst
from . import chassis
from .browser import Listing
from .machine import Machine
from .network import is_unwatched, read_network
from .parts import hpe_of
from .pci import device_faults
from .status import combine, health_of, observe, observe_all, with_other_view
from .storage import failing_drives, storage_health

_AGGREGATES = {
    "bios": "BiosOrHardwareHealth",
    "fans": "Fans",
    "temperatures": "Temperatures",
    "battery": "SmartStorageBattery",
    "processors": "Processors",
    "memory": "Memory",
    "network": "Network",
    "storage": "Storage",
    "power": "PowerSupplies",
}
_BAD_DIMMS = ("Degraded", "MapOutError", "MapOutConfiguration", "ConfigurationError", "DoesNotMatch", "NotSupported")


def read_components(machine: Machine) -> dict[str, Component]:
    summary = mapping(machine.hpe, "AggregateHealthStatus")
    system = read_system(machine)
    components = {name: _read(machine, name, summary) for name in _AGGREGATES}
    is_unexplained = system.health in FAULTS and not any(each.health in FAULTS for each in components.values())
    if summary and is_unexplained and (power := chassis.read_power(machine)).health in FAULTS:
        components["power"] = power
    components[SYSTEM] = system
    # A sound iLO is not worth the requests, nor one whose summary has said what is wrong.
    for name, evidence in device_faults(machine).items() if is_unexplained or not machine.is_ilo else ():
        components[name] = with_other_view(components[name], evidence)
    return components


def read_system(machine: Machine) -> Component:
    """The BMC's verdict on the whole server, with any GPU baseboard."""
    aggregate = text(machine.hpe, "AggregateHealthStatus", "AggregateServerHealth")
    healths = [health_of(system) for system in (machine.system, *machine.boards.members)]
    return Component(worst([*healths, aggregate if aggregate in FAULTS else None]))


def _read(machine: Machine, name: str, summary: Resource) -> Component:
    """iLO's summary decides, and the parts are read only to name those at fault. Drives also show their wear."""
    own = _from_summary(name, summary)
    found = combine([own or _from_parts(machine, name), *_beside_summary(machine, name, summary)])
    if own is None:
        return found
    if found.health not in FAULTS:
        return combine([found, failing_drives(machine)]) if name == "storage" else found
    parts = chassis.read_batteries(machine) if name == "battery" else _from_parts(machine, name)
    return Component(found.health, parts.faulty_parts or found.faulty_parts[:1], parts.problem)


def _from_summary(name: str, summary: Resource) -> Component | None:
    """None where the parts must decide."""
    key = _AGGREGATES[name]
    if key not in summary:
        return Component() if summary and name == "power" else None  # A blade has no supplies of its own.
    entry = mapping(summary, key)
    if not is_present(entry) or (name == "network" and is_unwatched(entry)):
        return Component()
    if health := health_of(entry):
        return Component(health)
    return None if name == "power" else Component(problem=f"iLO reports no health for {key}")


def _beside_summary(machine: Machine, name: str, summary: Resource) -> list[Component]:
    """What iLO sums up under other keys. Fans may be NonRedundant as sold, so that is no fault."""
    if name == "power":
        state = summary.get("PowerSupplyRedundancy")
        is_lost = state == "FailedRedundant" or (state == "NonRedundant" and chassis.is_built_for_redundancy(machine))
        return [chassis.lost_redundancy("power supply")] if is_lost else []
    if name != "fans":
        return []
    liquid = mapping(summary, "LiquidCooling")
    health = health_of(liquid) if is_present(liquid) else None
    groups = {"FanRedundancy": "fan", "LiquidCoolingRedundancy": "liquid cooling"}
    return [
        Component(health, (Part("liquid cooling", health),) if health in FAULTS else ()),
        *(chassis.lost_redundancy(noun) for key, noun in groups.items() if summary.get(key) == "FailedRedundant"),
    ]


def _from_parts(machine: Machine, name: str) -> Component:
    return _READERS[name](machine) if name in _READERS else Component()


def _essential(machine: Machine, parts: Component, summary_key: str) -> Component:
    """Every server has processors and memory, so a BMC that lists none is silent about them."""
    summary = observe(mapping(machine.system, summary_key), summary_key)
    return combine([parts, replace(summary, faulty_parts=()), Component(is_silent=True)])


def _bios(machine: Machine) -> Component:
    """Standard Redfish has no such health. On iLO it is part of the system's, so a healthy system vouches for it."""
    if not machine.is_ilo:
        return Component()
    return Component("OK") if health_of(machine.system) == "OK" else Component(problem="iLO reports no health for it")


def _with_boards(machine: Machine, name: str) -> Listing:
    boards = (machine.browser.members(related(board, name)).if_offered() for board in machine.boards.members)
    return Listing.join([machine.collection(name), *boards])


def _processors(machine: Machine) -> Component:
    return _essential(machine, observe_all(_with_boards(machine, "Processors")), "ProcessorSummary")


def _memory(machine: Machine) -> Component:
    modules = _with_boards(machine, "Memory")
    states = [text(hpe_of(module), "DIMMStatus") for module in modules.members]
    evidence = [
        observe(module, symptom=state if state in _BAD_DIMMS else None)
        for module, state in zip(modules.members, states, strict=True)
    ]
    return _essential(machine, combine([*evidence, Component(problem=modules.problem)]), "MemorySummary")


_READERS: dict[str, Callable[[Machine], Component]] = {
    "bios": _bios,
    "fans": chassis.read_fans,
    "temperatures": chassis.read_temperatures,
    "processors": _processors,
    "memory": _memory,
    "network": read_network,
    "storage": storage_health,
    "power": chassis.read_power,
}
