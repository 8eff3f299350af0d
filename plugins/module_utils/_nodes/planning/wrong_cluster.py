"""Notices an inventory that was written for another cluster."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from ..._common.errors import MetalpoolError
from ..._common.text import counted, printable, some
from ..hosts import Host
from .binding import NodeIndex

_LISTED = 5


def refuse_wrong_cluster(
    bound: Mapping[str, Host], index: NodeIndex, elsewhere: Collection[str], others: Callable[[], Sequence[Host]]
) -> None:
    """`bound` gives this run's host for each Node. `elsewhere` names the inventory's `others`."""

    def is_own(host: Host, name: str) -> bool:
        return not (index.objection(host, name) or index.is_namesake(host, name))

    recorded = index.recorded_hosts
    if not recorded or any(host in elsewhere for host in recorded.values()):
        return
    if any(is_own(host, name) for name, host in bound.items()):
        return
    found = [(host, name) for host in others() for name in index.candidates(host)]
    if any(is_own(host, name) for host, name in found):
        return
    if all(name in bound and not index.objection(bound[name], name) for name in recorded):
        return  # This run accounts for every managed Node: the whole fleet has moved to another domain.

    found += [(host, name) for name, host in bound.items()]
    doubts = [
        f"- {host.name}: {index.objection(host, name) or f'Node {name} is recorded as that of {recorded[name]}.'}"
        for host, name in found
    ]
    lines = [
        "Nothing was written. Is this the right cluster? No host of the inventory has a Node in it, but it has "
        f"{counted(len(recorded), 'managed Node')} of other hosts: {some(sorted(recorded.values()), _LISTED)}.",
        *map(printable, doubts[:_LISTED]),
        "Check the context and the inventory, and tie them together with metalpool_cluster_id. If the cluster is "
        "right, set node_name on a host whose Node has joined, or give this inventory a nodes_owner of its own.",
    ]
    raise MetalpoolError("\n".join(lines))
