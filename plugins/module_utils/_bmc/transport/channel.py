"""One HTTPS connection to one BMC. Nothing that is sent through it can go anywhere else."""

from __future__ import annotations

import http.client
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urljoin, urlsplit

from ..addresses import parse_address
from ..errors import BmcError, ResourceError, setting
from ..settings import Server
from .deadline import Deadline
from .dial import describe
from .tls import DeadlineSocket, TlsContexts, connect_securely, connection_lost

MAX_REPLY_MIB = 8
MAX_REDIRECTS = 5
MAX_REQUESTS = 2000
_REDIRECTS = (301, 302, 307, 308)
# Nearly every link is such a path, in which there is nothing to resolve or to quote.
_PLAIN_PATH = re.compile(r"(/[\w-]+)+/?(\?[\w$=.()]+)?", re.ASCII)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # Names are in lower case.
    body: bytes


class Channel:
    """Reconnects only if the BMC has closed the connection. `deadline` may be replaced between requests."""

    def __init__(self, server: Server, contexts: TlsContexts, deadline: Deadline) -> None:
        self.deadline = deadline
        self._server = server
        self._contexts = contexts
        self._requests = 0
        self._is_new = False
        self._connection = http.client.HTTPConnection(server.host, server.port)
        self._connection.default_port = http.client.HTTPS_PORT
        self._connection.auto_open = False  # It would reconnect without TLS.

    def close(self) -> None:
        self._connection.close()

    def begin(self, deadline: Deadline) -> None:
        """For a channel that is kept: the limits start anew."""
        self.deadline, self._requests = deadline, 0

    def renew(self) -> None:
        """Gives the next request a new connection. Should that break, the request is not repeated."""
        self.close()
        self._connection.sock = connect_securely(self._server, self._contexts, self.deadline)
        self._is_new = True

    def local_path(self, link: str, base: str = "/") -> str:
        """The path and query of a link, provided that it stays on this BMC."""
        if _PLAIN_PATH.fullmatch(link):
            return link
        try:
            url = urlsplit(urljoin(f"https://{self._server.address}{base}", link))
            if parse_address(f"{url.scheme}://{url.netloc}") == (self._server.host, self._server.port):
                path = "/" + url.path.lstrip("/") + (f"?{url.query}" if url.query else "")
                return quote(path, safe="%/:?=&$()*+,;@!'")
        except ValueError:
            pass
        raise ResourceError("a link or redirect", "leads away from this BMC, and is not followed")

    def request(self, method: str, path: str, headers: Mapping[str, str], body: bytes | None = None) -> Reply:
        target, is_once = path, self._is_new
        for _redirect in range(MAX_REDIRECTS + 1):
            reply = self._exchange(method, target, headers, body)
            if reply.status not in _REDIRECTS:
                return reply
            target = self.local_path(reply.headers.get("location", ""), target)
            if method != "GET" and target.rstrip("/").lower() != path.rstrip("/").lower():
                raise ResourceError(path, f"redirects a {method} to another resource")
            if is_once:
                self.renew()
        raise ResourceError(path, f"redirects more than {MAX_REDIRECTS} times")

    def _exchange(self, method: str, path: str, headers: Mapping[str, str], body: bytes | None) -> Reply:
        self._requests += 1
        if self._requests > MAX_REQUESTS and method != "DELETE":
            raise BmcError("protocol", f"Reading this BMC takes over {MAX_REQUESTS} requests. Check its firmware.")
        while True:
            reused = self._connection.sock is not None and not self._is_new
            self._is_new = False
            if isinstance(self._connection.sock, DeadlineSocket):
                self._connection.sock.deadline = self.deadline
            else:
                self._connection.sock = connect_securely(self._server, self._contexts, self.deadline)
            try:
                return self._send(method, path, headers, body)
            except OSError as error:
                if not reused:  # Otherwise it may be one of the BMCs that drop a connection without saying so.
                    raise connection_lost(self._server, error) from None
            except (http.client.HTTPException, ValueError) as error:
                remedy = f"Check that {setting('address')} names a BMC, and reset it if so."
                raise BmcError("protocol", f"Cannot read {self._server.address}: {describe(error)}. {remedy}") from None

    def _send(self, method: str, path: str, headers: Mapping[str, str], body: bytes | None) -> Reply:
        limit = MAX_REPLY_MIB << 20
        try:
            self._connection.request(method, path, body, headers)
            with self._connection.getresponse() as response:
                content = response.read(limit + 1)
            if len(content) > limit:
                raise ResourceError(path, f"is larger than {MAX_REPLY_MIB} MiB")
            if response.length:
                raise http.client.IncompleteRead(b"")
        except BaseException:
            self.close()  # The rest of this reply would be taken for the next one.
            raise
        return Reply(response.status, {name.lower(): value for name, value in response.getheaders()}, content)
