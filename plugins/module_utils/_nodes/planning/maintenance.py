"""What a run does about a Node that is out for maintenance: nothing, and it says so."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._common.text import some
from ..._model.maintenance import UnreadableMaintenanceError, read_maintenance
from ..._model.node import Node
from ..settings import Policy
from .claims import Declaration
from .draft import Draft


def frozen(draft: Draft) -> Draft:
    """Its conflicts stay: they are mistakes in the inventory, and would otherwise first show when the Node returns."""
    return replace(draft, declaration=Declaration(), edits=(), clashes=())


def took_out(host: str, node: Node) -> bool:
    """Such a host keeps its Node, whatever its BMC says after a change of the mainboard."""
    try:
        record = read_maintenance(node)
    except UnreadableMaintenanceError:
        return False
    return record is not None and record.host == host


def warnings_while_out(draft: Draft, policy: Policy) -> Iterator[str]:
    """For the draft before it is frozen. An explicit order must not seem to have been carried out."""
    node = draft.node
    try:
        read_maintenance(node)
    except UnreadableMaintenanceError as error:
        yield f"Node {node.name} is taken to be out for maintenance, and left as it is: {error}"
    if not node.cordoned:
        yield (
            f"Node {node.name} is out for maintenance, but someone has uncordoned it, so it takes pods while its "
            f"labels and fences stand still. Run the maintenance_end playbook, or: kubectl cordon {node.name}"
        )
    is_ordered = draft.host.absent or policy.manager or policy.approved & {node.name, draft.host.name.lower()}
    if is_ordered and (waiting := [edit.summary for edit in draft.edits if edit.alters]):
        yield (
            f"Node {node.name} is out for maintenance, so this was not done: {some(waiting, 3)}. "
            "Run this again after the maintenance_end playbook."
        )
