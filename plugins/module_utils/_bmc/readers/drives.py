"""What kind of drive or volume a resource describes, and whether two describe the same drive."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..resources import Resource, is_present, label, number, sequence, text
from .status import name_of

NO_RAID = "None"

_NVME_PROTOCOLS = ("NVME", "PCIE")
# The other types are ambiguous: parity may be single or double, and NonRedundant is also a plain or a spanned disk.
_VOLUME_TYPES = {"RawDevice": NO_RAID, "Mirrored": "RAID1", "SpannedMirrors": "RAID10"}


@dataclass(frozen=True)
class Drive:
    """`kinds` is what it may be: one kind if the BMC says enough."""

    kinds: frozenset[str]
    serial: str | None = None
    bay: str | None = None

    def is_same(self, other: Drive) -> bool:
        if self.serial and other.serial:
            return self.serial == other.serial
        return self.bay is not None and self.bay == other.bay


def parse_drive(resource: Resource, controller_protocols: Collection[str] = ()) -> Drive | None:
    """None for what is no disk: an empty bay, a USB stick, or the gap that a vanished drive has left."""
    media, serial = text(resource, "MediaType"), label(resource, "SerialNumber")
    protocol = label(resource, "Protocol") or label(resource, "InterfaceType")
    is_gap = text(resource, "Status", "State") == "UnavailableOffline" and not (
        media or serial or number(resource, "CapacityBytes")
    )
    if not is_present(resource) or is_gap or protocol == "USB":
        return None
    protocols = [protocol] if protocol else controller_protocols
    buses = {name.upper() in _NVME_PROTOCOLS for name in protocols} or {True, False}
    by_bus = {kind for is_nvme in buses for kind in (["nvme"] if is_nvme else ["hdd", "ssd"])}
    kinds = {"hdd"} if media in ("HDD", "SMR") else by_bus - {"hdd"} if media == "SSD" else by_bus
    return Drive(frozenset(kinds), serial and serial.upper(), _bay_of(resource))


def merge_drives(known: Sequence[Drive], more: Sequence[Drive]) -> list[Drive]:
    """Adds a second view of the drives, in which some of the known ones may appear again."""
    merged, unmatched = list(known), list(range(len(known)))
    for drive in more:
        twin = next((index for index in unmatched if known[index].is_same(drive)), None)
        if twin is None:
            merged.append(drive)
        else:
            unmatched.remove(twin)
            merged[twin] = min(known[twin], drive, key=lambda view: len(view.kinds))
    return merged


def count_drives(drives: Sequence[Drive], kind: str) -> int | None:
    candidates = [drive for drive in drives if kind in drive.kinds]
    return len(candidates) if all(len(drive.kinds) == 1 for drive in candidates) else None


def drive_name(resource: Resource) -> str:
    bay = _bay_of(resource)
    return f"drive in {bay}" if bay else f"drive {_service_label(resource) or name_of(resource)}"


def raid_level(volume: Resource) -> str | None:
    """Redfish's name for the level, `NO_RAID` for a plain disk, and None if the volume doesn't say."""
    level = text(volume, "RAIDType")
    if level is None and (smart_array := text(volume, "Raid")):
        level = "RAID" + smart_array.replace("+", "").replace(" ", "").replace("ADM", "Triple")
    level = level or _level_of_type(volume)
    return level if level and re.fullmatch(rf"{NO_RAID}|RAID\d+[A-Za-z]*", level) else None


def _level_of_type(volume: Resource) -> str | None:
    level = _VOLUME_TYPES.get(text(volume, "VolumeType") or "")
    # A mirror on more than two drives may be RAID1E, RAID1Triple or RAID10.
    return None if level == "RAID1" and len(sequence(volume, "Links", "Drives")) > 2 else level


def _service_label(resource: Resource) -> str | None:
    return text(resource, "PhysicalLocation", "PartLocation", "ServiceLabel")


def _bay_of(resource: Resource) -> str | None:
    place = re.search(r"Box[= ](\d+)\W+Bay[= ](\d+)", _service_label(resource) or "")
    place = place or re.fullmatch(r"\w+:(\d+):(\d+)", text(resource, "Location") or "")  # Port:Box:Bay
    return f"box {place[1]} bay {place[2]}" if place else None
