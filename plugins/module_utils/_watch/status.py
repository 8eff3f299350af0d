"""What the watcher knows, as it hands that to those who tell people."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._model.node import Node
from .._nodes.hosts import Host
from .._nodes.planning.plan import Plan


@dataclass(frozen=True)
class BmcStatus:
    """`host` has the last facts, or the error. `node` is its Node, once a plan has found one."""

    host: Host
    node: Node | None = None
    answered_at: float | None = None


@dataclass(frozen=True)
class WatchStatus:
    """Times are seconds since the epoch.

    `plan` is the last that was made. It lacks the hosts whose BMCs were being read again just then.
    `round_ended_at` is that of any round, and `in_line_at` that of the last which left nothing undone but holds.
    """

    bmcs: Mapping[str, BmcStatus] = field(default_factory=dict)
    plan: Plan | None = None
    rounds: int = 0
    round_ended_at: float | None = None
    in_line_at: float | None = None
