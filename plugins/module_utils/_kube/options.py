"""The connection options of kubernetes.core, and their K8S_AUTH_* variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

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
CONNECTION_NAMES = [each for name, spec in CONNECTION_OPTIONS.items() for each in (name, *spec.get("aliases", ()))]


def resolve_options(options: Mapping[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    """Fills in what `options` leaves out from the variables."""
    options = {**options, "api_key": options.get("api_key") or None}  # As from the lookup of an unset variable.
    resolved = _resolve(CONNECTION_OPTIONS, options, environ, "K8S_AUTH_")
    # The API server looks at a certificate first, so one from the environment would outrank the options' token.
    outranked = ("client_cert", "client_key") if options.get("api_key") and not options.get("client_cert") else ()
    return {name: value for name, value in resolved.items() if name not in outranked}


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
