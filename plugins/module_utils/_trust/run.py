"""Records the fingerprints that the BMCs show, and says which of them need a person's eye."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from .._bmc.fleet import Readings
from .._bmc.settings import Endpoint
from .._common.text import printable, some, table
from .pin_file import editing, load_pins, save_pins
from .pins import Pin, format_pins, merge_pins


def record_fingerprints(
    path: Path,
    endpoints: Sequence[Endpoint],
    readings: Readings,
    own_pins: Mapping[str, str],
    accepted: Collection[str],
    check_mode: bool,
) -> dict[str, Any]:
    """`own_pins` are the hosts' bmc_fingerprint, which outrank the file."""
    shown = {name: found["fingerprint"] for name, found in readings.servers.items()}
    refuted = [name for name in shown if own_pins.get(name, shown[name]) != shown[name]]
    seen = {each.name: Pin(each.address, shown[each.name]) for each in endpoints if each.name in shown}
    seen = {name: pin for name, pin in seen.items() if name not in refuted}
    with nullcontext() if check_mode else editing(path):
        before = load_pins(path)
        after, merged = merge_pins(before, seen, {*accepted, *own_pins})
        if after != before and not check_mode:
            save_pins(path, after)

    states = {**merged, **dict.fromkeys(refuted, "changed"), **dict.fromkeys(readings.errors, "unreadable")}
    hosts = {
        each.name: {"address": each.address, "state": states[each.name], "fingerprint": shown.get(each.name)}
        for each in endpoints
    }
    failures = [
        _changed(before, {name: pin for name, pin in seen.items() if merged[name] == "changed"}),
        "\n".join(
            f"{name} shows {shown[name]}, not its bmc_fingerprint. If it was replaced on purpose, correct that."
            for name in refuted
        ),
        _unreadable(readings),
    ]
    diff = {"before": format_pins(before) if before else "", "after": format_pins(after) if after else ""}
    return {
        "changed": after != before,
        "path": str(path),
        "hosts": hosts,
        "table": _table(hosts, path, "would be" if check_mode else "are"),
        "failures": [failure for failure in failures if failure],
        "diff": diff | {"before_header": str(path), "after_header": str(path)},
    }


def _changed(before: Mapping[str, Pin], changed: Mapping[str, Pin]) -> str:
    if not changed:
        return ""
    return "\n".join(
        [
            "These BMCs show another certificate than the recorded one, which stays in force:",
            *(f"- {name}: recorded {before[name].fingerprint}, now {pin.fingerprint}" for name, pin in changed.items()),
            f"If they were replaced on purpose, run again with: -e trust_accept={','.join(changed)}",
        ]
    )


def _unreadable(readings: Readings) -> str:
    by_cause: dict[str, list[str]] = {}
    for name, error in readings.errors.items():
        by_cause.setdefault(printable(error.message), []).append(name)
    lines = [f"- {some(names)}: {cause}" for cause, names in by_cause.items()]
    return "\n".join(["These BMCs showed no certificate, so their entries are as they were:", *lines]) if lines else ""


def _table(hosts: Mapping[str, Mapping[str, Any]], path: Path, verb: str) -> list[str]:
    rows = [
        (name, host["address"], host["state"], host["fingerprint"] or "-")
        for name, host in hosts.items()
        if host["state"] != "known"
    ]
    counts = ", ".join(f"{n} {state}" for state, n in Counter(host["state"] for host in hosts.values()).items())
    summary = f"BMCs: {counts}. The fingerprints {verb} in {path}" if hosts else "No host has a bmc_address."
    return [*(table(("HOST", "BMC", "STATE", "SHA-256"), rows) if rows else ()), summary]
