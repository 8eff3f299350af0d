"""The annotation by which a roll of reboots that was cut short knows the servers that it has finished.

It is written once, with the first cordon, and holds the boot that each server was in. So no later step can outdate it.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .maintenance import UnreadableMaintenanceError, is_out
from .node import Node
from .ownership import timestamp
from .stored import DAMAGE, compact, seconds_at, typed

ROLL = "metalpool.k8s/roll"
VERSION = 1


@dataclass(frozen=True)
class Roll:
    """`boots` has a `short_boot` for each Node."""

    since: int
    reason: str
    boots: Mapping[str, str]

    def has_finished(self, node: Node) -> bool:
        now = short_boot(node.info.get("bootID", ""))
        return not is_out(node) and self.boots.get(node.name, now) != now


def short_boot(boot_id: str) -> str:
    """So that thousands fit one annotation."""
    return hashlib.sha256(boot_id.encode()).hexdigest()[:8]


def read_roll(node: Node) -> Roll | None:
    if ROLL not in node.annotations:
        return None
    try:
        stored = json.loads(node.annotations[ROLL])
        if typed(stored["version"], int) != VERSION:
            raise ValueError(stored)
        boots = {name: typed(boot, str) for name, boot in stored["boots"].items()}
        return Roll(seconds_at(stored["since"]), typed(stored["reason"], str), boots)
    except DAMAGE:
        raise UnreadableMaintenanceError(
            f"its annotation {ROLL}, of an unfinished roll, is damaged or of a later release. Upgrade metalpool.k8s, "
            f"or give that roll up: kubectl annotate node {node.name} {ROLL}-"
        ) from None


def with_roll(node: Node, roll: Roll | None) -> Node:
    annotations = {key: value for key, value in node.annotations.items() if key != ROLL}
    if roll:
        annotations[ROLL] = compact(vars(roll) | {"version": VERSION, "since": timestamp(roll.since)})
    return replace(node, annotations=annotations)
