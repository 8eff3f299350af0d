"""Which of the play's hosts the watcher can serve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._bmc.settings import Server
from .._common.errors import MetalpoolError
from .._common.text import counted, some
from .._nodes.run import Fleet

_VIA_REMEDY = "Reach them with bmc_proxy, or run a watcher on the jump host, with --limit and without bmc_via."


def watchable(fleet: Fleet, servers: Sequence[Server]) -> tuple[Fleet, list[Server], list[str]]:
    """The fleet and the BMCs to watch, and the warnings. A Node that is to leave the collection is left to `nodes`."""
    leaving = {host.name for host in fleet.hosts if host.absent}
    far = [server.name for server in servers if server.via and server.name not in leaving]
    left_out = leaving.union(far)
    near = [server for server in servers if server.name not in left_out]
    warnings = []
    if far:
        cause = f"a session cannot be kept through bmc_via: {some(far)}. {_VIA_REMEDY}"
        if not near:
            raise MetalpoolError(f"No BMC can be watched, since {cause}")
        warnings.append(f"This leaves out {counted(len(far), 'host')}, since {cause}")
    if approved := sorted(fleet.policy.approved):
        warnings.append(f"nodes_approve lets {some(approved)} past every guard for as long as this watcher runs.")
    return replace(fleet, hosts=[host for host in fleet.hosts if host.name not in left_out]), near, warnings
