"""Holds as many fences and moves as it takes to keep every pool at its `min_nodes`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from ..._model.node import Node
from ..._model.workloads import Workloads
from ..draft import FENCE, MOVE, Draft
from ..marks import POOL, Mark
from ..survey import Survey
from .holds import POOL_SIZE, Hold, held_changes, is_fresh, nodes_after

# Two groups beside the pools. Their names cannot be label values, so no pool has them.
_NO_POOL = "the workers in no pool"
_UNTAINTED = "the workers that take pods with no toleration"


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
    serving = {name: _groups_served(node, survey) for name, node in nodes_after(survey, earlier).items()}
    sizes = Counter(group for groups in serving.values() for group in groups)
    holds: list[Hold] = []
    settled = False
    while not settled:  # A held move never arrives, which can leave its new pool short in turn.
        settled = True
        for draft in candidates:
            for changes in ({FENCE}, {MOVE}, {FENCE, MOVE}):
                restored = _groups_served(draft.outcome(held[draft.name] | changes), survey)
                for group in sorted(restored - serving[draft.name]):
                    minimum = _minimum(group, changes, draft, survey, workloads)
                    if sizes[group] < minimum:
                        holds += [Hold(draft.name, change, POOL_SIZE, _why(group, minimum)) for change in changes]
                        held[draft.name] |= changes
                        sizes.subtract(serving[draft.name])
                        sizes.update(restored)
                        serving[draft.name], settled = restored, False
                        break
    return holds


def _groups_served(node: Node, survey: Survey) -> set[str]:
    """The groups in which the Node counts as Ready, schedulable and unfenced."""
    name = survey.policy.pool_of(node)
    pool, record = survey.policy.pool_named(name), survey.records.get(node.name)
    pools_own = {*(pool.marks if pool else ()), *(record.owned_by(POOL) if record else ())}
    fences = [taint for taint in node.taints if taint.blocks and Mark(taint.key, taint.effect) not in pools_own]
    if fences or node.cordoned or not node.ready:
        return set()
    if node.is_control_plane:
        return {name} if name else set()
    return {name or _NO_POOL, *([_UNTAINTED] if node.takes_ordinary_pods else [])}


def _minimum(group: str, changes: Collection[str], draft: Draft, survey: Survey, workloads: Workloads) -> int:
    if pool := survey.policy.pool_named(group):
        return pool.min_nodes
    if group == _UNTAINTED:  # A fence is already judged by the Node's pool, whose min_nodes may be 0 on purpose.
        return int(FENCE not in changes and not is_fresh(draft, survey, workloads))
    # Sorting workers into pools empties "no pool" on purpose, and likewise a pool that is no longer declared.
    return int(MOVE not in changes)


def _why(group: str, minimum: int) -> str:
    if group in (_NO_POOL, _UNTAINTED):
        return f"it is the last usable one of {group}"
    return f"pool {group} would fall under its min_nodes of {minimum} Ready, schedulable, unfenced Nodes"
