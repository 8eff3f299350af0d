"""GPUs, faulty cards, and other devices that are known by their PCI class."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..facts import Gpu
from ..resources import Resource, count, is_present, label, link_path, path_key, related, sequence, text
from ..verdicts.health import FAULTS, SYSTEM, Component, Part
from .browser import Listing
from .graphics import AMD, NVIDIA, Chip, is_discrete, is_named_built_in, names_of
from .machine import Machine
from .parts import card_name, identity_of
from .status import combine, health_of

_STORAGE_CLASS, _NVME_SUBCLASS, _DISPLAY_CLASS, _ACCELERATOR_CLASS = 0x01, 0x08, 0x03, 0x12
_NETWORK_CLASS = 0x02
_DEVICE_CLASSES = {
    "MassStorageController": _STORAGE_CLASS,
    "NetworkController": _NETWORK_CLASS,
    "DisplayController": _DISPLAY_CLASS,
    "ProcessingAccelerators": _ACCELERATOR_CLASS,
}
_COMPONENTS: dict[int | None, str] = {
    _STORAGE_CLASS: "storage",
    _NETWORK_CLASS: "network",
    _DISPLAY_CLASS: "processors",
    _ACCELERATOR_CLASS: "processors",
}


def read_gpus(machine: Machine) -> Gpu:
    if machine.why_devices_incomplete:
        return Gpu()
    if related(machine.hpe, "PCIDevices") is not None:
        devices = _hpe_devices(machine)
        return _tally(machine, devices, [_is_gpu(_hpe_chip(device)) for device in devices])
    if machine.is_ilo:
        return Gpu()  # iLO 5 lists no GPU under Processors.
    systems = (machine.system, *machine.boards.members)
    processors = Listing.join(machine.browser.members(related(system, "Processors")) for system in systems)
    if machine.boards.problem or processors.problem:
        return Gpu()
    present = [item for item in _all_or_none(processors) if not is_named_built_in(names_of(item))]
    types = [text(processor, "ProcessorType") for processor in present]
    if "GPU" in types:
        return _tally(machine, present, [None if kind is None else kind == "GPU" for kind in types])
    devices = _pcie_devices(machine)
    return _tally(machine, devices, [_has_gpu_function(machine, device) for device in devices])


def count_nvme_devices(machine: Machine) -> int | None:
    classes = [(count(device, "ClassCode"), count(device, "SubclassCode")) for device in _hpe_devices(machine)]
    if not classes or any(None in pair for pair in classes if pair[0] in (None, _STORAGE_CLASS)):
        return None
    return classes.count((_STORAGE_CLASS, _NVME_SUBCLASS))


def device_faults(machine: Machine) -> dict[str, Component]:
    """The faulty PCIe devices, under the component that each belongs to, or else under the system."""
    # iLO's summary has weighed the warnings, which a card gets for an unplugged port.
    faults = ("Critical",) if machine.is_ilo else FAULTS
    devices = _every_pcie_device(machine)
    found = {SYSTEM: Component(problem=None if machine.is_ilo else devices.problem)}
    for device in filter(is_present, devices.members):
        if (health := health_of(device)) and health in faults:
            classes = map(_class_of, _functions_of(machine, device))
            name = next((_COMPONENTS[each] for each in classes if each in _COMPONENTS), SYSTEM)
            fault = Component(health, (Part(card_name(device), health, identity_of(device)),))
            found[name] = combine([found.get(name, Component()), fault])
    return found


def _every_pcie_device(machine: Machine) -> Listing:
    """A BMC may list a device under its chassis, under its system, or under both."""
    browser = machine.browser
    # A GPU baseboard has dozens of chassis, which are worth their requests only once it reports a fault.
    is_board_faulty = any(health_of(board) in FAULTS for board in machine.boards.members)
    chassis = Listing.join([machine.chassis(), machine.other_chassis() if is_board_faulty else Listing()])
    listed = Listing.join(browser.members(link).if_offered() for link in _collections_of(chassis))
    known = {path_key(link_path(device) or "") for device in listed.members}
    if all(path_key(link_path(link) or "") in known for link in sequence(machine.system, "PCIeDevices")):
        return listed
    return Listing.join([listed, _own_devices(machine).if_offered()])


def _collections_of(chassis: Listing) -> list[object]:
    return [link for item in chassis.members if isinstance(link := item.get("PCIeDevices"), dict)]


def _own_devices(machine: Machine) -> Listing:
    return machine.browser.each(machine.browser.expanded(machine.system, "PCIeDevices").get("PCIeDevices"))


def _tally(machine: Machine, devices: Sequence[Resource], verdicts: Sequence[bool | None]) -> Gpu:
    if not devices or None in verdicts:
        return Gpu()
    models = [_model_of(machine, device) for device, is_gpu in zip(devices, verdicts, strict=True) if is_gpu]
    return Gpu(len(models), None if None in models else tuple(sorted(set(filter(None, models)))))


def _model_of(machine: Machine, device: Resource) -> str | None:
    if "ProcessorType" not in device:
        return label(device, "Model") or label(device, "Name")
    if model := label(device, "Model"):
        return model
    # A Processor's own Name is only a number, such as "GPU 1".
    cards = machine.browser.each([related(device, "PCIeDevice")]).members
    return next((label(card, "Model") or label(card, "Name") for card in cards), None)


def _all_or_none(listing: Listing) -> list[Resource]:
    return [] if listing.problem else [device for device in listing.members if is_present(device)]


def _hpe_devices(machine: Machine) -> list[Resource]:
    link = related(machine.hpe, "PCIDevices")
    # An array is a link to the collection, or on some firmware a link to each device.
    found = Listing.join(_devices_at(machine, item) for item in (link if isinstance(link, list) else [link]))
    return _all_or_none(found)


def _devices_at(machine: Machine, link: object) -> Listing:
    collection = machine.browser.members(link)
    if collection.problem is None or collection.members:
        return collection
    single = machine.browser.each([link])
    return single if any("ClassCode" in device for device in single.members) else collection


def _pcie_devices(machine: Machine) -> list[Resource]:
    collections = _collections_of(machine.chassis())
    if machine.system.get("PCIeDevices") or not collections:
        return _all_or_none(_own_devices(machine))
    listings = map(machine.browser.members, collections)
    return _all_or_none(Listing.join([Listing(problem=machine.chassis().problem), *listings]))


def _functions_of(machine: Machine, device: Resource) -> list[Resource]:
    link = device.get("PCIeFunctions") or related(device, "PCIeFunctions")
    return _all_or_none(machine.browser.each(link) if isinstance(link, list) else machine.browser.members(link))


def _has_gpu_function(machine: Machine, device: Resource) -> bool | None:
    verdicts = [_is_gpu(_standard_chip(function, device)) for function in _functions_of(machine, device)]
    return True if True in verdicts else None if None in verdicts or not verdicts else False


def _hpe_chip(device: Resource) -> Chip:
    pci_class, vendor, number, bus = (count(device, key) for key in ("ClassCode", "VendorID", "DeviceID", "BusNumber"))
    return Chip(pci_class, vendor, number, names_of(device), bus)


def _standard_chip(function: Resource, device: Resource) -> Chip:
    vendor, number, bus = (_hexadecimal(function, key) for key in ("VendorId", "DeviceId", "BusNumber"))
    return Chip(_class_of(function), vendor, number, names_of(function, device), bus)


def _class_of(function: Resource) -> int | None:
    if name := text(function, "DeviceClass"):
        return _DEVICE_CLASSES.get(name, 0)
    code = _hexadecimal(function, "ClassCode")
    return code >> 16 if code is not None and code > 0xFF else code  # Some give the class alone.


def _hexadecimal(resource: Resource, key: str) -> int | None:
    digits = re.fullmatch(r"(?:0[xX])?([0-9a-fA-F]{1,6})", text(resource, key) or "")
    return int(digits[1], 16) if digits else None


def _is_gpu(chip: Chip) -> bool | None:
    if chip.pci_class == _DISPLAY_CLASS:
        return is_discrete(chip)
    if chip.pci_class == _ACCELERATOR_CLASS:  # As some GPUs call themselves.
        return None if chip.vendor is None else chip.vendor in (NVIDIA, AMD) or chip.is_intel_card
    return None if chip.pci_class is None else False
