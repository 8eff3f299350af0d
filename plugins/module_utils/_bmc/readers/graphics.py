"""Tells a GPU from the graphics that are built into a CPU or a BMC."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..resources import Resource, text

NVIDIA, AMD, INTEL = 0x10DE, 0x1002, 0x8086

_CONSOLE_VENDORS = (0x102B, 0x1A03, 0x19E5, 0x18CA, 0x126F)  # Matrox, ASPEED, Huawei, XGI and Silicon Motion.
_BUILT_IN_NAMES = re.compile(
    r"matrox|aspeed|embedded video|\bES1000\b|\b(integrated|onboard) (graphics|video|vga)"
    r"|\b(U?HD|Iris( Pro| Plus| Xe)?|Arc|Intel|Radeon( Vega \d{1,2}| \d{3}M)?) Graphics\b",
    re.IGNORECASE,
)
_INTEL_CARD_NAMES = re.compile(r"data cent(er|re) gpu|server gpu|\b(flex|max) \d{3}|ponte vecchio", re.IGNORECASE)
_INTEL_CARDS = (
    range(0x0B69, 0x0B6F),  # Max
    range(0x0BD0, 0x0BDC),  # Max
    range(0x4905, 0x490A),  # DG1 and SG1
    range(0x5690, 0x56C3),  # Arc A and Flex
    range(0xE200, 0xE230),  # Arc B
)
# From Carrizo to Granite Ridge, whose graphics are also in EPYC 4004 and 4005.
_AMD_APUS = (0x9874, 0x15DD, 0x15D8, 0x1636, 0x1638, 0x164C, 0x15E7, 0x1681, 0x164E, 0x15BF, 0x15C8, 0x13C0)


@dataclass(frozen=True)
class Chip:
    """A PCI function. `names` is all that the BMC calls it."""

    pci_class: int | None
    vendor: int | None
    device: int | None
    names: str
    bus: int | None = None

    @property
    def is_intel_card(self) -> bool:
        is_listed = self.device is not None and any(self.device in family for family in _INTEL_CARDS)
        return self.vendor == INTEL and (is_listed or _INTEL_CARD_NAMES.search(self.names) is not None)


def names_of(*resources: Resource) -> str:
    keys = ("Name", "Model", "Manufacturer", "Description")
    words = "; ".join(filter(None, (text(resource, key) for resource in resources for key in keys)))
    return re.sub(r"\((R|TM)\)|[®™]", "", words, flags=re.IGNORECASE)


def is_named_built_in(names: str) -> bool:
    return _BUILT_IN_NAMES.search(names) is not None and _INTEL_CARD_NAMES.search(names) is None


def is_discrete(display: Chip) -> bool | None:
    """None where the BMC says too little to tell."""
    if display.is_intel_card or display.vendor == NVIDIA:
        return True
    if is_named_built_in(display.names) or display.vendor in _CONSOLE_VENDORS:
        return False
    if display.vendor == INTEL:
        return None if display.bus is None else display.bus != 0  # A card is behind a bridge, so never on bus 0.
    return None if display.vendor is None else not (display.vendor == AMD and display.device in _AMD_APUS)
