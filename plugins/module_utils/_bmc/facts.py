"""A server's facts. What a `match` may ask, and the documentation of `bmc_facts`, are drawn from here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from .verdicts.health import COMPONENTS, SEVERITIES, HealthFinding
from .verdicts.security import SecurityFinding

ALL_SECTIONS = ("health", "security", "hardware")
_VERDICTS = ("OK", "Degraded", "Unknown")


class Fact(NamedTuple):
    """`kind` is its type, or that of its items."""

    description: str
    unknown: Any
    choices: tuple[str, ...]
    kind: type
    is_list: bool


def fact(description: str, unknown: object = None, choices: tuple[str, ...] = ()) -> Any:
    return field(default_factory=lambda: unknown, metadata={Fact: (description, unknown, choices)})


def facts_in(group: type) -> dict[str, Fact]:
    found = {}
    for each, hint in zip(fields(group), get_type_hints(group).values(), strict=True):
        known = get_args(hint)[0] if isinstance(hint, UnionType) else hint
        description, unknown, choices = each.metadata[Fact]
        found[each.name] = Fact(description, unknown, choices, (*get_args(known), known)[0], get_origin(known) is tuple)
    return found


@dataclass(frozen=True)
class Bmc:
    model: str | None = fact("Its model, such as V(iLO 5).")
    generation: int | None = fact("An iLO's generation.")
    firmware: str | None = fact("Its firmware's version.")


@dataclass(frozen=True)
class Bios:
    version: str | None = fact("Its version.")


@dataclass(frozen=True)
class Cpu:
    architecture: str | None = fact("As Kubernetes spells it, such as V(amd64).")
    sockets: int | None = fact("How many there are.")
    cores: int | None = fact("The installed cores of all of them.")
    enabled_cores: int | None = fact("Those of the cores that the BIOS leaves on, where the BMC says.")
    threads: int | None = fact("The threads of all of them.")
    virtualization: bool | None = fact("The BIOS switch, for which V(Auto) gives V(null).")
    iommu: bool | None = fact("The BIOS switch, for which V(Auto) gives V(null).")


@dataclass(frozen=True)
class Memory:
    gib: int | None = fact("Volatile memory.")
    persistent_gib: int | None = fact("Persistent memory.")


@dataclass(frozen=True)
class Gpu:
    count: int | None = fact("How many there are. V(null) if an Intel chip could be integrated graphics too.")
    models: tuple[str, ...] | None = fact("Their distinct models. V(null) for such an Intel chip too.")


@dataclass(frozen=True)
class Storage:
    hdd: int | None = fact("The number of hard disks.")
    ssd: int | None = fact("The number of SSDs, without NVMe drives.")
    nvme: int | None = fact("The number of NVMe drives.")
    raid_levels: tuple[str, ...] | None = fact("Those in use. V(null) for a type such as V(StripedWithParity).")


@dataclass(frozen=True)
class Network:
    sriov: bool | None = fact("Whether the BIOS enables SR-IOV.")


@dataclass(frozen=True)
class Health:
    status: str = fact("The verdict.", "Unknown", _VERDICTS)
    findings: tuple[HealthFinding, ...] = fact(
        "What is at fault, with the place and the numbers of each part, and what could not be read.", ()
    )
    system: str | None = fact("The BMC's own verdict on the host system.", None, SEVERITIES)
    components: Mapping[str, str | None] = fact(
        "Each component's health: V(OK), V(Warning), V(Critical) or V(null).", dict.fromkeys(COMPONENTS), SEVERITIES
    )


@dataclass(frozen=True)
class Security:
    status: str = fact("The verdict.", "Unknown", _VERDICTS)
    findings: tuple[SecurityFinding, ...] = fact("The settings that differ from the baseline, or are unknown.", ())
    skipped: tuple[str, ...] = fact("The baseline's settings that do not apply to this server.", ())
    secure_boot: bool | None = fact("Whether Secure Boot is in force, which in SetupMode it is not.")
    tpm: bool | None = fact("Whether a TPM is present and enabled.")


@dataclass(frozen=True)
class Facts:
    vendor: str | None = fact("The server's maker.")
    model: str | None = fact("The server's model.")
    serial: str | None = fact("The serial number.")
    uuid: str | None = fact("The system UUID, in lower case.")
    power_state: str | None = fact("The power state, such as V(On).")
    bmc: Bmc = fact("The BMC itself.", Bmc())
    bios: Bios = fact("The BIOS.", Bios())
    cpu: Cpu = fact("The processors.", Cpu())
    memory: Memory = fact("The memory.", Memory())
    gpu: Gpu = fact("The GPUs, a baseboard's too, but not the BMC's video chip or integrated graphics.", Gpu())
    storage: Storage = fact("The drives. Their facts are V(null) if the BMC sees no controller.", Storage())
    network: Network = fact("The network.", Network())
    health: Health = fact("The verdict on the server's parts.", Health())
    security: Security = fact("The verdict on the BIOS settings.", Security())

    def as_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_with_lists)


def _with_lists(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in pairs}
