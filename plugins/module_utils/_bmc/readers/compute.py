"""Processors and memory."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..facts import Cpu, Memory
from ..resources import Resource, count, is_present, mapping, number, related, text, total
from .machine import Machine

_ARCHITECTURES = {
    "amd64": re.compile(r"x86|xeon|epyc|opteron|\bintel\b|\bamd\b", re.IGNORECASE),
    "arm64": re.compile(r"\barm(-a64|v[89]|\b(?!-a32))|aarch64|ampere|neoverse|\bgrace\b", re.IGNORECASE),
}
_ARCHITECTURE_KEYS = ("InstructionSet", "ProcessorArchitecture", "Model", "Version", "ProcessorFamily")
_PERSISTENT_TYPES = ("NVDIMM_N", "NVDIMM_F", "NVDIMM_P", "IntelOptane")


def read_cpu(machine: Machine) -> Cpu:
    summary = mapping(machine.system, "ProcessorSummary")
    listing = machine.collection("Processors")
    present = [processor for processor in listing.members if is_present(processor)]
    types = [text(item, "ProcessorType") or ("CPU" if count(item, "TotalCores") else None) for item in present]
    cpus = [processor for processor, kind in zip(present, types, strict=True) if kind == "CPU"]
    architecture = architecture_of([*cpus, summary])
    if listing.problem or None in types:
        return Cpu(architecture)
    if not cpus:
        sockets, cores, threads = (
            count(summary, key) or None for key in ("Count", "CoreCount", "LogicalProcessorCount")
        )
        return Cpu(architecture, sockets, cores, threads)
    cores, threads = (total([count(cpu, key) for cpu in cpus]) for key in ("TotalCores", "TotalThreads"))
    return Cpu(architecture, len(cpus), cores, threads)


def architecture_of(processors: Iterable[Resource]) -> str | None:
    hints = (text(processor, key) or "" for processor in processors for key in _ARCHITECTURE_KEYS)
    return next((name for hint in hints for name, pattern in _ARCHITECTURES.items() if pattern.search(hint)), None)


def read_memory(machine: Machine) -> Memory:
    summary = mapping(machine.system, "MemorySummary")
    gib = number(summary, "TotalSystemMemoryGiB") or number(machine.system, "Memory", "TotalSystemMemoryGB")
    persistent = number(summary, "TotalSystemPersistentMemoryGiB")
    # A fraction is a sign of firmware that has mixed up GB and GiB.
    is_doubtful = not gib or gib != int(gib)
    if (is_doubtful or persistent is None) and not machine.is_ilo4 and related(machine.system, "Memory") is not None:
        volatile_sum, persistent_sum = _sum_modules(machine)
        gib = (volatile_sum or gib) if is_doubtful else gib
        persistent = persistent_sum if persistent is None else persistent
    return Memory(round(gib or 0) or None, None if persistent is None else round(persistent))


def _sum_modules(machine: Machine) -> tuple[float | None, float | None]:
    """GiB of volatile and of persistent memory."""
    listing = machine.collection("Memory")
    modules = [module for module in listing.members if is_present(module) and count(module, "CapacityMiB") != 0]
    types = [text(module, "MemoryType") or _type_of_device(module) for module in modules]
    if listing.problem or not modules or None in types:
        return None, None

    def gib(*, persistent: bool) -> float | None:
        chosen = [item for item, kind in zip(modules, types, strict=True) if (kind in _PERSISTENT_TYPES) is persistent]
        mib = total([count(module, "CapacityMiB") for module in chosen]) if chosen else 0
        return None if mib is None else mib / 1024

    return gib(persistent=False), gib(persistent=True)


def _type_of_device(module: Resource) -> str | None:
    return "DRAM" if "DDR" in (text(module, "MemoryDeviceType") or "") else None
