"""What a System says of itself in one reply, reduced to what shows that the server is worth reading again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ..._common.documents import dig
from ..resources import Resource
from .parts import hpe_of

_OF_THE_BOOT = ("PowerState", "Power", "UUID", "SerialNumber", "BiosVersion")


class Summary(NamedTuple):
    """Both are hashes. After another `boot`, the BIOS settings and the parts may be others too."""

    boot: int
    health: int


def summary_of(system: Resource) -> Summary:
    hpe = hpe_of(system)
    boot = [*map(system.get, _OF_THE_BOOT), dig(system, "BootProgress", "LastState"), hpe.get("PostState")]
    boot += sorted(_values(hpe.get("DeviceDiscoveryComplete"), lambda key: True))
    health = [*_values(system, _is_health), *_values(hpe.get("AggregateHealthStatus"), lambda key: True)]
    return Summary(hash(repr(boot)), hash(frozenset(health)))


def _is_health(key: str) -> bool:
    """The last two are Dell's."""
    return key in ("Health", "HealthRollup", "State") or key.endswith(("RollupStatus", "PrimaryStatus"))


def _values(node: object, wanted: Callable[[str], bool], path: str = "") -> Iterator[tuple[str, str]]:
    for key, value in node.items() if isinstance(node, Mapping) else ():
        if isinstance(value, dict):
            yield from _values(value, wanted, f"{path}/{key}")
        elif wanted(key):
            yield f"{path}/{key}", str(value)
