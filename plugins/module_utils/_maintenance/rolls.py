"""Tells the carrying on of a roll from a fresh one."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress

from .._common.errors import MetalpoolError
from .._model.maintenance import UnreadableMaintenanceError, is_out, read_maintenance
from .._model.node import Node
from .._model.roll import Roll, read_roll, short_boot
from .signs import boot_of

# After this long, a roll counts as given up, unless one of its servers is still out.
MEMORY = 7 * 24 * 3600


def continued(names: Collection[str], reason: str, nodes: Mapping[str, Node], now: int) -> dict[str, Roll]:
    """The rolls that a reboot of `names` carries on, by the Node that holds each."""

    def is_continued(roll: Roll) -> bool:
        left = _left(roll, nodes)
        ours = [node for node in left if node.name in names]
        is_live = now - roll.since < MEMORY or any(map(is_out, ours))
        # With nothing left, it was stopped just before it could tidy up.
        return roll.reason == reason and is_live and (bool(ours) if left else set(names) <= roll.boots.keys())

    found = {}
    for name, node in nodes.items():
        try:
            if (roll := read_roll(node)) and is_continued(roll):
                found[name] = roll
        except UnreadableMaintenanceError as error:
            raise MetalpoolError(f"Nothing was changed, because of Node {name}: {error}") from None
    return found


def to_record(servers: Collection[Node], reason: str, earlier: Collection[Roll], now: int) -> Roll | None:
    """None where a run that is cut short would find all that it needs already."""
    names = {node.name for node in servers}
    if len(names) < 2 or any(names <= roll.boots.keys() for roll in earlier):
        return None
    known = {name: boot for roll in earlier for name, boot in roll.boots.items()}
    return Roll(now, reason, {node.name: known.get(node.name) or short_boot(first_boot(node)) for node in servers})


def spent(nodes: Mapping[str, Node], now: int) -> list[Node]:
    """The Nodes that hold a roll of which nothing needs remembering."""

    def is_spent(roll: Roll) -> bool:
        left = _left(roll, nodes)
        has_begun = len(left) < len(roll.boots.keys() & nodes.keys())
        return not any(map(is_out, left)) and (not left or not has_begun or now - roll.since >= MEMORY)

    holders = []
    for node in nodes.values():
        with suppress(UnreadableMaintenanceError):
            holders += [node] if (roll := read_roll(node)) and is_spent(roll) else []
    return holders


def _left(roll: Roll, nodes: Mapping[str, Node]) -> list[Node]:
    return [nodes[name] for name in roll.boots if name in nodes and not roll.has_finished(nodes[name])]


def first_boot(node: Node) -> str:
    record = read_maintenance(node)
    return record.boot_id if record else boot_of(node)
