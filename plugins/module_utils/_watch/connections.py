"""Shares out the open files that this process may have."""

from __future__ import annotations

import resource
from contextlib import suppress
from dataclasses import dataclass

# For Ansible, the API server, the metrics, and the further connections of readings that hurry.
_SPARE = 128


@dataclass(frozen=True)
class Allowance:
    """Of the BMCs, `kept` stay connected between rounds. `visits` may be open at once, `workers` of them lively."""

    kept: int
    visits: int
    workers: int


def share_out(files: int, servers: int, workers: int) -> Allowance:
    """A BMC that does not stay connected keeps its session, and costs a TLS handshake in each round."""
    free = max(files - _SPARE, 2)
    if servers <= free:
        return Allowance(servers, servers, workers)
    visits = free * 2 // 3
    return Allowance(free - visits, visits, min(workers, visits))


def open_files_for(servers: int) -> int:
    """Raises the soft limit as far as they need and the hard one allows. Returns the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = servers + _SPARE if hard == resource.RLIM_INFINITY else min(servers + _SPARE, hard)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0] if soft >= 0 else wanted
