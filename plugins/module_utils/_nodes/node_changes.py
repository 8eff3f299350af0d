"""Sums up a run by Node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .._model.faults import known_faults
from .._model.marks import STATUSES
from .._model.node import CONDITION, Node
from .._model.ownership import ANNOTATION, Ownership, read_records
from .guards.holds import Hold
from .planning.changes import Edit
from .planning.draft import Draft
from .run import NodesResult

EVICTED = "evicted"
_RECORDED = f"brought its record up to date (the annotation {ANNOTATION})"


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
            emptied.events.append(f"{EVICTED} {pod}{loss}")
    for node in nodes.values():
        if node.before.cordoned != node.after.cordoned:
            node.events.append("cordoned for its drain" if node.after.cordoned else "lifted the cordon of a drain")
        if node.changed and not node.edits and not node.events:
            node.events += [*_noted(node), *_shown(node)] or [_RECORDED]
    return [nodes[name] for name in sorted(nodes)]


def _noted(node: NodeChanges) -> list[str]:
    """What is new in the record of a Node whose labels and taints are as they were."""
    records, _damaged = read_records({"before": node.before, "after": node.after})
    old, new = (records.get(when, Ownership("", "")) for when in ("before", "after"))
    lost, back = (
        " and ".join(status for status in STATUSES if status in one.unknown_since and status not in other.unknown_since)
        for one, other in ((new, old), (old, new))
    )
    news = {
        f"recorded as the Node of {new.host}": new.host and new.host != old.host,
        f"noted since when it has had no reading of {lost}": lost,
        f"noted that {back} can be read again": back,
        "noted what is held": new.held and new.held != old.held,
        "noted that nothing is held any more": old.held and not new.held,
        "noted since when the cause of a fence has been gone": new.clean_since.keys() - old.clean_since.keys(),
    }
    return [text for text, applies in news.items() if applies]


def _shown(node: NodeChanges) -> Iterator[str]:
    """What is new in its faults and its condition."""
    earlier, later = known_faults(node.before), known_faults(node.after)
    for fault in (each for each in later if each not in earlier):
        yield f"noted {'the fault' if fault.until is None else 'the end of'} {fault}"
    if earlier and not later:
        yield "removed its last faults"
    if (condition := node.after.condition) != node.before.condition:
        yield (
            f"condition {CONDITION}={condition.status} ({condition.reason})" if condition else f"-condition {CONDITION}"
        )
