"""JSON requests to the API server.

The `kubernetes` library supplies authentication and TLS. Its typed models are skipped: they take seconds to import
and to fill.
"""

from __future__ import annotations

import json
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from .._errors import MetalpoolError
from .._model.node import Json
from .connection import load_configuration, resolve_options
from .kubeconfig import as_kubeconfig

if TYPE_CHECKING:
    from kubernetes.client import Configuration
    from urllib3 import BaseHTTPResponse

# Connections are opened as threads need them, and this many are kept.
_KEPT_CONNECTIONS = 128
CONNECTIONS = 8
PAGE_SIZE = 500
REQUEST_TIMEOUT = 30.0
# Long enough for an API server to restart. A server that has never answered is not waited for.
RETRY_FOR = 60.0
_TOKEN_KEPT_FOR = 5.0
_TRANSIENT = (429, 500, 502, 503, 504)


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


@contextmanager
def connect(options: Mapping[str, Any], environ: Mapping[str, str]) -> Iterator[Client]:
    resolved = resolve_options(options, environ)
    with tempfile.TemporaryDirectory(prefix="metalpool-") as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unverified HTTPS request")  # The user asked for it, with validate_certs.
        client = Client(load_configuration(resolved, environ, scratch), resolved)
        try:
            yield client
        finally:
            client.close()


class Client:
    """Safe to share between threads."""

    def __init__(self, configuration: Configuration, options: Mapping[str, Any]) -> None:
        from kubernetes.client.rest import RESTClientObject

        configuration.connection_pool_maxsize = _KEPT_CONNECTIONS
        self.host = str(configuration.host).rstrip("/")
        self._configuration = configuration
        self._options = options
        self._pool = RESTClientObject(configuration).pool_manager
        self._clock_offset: float | None = None
        self._token: str | None = None
        self._token_due = 0.0
        self._token_lock = threading.Lock()

    def close(self) -> None:
        self._pool.clear()

    def now(self) -> float:
        """The API server's time, on which all runs agree whatever their own clocks say."""
        if self._clock_offset is None:
            self.get("/version")
        return time.time() + (self._clock_offset or 0.0)

    def kubeconfig(self) -> Json:
        """This very connection, for a program such as Helm. It holds the current token, so ask again for each use."""
        return as_kubeconfig(self._configuration, self._options, self._authorization())

    def get(self, path: str) -> Json:
        return self.request("GET", path)

    def find(self, path: str) -> Json | None:
        try:
            return self.get(path)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def items(self, path: str, **query: str) -> Iterator[Json]:
        """Every object of a collection, a page at a time."""
        query["limit"] = str(PAGE_SIZE)
        while True:
            page = self.get(f"{path}?{urlencode(query)}")
            yield from page.get("items") or ()
            query["continue"] = page["metadata"].get("continue", "")
            if not query["continue"]:
                return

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
        deadline = time.monotonic() + (RETRY_FOR if patient else 0)
        pause = 0.25
        while True:
            if check:
                check()
            try:
                response = self._send(method, path, body, timeout, content_type)
            except MetalpoolError:
                if self._clock_offset is None or time.monotonic() >= deadline:
                    raise
            else:
                if response.status not in _TRANSIENT or time.monotonic() >= deadline:
                    return self._decode(response, f"{method} {path.partition('?')[0]}")
                with suppress(ValueError):
                    pause = float(response.headers.get("Retry-After", pause))
            time.sleep(min(max(pause, 0.25), 10))
            pause *= 2

    def _send(
        self, method: str, path: str, body: Json | None, timeout: float, content_type: str | None
    ) -> BaseHTTPResponse:
        from urllib3.exceptions import HTTPError

        headers = self._headers(method)
        if content_type:
            headers["Content-Type"] = content_type
        content = None if body is None else json.dumps(body).encode()
        try:
            response = self._pool.request(
                method, self.host + path, body=content, headers=headers, timeout=timeout, retries=False, redirect=False
            )
        except (HTTPError, OSError) as error:
            raise MetalpoolError(
                f"Cannot reach the API server at {self.host}: {error}. Check its address, its CA and the network."
            ) from None
        if self._clock_offset is None:
            self._clock_offset = _clock_offset(response.headers.get("Date"))
        return response

    def _headers(self, method: str) -> Any:
        from urllib3._collections import HTTPHeaderDict

        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = HTTPHeaderDict({"Accept": "application/json", "Content-Type": content_type})
        headers["User-Agent"] = "metalpool"  # Also our name in managedFields and in the audit log.
        if authorization := self._authorization():
            headers["Authorization"] = authorization
        if "impersonate_user" in self._options:
            headers["Impersonate-User"] = self._options["impersonate_user"]
        for group in self._options.get("impersonate_groups", ()):
            headers.add("Impersonate-Group", group)
        return headers

    def _authorization(self) -> str | None:
        if "api_key" in self._options:
            # A token read from a file ends in a newline, and the HTTP library would quote it in its error.
            return "Bearer " + "".join(self._options["api_key"].split())
        if "password" in self._options:
            return self._configuration.get_basic_auth_token()
        # The library reloads its settings on each call, and may run an exec plugin: not for every request and thread.
        with self._token_lock:
            if time.monotonic() >= self._token_due:
                token = self._configuration.auth_settings().get("BearerToken")  # Refreshes an expired one.
                self._token = (token["value"] or "").strip() if token else None
                self._token_due = time.monotonic() + _TOKEN_KEPT_FOR
            return self._token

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
