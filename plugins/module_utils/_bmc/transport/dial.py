"""Opens a TCP connection to a BMC, directly or through the user's proxy and no other."""

from __future__ import annotations

import base64
import http.client
import socket
import threading
from concurrent.futures import Future, wait

from ..addresses import Proxy
from ..errors import BmcError, setting
from ..libraries import require
from ..settings import Endpoint
from .deadline import Deadline

CONNECT_SECONDS = 10.0


def dial(server: Endpoint, deadline: Deadline) -> socket.socket:
    """Name look-ups take no timeout, so the work is done by a thread that can be left behind."""
    deadline.next_wait()
    timeout = min(CONNECT_SECONDS, deadline.remaining * 0.9)
    attempt: Future[socket.socket | BmcError] = Future()
    threading.Thread(target=lambda: attempt.set_result(_connect(server, timeout)), daemon=True).start()
    try:
        while not attempt.done():
            wait([attempt], deadline.next_wait())
    except BmcError:
        attempt.add_done_callback(_discard)
        raise
    outcome = attempt.result()
    if isinstance(outcome, BmcError):
        raise outcome
    return outcome


def _discard(attempt: Future[socket.socket | BmcError]) -> None:
    outcome = attempt.result()
    if isinstance(outcome, socket.socket):
        outcome.close()


def _connect(server: Endpoint, timeout: float) -> socket.socket | BmcError:
    proxy = server.proxy
    try:
        if proxy is None:
            return socket.create_connection((server.host, server.port), timeout)
        return (_through_http if proxy.scheme == "http" else _through_socks)(server, proxy, timeout)
    except BmcError as error:
        return error
    except (OSError, ValueError, http.client.HTTPException) as error:
        if proxy is None:
            remedy = f"Check {setting('address')}, and that the BMC is up and can be reached from here."
            return BmcError("unreachable", f"Cannot connect to {server.address}: {describe(error)}. {remedy}")
        remedy = f"Check {setting('proxy')}, and that the proxy can reach the BMC."
        return BmcError("proxy", f"Cannot reach {server.address} through {proxy}: {describe(error)}. {remedy}")


def describe(error: Exception) -> str:
    """Words from this machine only: the text of other errors can quote what the far side sent."""
    if isinstance(error, OSError):
        return error.strerror or str(error) or type(error).__name__
    return "the reply is cut short" if isinstance(error, http.client.IncompleteRead) else "the reply is not valid HTTP"


def _through_http(server: Endpoint, proxy: Proxy, timeout: float) -> socket.socket:
    # http.client's own tunnel leaves the brackets off an IPv6 address before Python 3.11.9.
    lines = [f"CONNECT {server.address} HTTP/1.1", f"Host: {server.address}"]
    if proxy.username:
        token = base64.b64encode(f"{proxy.username}:{proxy.password or ''}".encode()).decode()
        lines.append(f"Proxy-Authorization: Basic {token}")
    with socket.create_connection((proxy.host, proxy.port), timeout) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        with http.client.HTTPResponse(connection, method="CONNECT") as reply:
            reply.begin()
        if reply.status != http.client.OK:
            raise OSError(f"the proxy answered {reply.status} {http.client.responses.get(reply.status, '')}".strip())
        return connection.dup()


def _through_socks(server: Endpoint, proxy: Proxy, timeout: float) -> socket.socket:
    socks = require("socks", "PySocks", "A SOCKS5 proxy")
    connection: socket.socket = socks.create_connection(
        (server.host, server.port),
        timeout=timeout,
        proxy_type=socks.SOCKS5,
        proxy_addr=proxy.host,
        proxy_port=proxy.port,
        proxy_rdns=proxy.scheme == "socks5h",
        proxy_username=proxy.username,
        proxy_password=proxy.password,
    )
    return connection
