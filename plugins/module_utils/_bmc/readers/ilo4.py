"""Health and processors from iLO 4's answer to GET_EMBEDDED_HEALTH."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..._common.documents import dig
from ..facts import Cpu
from ..resources import Resource, count, mapping, text, total
from ..verdicts.health import FAULTS, Component, Part
from .compute import architecture_of

# Each component's key in the summary, and the section that lists its parts.
_SECTIONS = {
    "bios": ("BIOS_HARDWARE", ""),
    "fans": ("FANS", "FANS"),
    "temperatures": ("TEMPERATURE", "TEMPERATURE"),
    "battery": ("BATTERY", ""),
    "processors": ("PROCESSOR", "PROCESSORS"),
    "memory": ("MEMORY", "MEMORY"),
    "network": ("NETWORK", "NIC_INFORMATION"),
    "storage": ("STORAGE", "STORAGE"),
}
_OPTIONAL = ("battery", "network", "storage")
_ABSENT = ("not installed", "not present")
_WORDS = {
    "OK": ("ok", "good", "redundant"),
    "Warning": ("degraded", "caution", "warning", "link down", "predictive failure"),
    "Critical": ("failed", "critical"),
}


def parse_component(health: Resource, name: str) -> Component:
    key, section = _SECTIONS[name]
    glance = mapping(health, "HEALTH_AT_A_GLANCE")
    if glance and key not in glance and name in _OPTIONAL:
        return Component()
    # Fans come as a list: their status, then their redundancy.
    word = next(filter(None, (text(entry, "STATUS") for entry in _listed(glance.get(key)))), "")
    if word.lower() in _ABSENT or (name == "network" and word == "Unknown"):
        return Component()
    severity = _severity(word)
    if severity is None:
        return Component(problem=f"iLO reports {key} as {word or 'nothing'}")
    return Component(severity, tuple(_faulty_parts(health.get(section), section)) if severity in FAULTS else ())


def parse_cpu(system: Resource, health: Resource) -> Cpu:
    summary = mapping(system, "ProcessorSummary") or mapping(system, "Processors")
    listed = _listed(dig(health, "PROCESSORS", "PROCESSOR"))
    present = [item for item in listed if (text(item, "STATUS", "VALUE") or "").lower() not in _ABSENT]
    sockets = count(summary, "Count") or None
    sizes = [
        re.fullmatch(r"\d+/(\d{1,4}) cores; (\d{1,4}) threads", text(item, "EXECUTION_TECHNOLOGY", "VALUE") or "")
        for item in (present if len(present) >= (sockets or 0) else [])
    ]
    cores, threads = (total([int(size[group]) if size else None for size in sizes]) for group in (1, 2))
    return Cpu(architecture_of([summary]), len(sizes) if cores else sockets, cores, threads)


def _listed(node: object) -> list[object]:
    """proliantutils gives one element as itself, and several as a list."""
    return node if isinstance(node, list) else [] if node is None else [node]


def _severity(word: str) -> str | None:
    return next((severity for severity, words in _WORDS.items() if word.lower().startswith(words)), None)


def _faulty_parts(node: object, tag: str) -> Iterator[Part]:
    """The innermost parts at fault: a failed drive, and not the volume and controller around it."""
    for element in _listed(node):
        if not isinstance(element, Mapping):
            continue
        inner = [part for name, child in element.items() if name != "iLO" for part in _faulty_parts(child, name)]
        severity = _severity(text(element, "STATUS", "VALUE") or "")
        if inner:
            yield from inner
        elif severity in FAULTS:
            yield Part(_part_name(element, tag), severity)


def _part_name(element: Resource, tag: str) -> str:
    kind = (text(tag) or "").replace("_", " ")
    if socket := text(element, "SOCKET", "VALUE"):
        return f"{kind} DIMM {socket}"
    label = text(element, "LABEL", "VALUE") or text(element, "NETWORK_PORT", "VALUE") or kind
    return {"PHYSICAL_DRIVE": f"drive in {label.lower()}", "LOGICAL_DRIVE": f"volume {label}"}.get(tag, label)
