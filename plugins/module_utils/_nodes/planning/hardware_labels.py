"""The labels under hardware.metalpool/."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from ..._common.documents import dig
from ..._common.syntax import slug
from ..._model.node import Json

PREFIX = "hardware.metalpool/"
# These are "false" where absent, so that a selector can ask for that. Rarer levels appear only where they are used.
_COMMON_RAID_LEVELS = ("RAID0", "RAID1", "RAID5", "RAID6", "RAID10", "RAID50", "RAID60")


def _presence(fact: object) -> str:
    return "true" if fact else "false"


def _whole(fact: float) -> str:
    return str(round(fact))


def _gpu_model(models: list[str]) -> str:
    return slug(models[0]) if len(set(models)) == 1 else "mixed"


_LABELS: Mapping[str, tuple[str, Callable[[Any], str]]] = {
    "vendor": ("vendor", slug),
    "model": ("model", slug),
    "bios-version": ("bios.version", slug),
    "bmc-model": ("bmc.model", slug),
    "bmc-firmware": ("bmc.firmware", slug),
    "cpu-architecture": ("cpu.architecture", slug),
    "cpu-cores": ("cpu.cores", _whole),
    "virtualization": ("cpu.virtualization", _presence),
    "sriov": ("network.sriov", _presence),
    "memory-gib": ("memory.gib", _whole),
    "persistent-memory": ("memory.persistent_gib", _presence),
    "gpu": ("gpu.count", _presence),
    "gpu-count": ("gpu.count", _whole),
    "hdd": ("storage.hdd", _presence),
    "ssd": ("storage.ssd", _presence),
    "nvme": ("storage.nvme", _presence),
    "secure-boot": ("security.secure_boot", _presence),
}


def hardware_labels(facts: Json | None, existing: Mapping[str, str]) -> dict[str, tuple[str | None, str]]:
    """Each label's value, or None where its fact is unknown, and the name of that fact."""

    def fact(name: str) -> Any:
        return dig(facts, *name.split("."))

    labels = {
        key: (None if (found := fact(name)) is None else spell(found), name) for key, (name, spell) in _LABELS.items()
    }
    if fact("gpu.count") != 0:
        labels["gpu-model"] = (_gpu_model(fact("gpu.models")) if fact("gpu.models") else None, "gpu.models")

    levels = fact("storage.raid_levels")
    if levels is None:
        keys = [key.removeprefix(PREFIX) for key in existing if re.match(re.escape(PREFIX) + "raid[0-9]", key)]
        labels |= dict.fromkeys(keys, (None, "storage.raid_levels"))
    else:
        for level in (*_COMMON_RAID_LEVELS, *levels):
            labels[slug(level.lower())] = (_presence(level in levels), "storage.raid_levels")
    return {PREFIX + key: value for key, value in labels.items()}
