"""One server while it is out: its record on the Node, and the waiting.

The Lease is held only while a Node leaves or rejoins. In between, the record names the one run that may go on. A later
run takes that over at once, since the earlier may have been killed, and one that is alive stops at its next look.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .._bmc.control.remote import RemoteControl
from .._common.errors import MetalpoolError
from .._common.waiting import Backoff
from .._kube.client import is_outage
from .._kube.nodes import read_node, write_node
from .._model.maintenance import Maintenance, UnreadableMaintenanceError, read_maintenance, with_maintenance
from .._model.node import Node
from .._nodes.news import news_between
from .._nodes.planning.plan import Step
from .._nodes.showing import write_events
from .job import Job
from .outcome import TakenOverError, Turn
from .targets import Candidacy

ATTEMPTS = 10
_REMIND_EVERY = 30.0


@dataclass
class Outing:
    job: Job
    server: Candidacy
    turn: Turn
    bmc: RemoteControl | None
    # An earlier run asked for a shutdown, which may yet happen.
    may_go_off: bool = False

    def __post_init__(self) -> None:
        if self.bmc:
            self.bmc.before_write = partial(self.across_the_outage, self.look)

    @property
    def node(self) -> Node:
        """As last seen."""
        return self.turn.node

    @property
    def record(self) -> Maintenance:
        try:
            record = read_maintenance(self.node)
        except UnreadableMaintenanceError as error:
            raise TakenOverError(str(error)) from None
        if record is None:
            raise TakenOverError("somebody else has ended its maintenance, so this run stopped.")
        return record

    def look(self, patient: bool = True, take_over: bool = False) -> None:
        node = read_node(self.job.client, self.server.name, patient)
        if node is None:
            self.turn.node = Node(self.server.name)
            raise TakenOverError("its Node has been deleted, and the record of its maintenance with it.")
        self.turn.node = node
        if self.record.run != self.job.run and not take_over:
            raise TakenOverError("another run has taken its maintenance over, so this one stopped.")

    def edit(self, change: Callable[[Node, Maintenance], Node], patient: bool = True, take_over: bool = False) -> None:
        for _attempt in range(ATTEMPTS):
            self.look(patient, take_over)
            if (wanted := change(self.node, self.record)) == self.node or self.write(wanted, patient=patient):
                return
        raise self.contended()

    def note(self, patient: bool = True, take_over: bool = False, **fields: Any) -> None:
        self.edit(lambda node, record: with_maintenance(node, replace(record, **fields)), patient, take_over)

    def across_the_outage(self, step: Callable[[bool], None]) -> None:
        """`step` is told whether to be patient. The API server may be down for as long as this very server is."""
        if self.node.is_control_plane:
            if_reachable(partial(step, False))
        else:
            step(True)

    def write(
        self, wanted: Node, check: Callable[[], None] | None = None, patient: bool = True, step: Step | None = None
    ) -> bool:
        """False if the Node has changed since it was last seen. The planner's `step` gives the Events their causes."""
        client, policy, before = self.job.client, self.job.fleet.policy, self.node
        if written := write_node(client, before, wanted, check, patient):
            self.turn.node, self.turn.changed = written, True
            news = [(written, each) for each in news_between(before, written, policy, step)]
            for warning in write_events(client, news, policy):
                self.job.warn(warning)
        return written is not None

    def contended(self) -> MetalpoolError:
        return MetalpoolError(f"Something keeps changing Node {self.server.name}. Find out what.")

    def say(self, message: str) -> None:
        self.job.progress(f"{self.server.name}: {message}")

    def wait(self, awaited: Callable[[], str | None], seconds: float) -> str | None:
        """Asks until nothing is awaited. Returns what still is, once the time is up."""
        waiting, backoff = Waiting(self.say, seconds), Backoff(0.1, 3, growth=1.3)
        while (what := awaited()) and waiting.goes_on(what):
            backoff.wait()
        return what


class Waiting:
    """Says what it waits for when that changes, and again now and then."""

    def __init__(self, say: Callable[[str], None], seconds: float) -> None:
        self._say, self._start, self._seconds = say, time.monotonic(), seconds
        self._said, self._said_at = "", 0.0

    def goes_on(self, what: str) -> bool:
        spent = time.monotonic() - self._start
        if spent >= self._seconds:
            return False
        if what != self._said or spent - self._said_at >= _REMIND_EVERY:
            clock = f" ({spent:.0f} s of at most {self._seconds:g})" if what == self._said else ""
            self._say(f"waiting for {what}{clock}")
            self._said, self._said_at = what, spent
        return True


def if_reachable(attempt: Callable[[], None]) -> bool:
    """For the time in which the API server may be down with this very server."""
    try:
        attempt()
    except MetalpoolError as error:
        if not is_outage(error):
            raise
        return False
    return True
