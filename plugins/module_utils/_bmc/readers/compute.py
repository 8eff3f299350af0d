"""Processors and memory."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..facts import Cpu, Memory
from ..resources import Resource, count, is_present, mapping, number, text, total
from .machine import Machine
from .parts import hpe_of

_ARCHITECTURES = {
    "amd64": re.compile(r"x86|xeon|epyc|opteron|\bintel\b|\bamd\b", re.IGNORECASE),
    "arm64": re.compile(r"\barm(-a64|v[89]|\b(?!-a32))|aarch64|ampere|neoverse|\bgrace\b", re.IGNORECASE),
}
_ARCHITECTURE_KEYS = ("InstructionSet", "ProcessorArchitecture", "Model", "Version", "ProcessorFamily")
_PERSISTENT_TYPES = ("NVDIMM_N", "NVDIMM_F", "NVDIMM_P", "IntelOptane")
# Firmware converts a module's size as if its megabytes or gigabytes were decimal: 16 GiB is 15625, 15258 or 16000 MiB.
_MISCONVERSIONS = (1024**2 / 1000**2, 1024**3 / 1000**3, 1024 / 1000)
_MODULE_SIZES = [base * 2**power for base in (1024, 3072) for power in range(11)]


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
        return Cpu(architecture, sockets, cores, threads=threads)
    cores, threads = (total([count(cpu, key) for cpu in cpus]) for key in ("TotalCores", "TotalThreads"))
    enabled = total([count(cpu, "TotalEnabledCores") or count(hpe_of(cpu), "CoresEnabled") for cpu in cpus])
    return Cpu(architecture, len(cpus), cores, enabled, threads)


def architecture_of(processors: Iterable[Resource]) -> str | None:
    hints = (text(processor, key) or "" for processor in processors for key in _ARCHITECTURE_KEYS)
    return next((name for hint in hints for name, pattern in _ARCHITECTURES.items() if pattern.search(hint)), None)


def read_memory(machine: Machine) -> Memory:
    summary = mapping(machine.system, "MemorySummary")
    gib = number(summary, "TotalSystemMemoryGiB") or number(machine.system, "Memory", "TotalSystemMemoryGB")
    persistent = number(summary, "TotalSystemPersistentMemoryGiB")
    # iLO's total is right, so its modules are not worth a request unless it looks odd.
    is_settled = machine.is_ilo and gib and gib % min(gib, 32) == 0 and gib == int(gib) and persistent is not None
    if not is_settled and not machine.is_ilo4:
        volatile_sizes, persistent_sizes = _module_sizes(machine)
        if volatile_sizes and _is_doubtful(gib, volatile_sizes):
            gib = sum(map(_true_size, volatile_sizes)) / 1024
        if persistent is None and persistent_sizes is not None:
            persistent = sum(persistent_sizes) / 1024
    return Memory(round(gib or 0) or None, None if persistent is None else round(persistent))


def _is_doubtful(gib: float | None, sizes: list[int]) -> bool:
    """A fraction is a sign of mixed-up units. A whole total that is not the modules' sum may be mirrored memory."""
    return not gib or gib != int(gib) or abs(gib - sum(sizes) / 1024) < 1


def _true_size(mib: int) -> int:
    meant = (size for size in _MODULE_SIZES for factor in _MISCONVERSIONS if abs(size / factor - mib) <= 1)
    return next(meant, mib)


def _module_sizes(machine: Machine) -> tuple[list[int] | None, list[int] | None]:
    """MiB of each volatile and of each persistent module."""
    listing = machine.collection("Memory")
    modules = [module for module in listing.members if is_present(module) and count(module, "CapacityMiB") != 0]
    types = [text(module, "MemoryType") or _type_of_device(module) for module in modules]
    if listing.problem or not modules or None in types:
        return None, None

    def sizes(*, persistent: bool) -> list[int] | None:
        chosen = [item for item, kind in zip(modules, types, strict=True) if (kind in _PERSISTENT_TYPES) is persistent]
        known = [mib for module in chosen if (mib := count(module, "CapacityMiB"))]
        return known if len(known) == len(chosen) else None

    return sizes(persistent=False), sizes(persistent=True)


def _type_of_device(module: Resource) -> str | None:
    return "DRAM" if "DDR" in (text(module, "MemoryDeviceType") or "") else None
