"""What kind of drive or volume a resource describes, and whether two describe the same drive."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..resources import Resource, is_present, label, number, sequence, text
from .parts import bay_of, name_of, service_label

NO_RAID = "None"
WORN_OUT_PERCENT = 5

_NVME_WORDS = {"NVME", "PCIE"}
_NO_DISK_WORDS = {"USB", "SD", "EMMC"}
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
    """None for what is no disk: an empty bay, a USB stick, an SD card, or the gap that a vanished drive has left."""
    media, serial = label(resource, "MediaType"), label(resource, "SerialNumber")
    protocol = label(resource, "Protocol") or label(resource, "InterfaceType")
    words = _words(media, protocol)  # Some firmware says "SAS SSD" in both.
    capacity = number(resource, "CapacityBytes")
    is_gap = text(resource, "Status", "State") == "UnavailableOffline" and not (serial or capacity)
    if not is_present(resource) or is_removable(resource) or (not media and (is_gap or capacity == 0)):
        return None
    protocols = (
        [words] if protocol or words & {*_NVME_WORDS, "SAS", "SATA"} else list(map(_words, controller_protocols))
    )
    buses = {bool(each & _NVME_WORDS) for each in protocols} or {True, False}
    by_bus = {kind for is_nvme in buses for kind in (["nvme"] if is_nvme else ["hdd", "ssd"])}
    kinds = {"hdd"} if words & {"HDD", "SMR"} else by_bus - {"hdd"} if "SSD" in words else by_bus
    return Drive(frozenset(kinds), serial and serial.upper(), bay_of(resource))


def is_removable(resource: Resource) -> bool:
    """A USB stick, an SD card, or a slot for one."""
    media = label(resource, "MediaType")
    words = _words(media, label(resource, "Protocol") or label(resource, "InterfaceType"))
    return bool(words & _NO_DISK_WORDS) or (not media and {"SD", "CARD"} <= _words(text(resource, "Name")))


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
    bay = bay_of(resource)
    return f"drive in {bay}" if bay else f"drive {service_label(resource) or name_of(resource)}"


def forecast(resource: Resource) -> str | None:
    """Why a drive that still works should be replaced. A disabled one is in use for nothing."""
    if text(resource, "Status", "State") == "Disabled":
        return None
    if resource.get("FailurePredicted") is True:
        return "failure predicted"
    left, used = (
        number(resource, key) for key in ("PredictedMediaLifeLeftPercent", "SSDEnduranceUtilizationPercentage")
    )
    if left is None and used is not None:
        left = max(100 - used, 0)
    # Hard disks have no such life, and some firmware gives them 0.
    drive = parse_drive(resource)
    is_worn = left is not None and left <= WORN_OUT_PERCENT and drive and "hdd" not in drive.kinds
    return f"{left:g}% of its life left" if is_worn else None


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


def _words(*texts: str | None) -> set[str]:
    return set(re.findall(r"[A-Z]+", " ".join(filter(None, texts)).upper()))
