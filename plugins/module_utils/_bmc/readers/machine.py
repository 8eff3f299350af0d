"""Finds the server among the Systems of a BMC."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar, cast

from ..._common.documents import dig
from ..errors import BmcError, ResourceError, setting
from ..resources import Resource, link_path, mapping, path_key, related, text
from .browser import Browser, Listing
from .parts import hpe_of

# iLO 5 and later stay in InPostDiscoveryComplete while the operating system runs.
_POST_STATES = ("Reset", "InPost", "InPostDiscoveryStart", "PowerOff")
# A running server may stay at any other stage, even None.
_EARLY_BOOT = (
    "PrimaryProcessorInitializationStarted",
    "BusInitializationStarted",
    "MemoryInitializationStarted",
    "SecondaryProcessorInitializationStarted",
    "PCIResourceConfigStarted",
)
# vAuxDeviceDiscoveryComplete covers only what iLO sees of a server that is off.
_DISCOVERED = ("Complete", "vMainDeviceDiscoveryComplete")
_Found = TypeVar("_Found")


class Readable(Protocol):
    @property
    def root(self) -> Resource: ...

    def fetch(self, path: str) -> Resource: ...

    def embedded_health(self) -> Resource: ...


@dataclass(frozen=True)
class Machine:
    """`boards` are further Systems that belong to this one, such as a GPU baseboard. `spare_ports` are the user's."""

    browser: Browser
    root: Resource
    system: Resource
    boards: Listing
    is_only_host: bool
    spare_ports: tuple[str, ...] = ()
    is_root_fresh: bool = False  # A kept session's is as old as its login.
    _found: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, read: Callable[[Machine], _Found]) -> _Found:
        """For what several facts are drawn from. They share the result, so leave it unchanged."""
        if read not in self._found:
            self._found[read] = read(self)
        return cast("_Found", self._found[read])

    @property
    def is_ilo4(self) -> bool:
        return any(dig(resource, "Oem", "Hp") is not None for resource in (self.root, self.system))

    @property
    def is_ilo(self) -> bool:
        return self.is_ilo4 or any(dig(resource, "Oem", "Hpe") is not None for resource in (self.root, self.system))

    @property
    def is_dell(self) -> bool:
        return any(dig(resource, "Oem", "Dell") is not None for resource in (self.root, self.system))

    @property
    def hpe(self) -> Resource:
        return hpe_of(self.system)

    @property
    def power_state(self) -> str | None:
        return text(self.system, "PowerState") or text(self.system, "Power")

    @property
    def why_idle(self) -> str | None:
        """Set while the BMC's view of devices and health is empty or stale."""
        if self.power_state == "Off" or (self.power_state is None and self._state == "Disabled"):
            return "the server is powered off"
        is_early = text(self.system, "BootProgress", "LastState") in _EARLY_BOOT
        if is_early or self.power_state in ("PoweringOn", "PoweringOff") or text(self.hpe, "PostState") in _POST_STATES:
            return "the server is starting or stopping"
        return None

    @property
    def why_devices_incomplete(self) -> str | None:
        """Set while iLO's lists of devices may lack some. Early iLO 4 firmware uses the second name."""
        return self._unfinished("DeviceDiscovery") or self._unfinished("vMainDeviceDiscovery")

    @property
    def why_storage_incomplete(self) -> str | None:
        return self.why_devices_incomplete or self._unfinished("SmartArrayDiscovery")

    def _unfinished(self, discovery: str) -> str | None:
        """A discovery that is missing is one that this firmware lacks, but null means "temporarily unavailable"."""
        states = mapping(self.hpe, "DeviceDiscoveryComplete")
        state = text(states, discovery)
        if discovery not in states or state in _DISCOVERED:
            return None
        return f"iLO has not finished discovering devices ({discovery} is {state or 'not available'})"

    @property
    def _state(self) -> str | None:
        return text(self.system, "Status", "State")

    def collection(self, name: str) -> Listing:
        return self.browser.members(related(self.system, name))

    def chassis(self) -> Listing:
        return self.browser.each(related(self.system, "Chassis"))

    def other_chassis(self) -> Listing:
        """Some BMCs keep parts on a chassis that the System doesn't link to. Beside other hosts, it may be theirs."""
        every = self.browser.members(related(self.root, "Chassis")) if self.is_only_host else Listing()
        linked = {path_key(link_path(each) or "") for each in self.chassis().members}
        return replace(every, members=tuple(x for x in every.members if path_key(link_path(x) or "") not in linked))


def find_machine(source: Readable, wanted: str | None) -> Machine:
    root = source.root
    # Early iLO 5 firmware expands without saying so.
    advertised = dig(root, "ProtocolFeaturesSupported", "ExpandQuery", "NoLinks") is True
    browser = Browser(source.fetch, can_expand=advertised or "Hpe" in mapping(root, "Oem"))
    entries = list(browser.entries(related(root, "Systems")))
    systems = browser.each(entries)
    hosts = [system for system in systems.members if _is_host(system)]
    if wanted is not None:
        system = browser.get(_named(entries, wanted))
    elif len(hosts) == 1 or len(entries) == 1:
        system = hosts[0] if hosts else browser.get(entries[0])
    elif not entries or (systems.problem and not hosts):
        raise ResourceError("its list of Systems", f"cannot be read: {systems.problem}" if entries else "is empty")
    else:
        raise _choose(entries, "This BMC has several Systems, and it is not clear which is the host")
    # Beside several hosts, nothing says whose a board is.
    others = [other for other in systems.members if other is not system and not _is_host(other)]
    is_only_host = hosts == [system] or len(entries) == 1
    if others and not is_only_host:
        return Machine(browser, root, system, Listing(problem="several Systems share this BMC"), is_only_host)
    return Machine(browser, root, system, Listing(tuple(others), systems.problem), is_only_host)


def _is_host(system: Resource) -> bool:
    return related(system, "Bios") is not None and text(system, "SystemType") not in ("DPU", "Virtual", "OS")


def _name_of(entry: object) -> str:
    return text((link_path(entry) or "").rstrip("/").rpartition("/")[2]) or text(entry, "Id") or "?"


def _named(entries: list[object], wanted: str) -> object:
    for entry in entries:
        if path_key(wanted) in (_name_of(entry).lower(), path_key(link_path(entry) or "")):
            return entry
    raise _choose(entries, f"This BMC has no System {wanted}")


def _choose(entries: list[object], cause: str) -> BmcError:
    return BmcError("system", f"{cause}. Set {setting('system')} to one of: {', '.join(map(_name_of, entries[:32]))}.")
