"""Health and processors from iLO 4's answer to GET_EMBEDDED_HEALTH."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._common.documents import dig
from ..facts import Cpu
from ..resources import Resource, count, label, mapping, text, total
from ..verdicts.health import FAULTS, Component, Identity, Part, Port, worst
from ..verdicts.spare_ports import plain_mac
from .chassis import lost_redundancy
from .compute import architecture_of
from .status import combine

# Each component's key in the summary, and the section that lists its parts.
_SECTIONS = {
    "bios": ("BIOS_HARDWARE", ""),
    "fans": ("FANS", "FANS"),
    "temperatures": ("TEMPERATURE", "TEMPERATURE"),
    "battery": ("BATTERY", "POWER_SUPPLIES.SMART_STORAGE_BATTERY"),
    "processors": ("PROCESSOR", "PROCESSORS"),
    "memory": ("MEMORY", "MEMORY"),
    "network": ("NETWORK", "NIC_INFORMATION"),
    "storage": ("STORAGE", "STORAGE"),
    "power": ("POWER_SUPPLIES", "POWER_SUPPLIES.SUPPLY"),
}
_OPTIONAL = ("battery", "network", "storage", "power")
_ABSENT = ("not installed", "not present")
_NO_WORD = ("", "unknown", "other", "n/a", "disabled")
_WORDS = {
    "OK": ("ok", "good", "redundant", "present,"),
    "Warning": ("degraded", "caution", "warning", "link down", "predictive failure"),
    "Critical": ("failed", "critical"),
}


def parse_components(health: Resource) -> dict[str, Component]:
    return {name: _component(health, name) for name in _SECTIONS}


def _component(health: Resource, name: str) -> Component:
    key, section = _SECTIONS[name]
    glance = mapping(health, "HEALTH_AT_A_GLANCE")
    if glance and key not in glance and name in _OPTIONAL:
        return Component()
    # Fans and supplies come as a list: their status, then their redundancy.
    word, redundancy = (
        next(filter(None, (text(entry, field) for entry in _listed(glance.get(key)))), "")
        for field in ("STATUS", "REDUNDANCY")
    )
    if word.lower() in _ABSENT or (name == "network" and word == "Unknown"):
        return Component()
    listed = dig(health, *section.split("."))
    parts = list(_parts(listed))
    # Some firmware sums up sound parts as Other.
    severities = [_severity(_status(part)) for part in parts] if word == "Other" else [_severity(word)]
    severity = worst(severities)
    if severity is None or (severity == "OK" and None in severities):
        return Component(problem=f"iLO reports {key} as {word or 'nothing'}")
    # Fans may be sold without redundancy, and so may a single supply.
    is_lost = "failed" in redundancy.lower() or (name == "power" and redundancy == "Not Redundant" and len(parts) > 1)
    lost = lost_redundancy("power supply" if name == "power" else "fan") if is_lost else Component()
    found = combine([Component(severity), lost])
    if found.health not in FAULTS:
        return found
    return Component(found.health, tuple(_faulty_parts(listed, key)) or lost.faulty_parts)


def parse_cpu(system: Resource, health: Resource) -> Cpu:
    summary = mapping(system, "ProcessorSummary") or mapping(system, "Processors")
    listed = _listed(dig(health, "PROCESSORS", "PROCESSOR"))
    present = [item for item in listed if (text(item, "STATUS", "VALUE") or "").lower() not in _ABSENT]
    sockets = count(summary, "Count") or None
    sizes = [
        re.fullmatch(r"(\d{1,4})/(\d{1,4}) cores; (\d{1,4}) threads", text(item, "EXECUTION_TECHNOLOGY", "VALUE") or "")
        for item in (present if len(present) >= (sockets or 0) else [])
    ]
    enabled, cores, threads = (total([int(size[group]) if size else None for size in sizes]) for group in (1, 2, 3))
    return Cpu(architecture_of([summary]), len(sizes) if cores else sockets, cores, enabled, threads)


def _listed(node: object) -> list[object]:
    """proliantutils gives one element as itself, and several as a list."""
    return node if isinstance(node, list) else [] if node is None else [node]


def _severity(word: str) -> str | None:
    return next((severity for severity, words in _WORDS.items() if word.lower().startswith(words)), None)


def _value(element: Resource, key: str) -> str | None:
    return label(element, key, "VALUE")


def _status(element: Resource) -> str:
    return text(element, "STATUS", "VALUE") or ""


def _fitted(node: object) -> list[Resource]:
    elements = map(mapping, _listed(node))
    return [
        each for each in elements if each and _value(each, "PRESENT") != "No" and _status(each).lower() not in _ABSENT
    ]


def _children(element: Resource) -> Iterator[tuple[object, str]]:
    """iLO's own network port is no part of the server."""
    return ((child, name) for name, child in element.items() if name not in ("iLO", "DISCOVERY_STATUS"))


def _parts(node: object) -> Iterator[Resource]:
    for element in _fitted(node):
        if _status(element):
            yield element
        for child, _tag in _children(element):
            yield from _parts(child)


def _faulty_parts(node: object, tag: str) -> Iterator[Part]:
    """The innermost parts at fault: a failed drive, and not the volume and controller around it."""
    for element in _fitted(node):
        inner = [part for child in _children(element) for part in _faulty_parts(*child)]
        status = _status(element)
        if inner:
            yield from inner
        elif _severity(status) != "OK" and status.lower() not in _NO_WORD:
            yield _part(element, tag, status)


def _part(element: Resource, tag: str, status: str) -> Part:
    name, is_down = _part_name(element, tag), status.lower() == "link down"
    identity = Identity(
        location=_value(element, "LOCATION") or (name if "SOCKET" in element else None),
        model=_value(element, "MODEL") or _value(element, "NAME") or _value(element, "PORT_DESCRIPTION"),
        part_number=label(element, "PART", "NUMBER"),
        spare_part_number=_value(element, "SPARE"),
        serial=_value(element, "SERIAL_NUMBER"),
    )
    port = None
    if "NETWORK_PORT" in element:
        mac = _value(element, "MAC_ADDRESS")
        port = Port((f"{identity.location} {name}",) if identity.location else (), mac and plain_mac(mac), is_down)
    reason = "no link" if is_down else None if status in ("Degraded", "Failed") else status
    return Part(name, _severity(status) or "Warning", identity, reason, port)


def _part_name(element: Resource, tag: str) -> str:
    kind = (text(tag) or "").replace("_", " ")
    if socket := _value(element, "SOCKET"):
        return f"{kind} DIMM {socket}"
    name = _value(element, "LABEL") or _value(element, "NETWORK_PORT") or kind
    return {"PHYSICAL_DRIVE": f"drive in {name.lower()}", "LOGICAL_DRIVE": f"volume {name}"}.get(tag, name)
