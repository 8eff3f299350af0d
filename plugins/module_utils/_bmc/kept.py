"""One BMC, on a session that lasts: asked with one request, and read when its answer changes."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from .errors import BmcError, ResourceError, setting
from .facts import ALL_SECTIONS
from .fleet import unusable
from .readers.machine import find_machine
from .readers.reader import facts_of
from .readers.summary import Summary, summary_of
from .resources import Resource, link_path, related
from .settings import Server
from .transport.channel import Channel
from .transport.deadline import Deadline
from .transport.logins import LoginGate
from .transport.session import Session
from .transport.tls import TlsContexts

# A fence waits for the reading that confirms its fault, which on one connection takes an iLO 3 s.
_MORE_CONNECTIONS = 2
# A BMC that answers nonsense may not hear a logout either. But nonsense may also be its word for a dead session.
_MOST_ODD_VISITS = 6


class KeptBmc:
    """Its visits raise BmcError. `heard_at` is when it last answered, by the monotonic clock.

    While `is_xml_refused`, an iLO 4's XML interface, which takes the password with each request, is not asked.
    """

    def __init__(
        self, server: Server, contexts: TlsContexts, cancelled: threading.Event, stays_connected: bool
    ) -> None:
        self.server = server
        self.heard_at = 0.0
        self.is_xml_refused = self._was_xml_accepted = False
        self._contexts, self._cancelled, self._stays_connected = contexts, cancelled, stays_connected
        self._lock = threading.Lock()
        self._channel = Channel(server, contexts, Deadline(0))
        self._session: Session | None = None
        self._facts: dict[str, Any] = {}
        self._summary: Summary | None = None
        self._system = ""
        self._odd_visits = 0
        self._health_paths: Sequence[str] = ()

    @property
    def lost_logins(self) -> int:
        return self._session.lost_logins if self._session else 0

    def has_changed(self, gate: LoginGate) -> bool:
        """Since the last reading, by what one request shows."""
        with self._visit(gate) as reading:
            return summary_of(reading.fetch(self._system)) != self._summary

    def read(self, gate: LoginGate, whole: bool = True, hurries: bool = False) -> dict[str, Any]:
        """All the facts. Unless `whole`, or the server has booted since, only their health is new."""
        with self._visit(gate) as reading:
            if hurries:
                self._read_ahead(reading)
            self._facts, self._summary = self._read(reading, whole)
        return self._facts

    def refresh(self, gate: LoginGate) -> dict[str, Any] | None:
        """Reads all. None if the summary has changed meanwhile, which the next request must confirm first."""
        with self._visit(gate) as reading:
            facts, summary = self._read(reading, whole=True)
        if summary != self._summary:
            return None
        self._facts = facts
        return facts

    def log_out(self, deadline: float) -> None:
        """Once the run is cancelled. It waits for a visit to end, since a login is heard out."""
        with self._lock:
            self._channel.begin(Deadline(deadline - time.monotonic()))
            if self._session:
                self._session.log_out()
            self._channel.close()

    @contextmanager
    def _visit(self, gate: LoginGate) -> Iterator[_Reading]:
        """The session outlasts an outage, since a BMC that could not be logged out of would run out of sessions."""
        with self._lock:
            self._channel.begin(Deadline(self.server.timeout, self._cancelled))
            self._channel.deadline.check_cancelled()
            self._session = self._session or Session(self.server, self._channel, gate)
            try:
                self._session.resume(gate)
                yield _Reading(self._session, self._heard, self._embedded_health)
                self._odd_visits = 0
            except ResourceError as error:
                cause = unusable(self.server, error)
                self._odd_visits += cause.kind == "protocol"
                if cause.kind == "auth" or self._odd_visits >= _MOST_ODD_VISITS:
                    self._odd_visits = 0
                    self._session.log_out()
                raise BmcError(cause.kind, cause.message) from None
            finally:
                if not self._stays_connected:
                    self._channel.close()

    def _heard(self) -> None:
        self.heard_at = time.monotonic()

    def _embedded_health(self, session: Session) -> Resource:
        if not self.is_xml_refused:
            try:
                health, self._was_xml_accepted = session.embedded_health(), True
            except ResourceError as error:
                if error.status != HTTPStatus.UNAUTHORIZED:
                    raise
                self.is_xml_refused = True
            else:
                return health
        if not self._was_xml_accepted:
            raise ResourceError("Its XML interface", "refused the login")
        self._was_xml_accepted = False  # The session has outlived its password.
        session.log_out()
        raise BmcError("auth", f"{self.server.address} no longer accepts the login. Check {setting('password')}.")

    def _read(self, reading: _Reading, whole: bool) -> tuple[dict[str, Any], Summary]:
        machine = find_machine(reading, self.server.system)
        path = link_path(machine.system) or link_path(related(machine.system, "self"))
        if path is None:
            raise ResourceError("its System", "does not say where it is")
        # The facts and the summary must rest on one reply, and that must be the one that is polled.
        machine = replace(machine, system=reading.fetch(path))
        summary = summary_of(machine.system)
        health = facts_of(machine, reading, self.server, ["health"]).as_json()["health"]
        self._system, self._health_paths = path, tuple(map(sys.intern, reading.asked))
        if whole or not self._summary or self._summary.boot != summary.boot:
            return facts_of(machine, reading, self.server, ALL_SECTIONS).as_json(), summary
        return self._facts | {"health": health}, summary

    def _read_ahead(self, reading: _Reading) -> None:
        """Fetches what its health rested on last time, side by side. What fails is asked for again in its turn."""
        paths = iter(self._health_paths)

        def work(session: Session) -> None:
            for path in paths:
                with suppress(ResourceError):
                    reading.keep(path, session.fetch(path))

        def help_out() -> None:
            with closing(Channel(self.server, self._contexts, self._channel.deadline)) as channel, suppress(BmcError):
                work(reading.session.beside(channel))

        helpers = [threading.Thread(target=help_out, daemon=True) for _each in range(_MORE_CONNECTIONS)]
        for helper in helpers:
            helper.start()
        work(reading.session)
        for helper in helpers:
            helper.join()


class _Reading:
    """The replies of one visit. `asked` lists the paths that were needed."""

    def __init__(
        self, session: Session, heard: Callable[[], None], read_embedded: Callable[[Session], Resource]
    ) -> None:
        self.session = session
        self.root = session.root
        self.asked: dict[str, None] = {}
        self._heard, self._read_embedded = heard, read_embedded
        self._replies: dict[str, Resource] = {}
        self._embedded: Resource | None = None

    def keep(self, path: str, resource: Resource) -> None:
        self._replies[path] = resource
        self._heard()

    def fetch(self, path: str) -> Resource:
        if path not in self._replies:
            self.keep(path, self.session.fetch(path))
        self.asked[path] = None
        return self._replies[path]

    def embedded_health(self) -> Resource:
        self._embedded = self._embedded or self._read_embedded(self.session)
        return self._embedded
