"""Says which BMCs need a person's eye."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .._bmc.fleet import Readings
from .._common.text import printable, some, table
from .pins import Pin


def changed_certificates(before: Mapping[str, Pin], changed: Mapping[str, Pin]) -> str:
    if not changed:
        return ""
    return "\n".join(
        [
            "These BMCs show another certificate than the recorded one, which stays in force:",
            *(f"- {name}: recorded {before[name].fingerprint}, now {pin.fingerprint}" for name, pin in changed.items()),
            f"If they were replaced on purpose, run again with: -e trust_accept={','.join(changed)}",
        ]
    )


def refuted_fingerprints(shown: Mapping[str, str], names: Iterable[str]) -> str:
    return "\n".join(
        f"{name} shows {shown[name]}, not its bmc_fingerprint. If it was replaced on purpose, correct that."
        for name in names
    )


def unreadable_bmcs(readings: Readings) -> str:
    by_cause: dict[str, list[str]] = {}
    for name, error in readings.errors.items():
        by_cause.setdefault(printable(error.message), []).append(name)
    lines = [f"- {some(names)}: {cause}" for cause, names in by_cause.items()]
    return "\n".join(["These BMCs showed no certificate, so their entries are as they were:", *lines]) if lines else ""


def table_of_bmcs(hosts: Mapping[str, Mapping[str, Any]], path: Path, verb: str) -> list[str]:
    rows = [
        (name, host["address"], host["state"], host["fingerprint"] or "-")
        for name, host in hosts.items()
        if host["state"] != "known"
    ]
    counts = ", ".join(f"{n} {state}" for state, n in Counter(host["state"] for host in hosts.values()).items())
    summary = f"BMCs: {counts}. The fingerprints {verb} in {path}" if hosts else "No host has a bmc_address."
    return [*(table(("HOST", "BMC", "STATE", "SHA-256"), rows) if rows else ()), summary]
