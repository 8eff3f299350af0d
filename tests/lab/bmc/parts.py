"""Breaks a part of a server, in every place where its BMC would show it."""

import pickle
from typing import NamedTuple

from .trees import of_kind, system_of


class Part(NamedTuple):
    aggregate: str
    glance: str
    kinds: tuple[str, ...] = ()
    array: tuple[str, ...] = ()
    ribcl: tuple[str, ...] = ()


PARTS = {
    "bios": Part("BiosOrHardwareHealth", "BIOS_HARDWARE"),
    "battery": Part("SmartStorageBattery", "BATTERY"),
    "fan": Part("Fans", "FANS", array=("Thermal", "Fans"), ribcl=("FANS", "FAN")),
    "temperature": Part(
        "Temperatures", "TEMPERATURE", array=("Thermal", "Temperatures"), ribcl=("TEMPERATURE", "TEMP")
    ),
    "supply": Part(
        "PowerSupplies", "POWER_SUPPLIES", array=("Power", "PowerSupplies"), ribcl=("POWER_SUPPLIES", "SUPPLY")
    ),
    "cpu": Part("Processors", "PROCESSOR", ("Processor",), ribcl=("PROCESSORS", "PROCESSOR")),
    "dimm": Part("Memory", "MEMORY", ("Memory",), ribcl=("MEMORY", "MEMORY_DETAILS", "CPU_1")),
    "port": Part("Network", "NETWORK", ("EthernetInterface",), ribcl=("NIC_INFORMATION", "NIC")),
    "disk": Part(
        "Storage", "STORAGE", ("Drive", "HpeSmartStorageDiskDrive"), ribcl=("STORAGE", "CONTROLLER", "PHYSICAL_DRIVE")
    ),
}


def with_failures(tree, failures):
    """A copy of `tree` in which the first part of each kind in `failures` has the health given for it."""
    tree = pickle.loads(pickle.dumps(tree))  # Each request needs a copy, and deepcopy is slow.
    for name, health in failures.items():
        (_fail_ribcl if "/ribcl" in tree else _fail_redfish)(tree, PARTS[name], health)
    return tree


def _fail_redfish(tree, part, health):
    system = system_of(tree)
    broken = [system]
    for kind in part.kinds:
        broken += [resource for resource in of_kind(tree, kind) if _is_present(resource)][:1]
    if part.array:
        kind, key = part.array
        broken += [item for holder in of_kind(tree, kind) for item in holder.get(key, [])][:1]
    for resource in broken:
        resource.setdefault("Status", {})["Health"] = health
    aggregates = system.get("Oem", {}).get("Hpe", {}).get("AggregateHealthStatus")
    if aggregates:
        aggregates[part.aggregate] = {"Status": {"Health": health}}


def _is_present(resource):
    return resource.get("Status", {}).get("State") != "Absent"


def _fail_ribcl(tree, part, health):
    system_of(tree)["Status"]["Health"] = health
    word = "Failed" if health == "Critical" else "Degraded"
    node = tree["/ribcl"]["GET_EMBEDDED_HEALTH_DATA"]
    node["HEALTH_AT_A_GLANCE"][part.glance] = {"STATUS": word}
    for name in part.ribcl:
        node = node[name]
    if part.ribcl and node:
        node[0]["STATUS"] = {"VALUE": word}
