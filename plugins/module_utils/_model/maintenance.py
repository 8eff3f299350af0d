"""The annotation of a Node that is out for maintenance. docs/maintenance.md has the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .node import Json, Node
from .ownership import timestamp
from .stored import DAMAGE, compact, seconds_at, typed

MAINTENANCE = "metalpool.k8s/maintenance"
VERSION = 1

# The playbook that took the Node out.
START, REBOOT, HARDEN = OPERATIONS = ("start", "reboot", "harden")
# Each step that acts is recorded before it does.
DRAINING, DRAINED, STOPPING, OFF, STARTING = "draining", "drained", "stopping", "off", "starting"
STEPS = {
    DRAINING: "being drained",
    DRAINED: "cordoned",
    STOPPING: "shutting down",
    OFF: "powered off",
    STARTING: "not yet proved to be back",
}


class UnreadableMaintenanceError(Exception):
    """Its message reads on from the Node's name."""


@dataclass(frozen=True)
class Soundness:
    """A server's hardware, as far as it can get worse. A fault is a component, a part and a severity."""

    health: str = "Unknown"
    faults: tuple[tuple[str, str, str], ...] = ()
    security: str = "Unknown"
    insecure: tuple[str, ...] = ()
    amounts: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Maintenance:
    """`since` is in seconds since the epoch, by the API server's clock. Only the `run` named here may go on.

    `cordoned`, `tainted` and `lit` say that the cordon, the out-of-service taint and the locator LED are ours to undo.
    `found` has what each sign for other remediators was before. `boot_id` is the boot to see the end of, if `reboots`.
    """

    owner: str
    host: str
    since: int
    reason: str = ""
    operation: str = START
    step: str = DRAINING
    run: str = ""
    boot_id: str = ""
    reboots: bool = False
    dead: bool = False
    cordoned: bool = False
    tainted: bool = False
    lit: bool = False
    found: Mapping[str, str] = field(default_factory=dict)
    drivers: tuple[str, ...] = ()
    bios: Mapping[str, str] = field(default_factory=dict)
    hardware: Soundness | None = None

    @property
    def why(self) -> str:
        return self.reason or {REBOOT: "a reboot", HARDEN: "hardening its BIOS"}.get(self.operation, "no reason given")

    def __str__(self) -> str:
        return f"out for maintenance since {timestamp(self.since)} ({self.why}), {STEPS[self.step]}"


def is_out(node: Node) -> bool:
    """Also where the annotation cannot be read."""
    return MAINTENANCE in node.annotations


def describe_out(node: Node) -> str:
    """For a Node that is out. It reads on from "is"."""
    try:
        return str(read_maintenance(node))
    except UnreadableMaintenanceError as error:
        return f"out for maintenance, and {error}".rstrip(".")


def read_maintenance(node: Node) -> Maintenance | None:
    if not is_out(node):
        return None
    try:
        stored = json.loads(node.annotations[MAINTENANCE])
        if (version := typed(stored["version"], int)) > VERSION:
            raise UnreadableMaintenanceError(
                f"its annotation {MAINTENANCE} has format {version}, and this release reads up to {VERSION}. "
                "Upgrade metalpool.k8s."
            )
        return _decode(stored)
    except DAMAGE:
        raise UnreadableMaintenanceError(
            f"its annotation {MAINTENANCE} is damaged. Once the server is sound, undo its cordon and any "
            f"out-of-service taint, and remove that: kubectl annotate node {node.name} {MAINTENANCE}-"
        ) from None


def with_maintenance(node: Node, record: Maintenance | None) -> Node:
    """Raises rather than overwrite an annotation that cannot be read."""
    if read_maintenance(node) == record:
        return node
    others = {key: value for key, value in node.annotations.items() if key != MAINTENANCE}
    return replace(node, annotations=others | ({MAINTENANCE: compact(_encode(record))} if record else {}))


def _encode(record: Maintenance) -> Json:
    hardware = record.hardware and vars(record.hardware)
    fields = vars(record) | {"version": VERSION, "since": timestamp(record.since), "hardware": hardware}
    return {name: value for name, value in fields.items() if value}


def _decode(stored: Json) -> Maintenance:
    if stored["version"] < 1 or stored["operation"] not in OPERATIONS or stored["step"] not in STEPS:
        raise ValueError(stored)
    texts = ("owner", "host", "reason", "operation", "step", "run", "boot_id")
    switches = ("reboots", "dead", "cordoned", "tainted", "lit")
    return Maintenance(
        since=seconds_at(stored["since"]),
        **{name: typed(stored.get(name, ""), str) for name in texts},
        **{name: typed(stored.get(name, False), bool) for name in switches},
        found=_mapping(stored.get("found", {}), str),
        drivers=_texts(stored.get("drivers", [])),
        bios=_mapping(stored.get("bios", {}), str),
        hardware=_soundness(stored["hardware"]) if "hardware" in stored else None,
    )


def _soundness(stored: Json) -> Soundness:
    return Soundness(
        health=typed(stored["health"], str),
        faults=tuple((component, part, severity) for component, part, severity in map(_texts, stored["faults"])),
        security=typed(stored["security"], str),
        insecure=_texts(stored["insecure"]),
        amounts=_mapping(stored["amounts"], int),
    )


def _texts(stored: object) -> tuple[str, ...]:
    return tuple(typed(each, str) for each in typed(stored, list))


def _mapping(stored: Json, kind: type) -> dict[str, Any]:
    return {key: typed(value, kind) for key, value in stored.items()}
