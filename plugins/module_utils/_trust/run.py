"""Records the fingerprints that the BMCs show."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from .._bmc.fleet import Readings
from .._bmc.settings import Endpoint
from .pin_file import editing, load_pins, save_pins
from .pins import Pin, format_pins, merge_pins
from .result import changed_certificates, refuted_fingerprints, table_of_bmcs, unreadable_bmcs


def record_fingerprints(
    path: Path,
    endpoints: Sequence[Endpoint],
    readings: Readings,
    own_pins: Mapping[str, str],
    accepted: Collection[str],
    check_mode: bool,
    whole: bool = False,
) -> dict[str, Any]:
    """`own_pins` are the hosts' bmc_fingerprint, which outrank the file. `whole` adds the table of all BMCs."""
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
        changed_certificates(before, {name: pin for name, pin in seen.items() if merged[name] == "changed"}),
        refuted_fingerprints(shown, refuted),
        unreadable_bmcs(readings),
    ]
    diff = {"before": format_pins(before) if before else "", "after": format_pins(after) if after else ""}
    verb = "would be" if check_mode else "are"
    return {
        "changed": after != before,
        "path": str(path),
        "hosts": hosts,
        "table": table_of_bmcs(hosts, path, verb),
        **({"whole": table_of_bmcs(hosts, path, verb, whole=True)} if whole else {}),
        "failures": [failure for failure in failures if failure.hosts],
        "diff": diff | {"before_header": str(path), "after_header": str(path)},
    }
