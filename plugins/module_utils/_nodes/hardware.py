"""Reads the BMCs of an inventory's hosts."""

from __future__ import annotations

import socket
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from .._bmc.routes import VIA_VARIABLE, Routes, read_via
from .._bmc.settings import (
    ENDPOINT_OPTIONS,
    Endpoint,
    InvalidServerError,
    Server,
    parse_endpoint,
    parse_fingerprint,
    parse_server,
)
from .._common.errors import Problems
from .._common.variables import Variables
from .._trust.pins import Pin
from .hosts import Host
from .settings import Policy

_CONNECTION = (
    "address",
    "username",
    "password",
    "ca_path",
    "fingerprint",
    "validate_certs",
    "proxy",
    "system",
    "timeout",
)
_VARIABLE_OF = {
    **{option: f"bmc_{option}" for option in _CONNECTION},
    "health_components": "nodes_health_components",
    "security_baseline": "nodes_security_baseline",
}
BMC_VARIABLES = (*_VARIABLE_OF.values(), VIA_VARIABLE)
ENDPOINT_VARIABLES = (*(_VARIABLE_OF[option] for option in (*ENDPOINT_OPTIONS, "fingerprint")), VIA_VARIABLE)


def read_server(
    name: str, variables: Variables, inventory: Collection[str], environ: Mapping[str, str]
) -> Server | None:
    via = read_via(variables, inventory)
    with _rejecting(variables):
        return replace(parse_server(name, _options(variables), environ), via=via)
    return None


def read_endpoint(name: str, variables: Variables, inventory: Collection[str]) -> Endpoint | None:
    via = read_via(variables, inventory)
    with _rejecting(variables):
        return replace(parse_endpoint(name, _options(variables)), via=via)
    return None


def read_own_pin(variables: Variables) -> str | None:
    given = variables.raw("bmc_fingerprint")
    try:
        return None if given is None else parse_fingerprint(given)
    except ValueError as error:
        variables.reject("bmc_fingerprint", str(error))
        return None


def _options(variables: Variables) -> dict[str, object]:
    return {option: variables.raw(variable) for option, variable in _VARIABLE_OF.items()}


@contextmanager
def _rejecting(variables: Variables) -> Iterator[None]:
    try:
        yield
    except InvalidServerError as error:
        for option, message in error.problems:
            variables.reject(_VARIABLE_OF[option], message)


def pinned(servers: Sequence[Server], pins: Mapping[str, Pin]) -> list[Server]:
    """A host's own bmc_fingerprint outranks the recorded one."""
    return [
        replace(server, fingerprint=server.fingerprint or pins[server.name].fingerprint)
        if server.name in pins
        else server
        for server in servers
    ]


def check_distinct(servers: Sequence[Server], problems: Problems, resolve: Collection[str] = ()) -> None:
    """Finds two hosts on one BMC system. The addresses of the hosts in `resolve` are compared by IP."""
    first_seen: dict[object, Server] = {}
    for server in servers:
        direct = not (server.proxy or server.via)
        for address in _resolved(server) if server.name in resolve and direct else [server.host]:
            system = (server.system or "").lower()
            other = first_seen.setdefault((address, server.port, server.proxy, server.via, system), server)
            if other is not server:
                remedy = "correct one of them, or name each host's system with bmc_system"
                problems.add(server.name, "bmc_address", f"{server.address} is also the BMC of {other.name}; {remedy}")
                break


def with_hardware(hosts: Sequence[Host], servers: Sequence[Server], policy: Policy, routes: Routes) -> list[Host]:
    readings = routes.hardware(servers, policy.needed_facts)
    problems = Problems()
    check_distinct(servers, problems, resolve=_lookalikes(readings.servers))
    problems.raise_if_any()
    errors = {name: error.message for name, error in readings.errors.items()}
    return [replace(host, facts=readings.servers.get(host.name), error=errors.get(host.name)) for host in hosts]


def _lookalikes(facts: Mapping[str, Mapping[str, object]]) -> set[str]:
    by_identity: dict[object, list[str]] = {}
    for name, server in facts.items():
        by_identity.setdefault((server["uuid"], server["serial"]), []).append(name)
    return {name for names in by_identity.values() if len(names) > 1 for name in names}


def _resolved(server: Server) -> list[str]:
    try:
        return sorted({str(info[4][0]) for info in socket.getaddrinfo(server.host, server.port)})
    except OSError:
        return [server.host]
