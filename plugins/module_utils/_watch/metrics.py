"""Serves /metrics and /healthz. All is worked out when someone asks, so it costs nothing at rest."""

from __future__ import annotations

import gzip
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING

from .._bmc.addresses import authority, parse_host
from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.variables import Variable
from .._kube.transport import require_library
from .metrics_series import Family, families
from .status import WatchStatus
from .webhook import Webhook

if TYPE_CHECKING:
    from prometheus_client import Metric

_PREFIX = "metalpool_"
_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def _address(value: object) -> tuple[str, int]:
    """The host is empty for every interface."""
    text = values.text(value)
    found = re.fullmatch(r"(?:\[(.+)\]|([^:]*)):([0-9]{1,5})", text)
    if found and 0 < int(found[3]) < 2**16:
        host = found[1] or found[2]
        with suppress(InvalidValueError):
            return host and parse_host(host), int(found[3])
    raise InvalidValueError(f"expected 127.0.0.1:9464 or [::1]:9464, or :9464 for every interface, not {text!r}")


METRICS_ADDRESS = Variable(
    "watch_metrics_address",
    _address,
    None,
    "Where to serve C(/metrics) and C(/healthz): V(127.0.0.1:9464), or V(:9464) for every interface. "
    "It needs the Python library prometheus-client.",
)


@contextmanager
def serving(
    address: tuple[str, int], status: Callable[[], WatchStatus], is_alive: Callable[[], bool], webhook: Webhook | None
) -> Iterator[None]:
    require_library("prometheus_client", "prometheus-client")
    from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

    registry = CollectorRegistry()
    registry.register(_Collector(lambda: families(status(), is_alive(), webhook, time.time())))
    ProcessCollector(registry=registry)
    try:
        server = _Server(address, lambda: generate_latest(registry), is_alive)
    except OSError as error:
        raise MetalpoolError(
            f"Cannot serve the metrics at {authority(*address)}: {error.strerror}. "
            "Set watch_metrics_address to a free port on an address of this machine."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@dataclass(frozen=True)
class _Collector:
    families: Callable[[], Iterator[Family]]

    def collect(self) -> Iterator[Metric]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        for family in self.families():
            kind = CounterMetricFamily if family.name.endswith("_total") else GaugeMetricFamily
            metric = kind(_PREFIX + family.name, family.description, labels=family.labels)
            for labels, value in family.rows:
                metric.add_metric(labels, value)
            yield metric


class _Server(ThreadingTCPServer):
    """Unlike http.server's, it does not look up its own name, which can take seconds."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, address: tuple[str, int], render: Callable[[], bytes], is_alive: Callable[[], bool]) -> None:
        self.render, self.is_alive = render, is_alive
        self.rendering = threading.Lock()  # Scrapes take turns, so that many need no more memory than one.
        host, port = address
        host = host or ("::" if socket.has_dualstack_ipv6() else "0.0.0.0")
        # Where a name has both kinds of address, as localhost has, more clients try IPv4.
        self.address_family = min(found[0] for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        super().__init__((host, port), _Handler)

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        super().server_bind()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def handle(self) -> None:
        with suppress(OSError):  # A client that leaves is no news.
            super().handle()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            with self.server.rendering:
                body = self.server.render()
            self._answer(HTTPStatus.OK, body, _METRICS_TYPE, "gzip" in self.headers.get("Accept-Encoding", ""))
        elif path != "/healthz":
            self._answer(HTTPStatus.NOT_FOUND, b"Ask for /metrics or /healthz.\n")
        elif self.server.is_alive():
            self._answer(HTTPStatus.OK, b"ok\n")
        else:
            self._answer(HTTPStatus.SERVICE_UNAVAILABLE, b"Rounds have stopped finishing.\n")

    def _answer(self, status: HTTPStatus, body: bytes, kind: str = "text/plain", is_packed: bool = False) -> None:
        self.send_response(status)
        if is_packed:
            body = gzip.compress(body, compresslevel=1)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_arguments: object, **_more: object) -> None:
        """The watcher prints nothing at rest."""
