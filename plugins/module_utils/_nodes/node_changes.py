"""Sums up a run by Node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._model.node import Node
from .._model.ownership import ANNOTATION
from .guards.holds import Hold
from .planning.changes import Edit
from .planning.draft import Draft
from .run import NodesResult


@dataclass
class NodeChanges:
    """All that happened to one Node, over all the rounds of a run."""

    before: Node
    after: Node
    draft: Draft | None
    holds: Sequence[Hold] = ()
    edits: list[Edit] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    changed: bool = False


def by_node(outcome: NodesResult) -> list[NodeChanges]:
    nodes = {
        step.before.name: NodeChanges(step.before, step.before, step.draft, step.holds) for step in outcome.plan.steps
    }
    for step in outcome.applied:
        node = nodes.setdefault(step.before.name, NodeChanges(step.before, step.after, step.draft))
        if not node.changed:
            node.before, node.changed = step.before, True
        node.after = step.after
        node.edits += step.edits
    for pod in outcome.evicted:
        if emptied := nodes.get(pod.node or ""):
            emptied.changed = True
            loss = f", which loses the data in its emptyDir {', '.join(pod.empty_dirs)}" if pod.empty_dirs else ""
            emptied.events.append(f"evicted {pod}{loss}")
    for node in nodes.values():
        if node.before.cordoned != node.after.cordoned:
            node.events.append("cordoned for its drain" if node.after.cordoned else "lifted the cordon of a drain")
        if node.changed and not node.edits and not node.events:
            node.events.append(f"updated the annotation {ANNOTATION}")
    return [nodes[name] for name in sorted(nodes)]
