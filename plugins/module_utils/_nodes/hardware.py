"""Reads the BMCs of an inventory's hosts."""

from __future__ import annotations

import socket
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from .._bmc.routes import Routes
from .._bmc.settings import Server
from .._common.errors import Problems
from .._common.text import for_inventory
from .._trust.pins import Pin
from .hosts import Host
from .settings import Policy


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
    return [
        replace(host, error=for_inventory(error.message), error_kind=error.kind)
        if (error := readings.errors.get(host.name))
        else replace(host, facts=readings.servers.get(host.name))
        for host in hosts
    ]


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
