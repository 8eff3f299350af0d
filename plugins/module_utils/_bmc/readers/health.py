"""The health of each component, from iLO's own summary or from the standard resources."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..._common.documents import dig
from ..errors import ResourceError
from ..resources import Resource, is_present, link_path, mapping, related, sequence, text
from ..verdicts.health import FAULTS, Component
from .browser import Listing
from .machine import Machine
from .status import combine, health_of, name_of, observe, observe_all
from .storage import survey_storage

_AGGREGATES = {
    "bios": "BiosOrHardwareHealth",
    "fans": "Fans",
    "temperatures": "Temperatures",
    "battery": "SmartStorageBattery",
    "processors": "Processors",
    "memory": "Memory",
    "network": "Network",
    "storage": "Storage",
}
_ENCLOSURES = ("RackMount", "StandAlone", "Enclosure", "Shelf", "Sled", "Blade")


def read_components(machine: Machine) -> dict[str, Component]:
    summary = mapping(machine.hpe, "AggregateHealthStatus")
    return {
        name: _from_summary(machine, name, mapping(summary, key)) if key in summary else _from_parts(machine, name)
        for name, key in _AGGREGATES.items()
    }


def _from_summary(machine: Machine, name: str, entry: Resource) -> Component:
    """A healthy iLO costs no request: its parts are read only to name those at fault."""
    if not is_present(entry) or (name == "network" and _is_unwatched(entry)):
        return Component()
    health = health_of(entry)
    if health is None:
        return Component(problem=f"iLO reports no health for {_AGGREGATES[name]}")
    return Component(health, _from_parts(machine, name).faulty_parts if health in FAULTS else ())


def _from_parts(machine: Machine, name: str) -> Component:
    if name not in _READERS:
        return Component()
    try:
        return _READERS[name](machine)
    except ResourceError as error:
        return Component(problem=str(error))


def _is_unwatched(part: Resource) -> bool:
    return text(part, "Status", "Health") == "Unknown"


def _essential(machine: Machine, parts: Listing, summary_key: str) -> Component:
    """Every server has processors and memory, so silence about them is a gap and not an absence."""
    summary = replace(observe(mapping(machine.system, summary_key), summary_key), faulty_parts=())
    component = combine([observe_all(parts), summary])
    if component.health is None:
        return Component(problem=component.problem or "the BMC reports no health for them")
    return component


def _bios(machine: Machine) -> Component:
    """Standard Redfish has no such health. On iLO it is part of the system's, so a healthy system vouches for it."""
    if not machine.is_ilo:
        return Component()
    return Component("OK") if health_of(machine.system) == "OK" else Component(problem="iLO reports no health for it")


def _processors(machine: Machine) -> Component:
    boards = [machine.browser.members(related(board, "Processors")) for board in machine.boards.members]
    return _essential(machine, Listing.join([machine.collection("Processors"), *boards]), "ProcessorSummary")


def _memory(machine: Machine) -> Component:
    return _essential(machine, machine.collection("Memory"), "MemorySummary")


def _network(machine: Machine) -> Component:
    adapters = machine.browser.members(related(machine.hpe, "NetworkAdapters"))
    ports = [
        (mapping(port), f"port {number} of {name_of(adapter)}")
        for adapter in adapters.members
        for number, port in enumerate(sequence(adapter, "PhysicalPorts"), 1)
    ]
    named = combine(_observe_port(machine, port, name) for port, name in ports)
    if named.faulty_parts:
        return named
    interfaces = machine.collection("EthernetInterfaces")
    others = [_observe_port(machine, port, _interface_name(port)) for port in interfaces.members]
    return combine([named, *others, Component(problem=adapters.problem or interfaces.problem)])


def _observe_port(machine: Machine, port: Resource, name: str) -> Component:
    """iLO gives a port that it doesn't monitor neither a state nor a health."""
    is_blank = machine.is_ilo and not any(mapping(port, "Status").values())
    return Component() if is_blank or _is_unwatched(port) else observe(port, name, may_be_offline=True)


def _interface_name(interface: Resource) -> str:
    address = text(interface, "MACAddress")
    return f"{name_of(interface)} ({address})" if address else name_of(interface)


def _thermal(machine: Machine, key: str, newer: Callable[[Machine, Resource], Listing]) -> Component:
    """Reads the Thermal resource, or else with `newer` those that have replaced it."""

    def parts_of(chassis: Resource) -> Listing:
        link = related(chassis, "Thermal")
        return newer(machine, chassis) if link is None else machine.browser.each(machine.browser.get(link).get(key))

    linked = machine.chassis()
    parts = Listing.join([Listing(problem=linked.problem), *map(parts_of, linked.members)])
    if not parts.members and not parts.problem and machine.is_only_host:
        # Some BMCs keep them on a chassis that the System doesn't link to.
        every = machine.browser.members(related(machine.root, "Chassis"))
        likely = [item for item in every.members if "Thermal" in item or item.get("ChassisType") in _ENCLOSURES]
        parts = Listing.join([Listing(problem=every.problem), *map(parts_of, likely)])
    return observe_all(parts, may_be_offline=key == "Temperatures")


def _subsystem_fans(machine: Machine, chassis: Resource) -> Listing:
    link = related(chassis, "ThermalSubsystem")
    return Listing() if link is None else machine.browser.members(related(machine.browser.get(link), "Fans"))


def _temperature_sensors(machine: Machine, chassis: Resource) -> Listing:
    link = related(chassis, "Sensors")
    entries = [] if link is None else list(machine.browser.entries(link))
    # A BMC may have hundreds of sensors. Of those that it has not expanded, only the likely ones are fetched.
    likely = [entry for entry in entries if dig(entry, "ReadingType") or "temp" in (link_path(entry) or "").lower()]
    sensors = machine.browser.each(likely)
    return replace(sensors, members=tuple(s for s in sensors.members if s.get("ReadingType") == "Temperature"))


_READERS: dict[str, Callable[[Machine], Component]] = {
    "bios": _bios,
    "fans": lambda machine: _thermal(machine, "Fans", _subsystem_fans),
    "temperatures": lambda machine: _thermal(machine, "Temperatures", _temperature_sensors),
    "processors": _processors,
    "memory": _memory,
    "network": _network,
    "storage": lambda machine: survey_storage(machine).health,
}
