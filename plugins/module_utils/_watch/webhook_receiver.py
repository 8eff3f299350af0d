"""One POST to the webhook. Its URL is a secret, so no message has any part of it, or any word of the receiver's."""

from __future__ import annotations

import base64
import http.client
import re
import socket
import ssl
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import SplitResult, unquote, urlsplit

from .._bmc.transport.dial import describe
from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError
from .._kube.proxy import choose_proxy
from .._kube.urls import without_login
from .._model.node import FIELD_MANAGER

_PORTS = {"http": 80, "https": 443}
# These say that the receiver is busy or away, and nothing against the delivery.
_LATER = (408, 425, 429, 502, 503, 504)


@values.kind("raw")
def parse_url(value: object) -> str:
    text = values.password(value).strip()
    with suppress(ValueError):
        url = urlsplit(text)
        sent_as_it_is = text + ("" if url.username else unquote(url.password or ""))
        is_plain = re.fullmatch("[!-~]+", sent_as_it_is) and "#" not in text
        if is_plain and url.scheme in _PORTS and url.hostname and url.hostname.encode("idna") and url.port != 0:
            return text
    raise InvalidValueError(
        "expected a URL such as https://hooks.example.com/path; percent-encode any space, # or letter outside ASCII, "
        "and any punctuation in a login"
    )


@dataclass(frozen=True)
class Rebuff:
    """Why a POST did not arrive. `tries` is how often the same one is worth sending, or None for no limit."""

    cause: str
    tries: int | None = None
    retry_after: float = 0


class Receiver:
    """It uses http.client, since urllib3 can log a URL, and has no time limit for a whole request."""

    def __init__(self, url: str, environ: Mapping[str, str]) -> None:
        self._url = urlsplit(url)
        proxy = choose_proxy(self._url, None, {}, environ)
        self._proxy = urlsplit(proxy) if proxy else None
        if self._proxy and self._proxy.scheme != "http":
            raise MetalpoolError(
                f"watch_webhook can go only through an http:// proxy, and {self._url.scheme.upper()}_PROXY names a "
                f"{self._proxy.scheme}:// one. Name another, or add the webhook's host to NO_PROXY."
            )
        self._tls = ssl.create_default_context() if self._url.scheme == "https" else None

    def post(self, body: bytes, seconds: float) -> Rebuff | None:
        connection, target, headers = self._request(seconds)
        is_late = threading.Event()

        def cut_off() -> None:  # A socket's timeout starts anew with each byte that drips in.
            is_late.set()
            with suppress(OSError):
                if opened := connection.sock:
                    socket.socket.shutdown(opened, socket.SHUT_RDWR)

        timer = threading.Timer(seconds, cut_off)
        timer.daemon = True
        timer.start()
        late = Rebuff(f"it does not answer within {seconds:g} s")
        try:
            with closing(connection):
                connection.connect()
                if is_late.is_set():
                    return late
                connection.request("POST", target, body, headers)
                with connection.getresponse() as reply:
                    return _judge(reply.status, reply.getheader("Retry-After", ""))
        except (OSError, http.client.HTTPException) as error:
            return late if is_late.is_set() or isinstance(error, TimeoutError) else Rebuff(self._cause(error))
        finally:
            timer.cancel()

    def _request(self, seconds: float) -> tuple[http.client.HTTPConnection, str, dict[str, str]]:
        url, proxy = self._url, self._proxy
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        headers = {"Content-Type": "application/json", "User-Agent": FIELD_MANAGER, **_login(url, "Authorization")}
        first = _place(proxy or url)
        if self._tls is None:
            if proxy:
                target, headers = without_login(url.geturl()) + target, headers | _login(proxy, "Proxy-Authorization")
            return http.client.HTTPConnection(*first, timeout=seconds), target, headers
        connection = http.client.HTTPSConnection(*first, timeout=seconds, context=self._tls)
        if proxy:
            connection.set_tunnel(*_place(url), headers=_login(proxy, "Proxy-Authorization"))
        return connection, target, headers

    def _cause(self, error: Exception) -> str:
        if isinstance(error, ssl.SSLCertVerificationError):  # Its text can name the host.
            return "its certificate has expired, is for another name, or needs its CA in SSL_CERT_FILE"
        if isinstance(error, OSError) and error.errno is None and self._proxy:  # Its text quotes the proxy.
            return "the proxy does not pass it on"
        return f"it cannot be reached{' through the proxy' if self._proxy else ''} ({describe(error)})"


def _place(url: SplitResult) -> tuple[str, int]:
    return url.hostname or "", url.port or _PORTS[url.scheme]


def _login(url: SplitResult, header: str) -> dict[str, str]:
    """A password with no name is a token."""
    name, password = unquote(url.username or ""), unquote(url.password or "")
    if name:
        return {header: "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()}
    return {header: f"Bearer {password}"} if password else {}


def _judge(status: int, retry_after: str) -> Rebuff | None:
    if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        return None
    cause = f"it answers {status} {http.client.responses.get(status, '')}".strip()
    if status in _LATER:
        return Rebuff(cause, retry_after=float(retry_after) if retry_after.isdecimal() else 0)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:  # It may be this delivery that it fails on.
        return Rebuff(cause, tries=8)
    return Rebuff(cause + (", and no redirect is followed" if status < HTTPStatus.BAD_REQUEST else ""), tries=1)
