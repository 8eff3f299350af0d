"""Parses the addresses of BMCs and proxies. No message repeats its input, which may hold a password."""

from __future__ import annotations

import contextlib
import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, quote, unquote, urlsplit

from .._common.errors import InvalidValueError

HTTPS_PORT = 443
_PROXY_PORTS = {"http": 80, "socks5": 1080, "socks5h": 1080}
_HOST_NAME = re.compile(r"(?!.{254})[a-z0-9_][a-z0-9_-]{0,62}(\.[a-z0-9_][a-z0-9_-]{0,62})*")


@dataclass(frozen=True)
class Proxy:
    scheme: str
    host: str
    port: int
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{authority(self.host, self.port)}"

    @property
    def url(self) -> str:
        """With its credentials, so never for a message."""
        login = f"{quote(self.username, safe='')}:{quote(self.password or '', safe='')}@" if self.username else ""
        return f"{self.scheme}://{login}{authority(self.host, self.port)}"


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def parse_address(text: str) -> tuple[str, int]:
    """The host and port of `host`, `host:port`, an IPv6 address or an https URL."""
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(text)), HTTPS_PORT
    form = "must be a host, host:port, an IPv6 address or an https URL"
    url, host, port = _split(text if "://" in text else f"https://{text}", form)
    if url.scheme != "https":
        raise InvalidValueError("must use https, so that the password is not sent in the clear")
    if url.username is not None:
        raise InvalidValueError("must not hold credentials; they have settings of their own")
    if url.path.lower().rstrip("/") not in ("", "/redfish", "/redfish/v1") or url.query or url.fragment:
        raise InvalidValueError(f"{form}, without a path")
    return host, port or HTTPS_PORT


def parse_host(text: str) -> str:
    """A host name in lower case, or an IP address in its usual form."""
    try:
        return _normalise_host(text.lower())
    except ValueError:
        raise InvalidValueError("must be a host name or an IP address") from None


def parse_proxy(text: str) -> Proxy:
    form = "must be a URL such as http://proxy.example.com:3128 or socks5h://user:password@proxy.example.com:1080"
    url, host, port = _split(text, form)
    if url.scheme not in _PROXY_PORTS or url.path.strip("/") or url.query or url.fragment:
        raise InvalidValueError(form)
    username = unquote(url.username) if url.username else None
    return Proxy(url.scheme, host, port or _PROXY_PORTS[url.scheme], username, unquote(url.password or "") or None)


def _split(text: str, form: str) -> tuple[SplitResult, str, int | None]:
    try:
        url = urlsplit(text)
        host, port = _normalise_host(url.hostname or ""), url.port
    except ValueError:
        raise InvalidValueError(form) from None
    if port == 0:
        raise InvalidValueError(form)
    return url, host, port


def _normalise_host(host: str) -> str:
    host = host.removesuffix(".")
    # Resolvers read 10.1.1.010 as octal and 10.1 as 10.0.0.1, so digits and dots must be a proper address.
    if ":" in host or re.fullmatch(r"[\d.]+", host):
        return str(ipaddress.ip_address(host))
    name = host.encode("idna").decode()
    if not _HOST_NAME.fullmatch(name):
        raise InvalidValueError("not a host name")
    return name
