"""What a part is called, where it sits, and what to order in its place."""

from __future__ import annotations

import re

from ..resources import Resource, count, label, mapping, sequence, text
from ..verdicts.health import Identity

_NAME_KEYS = ("DeviceLocator", "Socket", "FanName", "Name", "ProductName", "Id", "MemberId")


def name_of(part: Resource) -> str:
    return next(filter(None, (text(part, key) for key in _NAME_KEYS)), "an unnamed part")


def hpe_of(resource: Resource) -> Resource:
    return mapping(resource, "Oem", "Hpe") or mapping(resource, "Oem", "Hp")


def identity_of(part: Resource) -> Identity:
    return Identity(
        location=location_of(part),
        model=label(part, "Model"),
        # On a DIMM, HPE's own number is the one that it sells, and the other is the chip maker's.
        part_number=label(hpe_of(part), "PartNumber") or label(part, "PartNumber") or label(part, "SKU"),
        spare_part_number=label(part, "SparePartNumber"),
        serial=label(part, "SerialNumber"),
    )


def location_of(part: Resource) -> str | None:
    place = _place_of(part)
    kind, ordinal = label(place, "LocationType"), count(place, "LocationOrdinalValue")
    return (
        bay_of(part)
        or service_label(part)
        or next(filter(None, (label(part, key) for key in ("DeviceLocator", "Socket", "Location"))), None)
        or (f"{kind.lower()} {ordinal}" if kind and ordinal is not None else None)
    )


def service_label(part: Resource) -> str | None:
    return label(_place_of(part), "ServiceLabel")


def bay_of(part: Resource) -> str | None:
    """As HPE prints it on the server: a drive's box and bay, or a power supply's bay."""
    if (bay := count(hpe_of(part), "BayNumber")) is not None:
        return f"bay {bay}"
    place = re.search(r"Box[= ](\d+)\W+Bay[= ](\d+)", service_label(part) or "")
    place = place or re.fullmatch(r"\w+:(\d+):(\d+)", text(part, "Location") or "")  # Port:Box:Bay
    return f"box {place[1]} bay {place[2]}" if place else None


def card_name(card: Resource) -> str:
    """Firmware often gives every card the same Name, so its model tells more, and its slot or Id tells it apart."""
    what = label(card, "Model") or name_of(card)
    if what == label(card, "PartNumber"):
        what = name_of(card)
    if location := location_of(card):
        return f"{what} in {location}"
    return what if (own := text(card, "Id")) in (None, what) else f"{what} with Id {own}"


def _place_of(part: Resource) -> Resource:
    """A network card has its place on its controller, and a PCIe device on its slot."""
    holders = (part, mapping(part, "Slot"), *sequence(part, "Controllers")[:1])
    places = (mapping(holder, key, "PartLocation") for holder in holders for key in ("PhysicalLocation", "Location"))
    return next(filter(None, places), {})
