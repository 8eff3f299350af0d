"""Says which BMCs need a person's eye."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._bmc.fleet import Readings
from .._common.failures import Failure, NextRun
from .._common.text import by_cause, for_inventory, table
from .pins import Pin


def changed_certificates(before: Mapping[str, Pin], changed: Mapping[str, Pin]) -> Failure:
    lines = [
        "These BMCs show another certificate than the recorded one, which stays in force:",
        *(f"- {name}: recorded {before[name].fingerprint}, now {pin.fingerprint}" for name, pin in changed.items()),
    ]
    accept = NextRun("If they were replaced on purpose", variables={"trust_accept": ",".join(changed)})
    return Failure("\n".join(lines), dict.fromkeys(changed, "Its BMC's certificate has changed"), [accept])


def refuted_fingerprints(shown: Mapping[str, str], names: Sequence[str]) -> Failure:
    lines = (
        f"{name} shows {shown[name]}, not its bmc_fingerprint. If it was replaced on purpose, correct that."
        for name in names
    )
    return Failure("\n".join(lines), dict.fromkeys(names, "Its BMC's certificate is not the pinned one"))


def unreadable_bmcs(readings: Readings) -> Failure:
    lines = by_cause({name: for_inventory(error.message) for name, error in readings.errors.items()})
    return Failure(
        "\n".join(["These BMCs showed no certificate, so their entries are as they were:", *lines]),
        dict.fromkeys(readings.errors, "Its BMC could not be reached"),
        [NextRun(hosts=list(readings.errors))],
    )


def table_of_bmcs(hosts: Mapping[str, Mapping[str, Any]], path: Path, verb: str, whole: bool = False) -> list[str]:
    rows = [
        (name, host["address"], host["state"], host["fingerprint"] or "-")
        for name, host in hosts.items()
        if whole or host["state"] != "known"
    ]
    counts = ", ".join(f"{n} {state}" for state, n in Counter(host["state"] for host in hosts.values()).items())
    summary = f"BMCs: {counts}. The fingerprints {verb} in {path}" if hosts else "No host has a bmc_address."
    return [*(table(("HOST", "BMC", "STATE", "SHA-256"), rows) if rows else ()), summary]
