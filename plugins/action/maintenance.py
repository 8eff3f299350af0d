# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Takes the play's servers out, brings them back, or rolls through them, as one task."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ansible.utils.display import Display

from ..module_utils._bmc.settings import ADDRESS, AdminLogin, as_admin, read_admin
from ..module_utils._common.errors import Problems
from ..module_utils._common.failures import warning_shown
from ..module_utils._common.variables import Variables, names_of
from ..module_utils._maintenance.job import Job
from ..module_utils._maintenance.result import maintenance_report
from ..module_utils._maintenance.run import maintain
from ..module_utils._maintenance.settings import END, MAX_NODES, Terms
from ..module_utils._model.maintenance import OPERATIONS
from ..module_utils._model.marks import SOURCES
from ..plugin_utils._bmc_module import plain_address
from ..plugin_utils._fleet import FleetAction
from ..plugin_utils._inventory import Inventory

_OWN = (Terms, MAX_NODES, AdminLogin)
_ROUTE = ("bmc_system", "bmc_via", "bmc_proxy")


def _twins(inventory: Inventory) -> dict[str, str]:
    """Two hosts of the play on one BMC are refused as bad input, but --limit may hide one of them."""

    def bmc_of(found: Mapping[str, Any]) -> tuple[object, ...]:
        return plain_address(found.get(ADDRESS.name) or ""), *(str(found.get(name) or "") for name in _ROUTE)

    names = (ADDRESS.name, *_ROUTE)
    others = {bmc_of(found): host for host, found in inventory.outside(names).items()}
    own = {host: bmc_of(inventory.variables(host, names)) for host in inventory.play_hosts}
    return {host: others[bmc] for host, bmc in own.items() if bmc in others}


class ActionModule(FleetAction):
    VARIABLES = (*FleetAction.VARIABLES, *_OWN)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        operation = str(task_vars.get("_metalpool_operation"))
        if operation not in (*OPERATIONS, END):
            problems.add(None, "tasks_from", "the role metalpool.k8s.maintenance needs one; set it to start or end")
        if task_vars.get("_metalpool_needs_limit") and not (
            self._task.check_mode or self.invocation.limit.strip(" ,:")
        ):
            problems.add(None, "limit", "this job needs one; name the hosts, or give all for the whole fleet")
        given = {host: inventory.variables(host, names_of(*_OWN)) for host in inventory.play_hosts}
        max_nodes = Variables(inventory.shared(given, [MAX_NODES.name]), problems).get(MAX_NODES)
        variables = {host: Variables(found, problems, host) for host, found in given.items()}
        terms = {host: each.load(Terms) for host, each in variables.items()}
        for each in variables.values():
            read_admin(each, os.environ)

        with self.open_fleet(inventory, problems, frozenset(SOURCES)) as (client, fleet, access):
            servers, routes = self.open_bmcs(inventory, problems, fleet)
            readers = {server.name: server for server in servers}
            admins = {server.name: as_admin(server, variables[server.name], os.environ) for server in servers}
            job = Job(
                operation, client, fleet, access, terms, max_nodes, readers, admins, routes, self.progress, self._warn
            )
            outcome = maintain(replace(job, twins=cache(partial(_twins, inventory))), self._task.check_mode)
        return maintenance_report(outcome, terms, self.invocation, self._task.diff)

    def _warn(self, warning: str) -> None:
        """At once, since a roll takes hours."""
        Display().warning(warning_shown(warning, self.is_verbose))
