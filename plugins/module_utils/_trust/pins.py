"""The fingerprints that the trust playbook has recorded: their stored form, and how new sightings change them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from .._bmc.settings import parse_fingerprint
from .._common.errors import InvalidValueError

VERSION = 1
_HEADER = """\
# The SHA-256 fingerprints of the BMCs' certificates, as metalpool.k8s.trust recorded them. Each line pins one host.
# Review this file, and keep it under version control. Other comments in it are not kept.
"""

State = Literal["new", "known", "accepted", "changed"]


@dataclass(frozen=True)
class Pin:
    """The address is there for the reviewer. A pin follows its host, so a new address cannot shed it."""

    address: str
    fingerprint: str


def parse_pins(text: str) -> dict[str, Pin]:
    numbered = ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1))
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    _check_version(lines[0][1].split() if lines else [])
    pins: dict[str, Pin] = {}
    for number, line in lines[1:]:
        try:
            host, address, fingerprint = line.rsplit(maxsplit=2)
            pin = Pin(address, parse_fingerprint(fingerprint))
        except ValueError:
            raise InvalidValueError(
                f"line {number} must hold a host, an address and a SHA-256 fingerprint; correct or delete it"
            ) from None
        if pins.setdefault(host, pin) != pin:
            raise InvalidValueError(f"line {number} pins {host} a second time; delete one of the two")
    return pins


def _check_version(words: list[str]) -> None:
    if len(words) != 2 or words[0] != "version":
        raise InvalidValueError(f"it does not start with 'version {VERSION}'; restore it, or name another file")
    if words[1] != str(VERSION):
        raise InvalidValueError(f"it has version {words[1]}, and this release reads {VERSION}; upgrade metalpool.k8s")


def format_pins(pins: Mapping[str, Pin]) -> str:
    """Sorted and unaligned, so that a change to one host is one line of a diff."""
    lines = [f"{host} {pin.address} {pin.fingerprint}\n" for host, pin in sorted(pins.items())]
    return "".join([_HEADER, f"version {VERSION}\n", *lines])


def merge_pins(
    recorded: Mapping[str, Pin], seen: Mapping[str, Pin], accepted: Collection[str]
) -> tuple[dict[str, Pin], dict[str, State]]:
    """The pins to keep, and what became of each sighting. A host that was not seen keeps its pin."""

    def state(host: str) -> State:
        if host not in recorded:
            return "new"
        if recorded[host].fingerprint == seen[host].fingerprint:
            return "known"
        return "accepted" if host in accepted else "changed"

    states = {host: state(host) for host in seen}
    return {**recorded, **{host: pin for host, pin in seen.items() if states[host] != "changed"}}, states


def pinned_host(pins: Mapping[str, Pin], name: str | None, address: str | None) -> str | None:
    """The host whose pin holds for a module's server: the one of its name, or else the one at its address."""
    if name in pins:
        return name
    found = {pin.fingerprint: host for host, pin in pins.items() if pin.address == address}
    if len(found) > 1:  # Behind two jump hosts.
        hosts = " and ".join(found.values())
        raise InvalidValueError(f"{hosts} are both recorded at {address}; give the one that you mean as its name")
    return next(iter(found.values()), None)
