# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Brings the Nodes of all the play's hosts in line, as one task."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..module_utils._bmc.fleet import DEFAULT_WORKERS
from ..module_utils._bmc.server import Server
from ..module_utils._errors import MetalpoolError, Problems
from ..module_utils._kube.client import connect
from ..module_utils._kube.nodes import check_cluster_id
from ..module_utils._policy import values
from ..module_utils._policy.access import ACCESS_VARIABLES, parse_access
from ..module_utils._policy.hosts import HOST_VARIABLES, Host, read_host
from ..module_utils._policy.marks import SOURCES
from ..module_utils._policy.policy import POLICY_VARIABLES, Policy, read_policy, sources_for_tags
from ..module_utils._policy.variables import Variables
from ..module_utils._run.hardware import BMC_VARIABLES, check_distinct, read_server, sections_needed, with_hardware
from ..module_utils._run.node_report import node_report
from ..module_utils._run.reconcile import Fleet, reconcile
from ..plugin_utils._action import CLUSTER_VARIABLE, ControllerAction, connection_options
from ..plugin_utils._inventory import Inventory

_SETTINGS = (*POLICY_VARIABLES, *ACCESS_VARIABLES, CLUSTER_VARIABLE, "bmc_workers")


class ActionModule(ControllerAction):
    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        sources = sources_for_tags(task_vars["ansible_run_tags"], task_vars["ansible_skip_tags"], self._task.tags)
        if not sources:
            skipped = f"Nodes were left alone, since the tags select none of: {', '.join(SOURCES)}"
            return {"changed": False, "nodes": {}, "unreadable": {}, "table": [skipped], "failures": []}

        names = (*_SETTINGS, *HOST_VARIABLES, "bmc_address")
        given = {name: inventory.variables(name, names) for name in inventory.play_hosts}
        settings = Variables(inventory.shared(given, _SETTINGS), problems)
        policy, access = read_policy(settings, sources), parse_access(settings)
        workers = settings.read("bmc_workers", partial(values.count, least=1), DEFAULT_WORKERS)
        hosts, servers = _hosts_and_servers(inventory, given, policy, problems)
        fleet = Fleet(hosts, policy, inventory.all_hosts)

        connection = connection_options(settings)
        if problems.found and connection is not None:
            # One message lists every problem, so add those that only the cluster can show, if it answers.
            with suppress(MetalpoolError), connect(connection, os.environ) as client:
                problems.found += fleet.problems(client)
        problems.raise_if_any()

        with connect(connection or {}, os.environ) as client:
            client.now()  # A cluster that cannot be reached is better found before the BMCs are read.
            check_cluster_id(client, access.cluster_id)
            fleet = replace(fleet, hosts=with_hardware(hosts, servers, policy, workers, self.progress))
            outcome = reconcile(client, fleet, access, self._task.check_mode, self.progress)
        return node_report(outcome, self._task.check_mode, self._task.diff)


def _hosts_and_servers(
    inventory: Inventory, given: Mapping[str, Mapping[str, Any]], policy: Policy, problems: Problems
) -> tuple[list[Host], list[Server]]:
    """A BMC's credentials are looked at only if it is going to be read."""
    hosts, servers = [], []
    reading = bool(sections_needed(policy))
    for name, found in given.items():
        variables = Variables(found, problems, name)
        host = replace(read_host(name, variables, policy), has_bmc=variables.raw("bmc_address") is not None)
        hosts.append(host)
        if host.has_bmc and reading and not host.absent:
            bmc = Variables(inventory.variables(name, BMC_VARIABLES), problems, name)
            if server := read_server(name, bmc, os.environ):
                servers.append(server)
    check_distinct(servers, problems)
    return hosts, servers
