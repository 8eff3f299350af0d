"""Works out which server to talk to, and as whom. Our client and Helm both follow the one result."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .._common.errors import MetalpoolError
from .._model.node import Json
from .kubeconfig import HOW_TO_NAME, Context, choose_context, default_path, load_kubeconfigs, shown_path
from .options import resolve_options
from .proxy import choose_proxy
from .urls import checked_url

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
IMPERSONATION = ("as", "as-uid", "as-groups", "as-user-extra")
_TOKEN_SOURCES = ("token", "tokenFile", "exec", "auth-provider")
_CERTIFICATE = ("client-certificate", "client-certificate-data")
_KEY = ("client-key", "client-key-data")
_AUTHORITY = ("certificate-authority", "certificate-authority-data")
_INSECURE = "insecure-skip-tls-verify"
_CREDENTIALS = (*_TOKEN_SOURCES, "username", "password", *_CERTIFICATE, *_KEY)
# For each option: the field of a kubeconfig that it sets, and the stored fields that then no longer count.
_CLUSTER_OPTIONS = {"host": ("server", ("tls-server-name",)), "ca_cert": (_AUTHORITY[0], (*_AUTHORITY, _INSECURE))}
_USER_OPTIONS = {
    "password": ("password", _TOKEN_SOURCES),
    # kubectl --token would send a stored certificate too, and the API server would go by that.
    "api_key": ("token", _CREDENTIALS),
    "client_cert": (_CERTIFICATE[0], _CERTIFICATE),
    "client_key": (_KEY[0], _KEY),
    "impersonate_user": ("as", ()),
    "impersonate_groups": ("as-groups", ()),
}


@dataclass(frozen=True)
class Connection:
    """`cluster` and `user` are spelled as in a kubeconfig, with every option applied and every certificate read."""

    context: Context
    cluster: Json = field(repr=False)
    user: Json = field(repr=False)
    options: Mapping[str, Any] = field(repr=False)
    warnings: tuple[str, ...]

    @property
    def server(self) -> str:
        return str(self.cluster["server"])

    @property
    def summary(self) -> dict[str, str | None]:
        given = next((f"from {name}" for name in ("client_cert", "api_key", "password") if self.options.get(name)), "")
        user = (given or self.context.user_name) if self.user.keys() - set(IMPERSONATION) else None
        acting = f"{user or 'nobody'} acting as {self.user['as']}" if "as" in self.user else user
        return {"context": self.context.name, "server": self.server, "user": acting}


def resolve_connection(given: Mapping[str, Any], environ: Mapping[str, str]) -> Connection:
    options = resolve_options(given, environ)
    context = _stored(options, environ)
    cluster, user = _cluster(context, options, environ), _user(context, options)
    warnings = list(context.warnings)
    if cluster["server"].startswith("http://"):
        if user.keys() & set(_CREDENTIALS):
            warnings.append(f"Like kubectl, this run sends no credentials to {cluster['server']}. Use https://.")
        cluster, user = _without(cluster, (*_AUTHORITY, _INSECURE)), _without(user, _CREDENTIALS)
    elif not user.keys() & {*_TOKEN_SOURCES, "username", *_CERTIFICATE}:
        raise _unusable(context, "it has no credentials; add a user to it, or set K8S_AUTH_API_KEY")
    elif options.get("password") and "password" in user and user.keys() & set(_CERTIFICATE):
        warnings.append("The API server goes by the client certificate, not by the username and password given too.")
    if fault := next(_contradictions(cluster, user), None):
        raise _unusable(context, f"it has {fault}. kubectl refuses that too; correct it")
    return Connection(context, _embedded(cluster, context), _embedded(user, context), options, tuple(warnings))


def _stored(options: Mapping[str, Any], environ: Mapping[str, str]) -> Context:
    named = [name for name in ("kubeconfig", "context") if options.get(name)]
    logins = (("api_key",), ("username", "password"), ("client_cert", "client_key"))
    if options.get("host") and any(all(map(options.get, names)) for names in logins):
        unused = (
            f"The {' and '.join(named)} given for the cluster had no effect, since a host and credentials are given "
            "too, perhaps in K8S_AUTH_* variables. Keep only the one that you mean."
        )
        return Context(warnings=(unused,) if named else ())
    context = choose_context(load_kubeconfigs(options.get("kubeconfig"), environ), options.get("context"))
    pod = None if named else _own_pod(environ)
    if context and pod:
        warning = (
            f"Like kubectl, this run takes the context {context.name} over the service account of the pod that it runs "
            "in; kubernetes.core's modules do the opposite. Name the file in K8S_AUTH_KUBECONFIG, or remove it."
        )
        return replace(context, warnings=(*context.warnings, warning))
    if found := context or pod or (options.get("host") and Context()):
        return found
    source = "that was given" if named else shown_path(default_path(environ))
    raise MetalpoolError(f"Cannot use the kubeconfig {source}: it is missing or has no current context.\n{HOW_TO_NAME}")


def _own_pod(environ: Mapping[str, str]) -> Context | None:
    host, port = environ.get("KUBERNETES_SERVICE_HOST"), environ.get("KUBERNETES_SERVICE_PORT")
    if not (host and port and (SERVICE_ACCOUNT / "token").is_file()):
        return None
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = {"server": server, _AUTHORITY[0]: str(SERVICE_ACCOUNT / "ca.crt")}
    return Context(None, cluster, {"tokenFile": str(SERVICE_ACCOUNT / "token")}, "the pod's service account")


def _cluster(context: Context, options: Mapping[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    cluster = _overridden(context.cluster, _CLUSTER_OPTIONS, options)
    if "validate_certs" in options:
        cluster = _without(cluster, [_INSECURE])
        cluster = cluster if options["validate_certs"] else _without(cluster, _AUTHORITY) | {_INSECURE: True}
    if "server" not in cluster:
        raise _unusable(context, "it has no server; correct the name of its cluster")
    server = checked_url(cluster["server"], "The API server's address", ("https", "http"))
    if "@" in server.netloc:
        raise MetalpoolError("The API server's address must not hold a login. Give that in username and password.")
    proxy = choose_proxy(server, cluster.pop("proxy-url", None), options, environ)
    address = f"{server.scheme}://{server.netloc}{server.path}".rstrip("/")
    return cluster | {"server": address} | ({"proxy-url": proxy} if proxy else {})


def _user(context: Context, options: Mapping[str, Any]) -> dict[str, Any]:
    user = _overridden(context.user, _USER_OPTIONS, options)
    if options.get("password") and "password" in user and options.get("username"):
        user["username"] = options["username"]
    return user if user.keys() & set(_CERTIFICATE) else _without(user, _KEY)


def _overridden(
    stored: Json, table: Mapping[str, tuple[str, tuple[str, ...]]], options: Mapping[str, Any]
) -> dict[str, Any]:
    result = dict(stored)
    for option, (name, replaced) in table.items():
        if options.get(option):
            result = _without(result, replaced) | {name: options[option]}
    return result


def _without(fields: Json, names: tuple[str, ...] | list[str]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def _contradictions(cluster: Json, user: Json) -> Iterator[str]:
    fields = {*cluster, *user}
    exclusive = [_AUTHORITY, _CERTIFICATE, _KEY, ("exec", "auth-provider"), *((each, _INSECURE) for each in _AUTHORITY)]
    exclusive += [(token, login) for token in ("token", "tokenFile") for login in ("username", "password")]
    yield from (f"both {first} and {second}" for first, second in exclusive if {first, second} <= fields)
    if fields & set(_CERTIFICATE) and not fields & set(_KEY):
        yield "a client certificate without its key"
    if fields & set(IMPERSONATION) and "as" not in fields:
        yield "groups or details to impersonate, but no user"


def _embedded(fields: Json, context: Context) -> dict[str, Any]:
    """Files are read once, so that Helm gets what we used, whatever becomes of them."""
    result = dict(fields)
    for file, data in (_AUTHORITY, _CERTIFICATE, _KEY):
        try:
            if file in result:
                result[data] = base64.b64encode(Path(result.pop(file)).expanduser().read_bytes()).decode()
            elif data in result:
                base64.b64decode("".join(result[data].splitlines()), validate=True)
        except OSError as error:
            cause = f"its {file} {shown_path(fields[file])} cannot be read: {error.strerror}; correct the path"
            raise _unusable(context, cause) from None
        except (RuntimeError, ValueError):
            raise _unusable(context, f"its {file} is neither a path nor data in base64; correct it") from None
    return result


def _unusable(context: Context, cause: str) -> MetalpoolError:
    return MetalpoolError(f"Cannot use the {f'context {context.name}' if context.name else 'connection'}: {cause}.")
