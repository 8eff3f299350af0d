"""Finds the cluster and its credentials by the options and rules of kubernetes.core."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import MetalpoolError

if TYPE_CHECKING:
    from kubernetes.client import Configuration

CONNECTION_OPTIONS: dict[str, dict[str, Any]] = {
    "kubeconfig": {"type": "raw", "no_log": True},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"], "no_log": False},
    "proxy": {"type": "str", "no_log": True},
    "no_proxy": {"type": "str"},
    "proxy_headers": {
        "type": "dict",
        "options": {
            "proxy_basic_auth": {"type": "str", "no_log": True},
            "basic_auth": {"type": "str", "no_log": True},
            "user_agent": {"type": "str"},
        },
    },
    "persist_config": {"type": "bool"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
}

_CLIENT_ATTRIBUTES = {
    "host": "host",
    "username": "username",
    "password": "password",
    "validate_certs": "verify_ssl",
    "ca_cert": "ssl_ca_cert",
    "client_cert": "cert_file",
    "client_key": "key_file",
    "proxy": "proxy",
    "no_proxy": "no_proxy",
}


def resolve_options(options: Mapping[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    """Fills in what `options` leaves out from the K8S_AUTH_* variables."""
    return _resolve(CONNECTION_OPTIONS, options, environ, "K8S_AUTH_")


def _resolve(
    specs: Mapping[str, Any], options: Mapping[str, Any], environ: Mapping[str, str], prefix: str
) -> dict[str, Any]:
    resolved: dict[str, Any] = {}
    for name, spec in specs.items():
        value = options.get(name)
        if "options" in spec:
            value = _resolve(spec["options"], value or {}, environ, f"{prefix}{name.upper()}_") or None
        elif value is None:
            spellings = (name, *spec.get("aliases", ()))
            value = _typed(spec["type"], next(filter(None, (environ.get(prefix + s.upper()) for s in spellings)), None))
        if value is not None:
            resolved[name] = value
    return resolved


def _typed(kind: str, text: str | None) -> object:
    if text is not None and kind == "bool":
        return text.lower() not in ("0", "false", "no")
    if text is not None and kind == "list":
        return [item for item in text.split(",") if item]
    return text


def load_configuration(options: Mapping[str, Any], environ: Mapping[str, str], scratch: str) -> Configuration:
    """`scratch` takes the keys that the client writes out, since an Ansible worker runs no exit handlers."""
    try:
        from kubernetes import client
        from urllib3.util import make_headers
    except ImportError as error:
        raise MetalpoolError(
            f"The Python library kubernetes is missing. Install it: {sys.executable} -m pip install kubernetes"
        ) from error

    configuration = client.Configuration()
    credentials = (("api_key",), ("username", "password"), ("client_cert", "client_key"))
    if not (options.get("host") and any(all(map(options.get, names)) for names in credentials)):
        _load_stored(configuration, options, environ, scratch)
    for option, attribute in _CLIENT_ATTRIBUTES.items():
        if option in options:
            setattr(configuration, attribute, options[option])
    if "proxy_headers" in options:
        configuration.proxy_headers = make_headers(**options["proxy_headers"])
    return configuration


def _load_stored(
    configuration: Configuration, options: Mapping[str, Any], environ: Mapping[str, str], scratch: str
) -> None:
    from kubernetes import config
    from yaml import YAMLError

    kubeconfig = options.get("kubeconfig")
    if not kubeconfig and not options.get("context"):
        try:
            config.load_incluster_config(client_configuration=configuration)
        except config.ConfigException:
            pass
        else:
            return

    how = {
        "context": options.get("context"),
        "client_configuration": configuration,
        "persist_config": bool(options.get("persist_config")),
        "temp_file_path": scratch,
    }
    inline = isinstance(kubeconfig, Mapping)
    path = "given inline" if inline else str(kubeconfig or environ.get("KUBECONFIG") or Path.home() / ".kube/config")
    if "\n" in path:
        raise MetalpoolError("kubeconfig holds the text of a file. Give its path, or parse it with from_yaml.")
    try:
        if inline:
            config.load_kube_config_from_dict(kubeconfig, **how)
        else:
            config.load_kube_config(path, **how)
    except (YAMLError, AttributeError, TypeError, ValueError):
        # The parser's own message quotes the file, credentials included.
        raise MetalpoolError(f"The kubeconfig {path} is malformed. Check it with `kubectl config view`.") from None
    except (config.ConfigException, OSError) as error:
        raise MetalpoolError(
            f"Cannot use the kubeconfig {path}: {error}\n"
            "Name the cluster with KUBECONFIG, K8S_AUTH_KUBECONFIG, or K8S_AUTH_HOST and K8S_AUTH_API_KEY."
        ) from None
