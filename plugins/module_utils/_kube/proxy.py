"""Chooses the proxy on the way to the API server, by the rules of Go's programs, such as kubectl and Helm."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, quote

from .urls import checked_url

_SCHEMES = ("http", "https", "socks5")
_LOOPBACK = "127.0.0.0/8,::1"


def choose_proxy(
    server: SplitResult, stored: str | None, options: Mapping[str, Any], environ: Mapping[str, str]
) -> str | None:
    """The option, then the kubeconfig's proxy-url, then the environment. The URL holds the login."""
    exceptions = options.get("no_proxy", variable(environ, "NO_PROXY"))
    schemes: tuple[str, ...]
    if "proxy" in options:
        title, proxy, schemes = "The option proxy", options["proxy"], (*_SCHEMES, "socks5h", "socks4", "socks4a")
    elif stored:
        title, proxy, schemes = "The kubeconfig's proxy-url", stored, _SCHEMES
        exceptions = options.get("no_proxy", "")
    else:
        title = f"{server.scheme.upper()}_PROXY"
        proxy, schemes = "" if server.hostname == "localhost" else variable(environ, title), (*_SCHEMES, "socks5h")
        exceptions += f",{_LOOPBACK}"
    if not proxy or any(_covers(entry.strip().lower(), server) for entry in exceptions.split(",")):
        return None
    url = checked_url(proxy, title, schemes)
    login = options.get("proxy_headers", {}).get("proxy_basic_auth")
    authority = f"{quote(login, safe=':')}@{url.netloc.rpartition('@')[2]}" if login else url.netloc
    # To Go, socks5 already leaves names to the proxy, and a kubeconfig may not say socks5h.
    return f"{url.scheme.removesuffix('h')}://{authority}"


def variable(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name) or environ.get(name.lower()) or ""


def _covers(entry: str, server: SplitResult) -> bool:
    """Whether an entry of NO_PROXY names the server."""
    host = server.hostname or ""
    if with_port := re.fullmatch(r"(?:\[(.+)\]|([^:]+)):(\d+)", entry):
        if int(with_port[3]) != (server.port or (443 if server.scheme == "https" else 80)):
            return False
        entry = with_port[1] or with_port[2]
    if entry in ("", "*"):
        return bool(entry)
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        with suppress(ValueError):
            return address in ipaddress.ip_network(entry, strict=False)
        return False
    domain = entry.removeprefix("*")
    return host.endswith(domain) if domain.startswith(".") else f".{host}".endswith(f".{entry}")
