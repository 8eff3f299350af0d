"""Holds as many fences and moves as it takes to keep every pool at its `min_nodes`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..._model.maintenance import is_out
from ..._model.marks import POOL, RULES, Mark
from ..._model.node import UNPLACED, Node
from ..._model.workloads import Workloads
from ..planning.changes import FENCE, MOVE
from ..planning.draft import Draft
from ..planning.survey import Survey
from .holds import POOL_SIZE, Hold, held_changes, is_fresh, nodes_after

# Two groups beside the pools. Their names cannot be label values, so no pool has them.
_NO_POOL = "the workers in no pool"
_UNTAINTED = "the Nodes that take pods with no toleration"


class NodeGroup(NamedTuple):
    """A pool is counted twice. A standing taint reserves a Node for some pods, which a fence would still shut out."""

    name: str
    with_reserved: bool = False


def pool_size(survey: Survey, workloads: Workloads, earlier: Sequence[Hold]) -> list[Hold]:
    """Judges the cluster as the whole plan leaves it, less the `earlier` holds, so two Nodes may swap pools."""
    candidates = [
        draft
        for draft in reversed(list(survey.drafts.values()))  # So that the first by name goes through.
        if {FENCE, MOVE} & set(draft.changes) and not survey.is_approved(draft) and not draft.host.absent
    ]
    if not candidates:
        return []
    held = held_changes(earlier)
    serving = {name: groups_served(node, survey) for name, node in nodes_after(survey, earlier).items()}
    sizes = Counter(group for groups in serving.values() for group in groups)
    holds: list[Hold] = []
    settled = False
    while not settled:  # A held move never arrives, which can leave its new pool short in turn.
        settled = True
        for draft in candidates:
            for changes in ({FENCE}, {MOVE}, {FENCE, MOVE}):
                restored = groups_served(draft.outcome(held[draft.name] | changes), survey)
                for group in sorted(restored - serving[draft.name]):
                    minimum = _minimum(group.name, changes, draft, survey, workloads)
                    if sizes[group] < minimum:
                        holds += [Hold(draft.name, change, POOL_SIZE, _why(group.name, minimum)) for change in changes]
                        held[draft.name] |= changes
                        sizes.subtract(serving[draft.name])
                        sizes.update(restored)
                        serving[draft.name], settled = restored, False
                        break
    return holds


def groups_served(node: Node, survey: Survey) -> set[NodeGroup]:
    """The groups in which the Node counts as Ready, schedulable and unfenced."""
    name = survey.policy.pool_of(node)
    fences, standing = _taints(node, survey)
    is_away = node.cordoned or not node.ready or is_out(node)
    if is_away or fences:
        return set()
    groups = {NodeGroup(_UNTAINTED)} if node.takes_ordinary_pods else set()
    if name or not node.is_control_plane:
        groups.add(NodeGroup(name or _NO_POOL, with_reserved=True))
        groups |= set() if standing else {NodeGroup(name or _NO_POOL)}
    return groups


def usable_by_pool(survey: Survey) -> dict[str, int]:
    """The count that meets each pool's `min_nodes` first. Reserved Nodes are in it only if the pool has no others."""
    nodes = survey.nodes.values()
    sizes = Counter(group for node in nodes for group in groups_served(node, survey))
    with_open_nodes = {survey.policy.pool_of(node) for node in nodes if not _taints(node, survey)[1]}
    return {pool.name: sizes[NodeGroup(pool.name, pool.name not in with_open_nodes)] for pool in survey.policy.pools}


def _taints(node: Node, survey: Survey) -> tuple[set[Mark], set[Mark]]:
    """Those that say that the Node is unfit, and those that only reserve it. Its pool's own are neither."""
    pool, record = survey.policy.pool_named(survey.policy.pool_of(node)), survey.records.get(node.name)
    pools_own = {*(pool.marks if pool else ()), *(record.owned_by(POOL) if record else ())}
    faults = {
        *(mark for rule in survey.policy.rules for mark in rule.marks),
        *(record.owned_by(RULES) if record else ()),
    }
    taints = {Mark(taint.key, taint.effect) for taint in node.taints if taint.blocks} - pools_own
    fences = {taint for taint in taints if taint in faults or taint.belongs_to_kubernetes or taint.key == UNPLACED}
    return fences, taints - fences


def _minimum(group: str, changes: Collection[str], draft: Draft, survey: Survey, workloads: Workloads) -> int:
    if pool := survey.policy.pool_named(group):
        return pool.min_nodes
    if group == _UNTAINTED and FENCE in changes:
        # Any other Node is judged by its pool, whose min_nodes may be 0 on purpose.
        return int(draft.node.is_control_plane and not survey.policy.pool_of(draft.node))
    if group == _UNTAINTED:
        return int(not is_fresh(draft, survey, workloads))
    # Sorting workers into pools empties "no pool" on purpose, and likewise a pool that is no longer declared.
    return int(MOVE not in changes)


def _why(group: str, minimum: int) -> str:
    if group in (_NO_POOL, _UNTAINTED):
        return f"it is the last usable one of {group}"
    return f"pool {group} would fall under its min_nodes of {minimum} Ready, schedulable, unfenced Nodes"
