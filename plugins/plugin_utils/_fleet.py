"""The base of the actions that cover the play's hosts: it checks their variables and reads their BMCs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..module_utils._bmc.fleet import DEFAULT_WORKERS
from ..module_utils._bmc.server import Server
from ..module_utils._errors import MetalpoolError, Problems
from ..module_utils._kube.client import Client, connect
from ..module_utils._kube.nodes import check_cluster_id
from ..module_utils._policy import values
from ..module_utils._policy.access import ACCESS_VARIABLES, Access, parse_access
from ..module_utils._policy.hosts import HOST_VARIABLES, Host, read_host
from ..module_utils._policy.policy import POLICY_VARIABLES, Policy, read_policy
from ..module_utils._policy.startup_taint import STARTUP_TAINT, read_startup_key, refuse_permanent_use
from ..module_utils._policy.variables import Variables
from ..module_utils._run.hardware import (
    BMC_VARIABLES,
    check_distinct,
    pinned,
    read_server,
    with_hardware,
)
from ..module_utils._run.pin_file import PIN_VARIABLE, recorded_pins
from ..module_utils._run.reconcile import Fleet
from ..module_utils._run.routes import VIA_VARIABLE, Routes
from ._action import CLUSTER_VARIABLE, ControllerAction, connection_options
from ._inventory import Inventory
from ._jump_hosts import JumpHosts

_SETTINGS = (*POLICY_VARIABLES, *ACCESS_VARIABLES, CLUSTER_VARIABLE, PIN_VARIABLE, STARTUP_TAINT, "bmc_workers")


class FleetAction(ControllerAction):
    @contextmanager
    def open_fleet(
        self, inventory: Inventory, problems: Problems, sources: frozenset[str]
    ) -> Iterator[tuple[Client, Fleet, Access]]:
        """Raises for everything in `problems`, so a caller checks its own variables first."""
        names = (*_SETTINGS, *HOST_VARIABLES, "bmc_address", VIA_VARIABLE)
        given = {name: inventory.variables(name, names) for name in inventory.play_hosts}
        settings = Variables(inventory.shared(given, _SETTINGS), problems)
        policy, access = read_policy(settings, sources), parse_access(settings)
        workers = settings.read("bmc_workers", partial(values.count, least=1), DEFAULT_WORKERS)
        hosts, servers = _hosts_and_servers(inventory, given, policy, problems)
        if key := read_startup_key(settings):
            refuse_permanent_use(settings, key, policy.pools, policy.rules, ((host.name, host.marks) for host in hosts))
        if servers:
            servers = pinned(servers, recorded_pins(settings, inventory.sources))
        routes = Routes(JumpHosts(self).start_module, workers, self.progress)
        fleet = Fleet(hosts, policy, None if inventory.is_slice else inventory.all_hosts)

        connection = connection_options(settings)
        if problems.found and connection is not None:
            # One message lists every problem, so add those that only the cluster can show, if it answers.
            with suppress(MetalpoolError), connect(connection, os.environ) as client:
                problems.found += fleet.problems(client)
        problems.raise_if_any()

        with connect(connection or {}, os.environ) as client:
            client.now()  # A cluster that cannot be reached is better found before the BMCs are read.
            check_cluster_id(client, access.cluster_id)
            yield client, replace(fleet, hosts=with_hardware(hosts, servers, policy, routes)), access


def _hosts_and_servers(
    inventory: Inventory, given: Mapping[str, Mapping[str, Any]], policy: Policy, problems: Problems
) -> tuple[list[Host], list[Server]]:
    """A BMC's credentials are looked at only if it is going to be read."""
    hosts, servers = [], []
    reading = bool(policy.needed_facts)
    known = frozenset(inventory.all_hosts)
    jump_hosts = {str(found.get(VIA_VARIABLE)) for found in given.values()}
    for name, found in given.items():
        variables = Variables(found, problems, name)
        has_bmc = variables.raw("bmc_address") is not None
        host = replace(read_host(name, variables, policy), has_bmc=has_bmc, is_jump_host=name in jump_hosts)
        hosts.append(host)
        if host.has_bmc and reading and not host.absent:
            bmc = Variables(inventory.variables(name, BMC_VARIABLES), problems, name)
            if server := read_server(name, bmc, known, os.environ):
                servers.append(server)
    check_distinct(servers, problems)
    return hosts, servers
