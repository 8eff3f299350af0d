"""Gets the token or certificate of a kubeconfig's user, and a new one when that is due."""

from __future__ import annotations

import copy
import math
import os
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from .._common.errors import MetalpoolError
from .._model.node import Json
from .connection import Connection
from .exec_plugin import run_exec_plugin
from .kubeconfig import as_kubeconfig

_AS_THEY_ARE = ("token", "username", "password", "client-certificate-data", "client-key-data")
# The kubelet replaces a pod's token well before it expires.
_FILE_KEPT_FOR = 60.0
# A plugin may hand out its cached token to the last moment, and must not be run for every request.
_SHORTEST_LIFE = 1.0


class CredentialError(MetalpoolError):
    """No request was sent, and none that is repeated would fare better."""


class Credentials:
    """Safe to share between threads."""

    def __init__(self, connection: Connection, environ: Mapping[str, str]) -> None:
        self._connection = connection
        self._environ = environ
        self._lock = threading.Lock()
        self._current: Json = {}
        self._due = -math.inf

    def current(self, refused: Json | None = None) -> Json:
        """As the fields of a kubeconfig's user. Those that the API server has `refused` are fetched anew."""
        with self._lock:
            if time.monotonic() >= self._due or refused is self._current:
                try:
                    self._current, lifetime = self._fetch()
                except MetalpoolError as error:
                    raise CredentialError(str(error)) from None
                self._due = time.monotonic() + lifetime
            return self._current

    def _fetch(self) -> tuple[Json, float]:
        user = self._connection.user
        fields, lifetime = {name: user[name] for name in _AS_THEY_ARE if name in user}, math.inf
        if "tokenFile" in user:
            fields["token"], lifetime = _token_in(user["tokenFile"], fields.get("token")), _FILE_KEPT_FOR
        elif "auth-provider" in user and not fields.keys() & {"token", "username"}:
            fields["token"] = _provider_token(self._connection)
        elif "exec" in user and not fields:
            fields, expiry = run_exec_plugin(user["exec"], self._connection.cluster, self._environ)
            # Half of it, since Helm is handed the token and cannot renew it.
            lifetime = max((expiry - time.time()) / 2, _SHORTEST_LIFE)
        if "token" in fields:
            fields["token"] = _sendable(fields["token"])
        return fields, lifetime


def _sendable(token: str) -> str:
    """One from a file or a vault ends in a newline, and the HTTP library would quote it in its error."""
    token = "".join(token.split())
    if not (token and token.isascii() and token.isprintable()):
        raise MetalpoolError("The cluster's token is empty, or holds characters that no token has. Copy it again.")
    return token


def _token_in(path: str, otherwise: str | None) -> str:
    try:
        return Path(path).read_text(errors="replace").strip() or otherwise or ""
    except OSError as error:
        if otherwise:
            return otherwise
        raise MetalpoolError(f"Cannot read the cluster's token in {path}: {error.strerror}. Check the path.") from None


def _provider_token(connection: Connection) -> str:
    """The library speaks OpenID Connect, and saves what it has refreshed to the file that holds the user."""
    from kubernetes import client, config
    from oauthlib.oauth2.rfc6749.errors import OAuth2Error
    from urllib3.exceptions import HTTPError

    context, provider = connection.context, connection.user["auth-provider"]
    if provider.get("name") != "oidc":
        raise MetalpoolError(
            f"The user {context.user_name} has the auth-provider {provider.get('name')}, which kubectl has dropped. "
            "Get a new kubeconfig, with the cloud's exec plugin."
        )
    settings = client.Configuration()
    try:
        if context.files and connection.options.get("persist_config"):
            config.load_kube_config(os.pathsep.join(context.files), context.name, settings, persist_config=True)
        else:
            only = as_kubeconfig({"server": connection.server}, {"auth-provider": copy.deepcopy(provider)})
            config.load_kube_config_from_dict(only, client_configuration=settings)
        return str(settings.auth_settings()["BearerToken"]["value"]).removeprefix("Bearer ")
    except (config.ConfigException, AttributeError, HTTPError, KeyError, OAuth2Error, OSError, ValueError) as error:
        # Its text is left out, since it may quote a token.
        raise MetalpoolError(
            f"The OpenID Connect login of the user {context.user_name} gave no token ({type(error).__name__}). "
            "Log in again, and check it with `kubectl auth whoami`."
        ) from None
