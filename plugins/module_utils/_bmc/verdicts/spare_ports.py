"""Tells a port that is meant to have no cable from a dead uplink."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from .health import Component, Part, worst

# With colons, with hyphens, in Cisco's groups of four, or bare.
_MAC = re.compile(r"(?:[0-9a-f]{2}[:.-]?){5}[0-9a-f]{2}", re.IGNORECASE)


def is_mac(text: str) -> bool:
    return _MAC.fullmatch(text) is not None


def plain_mac(text: str) -> str:
    """One spelling for each address. Other text is only put in lower case."""
    return bytes.fromhex(re.sub(r"[:.-]", "", text)).hex(":") if is_mac(text) else text.lower()


def without_spare_ports(network: Component, spare_ports: Sequence[str]) -> Component:
    """A fault that is graver than any of the parts named stays, since no spare port explains it."""
    rest = [part for part in network.faulty_parts if not _is_spare(part, spare_ports)]
    if len(rest) < len(network.faulty_parts):
        named = worst(part.health for part in network.faulty_parts)
        health = worst(["OK", *(part.health for part in rest)]) if worst([named, network.health]) == named else None
        network = replace(network, health=health or network.health, excused=named)
    return replace(network, faulty_parts=_advised(rest, spare_ports))


def _is_spare(part: Part, spare_ports: Sequence[str]) -> bool:
    port = part.port
    if port is None or (part.health == "Critical" and not port.is_down):  # Broken, and not just unplugged.
        return False
    names = [name.lower() for name in (part.name, *port.names)]
    if port.mac:
        names += [port.mac, port.mac.replace(":", "-")]
    return any(name == wanted or fnmatchcase(name, wanted) for wanted in map(plain_mac, spare_ports) for name in names)


def _advised(parts: Sequence[Part], spare_ports: Sequence[str]) -> tuple[Part, ...]:
    """The first unplugged port says how to declare them all, in a line that replaces the present one."""
    unplugged = {part: part.port.mac or part.name for part in parts if part.port and part.port.is_down}
    if not unplugged:
        return tuple(parts)
    # JSON quotes each, and YAML would take an address of digits alone for a number.
    line = f"nodes_spare_ports: {json.dumps(list(dict.fromkeys([*spare_ports, *unplugged.values()])))}"
    subject = "it is" if len(unplugged) == 1 else f"the {len(unplugged)} ports without a link are"
    first = next(iter(unplugged))
    return tuple(replace(part, advice=f"if {subject} spare, set {line}") if part is first else part for part in parts)
