"""What a reader should know about each machine, in the words that the terminal and the page share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .._common.text import counted
from .._model.marks import STATUSES
from .._model.node import Json
from .firmware import odd_ones_out

BAD, WARNING, UNCLEAR, INFO = LEVELS = ("bad", "warning", "unclear", "info")
FIRMWARE_NAMES = {"bios": "BIOS", "bmc": "BMC firmware"}
_HEALTH_LEVELS = {"Critical": BAD, "Warning": WARNING}


@dataclass(frozen=True)
class Remark:
    level: str
    text: str


def remarks_by_host(report: Json) -> dict[str, list[Remark]]:
    """The gravest of each machine comes first."""
    odd = odd_ones_out(report["firmware_drift"])
    return {
        machine["host"]: sorted(_remarks(machine, odd[machine["host"]]), key=lambda each: LEVELS.index(each.level))
        for machine in report["machines"]
    }


def urgency(remarks: list[Remark]) -> int:
    """Lower is more urgent."""
    return LEVELS.index(remarks[0].level) if remarks else len(LEVELS)


def findings(machine: Json, status: str) -> list[Json]:
    return list(machine["hardware"][status]["findings"]) if machine["hardware"] else []


def _remarks(machine: Json, odd_firmware: Mapping[str, str]) -> Iterator[Remark]:
    node = machine["node"]
    if node is None:
        yield Remark(UNCLEAR, "has no Node")
    elif not node["ready"]:
        yield Remark(BAD, "Node is not Ready")
    if node and not node["schedulable"]:
        yield Remark(INFO, "cordoned")
    if machine["bmc_error"]:
        yield Remark(UNCLEAR, "its BMC could not be read")
    health, security = (findings(machine, status) for status in STATUSES)
    yield from (Remark(_HEALTH_LEVELS.get(each["status"], UNCLEAR), each["message"]) for each in health)
    yield from (Remark(UNCLEAR if each["value"] is None else WARNING, each["message"]) for each in security)
    yield from _pending(machine["pending"])
    for component, version in odd_firmware.items():
        yield Remark(INFO, f"{FIRMWARE_NAMES[component]} {version} differs within its model")
    yield from (Remark(INFO, note) for note in machine["notes"])


def _pending(changes: list[Json]) -> Iterator[Remark]:
    free = [change for change in changes if not change["held_by"]]
    for change in changes:
        if guards := " and ".join(hold["guard"] for hold in change["held_by"]):
            yield Remark(WARNING, f"held by {guards}: {change['summary']}")
    if free:
        rest = f" and {counted(len(free) - 1, 'more change')}" if free[1:] else ""
        yield Remark(INFO, f"pending: {free[0]['summary']}{rest}")
