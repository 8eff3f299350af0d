"""Which pool a Node belongs in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._common.documents import dig
from ..._model.marks import DEGRADED, HEALTH, OK, POOL, UNKNOWN, Mark
from ..._model.node import Node
from ..._model.ownership import Ownership
from ..._pools.match import Candidate, Match
from ..._pools.settings import Pool
from ..hosts import Host
from ..settings import Policy
from .changes import UNREADABLE


@dataclass(frozen=True)
class PoolChoice:
    """Either a decision for `pool`, which may be none, or the `undecided` pools that the Node may turn out to be in.

    `gap` names the missing facts that would decide, also where the Node keeps its pool meanwhile.
    """

    pool: Pool | None = None
    reason: str = ""
    undecided: Sequence[Pool] = ()
    note: str = ""
    warning: str = ""
    gap: str = ""


def choose_pool(host: Host, node: Node, record: Ownership, policy: Policy, candidate: Candidate) -> PoolChoice:
    current = policy.pool_named(policy.pool_of(node)) or _under_old_key(node, record, policy)
    if current and current.external:
        ignored = f"node_pool is ignored, since the Node is in the external pool {current.name}" if host.pool else ""
        return PoolChoice(reason=f"the Node is in the external pool {current.name}", note=ignored)
    if host.pool:
        return PoolChoice(policy.pool_named(host.pool), "node_pool")
    if candidate.node["role"] != "worker":
        return PoolChoice(reason="a control-plane Node joins a pool only by node_pool")

    choice = _first_match(node, record, policy, candidate, current)
    if current is None or current.match is None or choice.pool == current or choice.undecided:
        return choice
    # A vanished disk is a fault, not a new kind of server.
    if _may_be_broken(host, node, policy) and not _moves_for_health(current.match, choice.pool, candidate):
        note = f"stays in pool {current.name} until its health is OK"
        return PoolChoice(current, note, note=note)
    return choice


def _under_old_key(node: Node, record: Ownership, policy: Policy) -> Pool | None:
    """Once metalpool_pool_label has changed, the Node is still in the pool that our former label names."""
    values = (node.labels.get(mark.key) for mark in record.owned_by(POOL) if not mark.effect)
    return None if policy.pool_label in node.labels else next(filter(None, map(policy.pool_named, values)), None)


def _first_match(
    node: Node, record: Ownership, policy: Policy, candidate: Candidate, current: Pool | None
) -> PoolChoice:
    in_a_pool = policy.pool_label in node.labels or bool(record.owned_by(POOL))
    for position, pool in enumerate(policy.pools):
        if pool.match is None:
            continue
        verdict = pool.match.judge(candidate)
        if verdict.holds is None or (in_a_pool and not verdict.firm):
            evidence = pool.match.evidence(candidate) if candidate.hardware else UNREADABLE
            gap = f"pool {pool.name} cannot be judged: {evidence}"
            if current and record.marks.get(Mark(policy.pool_label)) == POOL:
                return PoolChoice(current, "kept, since facts are missing", gap=gap)
            # Joining a later pool now could mean a disruptive move once the fact can be read.
            warning = (
                f"joins no pool, since {gap}. "
                "If this BMC never reports that, set node_pool, or add `exists: true` to the condition."
            )
            return PoolChoice(
                undecided=policy.pools[position:],
                warning=warning if candidate.hardware and not in_a_pool else "",
                gap=gap,
            )
        if verdict.holds:
            return PoolChoice(pool, pool.match.evidence(candidate))
    if current and current.match:
        return PoolChoice(reason=f"pool {current.name} no longer matches: {current.match.evidence(candidate)}")
    return PoolChoice(reason="no pool matches, and the host has no node_pool")


def _may_be_broken(host: Host, node: Node, policy: Policy) -> bool:
    """A label that says Unknown too is that of a BMC which never tells, and must not pin the Node for ever."""
    status, label = dig(host.facts, HEALTH, "status"), node.labels.get(policy.status_labels[HEALTH])
    newly_unknown = status == UNKNOWN and label == OK and HEALTH in policy.needed_facts
    return bool(status == DEGRADED or (status != OK and label == DEGRADED) or newly_unknown)


def _moves_for_health(current: Match, wanted: Pool | None, candidate: Candidate) -> bool:
    if current.about("hardware", HEALTH).judge(candidate).holds is False:
        return True
    return bool(wanted and wanted.match and wanted.match.about("hardware", HEALTH).conditions)
