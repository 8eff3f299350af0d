"""What a run did to each server, or would do, and what stopped it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._bmc.control.bios_plan import BiosChange
from .._common.errors import MetalpoolError
from .._model.node import Node
from .._model.pod import Pod
from .targets import Refusal


class SetbackError(MetalpoolError):
    """A failure that is the server's. `summary` is for its host's line in Ansible's output.

    `remedy` is a variable that lets the run go on in spite of it.
    """

    def __init__(self, message: str, summary: str, remedy: str | None = None) -> None:
        super().__init__(message)
        self.summary, self.remedy = summary, remedy


class TakenOverError(MetalpoolError):
    """Nothing more may be done to the server, not even to tidy up."""


class RefusedError(MetalpoolError):
    def __init__(self, refusals: list[Refusal]) -> None:
        super().__init__(" ".join(each.why for each in refusals))
        self.refusals = refusals


@dataclass
class Turn:
    """`node` is as last seen, or as a check run would leave it. `events` are short phrases."""

    host: str
    node: Node
    events: list[str] = field(default_factory=list)
    pods: list[Pod] = field(default_factory=list)
    bios: tuple[BiosChange, ...] = ()
    changed: bool = False
    is_done: bool = False
    is_idle: bool = False
    error: MetalpoolError | None = None


@dataclass
class Outcome:
    """`turns` are by host, in the order of the work. `blocked` is by Node, and `forecast` tells of it."""

    operation: str
    check_mode: bool
    before: Mapping[str, Node]
    turns: dict[str, Turn] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    forecast: tuple[str, ...] = ()
    blocked: frozenset[str] = frozenset()
