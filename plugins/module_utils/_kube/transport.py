"""Carries requests to the API server: TLS, the proxy, and the headers that say who asks."""

from __future__ import annotations

import base64
import ssl
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from functools import partial
from http import HTTPStatus
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote, urlsplit

from .._common.errors import MetalpoolError
from .._model.node import FIELD_MANAGER, Json
from .connection import IMPERSONATION, Connection
from .credentials import CredentialError, Credentials
from .kubeconfig import as_kubeconfig
from .urls import without_login

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse, PoolManager

# Connections are opened as threads need them, and this many are kept.
_KEPT_CONNECTIONS = 128


class UnreachableError(MetalpoolError):
    """No answer came."""


def require_library(module: str, package: str) -> None:
    if find_spec(module) is None:
        raise MetalpoolError(
            f"The Python library {package} is missing. Install it: {sys.executable} -m pip install {package}"
        )


class Transport:
    """Safe to share between threads."""

    def __init__(self, connection: Connection, environ: Mapping[str, str]) -> None:
        self._connection = connection
        self._credentials = Credentials(connection, environ)
        self._pools: dict[str | None, PoolManager] = {}  # By client certificate, which an exec plugin may renew.
        self._lock = threading.Lock()

    def close(self) -> None:
        for pool in self._pools.values():
            pool.clear()

    def kubeconfig(self) -> Json:
        acting = {name: value for name, value in self._connection.user.items() if name in IMPERSONATION}
        cluster = {name: value for name, value in self._connection.cluster.items() if name != "extensions"}
        return as_kubeconfig(cluster, {**self._credentials.current(), **acting})

    def send(
        self, method: str, path: str, body: bytes | None, content_type: str, timeout: float, streams: bool = False
    ) -> BaseHTTPResponse:
        """The body of a response that `streams` is the caller's to read, and to close."""
        send = partial(self._send, method, path, body, content_type, timeout, streams)
        user = self._credentials.current()
        response = send(user)
        if response.status == HTTPStatus.UNAUTHORIZED and (renewed := self._credentials.current(user)) != user:
            response.close()
            return send(renewed)
        return response

    def log_in_as(self, connection: Connection, environ: Mapping[str, str]) -> None:
        """Takes its credentials, provided that they are for this very server."""
        if connection.server == self._connection.server:
            self._credentials = Credentials(connection, environ)

    def _send(
        self, method: str, path: str, body: bytes | None, content_type: str, timeout: float, streams: bool, user: Json
    ) -> BaseHTTPResponse:
        from urllib3 import HTTPHeaderDict
        from urllib3.exceptions import HTTPError

        # The agent is also our name in managedFields and in the audit log.
        headers = HTTPHeaderDict({"Accept": "application/json", "Content-Type": content_type})
        headers.extend([("User-Agent", FIELD_MANAGER), *_identity(user, self._connection.user)])
        server, proxy = self._connection.server, self._connection.cluster.get("proxy-url")
        try:
            options: dict[str, Any] = {"retries": False, "redirect": False, "preload_content": not streams}
            return self._pool(user).request(
                method, server + path, body=body, headers=headers, timeout=timeout, **options
            )
        except (HTTPError, OSError) as error:
            route, suspect = (f" through {without_login(proxy)}", "the proxy with its login") if proxy else ("", "")
            raise UnreachableError(
                f"Cannot reach the API server at {server}{route}: {error}. "
                f"Check its address, its CA and {suspect or 'the network'}."
            ) from None

    def _pool(self, user: Json) -> PoolManager:
        certificate = user.get("client-certificate-data")
        with self._lock:
            if certificate not in self._pools:
                self._pools[certificate] = _new_pool(self._connection, _tls_context(self._connection.cluster, user))
            return self._pools[certificate]


def _identity(credentials: Json, user: Json) -> Iterator[tuple[str, str]]:
    if "token" in credentials:
        yield "Authorization", f"Bearer {credentials['token']}"
    elif "username" in credentials:
        yield "Authorization", _basic(credentials["username"], credentials.get("password", ""))
    acting = [("User", user.get("as")), ("Uid", user.get("as-uid"))]
    acting += [("Group", group) for group in user.get("as-groups", ())]
    for key, values in user.get("as-user-extra", {}).items():
        acting += [(f"Extra-{quote(key, safe='')}", value) for value in values or ()]
    for name, value in acting:
        if value and not value.isprintable():
            raise CredentialError(f"Cannot impersonate {value!r}, which holds a control character. Correct it.")
        if value:  # Python sends a header as Latin-1, and the API server reads UTF-8.
            yield f"Impersonate-{name}", value.encode().decode("latin-1")


def _basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def _new_pool(connection: Connection, context: ssl.SSLContext) -> PoolManager:
    from urllib3 import PoolManager, ProxyManager, make_headers

    settings: dict[str, Any] = {"maxsize": _KEPT_CONNECTIONS, "ssl_context": context, "cert_reqs": context.verify_mode}
    if name := connection.cluster.get("tls-server-name"):
        settings["server_hostname"] = name
    if "proxy-url" not in connection.cluster:
        return PoolManager(**settings)
    proxy, address = urlsplit(connection.cluster["proxy-url"]), without_login(connection.cluster["proxy-url"])
    username, password = unquote(proxy.username or ""), unquote(proxy.password or "")
    if proxy.scheme.startswith("socks"):
        require_library("socks", "PySocks")
        from urllib3.contrib.socks import SOCKSProxyManager

        return SOCKSProxyManager(address.replace("socks5:", "socks5h:"), username or None, password or None, **settings)
    headers = make_headers(**connection.options.get("proxy_headers", {}))
    if username:
        headers["proxy-authorization"] = _basic(username, password)
    return ProxyManager(address, proxy_headers=headers, proxy_ssl_context=context, **settings)


def _tls_context(cluster: Json, user: Json) -> ssl.SSLContext:
    """Verifies as Go does. Python's default context, from 3.13 on, refuses the certificates of older clusters."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.hostname_checks_common_name = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # An intermediate CA is enough.
    what = "CA"
    try:
        if cluster.get("insecure-skip-tls-verify"):
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        elif authority := cluster.get("certificate-authority-data"):
            context.load_verify_locations(cadata=base64.b64decode(authority).decode("ascii", errors="ignore"))
        else:
            context.load_default_certs()
        if "client-certificate-data" in user:
            what = "client certificate and its key"
            with tempfile.NamedTemporaryFile(prefix="metalpool-") as file:  # Python takes a key only from a file.
                for name in ("client-certificate-data", "client-key-data"):
                    file.write(base64.b64decode(user[name]) + b"\n")
                file.flush()
                context.load_cert_chain(file.name, password="")  # Or OpenSSL would ask for one at the terminal.
    except (ssl.SSLError, ValueError) as error:
        raise CredentialError(f"Cannot load the cluster's {what}: {error}. Give PEM, without a passphrase.") from None
    return context
