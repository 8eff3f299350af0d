"""The shape of a server's facts. None stands for unknown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from .verdicts.health import COMPONENTS, HealthFinding
from .verdicts.security import SecurityFinding

ALL_SECTIONS = ("health", "security", "hardware")


@dataclass(frozen=True)
class Bmc:
    model: str | None = None
    generation: int | None = None
    firmware: str | None = None


@dataclass(frozen=True)
class Bios:
    version: str | None = None


@dataclass(frozen=True)
class Cpu:
    architecture: str | None = None
    sockets: int | None = None
    cores: int | None = None
    threads: int | None = None
    virtualization: bool | None = None
    iommu: bool | None = None


@dataclass(frozen=True)
class Memory:
    gib: int | None = None
    persistent_gib: int | None = None


@dataclass(frozen=True)
class Gpu:
    count: int | None = None
    models: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Storage:
    hdd: int | None = None
    ssd: int | None = None
    nvme: int | None = None
    raid_levels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Network:
    sriov: bool | None = None


@dataclass(frozen=True)
class Health:
    status: str = "Unknown"
    findings: tuple[HealthFinding, ...] = ()
    system: str | None = None
    components: Mapping[str, str | None] = field(default_factory=lambda: dict.fromkeys(COMPONENTS))


@dataclass(frozen=True)
class Security:
    status: str = "Unknown"
    findings: tuple[SecurityFinding, ...] = ()
    skipped: tuple[str, ...] = ()
    secure_boot: bool | None = None
    tpm: bool | None = None


@dataclass(frozen=True)
class Facts:
    vendor: str | None = None
    model: str | None = None
    serial: str | None = None
    uuid: str | None = None
    power_state: str | None = None
    bmc: Bmc = field(default_factory=Bmc)
    bios: Bios = field(default_factory=Bios)
    cpu: Cpu = field(default_factory=Cpu)
    memory: Memory = field(default_factory=Memory)
    gpu: Gpu = field(default_factory=Gpu)
    storage: Storage = field(default_factory=Storage)
    network: Network = field(default_factory=Network)
    health: Health = field(default_factory=Health)
    security: Security = field(default_factory=Security)

    def as_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_with_lists)


def unknown_facts() -> dict[str, Any]:
    """The facts of a server of which nothing is known."""
    return Facts().as_json()


def _with_lists(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields}
