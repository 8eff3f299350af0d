"""Notices an inventory that was written for another cluster."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from ..._common.errors import RerunError
from ..._common.failures import NextRun
from ..._common.text import counted, printable, some
from ..hosts import Host
from .binding import NodeIndex

_LISTED = 5


@dataclass(frozen=True)
class WholeInventory:
    """`others` slowly reads the hosts outside this run. `names_cluster` says that it has this cluster id."""

    names: Collection[str]
    others: Callable[[], Sequence[Host]]
    names_cluster: bool = False


def refuse_wrong_cluster(
    bound: Mapping[str, Host], index: NodeIndex, inventory: WholeInventory, elsewhere: Collection[str]
) -> None:
    """`bound` gives this run's host for each Node, and `elsewhere` names the hosts outside the run."""

    def is_own(host: Host, name: str) -> bool:
        return not index.objection(host, name) and (inventory.names_cluster or not index.is_takeover(host, name))

    def is_renamed(name: str) -> bool:
        host = bound.get(name)
        return bool(host and not index.objection(host, name) and host.has_bmc >= index.managed[name].bmc_read)

    recorded = {name: record.host for name, record in index.managed.items()}
    # With no Node managed, the second holds too.
    if any(host in elsewhere for host in recorded.values()) or all(map(is_renamed, recorded)):
        return
    if any(is_own(host, name) for name, host in bound.items()):
        return
    found = [(host, name) for host in inventory.others() for name in index.candidates(host)]
    if any(is_own(host, name) for host, name in found):
        return

    doubts = [
        f"- {host.name}: {index.objection(host, name) or f'Node {name} is recorded as that of {recorded[name]}.'}"
        for host, name in [*((host, name) for name, host in bound.items()), *found]
    ]
    lines = [
        "Nothing was written. Is this the right cluster? No host of the inventory has a Node in it, but it has "
        f"{counted(len(recorded), 'managed Node')} of other hosts: {some(sorted(recorded.values()), _LISTED)}.",
        *map(printable, doubts[:_LISTED]),
        "Check the context and the inventory. If the cluster is right, set metalpool_cluster_id so that renamed hosts "
        "keep their Nodes, set node_name where a Node is not found, or give this inventory a nodes_owner of its own.",
    ]
    trial = NextRun(
        "To see whether the Nodes are found then, without writing", variables={"nodes_state": None}, check=True
    )
    raise RerunError("\n".join(lines), trial)
