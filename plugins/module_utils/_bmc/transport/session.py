"""A logged-in conversation with one BMC, which always ends by logging out."""

from __future__ import annotations

import base64
import contextlib
import math
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from ..._common.documents import dig
from ..._common.waiting import Backoff
from ..errors import NOT_IMPLEMENTED, BmcError, ResourceError, setting
from ..resources import Resource, link_path, parse_resource, related, text
from ..settings import Server
from .channel import Channel, Reply
from .deadline import Deadline
from .logins import LoginGate
from .redfish import RedfishClient
from .ribcl import RibclClient
from .tls import TlsContexts

_ROOT = "/redfish/v1/"
_OLD_ILO4_ROOT = "/rest/v1"
_SESSIONS = "/redfish/v1/SessionService/Sessions"
_REFUSED = (400, 401, 403)
_STUMBLES = 2
_LOGOUT_SECONDS = 5.0
_Result = TypeVar("_Result")


@contextlib.contextmanager
def open_session(
    server: Server, contexts: TlsContexts, gate: LoginGate, cancelled: threading.Event
) -> Iterator[Session]:
    # The time to log out is set aside, so that even a BMC that hangs is done within its timeout.
    reserve = min(_LOGOUT_SECONDS, server.timeout / 4)
    with contextlib.closing(Channel(server, contexts, Deadline(server.timeout - reserve, cancelled))) as channel:
        session = Session(server, channel, gate)
        try:
            session.log_in()
            yield session
        finally:
            channel.deadline = Deadline(reserve)
            session.log_out()


class Session:
    def __init__(
        self, server: Server, channel: Channel, gate: LoginGate, borrowed: Mapping[str, str | None] | None = None
    ) -> None:
        self.root: Resource = {}
        self.writes = 0  # Those that the BMC has not refused, whether or not it has answered.
        self.lost_logins = 0  # In a row, that have neither been accepted nor been put off.
        self._server = server
        self._channel = channel
        self._gate = gate
        self._client = RedfishClient(channel, server.address)
        self._ribcl: RibclClient | None = None
        self._headers = dict(borrowed or {})
        self._location: str | None = None
        self._is_renewed = borrowed is not None

    def fetch(self, path: str) -> Resource:
        """A session that has died is replaced, but only once."""
        try:
            return self._get(path)
        except ResourceError as error:
            if error.status != 401 or self._is_renewed or "X-Auth-Token" not in self._headers:
                raise
        self._is_renewed = True
        self.log_out()  # In case it lives, and only this resource is refused.
        self._start_session()
        return self._get(path)

    def resume(self, gate: LoginGate) -> None:
        """For a session that is kept: logs in if need be, and lets it be replaced once more."""
        self._gate, self._is_renewed = gate, False
        if self._headers.keys().isdisjoint(("X-Auth-Token", "Authorization")):
            self.log_in()

    def beside(self, channel: Channel) -> Session:
        """The same login on another connection, which neither renews nor ends it."""
        return Session(self._server, channel, self._gate, borrowed=self._headers)

    def exchange(self, method: str, path: str, data: object = None, **more: object) -> Any:
        """One request for sushy or proliantutils. A write is never sent twice."""
        if method == "GET":
            return self._client.respond(method, path, self._headers, None)
        self._channel.renew()
        self.writes += 1
        try:
            return self._client.respond(method, path, self._headers, data, **more)
        except ResourceError as error:
            self.writes -= error.status is not None and error.status < 500
            raise

    def own_resource(self) -> Resource:
        return self.fetch(self._location) if self._location else {}

    def pause(self, seconds: float) -> None:
        self._channel.deadline.sleep(seconds)

    def embedded_health(self) -> Resource:
        return (self._ribcl or RibclClient(self._channel, self._server)).embedded_health()

    def log_in(self) -> None:
        self.root = self._read_root()
        if dig(self.root, "Oem", "Hp") is not None:
            self._ribcl = RibclClient(self._channel, self._server)
            self._headers["OData-Version"] = None  # With it, iLO 4 leaves the members out of its collections.
        self._start_session()
        self.root = self.root or self.fetch(_ROOT)

    def log_out(self) -> None:
        if self._location:
            with contextlib.suppress(BmcError, ResourceError):  # Nothing more can be done, and the facts stand.
                self._client.request("DELETE", self._location, self._headers)
        self._location = None
        self._headers.pop("X-Auth-Token", None)
        self._headers.pop("Authorization", None)

    def _get(self, path: str) -> Resource:
        # Nothing can be read without the root, whereas any other resource may be broken for good.
        stumbles = math.inf if path == _ROOT else _STUMBLES
        # Half of the time is kept for the resources that are ready.
        keep = self._server.timeout / 2
        reply = self._while_busy(lambda: self._client.request("GET", path, self._headers), keep, stumbles)
        return parse_resource(path, reply.body)

    def _start_session(self) -> None:
        # A login that stumbles is not sent again: it may have been refused.
        self._while_busy(self._take_turn, self._server.timeout / 4, stumbles=0)

    def _read_root(self) -> Resource:
        try:
            root = self.fetch(_ROOT)
        except ResourceError as error:
            if error.status == 401:
                return {}  # Against the standard, some BMCs want a login first.
            if error.status != 404:
                raise
            try:
                root = self.fetch(_OLD_ILO4_ROOT)
            except ResourceError:
                raise error from None
        if related(root, "Systems") is None:  # No password for something that is not a BMC.
            raise ResourceError(_ROOT, "lists no Systems")
        return root

    def _take_turn(self) -> None:
        deadline = self._channel.deadline
        with self._gate.turn(deadline, patience=self._server.timeout / 4):
            deadline.next_wait()
            # A login is heard out even in a cancelled run: its reply holds the only key to the session.
            self._channel.deadline = deadline.with_grace(_LOGOUT_SECONDS)
            self.lost_logins += 1
            try:
                self._authenticate()
                self.lost_logins = 0
            except ResourceError as error:
                self.lost_logins -= error.busy
                if error.busy or error.status not in _REFUSED:
                    raise
                raise BmcError(
                    "auth",
                    f"{self._server.address} refused the login (HTTP {error.status}). "
                    f"Check {setting('username')} and {setting('password')}.",
                ) from None
            finally:
                self._channel.deadline = deadline

    def _authenticate(self) -> None:
        # A service without sessions may answer a request for one as it would a wrong password.
        if self.root and related(self.root, "Sessions") is None and "SessionService" not in self.root:
            self._use_basic_authentication()
            return
        sessions = _session_path(link_path(related(self.root, "Sessions"))) or _SESSIONS
        credentials = {"UserName": self._server.username, "Password": self._server.password}
        try:
            reply = self._client.request("POST", sessions, self._headers, credentials)
        except ResourceError as error:
            if error.status not in NOT_IMPLEMENTED:
                raise
            self._use_basic_authentication()
            return
        token = reply.headers.get("x-auth-token", "").strip()
        if not token or not token.isprintable():
            raise ResourceError(sessions, "answered the login without a session token")
        self._headers["X-Auth-Token"] = token
        self._location = _location_of(reply, sessions)

    def _use_basic_authentication(self) -> None:
        pair = f"{self._server.username}:{self._server.password}"
        self._headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        self._client.request("GET", link_path(related(self.root, "Systems")) or f"{_ROOT}Systems", self._headers)

    def _while_busy(self, request: Callable[[], _Result], keep_seconds: float, stumbles: float) -> _Result:
        backoff = Backoff(min(0.5, self._server.timeout / 20), 5)
        while True:
            try:
                return request()
            except ResourceError as error:
                stumbles -= error.is_stumble
                may_pass = error.busy or (error.is_stumble and stumbles >= 0)
                if not may_pass or self._channel.deadline.remaining - backoff.pause < keep_seconds:
                    raise
            backoff.wait(self._channel.deadline.sleep)


def _session_path(link: str | None) -> str | None:
    """Only sessions are ever created or deleted. The host is dropped: behind NAT, a BMC names itself otherwise."""
    match = re.fullmatch(
        r"(?:https?://[^/]*)?((?:/[\w-]+)*/sessions(?:/[\w-][\w.:@=+-]*)?/?)", link or "", re.IGNORECASE
    )
    return match[1] if match else None


def _location_of(reply: Reply, sessions: str) -> str | None:
    candidates = [reply.headers.get("location")]
    with contextlib.suppress(ResourceError):
        body = parse_resource(sessions, reply.body)
        candidates += [link_path(body), f"{sessions.rstrip('/')}/{text(body, 'Id') or ''}"]
    paths = filter(None, map(_session_path, candidates))
    return next((path for path in paths if not path.lower().rstrip("/").endswith("/sessions")), None)
