"""The annotation in which each Node keeps its last faults. docs/conditions.md has the format."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .node import Json, Node
from .ownership import timestamp
from .stored import DAMAGE, compact, seconds_at, typed

FAULTS = "metalpool.k8s/faults"
VERSION = 1
KEPT = 5
WARNING, CRITICAL = SEVERITIES = ("Warning", "Critical")


class UnreadableFaultsError(Exception):
    """Its message reads on from the Node's name."""


@dataclass(frozen=True)
class Fault:
    """`part` is None where the BMC names none, and `severity` the worst so far. One that lasts has no `until`."""

    component: str
    part: str | None
    severity: str
    since: int
    until: int | None = None
    serial: str | None = None

    @property
    def place(self) -> tuple[str, str | None]:
        return self.component, self.part

    def __str__(self) -> str:
        return f"{self.component} {self.severity}" + (f": {self.part}" if self.part else "")

    def as_json(self) -> dict[str, str | None]:
        until = None if self.until is None else timestamp(self.until)
        return vars(self) | {"since": timestamp(self.since), "until": until}


def read_faults(node: Node) -> tuple[Fault, ...]:
    """Oldest first."""
    if FAULTS not in node.annotations:
        return ()
    try:
        stored = json.loads(node.annotations[FAULTS])
        if (version := typed(stored["version"], int)) > VERSION:
            raise UnreadableFaultsError(
                f"keeps no history of faults: its annotation {FAULTS} has format {version}, and this release reads "
                f"up to {VERSION}. Upgrade metalpool.k8s."
            )
        return tuple(map(_decode, typed(stored["faults"], list)))
    except DAMAGE:
        raise UnreadableFaultsError(
            f"keeps no history of faults: its annotation {FAULTS} is damaged. "
            f"To begin a new one: kubectl annotate node {node.name} {FAULTS}-"
        ) from None


def known_faults(node: Node) -> tuple[Fault, ...]:
    """Nothing hangs on the history, so one that cannot be read is as good as none."""
    try:
        return read_faults(node)
    except UnreadableFaultsError:
        return ()


def with_faults(node: Node, faults: Sequence[Fault]) -> Node:
    annotations = {key: value for key, value in node.annotations.items() if key != FAULTS}
    if faults:
        listed = [{name: value for name, value in fault.as_json().items() if value} for fault in faults]
        annotations[FAULTS] = compact({"version": VERSION, "faults": listed})
    return replace(node, annotations=annotations)


def _decode(stored: Json) -> Fault:
    if stored["severity"] not in SEVERITIES:
        raise ValueError(stored)
    since, until = seconds_at(stored["since"]), seconds_at(stored["until"]) if "until" in stored else None
    timestamp(since), timestamp(until or 0)  # A time zone can put them beyond what can be written again.
    return Fault(
        component=typed(stored["component"], str),
        part=typed(stored.get("part", ""), str) or None,
        severity=stored["severity"],
        since=since,
        until=until,
        serial=typed(stored.get("serial", ""), str) or None,
    )
