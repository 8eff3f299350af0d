"""Asks all BMCs in rounds, has each change confirmed by a reading, and knows when a round's news is complete."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from .._bmc.errors import ReadError
from .._bmc.fleet import scattered
from .._bmc.kept import KeptBmc
from .._bmc.settings import Server
from .._bmc.transport.logins import LoginGate
from .._bmc.transport.tls import TlsContexts
from .._common.text import for_inventory
from .._common.waiting import Progress
from .._model.marks import UNKNOWN
from .._nodes.hosts import Host
from .connections import Allowance
from .visits import Visit, Visits

_ASK, _READ, _RETRY, _REFRESH = "ask", "read", "retry", "refresh"
# A sound iLO has taken 3.4 s over one reply.
_SLOWEST_REPLY = 5.0
_RETRY_PATIENCE = 1.5
# Fewer readings than this are no storm, so the others wait only so long for them. A Dell's takes most of a minute.
_STORM, _FEW_READINGS_PATIENCE = 3, 6.0
_HURRIED_AT_ONCE, _REFRESHED_AT_ONCE, _SAMPLE = 16, 48, 32
# A BMC may name the faulty part only some time after its summary has changed, or fail to answer for one.
_SECOND_LOOK = 60.0
_LONGEST_PAUSE = 300.0
_REFUSALS, _OUTAGES = ("auth", "auth_skipped"), ("unreachable", "timeout", "proxy", "busy")


@dataclass(eq=False)
class Post:
    """One BMC. Its `host` counts only while `is_known`. Times are by the monotonic clock, but for `answered_at`."""

    host: Host
    bmc: KeptBmc
    is_known: bool = False
    must_read: bool = True
    is_busy: bool = False
    failures: int = 0
    broke_off: bool = False  # In its last try it answered at first.
    asked_at: float = 0.0
    usual_seconds: float = 0.5
    answered_at: float | None = None
    not_before: float = 0.0
    refresh_at: float = math.inf
    look_after: float = _SECOND_LOOK
    refreshed: dict[str, Any] | None = None


class Poller:
    """For one thread. `wake` is called from any, when a visit has ended."""

    def __init__(
        self,
        pairs: Sequence[tuple[Host, Server]],
        interval: float,
        allowance: Allowance,
        say: Progress,
        wake: Callable[[], None],
    ) -> None:
        self.resting: Collection[str] = ()  # The hosts that are not to be asked.
        self.heard_at = time.monotonic()
        self._interval, self._allowance, self._say = interval, allowance, say
        self._cancelled = threading.Event()
        self._visits = Visits(allowance.workers, allowance.visits, wake)
        self._gates: dict[tuple[str, str], LoginGate] = {}
        self._first_change_at = math.inf
        self._changes = self._changes_probed = 0
        self._is_first = True
        hosts, contexts = {host.name: host for host, _server in pairs}, TlsContexts()
        self.posts = {
            server.name: Post(hosts[server.name], KeptBmc(server, contexts, self._cancelled, number < allowance.kept))
            for number, server in enumerate(scattered([server for _host, server in pairs]))
        }

    def begin_round(self) -> None:
        now = time.monotonic()
        self._first_change_at, self._changes, self._changes_probed = math.inf, 0, 0
        if not self._visits.counts[_READ]:
            self._gates = {}  # A password that was right an hour ago may have been changed since.
        for post in sorted(self._idle(), key=lambda post: post.failures > 0):
            if now >= post.not_before:
                self._send(post, _RETRY if post.failures else _READ if post.must_read else _ASK)

    def begin_refresh(self) -> None:
        self._publish_refreshed()
        for post in self.posts.values():
            post.refresh_at = post.not_before = 0.0
            post.is_known |= bool(post.host.error)
            post.bmc.is_xml_refused = False

    @property
    def is_refreshing(self) -> bool:
        """Begun anew, it would never reach the servers that are slow to answer."""
        posts = (post for name, post in self.posts.items() if name not in self.resting)
        return any(post.refresh_at == 0 and not post.failures for post in posts)

    def doubt(self, host: str) -> None:
        """Someone else has written its Node, perhaps from newer facts. Ours do not count until they are read again."""
        post = self.posts[host]
        post.is_known, post.must_read, post.refreshed = False, True, None
        if not (post.is_busy or post.failures or host in self.resting):
            self._send(post, _READ, first=True)

    def advance(self) -> bool:
        """Whether all that is worth waiting for is in, so that a fault of the whole fleet is planned as one."""
        for visit in self._visits.collect():
            self.heard_at = time.monotonic()
            self._take(self.posts[visit.bmc.server.name], visit)
        if self._changes > self._changes_probed and not any(self._awaited(_ASK)):
            self._ask_again()
        self._visits.start()
        readings, now = [*self._awaited(_READ), *self._awaited(_RETRY)], time.monotonic()
        is_recent = any(not each.started_at or now - each.started_at < _FEW_READINGS_PATIENCE for each in readings)
        if any(self._awaited(_ASK)) or is_recent or len(readings) >= (1 if self._is_first else _STORM):
            return False
        self._is_first = False
        # A refresh goes through the fleet a few at a time. What it finds counts at its end, in one plan.
        is_due = any(now >= post.refresh_at and not post.failures for post in self._idle())
        if not (is_due or any(self._awaited(_REFRESH))):
            self._publish_refreshed()
        return True

    @property
    def is_idle(self) -> bool:
        return not any(self._visits)

    def close(self, seconds: float) -> None:
        """From any thread. Ends the visits, and then every session, as far as the time allows."""
        deadline = time.monotonic() + seconds
        self._cancelled.set()
        # Those that answer go first, so that hung ones cost them no time.
        posts = sorted(self.posts.values(), key=lambda post: (post.failures > 0, post.is_busy))
        closing = Visits(self._allowance.visits, self._allowance.visits, lambda: None)
        for post in posts:
            closing.add(Visit(post.bmc, "log out", partial(post.bmc.log_out, deadline), _RETRY_PATIENCE))
        while any(closing) and time.monotonic() < deadline:
            closing.start()
            time.sleep(0.02)
            list(closing.collect())

    def _idle(self) -> Iterator[Post]:
        return (post for name, post in self.posts.items() if not post.is_busy and name not in self.resting)

    def _awaited(self, purpose: str) -> Iterator[Visit]:
        """A BMC that has failed is waited for only once it answers again, and not if that came to nothing last time."""
        now = time.monotonic()
        for visit in (each for each in self._visits if each.purpose == purpose):
            is_hopeful = purpose != _RETRY or (visit.was_answered and not self.posts[visit.bmc.server.name].broke_off)
            if is_hopeful and (visit.ended_at or not visit.has_stalled(now)):
                yield visit

    def _ask_again(self) -> None:
        """A storm that began within the round has hit those too that were asked before it. A sample shows if so."""
        sound = (post for post in self._idle() if not (post.failures or post.must_read))
        early = [post for post in sound if post.asked_at < self._first_change_at]
        for post in early if self._changes_probed else early[:_SAMPLE]:
            self._send(post, _ASK)
        self._changes_probed = self._changes

    def _send(self, post: Post, purpose: str, first: bool = False) -> None:
        bmc = post.bmc
        gate = self._gates.setdefault((bmc.server.username, bmc.server.password), LoginGate())
        step: Callable[[], object]
        if purpose == _ASK:
            step, patience = partial(bmc.has_changed, gate), min(2 * post.usual_seconds + 0.5, _SLOWEST_REPLY)
        elif purpose == _REFRESH:
            step, patience = partial(bmc.refresh, gate), _SLOWEST_REPLY
        else:
            hurries = first and self._visits.counts[_READ] < _HURRIED_AT_ONCE
            whole = post.must_read or time.monotonic() >= post.refresh_at
            post.refresh_at = math.inf if whole else post.refresh_at
            step = partial(bmc.read, gate, whole=whole, hurries=hurries)
            patience, post.must_read = _RETRY_PATIENCE if purpose == _RETRY else _SLOWEST_REPLY, False
        post.is_busy = True
        self._visits.add(Visit(bmc, purpose, step, patience), first)

    def _take(self, post: Post, visit: Visit) -> None:
        post.is_busy, outcome = False, visit.outcome
        if isinstance(outcome, ReadError):
            post.broke_off = visit.was_answered
            self._failed(post, outcome)
            return
        post.answered_at, post.asked_at, post.failures = time.time(), visit.started_at, 0
        if post.host.name in self.resting:
            post.must_read = True
        elif post.must_read:  # It was doubted meanwhile.
            self._send(post, _READ, first=True)
        elif visit.purpose == _ASK:
            self._answered(post, visit)
        elif visit.purpose != _REFRESH:
            self._was_read(post, cast("dict[str, Any]", outcome))
        elif outcome:
            self._was_refreshed(post, cast("dict[str, Any]", outcome))

    def _answered(self, post: Post, visit: Visit) -> None:
        post.usual_seconds = visit.ended_at - visit.started_at
        if visit.outcome:
            self._first_change_at, self._changes = min(visit.ended_at, self._first_change_at), self._changes + 1
            self._send(post, _READ, first=True)
        elif visit.ended_at >= post.refresh_at and self._visits.counts[_REFRESH] < _REFRESHED_AT_ONCE:
            self._send(post, _REFRESH)

    def _was_read(self, post: Post, facts: dict[str, Any]) -> None:
        old = post.host
        if old.error:
            self._say(f"{old.name}: its BMC can be read again")
        if facts["health"]["status"] == UNKNOWN or (old.facts and old.facts["health"] != facts["health"]):
            post.refresh_at = min(post.refresh_at, time.monotonic() + _SECOND_LOOK)
        post.is_known, post.refreshed, post.look_after = True, None, 2 * _SECOND_LOOK
        self._publish(post, facts)

    @staticmethod
    def _was_refreshed(post: Post, facts: dict[str, Any]) -> None:
        """Health that stays unknown is looked at less and less often."""
        post.refreshed = facts
        if facts["health"]["status"] == UNKNOWN:
            post.refresh_at, post.look_after = time.monotonic() + post.look_after, 2 * post.look_after
        else:
            post.refresh_at, post.look_after = math.inf, _SECOND_LOOK

    def _failed(self, post: Post, error: ReadError) -> None:
        """One lost request changes nothing: the host is only left out of the plans until the next try."""
        is_first = not post.failures
        post.failures, post.must_read, post.refreshed = post.failures + 1, True, None
        if error.kind in _REFUSALS:
            post.not_before = math.inf
        elif logins := post.bmc.lost_logins if error.kind in _OUTAGES else post.failures:
            # Each adds to the BMC's log, and one without an answer may have been refused, or have left a session.
            pause = self._interval * (2 ** min(logins - 1, 20) - 1)
            post.not_before = time.monotonic() + min(pause, _LONGEST_PAUSE)
        if error.kind == "cancelled" or (is_first and post.host.facts and error.kind not in _REFUSALS):
            post.is_known = False
            return
        # A doubt lasts until the refresh: two watchers of which only one can read it would undo each other for ever.
        post.is_known |= not post.host.error
        if post.host.error_kind != error.kind:
            message = for_inventory(error.message)
            again = " It is tried again at the next refresh." * (error.kind in _REFUSALS)
            if not any(post.host.error_kind in alike and error.kind in alike for alike in (_REFUSALS, _OUTAGES)):
                self._say(f"{post.host.name}: its BMC cannot be read. {message}{again}")
            post.host = replace(post.host, facts=None, error=message, error_kind=error.kind)

    def _publish_refreshed(self) -> None:
        for post in self.posts.values():
            if post.refreshed:
                self._publish(post, post.refreshed)
                post.refreshed = None

    @staticmethod
    def _publish(post: Post, facts: dict[str, Any] | None) -> None:
        if facts != post.host.facts:
            post.host = replace(post.host, facts=facts, error=None, error_kind=None)
