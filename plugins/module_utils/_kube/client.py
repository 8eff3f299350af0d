"""JSON requests to the API server. The library's typed models are skipped: they take seconds to import and fill."""

from __future__ import annotations

import json
import math
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from .._common.errors import MetalpoolError
from .._common.waiting import Backoff, Progress
from .._model.node import Json
from .connection import Connection, resolve_connection
from .credentials import CredentialError
from .transport import Transport, UnreachableError, require_library

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

CONNECTIONS = 8
PAGE_SIZE = 500
REQUEST_TIMEOUT = 30.0
# Long enough for an API server to restart. A server that has never answered is not waited for.
RETRY_FOR = 60.0
_FIRST_PAUSE = 0.25
_TRANSIENT = (429, 500, 502, 503, 504)
# An API server that has just started may refuse what it will allow once it has read its roles.
_WHILE_STARTING = (401, 403)
_STARTING_FOR = 15.0
_REMIND_EVERY = 30.0
# In a run of months a clock may drift or be set, and the Lease's expiry rests on it.
_CLOCK_STEP = 5.0
# For a request that is not worth waiting for.
GLANCE_TIMEOUT = 5.0


class ApiError(MetalpoolError):
    """The API server refused a request. `body` is its Status object, where it sent one."""

    def __init__(self, status: int, body: Json, request: str) -> None:
        self.status = status
        self.body = body
        remedies: dict[int, str] = {
            HTTPStatus.UNAUTHORIZED: " Check the cluster's token or client certificate.",
            HTTPStatus.FORBIDDEN: " Grant this to the account; the collection's rbac/ folder has the roles for Nodes.",
        }
        cause = str(body.get("message", "no reason given")).rstrip(".")
        super().__init__(f"The API server answered {status} to {request}: {cause}.{remedies.get(status, '')}")

    @property
    def is_unknown_path(self) -> bool:
        """Whether the API itself is missing. For a missing object, the answer names that."""
        return self.status == HTTPStatus.NOT_FOUND and not (self.body.get("details") or {}).get("name")


def is_outage(error: MetalpoolError) -> bool:
    return isinstance(error, UnreachableError) or (isinstance(error, ApiError) and error.status in _TRANSIENT)


@contextmanager
def connect(options: Mapping[str, Any], environ: Mapping[str, str]) -> Iterator[Client]:
    # Little of it is used, and late, but a run must not find it missing half-way.
    require_library("kubernetes", "kubernetes")
    connection = resolve_connection(options, environ)
    with closing(Transport(connection, environ)) as transport, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unverified HTTPS request")  # The user asked for it, with validate_certs.
        yield Client(connection, transport)


class Client:
    """Safe to share between threads."""

    def __init__(self, connection: Connection, transport: Transport) -> None:
        self.connection = connection
        self.host = connection.server
        self._transport = transport
        self._clock_offset: float | None = None
        self._patience: tuple[float, Progress] | None = None
        self._failed_at = -math.inf
        self.outages = 0
        self.retry_for: float | None = None  # For one that would rather come back later than wait.

    def log_in_again(self, environ: Mapping[str, str]) -> None:
        """Reads the kubeconfig anew, in case its token or certificate has been replaced."""
        self._transport.log_in_as(resolve_connection(self.connection.options, environ), environ)

    def outlast(self, seconds: float, progress: Progress) -> None:
        """From now on, a patient request waits this long for the API server, and says so. `outages` counts those."""
        self._patience = (max(seconds, RETRY_FOR), progress)

    def now(self) -> float:
        """The API server's time, on which all runs agree whatever their own clocks say."""
        if self._clock_offset is None:
            self.get("/version")
        return time.time() + (self._clock_offset or 0.0)

    def kubeconfig(self) -> Json:
        """This very connection, for a program such as Helm. It holds the current token, so ask again for each use."""
        return self._transport.kubeconfig()

    def get(self, path: str) -> Json:
        return self.request("GET", path)

    def find(self, path: str, *, patient: bool = True, timeout: float = REQUEST_TIMEOUT) -> Json | None:
        try:
            return self.request("GET", path, patient=patient, timeout=timeout)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def items(self, path: str, **query: str) -> Iterator[Json]:
        """Every object of a collection, a page at a time."""
        return (item for page in self.pages(path, **query) for item in page.get("items") or ())

    def pages(self, path: str, **query: str) -> Iterator[Json]:
        query["limit"] = str(PAGE_SIZE)
        while True:
            page = self.get(f"{path}?{urlencode(query)}")
            yield page
            query["continue"] = page["metadata"].get("continue", "")
            if not query["continue"]:
                return

    def changes(self, path: str, version: str, seconds: int) -> Iterator[Json]:
        """The events of a collection since that resourceVersion, as they come, until the `seconds` are over."""
        from urllib3.exceptions import HTTPError

        query = {"watch": 1, "resourceVersion": version, "allowWatchBookmarks": 1, "timeoutSeconds": seconds}
        target, timeout = f"{path}?{urlencode(query)}", seconds + GLANCE_TIMEOUT
        with closing(self._transport.send("GET", target, None, "application/json", timeout, streams=True)) as response:
            try:
                if response.status != HTTPStatus.OK:
                    self._decode(response, f"a watch of {path}")
                for event in map(json.loads, response):
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"].get("code", 0), event["object"], f"a watch of {path}")
                    yield event
            except (HTTPError, OSError, ValueError, LookupError, TypeError):
                raise UnreachableError(f"The connection to the API server at {self.host} broke.") from None

    def request(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        *,
        patient: bool = True,
        timeout: float = REQUEST_TIMEOUT,
        check: Callable[[], None] | None = None,
        content_type: str | None = None,
    ) -> Json:
        """Sends one request. A patient one sits out throttling and restarts, so it must be safe to repeat."""
        patience, progress = self._patience or (self.retry_for or RETRY_FOR, None)
        deadline, remind_at = time.monotonic() + patience * patient, 0.0
        backoff = Backoff(_FIRST_PAUSE, 3 if progress else 10)
        while True:
            if check:
                check()
            try:
                response = self._send(method, path, body, timeout, content_type)
            except MetalpoolError as error:
                self._failed_at = time.monotonic()
                if isinstance(error, CredentialError) or self._clock_offset is None or time.monotonic() >= deadline:
                    raise
            else:
                is_starting = progress and time.monotonic() - self._failed_at < _STARTING_FOR
                if is_starting and response.status in _WHILE_STARTING and not patient:
                    raise UnreachableError(f"The API server at {self.host} is starting. Run again.")
                may_pass = response.status in _TRANSIENT or (is_starting and response.status in _WHILE_STARTING)
                if not may_pass or time.monotonic() >= deadline:
                    return self._decode(response, f"{method} {path.partition('?')[0]}")
                with suppress(ValueError):
                    backoff.pause = max(float(response.headers.get("Retry-After", backoff.pause)), _FIRST_PAUSE)
            if progress and time.monotonic() >= remind_at:
                self.outages += 1
                progress(f"Waiting for the API server, for up to {deadline - time.monotonic():.0f} s more")
                remind_at = time.monotonic() + _REMIND_EVERY
            backoff.wait()

    def _send(
        self, method: str, path: str, body: Json | None, timeout: float, content_type: str | None
    ) -> BaseHTTPResponse:
        usual = "application/merge-patch+json" if method == "PATCH" else "application/json"
        content = None if body is None else json.dumps(body).encode()
        response = self._transport.send(method, path, content, content_type or usual, timeout)
        offset = _clock_offset(response.headers.get("Date"))
        if self._clock_offset is None or abs(offset - self._clock_offset) > _CLOCK_STEP:
            self._clock_offset = offset
        return response

    def _decode(self, response: BaseHTTPResponse, request: str) -> Json:
        try:
            body = json.loads(response.data)
        except ValueError:
            body = None
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            text = " ".join(response.data[:200].decode(errors="replace").split())
            raise ApiError(response.status, body if isinstance(body, dict) else {"message": text}, request)
        if not isinstance(body, dict):
            raise MetalpoolError(f"{self.host} does not answer like a Kubernetes API server. Check the address.")
        return body


def _clock_offset(date: str | None) -> float:
    try:
        return parsedate_to_datetime(date or "").timestamp() - time.time()
    except ValueError:
        return 0.0
