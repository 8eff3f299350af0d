"""Establishes who a BMC is, before anything is sent to it."""

from __future__ import annotations

import contextlib
import hashlib
import socket
import ssl
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..errors import BmcError, setting
from ..settings import Endpoint, Server
from .deadline import Deadline
from .dial import describe, dial

_Result = TypeVar("_Result")


class DeadlineSocket(ssl.SSLSocket):
    """An ordinary timeout starts anew with each byte, so a BMC that drips would never reach it."""

    deadline: Deadline

    def recv_into(self, *arguments: Any, **keywords: Any) -> int:
        return self.patiently(partial(super().recv_into, *arguments, **keywords))

    def send(self, *arguments: Any, **keywords: Any) -> int:
        return self.patiently(partial(super().send, *arguments, **keywords))

    def patiently(self, call: Callable[[], _Result]) -> _Result:
        while True:
            if (wait := self.deadline.next_wait()) != self.gettimeout():  # Setting it makes way for every other thread.
                self.settimeout(wait)
            with contextlib.suppress(TimeoutError):
                return call()


class TlsContexts:
    """Shares contexts between servers, because loading a trust store costs more than reading a BMC."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._verifying: dict[str | None, ssl.SSLContext] = {}
        self.unverified = _new_context()
        self.unverified.check_hostname = False
        self.unverified.verify_mode = ssl.CERT_NONE
        # Old iLOs make themselves 1024-bit keys, which Python's default level refuses.
        self.unverified.set_ciphers("HIGH:!aNULL:!PSK:!SRP:@SECLEVEL=1")

    def for_server(self, server: Server) -> ssl.SSLContext:
        if server.fingerprint or not server.validate_certs:
            return self.unverified
        with self._lock:
            if server.ca_path not in self._verifying:
                self._verifying[server.ca_path] = _verifying_context(server.ca_path)
            return self._verifying[server.ca_path]


def connect_securely(server: Server, contexts: TlsContexts, deadline: Deadline) -> DeadlineSocket:
    try:
        connection = _handshake(server, contexts.for_server(server), deadline)
    except ssl.SSLCertVerificationError as error:
        raise _untrusted(server, error.verify_message, contexts, deadline) from None
    except OSError as error:
        raise _no_handshake(server, error) from None
    shown = _fingerprint_of(connection)
    if server.fingerprint not in (None, shown):
        connection.close()
        raise BmcError(
            "tls",
            f"The certificate of {server.address} has the SHA-256 fingerprint {shown}, not the pinned one. "
            f"If it was replaced on purpose, update {setting('fingerprint')}, or, where metalpool.k8s.trust "
            f"recorded it, run that with -e trust_accept={server.name}.",
        )
    return connection


def shown_fingerprint(server: Endpoint, contexts: TlsContexts, deadline: Deadline) -> str:
    """That of whoever answers. Nothing is sent after the handshake."""
    try:
        with _handshake(server, contexts.unverified, deadline) as connection:
            return _fingerprint_of(connection)
    except OSError as error:
        raise _no_handshake(server, error) from None


def _no_handshake(server: Endpoint, error: OSError) -> BmcError:
    # Debian 12's Python raises the second where later ones raise the first.
    if isinstance(error, ssl.SSLEOFError | ssl.SSLZeroReturnError | ConnectionError):
        return connection_lost(server, error)
    remedy = (
        f"Check that {setting('address')} names an HTTPS port with TLS 1.2 or later. "
        f"The weak keys and ciphers of an old BMC are accepted only with {setting('fingerprint')}."
    )
    return BmcError("tls", f"No TLS with {server.address}: {describe(error)}. {remedy}")


def connection_lost(server: Endpoint, error: Exception) -> BmcError:
    remedy = "Try again, and reset the BMC if it goes on."
    return BmcError("unreachable", f"The connection to {server.address} broke: {describe(error)}. {remedy}")


def _new_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.sslsocket_class = DeadlineSocket
    return context


def _verifying_context(ca_path: str | None) -> ssl.SSLContext:
    context = _new_context()
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # An intermediate CA is enough.
    try:
        if ca_path is None:
            context.load_default_certs()
        elif Path(ca_path).is_dir():
            context.load_verify_locations(capath=ca_path)
        else:
            context.load_verify_locations(cafile=ca_path)
    except OSError as error:
        remedy = f"Point {setting('ca_path')} at certificates in PEM form."
        raise BmcError("tls", f"Cannot load {ca_path}: {describe(error)}. {remedy}") from None
    return context


def _handshake(server: Endpoint, context: ssl.SSLContext, deadline: Deadline) -> DeadlineSocket:
    with dial(server, deadline) as plain, contextlib.ExitStack() as on_failure:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection = context.wrap_socket(plain, server_hostname=server.host, do_handshake_on_connect=False)
        on_failure.enter_context(connection)
        if not isinstance(connection, DeadlineSocket):
            raise TypeError("the TLS context does not make sockets with a deadline")
        connection.deadline = deadline
        connection.patiently(connection.do_handshake)
        on_failure.pop_all()
    return connection


def _fingerprint_of(connection: ssl.SSLSocket) -> str:
    return hashlib.sha256(connection.getpeercert(binary_form=True) or b"").digest().hex(":").upper()


def _untrusted(server: Server, reason: str, contexts: TlsContexts, deadline: Deadline) -> BmcError:
    """A failed handshake yields no certificate, so a second one, which sends nothing, fetches it."""
    shown = ""
    with contextlib.suppress(BmcError):
        shown = f" Its SHA-256 fingerprint is {shown_fingerprint(server, contexts, deadline)}."
    return BmcError(
        "tls",
        f"The certificate of {server.address} is not trusted: {reason.rstrip('.')}.{shown} Compare that with the "
        f"BMC's own and set {setting('fingerprint')}, or give its CA in {setting('ca_path')}. "
        "The playbook metalpool.k8s.trust records the fingerprints of a whole fleet; if it has recorded this one, "
        f"name its file in {setting('trust_file')}.",
    )
