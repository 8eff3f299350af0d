"""The watcher's loop: ask all BMCs, wait for the round's news, plan once, and sleep until something is due."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus

from .._bmc.settings import Server
from .._common.errors import InvalidInputError, MetalpoolError, RerunError
from .._common.text import counted, some
from .._kube.client import ApiError, Client, is_outage
from .._kube.lease import LeaseHeldError
from .._kube.mirror import NodeMirror
from .._kube.settings import Access
from .._nodes.run import Fleet
from .connections import open_files_for, share_out
from .inventory_files import InventoryFiles
from .keeping import Keeper
from .polling import Poller
from .settings import WatchSettings
from .status import BmcStatus, WatchStatus
from .telling import Teller
from .writing import LaterError

_STEP = 0.04
# The next round tries again, so nothing waits long for the API server.
_RETRY_FOR = 2.0
# Besides its intervals, a round may lose a few requests to an API server that hangs.
_LONGEST_ROUND = 120.0


@dataclass(frozen=True)
class Watch:
    """`fleet` has every source, and no facts. `servers` are the BMCs of its hosts."""

    client: Client
    fleet: Fleet
    access: Access
    servers: Sequence[Server]
    workers: int
    settings: WatchSettings
    files: InventoryFiles


class Rounds:
    """`run` is for a thread of its own. Any other may read `status`, `ending` and `is_alive`, and call `stop`."""

    def __init__(self, watch: Watch, teller: Teller) -> None:
        self.status = WatchStatus()
        self.ending: str | None = None
        self.next_refresh = math.inf
        self._watch, self._teller = watch, teller
        self._stopped, self._woken = threading.Event(), threading.Event()
        hosts, count = {host.name: host for host in watch.fleet.hosts}, len(watch.servers)
        pairs = [(hosts[server.name], server) for server in watch.servers]
        allowance = share_out(open_files_for(count), count, watch.workers)
        self.poller = Poller(pairs, watch.settings.interval, allowance, teller.say, self._woken.set)
        self._mirror = NodeMirror(watch.client, self._woken.set)
        self._keeper = Keeper(
            watch.client, watch.fleet, watch.access, self.poller, self._mirror, teller, self._check_may_write
        )
        self._ended_at = time.monotonic()
        self._must_refresh = True
        self._is_troubled = False

    @property
    def writes(self) -> int:
        return self._keeper.writes

    def is_alive(self) -> bool:
        """The first reading of a large fleet takes minutes, so until it is over each answer counts."""
        last = self._ended_at if self.status.rounds else max(self._ended_at, self.poller.heard_at)
        return time.monotonic() - last < 3 * self._watch.settings.interval + _LONGEST_ROUND

    def stop(self, why: str) -> None:
        self.ending = self.ending or why
        self._stopped.set()
        self._woken.set()

    def run(self) -> None:
        settings = self._watch.settings
        self._keeper.begin()
        self._watch.client.retry_for = _RETRY_FOR
        threading.Thread(target=self._mirror.follow, args=(self._stopped,), daemon=True).start()
        next_round, self.next_refresh = time.monotonic(), time.monotonic() + settings.refresh
        while not self._stopped.is_set():
            self._woken.clear()
            now = time.monotonic()
            if now >= self.next_refresh and not self.poller.is_refreshing:
                self.next_refresh, self._must_refresh = now + settings.refresh, True
                self.poller.begin_refresh()
            if is_round := now >= next_round:
                # It keeps its pace, but makes up for no round that it has missed.
                is_late = now - next_round > settings.interval
                next_round = (now if is_late else next_round) + settings.interval
                self.poller.begin_round()
                self._keeper.rewrites.clear()
            self._gather()
            if is_round:
                self._check_inventory()
            if not self._stopped.is_set() and (is_round or not (self._is_troubled or self._keeper.is_contested)):
                self._keep()
            self._publish(is_round)
            self._sleep(next_round)

    def _gather(self) -> None:
        while not (self.poller.advance() or self._stopped.wait(_STEP)):
            pass

    def _sleep(self, until: float) -> None:
        """Visits that nobody waits for still need their places. A burst of changes is taken in together."""
        self._woken.wait(min(until - time.monotonic(), _LONGEST_ROUND if self.poller.is_idle else 0.5))
        self._stopped.wait(min(until - time.monotonic(), 5 * _STEP))

    def _keep(self) -> None:
        kind, text = None, ""
        try:
            if self._must_refresh:
                self._keeper.refresh()
                self._must_refresh = False
            if self._keeper.notice():
                self._gather()
            if failures := self._keeper.keep():
                kind, text = "failure", " ".join(failures)
        except LaterError:
            self._woken.set()
            return
        except MetalpoolError as error:
            if isinstance(error, InvalidInputError | RerunError) and not self.status.rounds:
                raise
            kind, text = self._trouble(error)
        self._is_troubled = kind is not None
        self._teller.trouble(kind, text)
        if not kind:
            self.status = replace(self.status, in_line_at=time.time())

    def _trouble(self, error: MetalpoolError) -> tuple[str, str]:
        if isinstance(error, LeaseHeldError):
            return "lease", f"A change waits for another run, {error.rival}, to release the Lease"
        if isinstance(error, ApiError) and error.status == HTTPStatus.UNAUTHORIZED:
            with suppress(MetalpoolError):
                self._watch.client.log_in_again(os.environ)
        cause = " ".join(error.lines) if isinstance(error, InvalidInputError) else str(error)
        return "outage" if is_outage(error) else cause, f"No Node can be written, and each round tries again. {cause}"

    def _check_inventory(self) -> None:
        if changed := self._watch.files.changed():
            self.stop(f"the inventory has changed ({some(changed, 3)}), and only a new run can read it")

    def _check_may_write(self) -> None:
        self._check_inventory()
        if self._stopped.is_set():
            raise LaterError

    def _publish(self, is_round: bool) -> None:
        keeper, status = self._keeper, self.status
        nodes = {host: keeper.seen[name] for name, host in keeper.hosts_of.items()}
        bmcs = {
            name: BmcStatus(post.host, nodes.get(name), post.answered_at) for name, post in self.poller.posts.items()
        }
        self.status = replace(status, bmcs=bmcs, plan=keeper.plan)
        if is_round and not self._stopped.is_set():
            if not status.rounds:
                read = sum(bool(each.host.facts) for each in bmcs.values())
                self._teller.say(f"Watching {counted(len(nodes), 'Node')}, with {read} of {len(bmcs)} BMCs read")
            self._ended_at = time.monotonic()
            self.status = replace(self.status, rounds=status.rounds + 1, round_ended_at=time.time())
