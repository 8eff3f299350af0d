"""Describes a connection as a kubeconfig, so that Helm cannot end up on another cluster than we do."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from .._model.node import Json

if TYPE_CHECKING:
    from kubernetes.client import Configuration


def as_kubeconfig(configuration: Configuration, options: Mapping[str, Any], authorization: str | None) -> Json:
    cluster = {
        "server": configuration.host,
        "certificate-authority-data": _content(configuration.ssl_ca_cert) if configuration.verify_ssl else None,
        "insecure-skip-tls-verify": not configuration.verify_ssl,
        "tls-server-name": configuration.tls_server_name,
        "proxy-url": _proxy(configuration, options),
    }
    scheme, _space, credentials = (authorization or "").partition(" ")
    user = {
        "token": credentials if scheme.lower() == "bearer" else None,
        "username": options.get("username") if scheme == "Basic" else None,
        "password": options.get("password") if scheme == "Basic" else None,
        "client-certificate-data": _content(configuration.cert_file),
        "client-key-data": _content(configuration.key_file),
        "as": options.get("impersonate_user"),
        "as-groups": options.get("impersonate_groups"),
    }
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "metalpool",
        "contexts": [{"name": "metalpool", "context": {"cluster": "metalpool", "user": "metalpool"}}],
        "clusters": [{"name": "metalpool", "cluster": {key: value for key, value in cluster.items() if value}}],
        "users": [{"name": "metalpool", "user": {key: value for key, value in user.items() if value}}],
    }


def _content(path: str | None) -> str | None:
    return base64.b64encode(Path(path).expanduser().read_bytes()).decode() if path else None


def _proxy(configuration: Configuration, options: Mapping[str, Any]) -> str | None:
    from requests.utils import should_bypass_proxies

    if not configuration.proxy or should_bypass_proxies(str(configuration.host), configuration.no_proxy or ""):
        return None
    login = options.get("proxy_headers", {}).get("proxy_basic_auth")
    return str(configuration.proxy).replace("://", f"://{quote(login, safe=':')}@" if login else "://", 1)
