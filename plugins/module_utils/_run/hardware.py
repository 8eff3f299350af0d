"""Reads the BMCs of an inventory's hosts."""

from __future__ import annotations

import socket
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from .._bmc.facts import ALL_SECTIONS
from .._bmc.fleet import read_servers
from .._bmc.server import InvalidServerError, Server, parse_server
from .._errors import Problems
from .._policy.hosts import Host
from .._policy.marks import POOL, RULES
from .._policy.policy import Policy
from .._policy.variables import Variables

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
BMC_VARIABLES = tuple(_VARIABLE_OF.values())
_PROGRESS_EVERY = 5.0


def sections_needed(policy: Policy) -> frozenset[str]:
    """The parts of the facts that the selected sources look at."""
    matches = [pool.match for pool in policy.pools if pool.match and POOL in policy.sources]
    matches += [rule.match for rule in policy.rules if RULES in policy.sources]
    if any(condition.reads("hardware") for match in matches for condition in match.conditions):
        return frozenset(ALL_SECTIONS)
    return policy.sources & frozenset(ALL_SECTIONS)


def read_server(name: str, variables: Variables, environ: Mapping[str, str]) -> Server | None:
    try:
        return parse_server(name, {option: variables.raw(each) for option, each in _VARIABLE_OF.items()}, environ)
    except InvalidServerError as error:
        for option, message in error.problems:
            variables.reject(_VARIABLE_OF[option], message)
        return None


def check_distinct(servers: Sequence[Server], problems: Problems, resolve: Collection[str] = ()) -> None:
    """Finds two hosts on one BMC system. The addresses of the hosts in `resolve` are compared by IP."""
    first_seen: dict[object, Server] = {}
    for server in servers:
        for address in _resolved(server) if server.name in resolve and not server.proxy else [server.host]:
            system = (server.system or "").lower()
            other = first_seen.setdefault((address, server.port, server.proxy, system), server)
            if other is not server:
                remedy = "correct one of them, or name each host's system with bmc_system"
                problems.add(server.name, "bmc_address", f"{server.address} is also the BMC of {other.name}; {remedy}")
                break


def with_hardware(
    hosts: Sequence[Host], servers: Sequence[Server], policy: Policy, workers: int, progress: Callable[[str], None]
) -> list[Host]:
    announced = time.monotonic()

    def announce(done: int, total: int) -> None:
        nonlocal announced
        if time.monotonic() - announced >= _PROGRESS_EVERY and done < total:
            announced = time.monotonic()
            progress(f"Read {done} of {total} BMCs")

    readings = read_servers(servers, workers=workers, sections=sections_needed(policy), progress=announce)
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
