"""The base of the actions that cover the play's hosts: it checks their variables and reads their BMCs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial

from ..module_utils._bmc.routes import Routes, read_routed
from ..module_utils._bmc.settings import ADDRESS, WORKERS, Server
from ..module_utils._common.errors import MetalpoolError, Problems
from ..module_utils._common.variables import Declarations, Variables, names_of
from ..module_utils._kube.client import Client
from ..module_utils._kube.cluster import check_cluster_id
from ..module_utils._kube.nodes import list_nodes
from ..module_utils._kube.settings import Access
from ..module_utils._nodes.hardware import check_distinct, pinned, with_hardware
from ..module_utils._nodes.hosts import FOREIGN_VARIABLES, MARKS, Host, read_hosts
from ..module_utils._nodes.planning.binding import needing_proof
from ..module_utils._nodes.planning.wrong_cluster import WholeInventory
from ..module_utils._nodes.run import Fleet
from ..module_utils._nodes.settings import read_policy
from ..module_utils._pools.startup_taint import STARTUP_TAINT, refuse_permanent_use
from ..module_utils._trust.pin_file import TRUST_FILE, recorded_pins
from ._action import CLUSTER, ControllerAction
from ._fleet_slips import changes_plan, judge_unplanned
from ._inventory import Inventory
from ._jump_hosts import JumpHosts
from ._outside import FOR_CLUSTER, disagrees, in_cluster, other_hosts, same_cluster
from ._slips import judge_slips

PER_HOST: Declarations = (Server, Host, *MARKS)
_FOR_ALL: Declarations = (*FOR_CLUSTER, TRUST_FILE, WORKERS)


class FleetAction(ControllerAction):
    VARIABLES: Declarations = (*PER_HOST, *_FOR_ALL)

    @contextmanager
    def open_fleet(
        self,
        inventory: Inventory,
        problems: Problems,
        sources: frozenset[str],
        writes: bool = True,
        logouts: ExitStack | None = None,
    ) -> Iterator[tuple[Client, Fleet, Access]]:
        """Raises for everything in `problems`, so a caller checks its own variables first.

        One that does not go back to the BMCs may give `logouts`, and so get on with its work while they log out.
        """
        names = (*names_of(*_FOR_ALL, Host, *MARKS, ADDRESS), *FOREIGN_VARIABLES, "bmc_via")
        given = {name: inventory.variables(name, names) for name in inventory.play_hosts}
        settings = Variables(inventory.shared(given, names_of(*_FOR_ALL)), problems)
        outside = same_cluster(inventory.outside(names), settings)
        policy, access = read_policy(settings, sources), settings.load(Access)
        hosts = read_hosts(given, policy, problems)
        # A BMC's credentials are looked at only if it is going to be read.
        read = {host.name for host in hosts if host.has_bmc and policy.needed_facts and not host.absent}
        servers = _servers(inventory, [host for host in hosts if host.name in read], settings)
        if key := settings.get(STARTUP_TAINT):
            refuse_permanent_use(settings, key, policy, ((host.name, host.marks) for host in hosts))
        routes = replace(self._routes(settings), logouts=logouts)
        whole = WholeInventory(
            inventory.all_hosts, cache(partial(other_hosts, outside, policy)), bool(access.cluster_id)
        )
        fleet = Fleet(hosts, policy, None if inventory.is_slice else whole)

        planned = judge_unplanned(inventory.slips.values(), fleet, writes, problems)
        connection = settings.get(CLUSTER)
        if problems.found and (connection or settings.raw(CLUSTER) is None):  # Any other cluster would be a guess.
            # One message lists every problem, so add those that only the cluster can show, if it answers.
            with suppress(MetalpoolError), self.connected(connection) as client:
                problems.found += fleet.problems(client)
        problems.raise_if_any()

        with self.connected(connection) as client:
            client.now()  # A cluster that cannot be reached is better found before the BMCs are read.
            check_cluster_id(client, access.cluster_id)
            if disagrees(outside, settings):
                inventory.shared(given | in_cluster(outside, settings, fleet, client), names_of(*FOR_CLUSTER))
                problems.raise_if_any()
            if unread := [host for host in hosts if host.has_bmc and host.name not in read]:
                servers += _servers(inventory, needing_proof(unread, list_nodes(client), policy.owner), settings)
                problems.raise_if_any()
            fleet = replace(fleet, hosts=self.read_hardware(fleet, servers, routes))
            judge_slips(planned, problems, partial(changes_plan, fleet, given, settings, client))
            problems.raise_if_any()
            yield client, fleet, access

    def read_hardware(self, fleet: Fleet, servers: Sequence[Server], routes: Routes) -> Sequence[Host]:
        return with_hardware(fleet.hosts, servers, fleet.policy, routes)

    def open_bmcs(self, inventory: Inventory, problems: Problems, fleet: Fleet) -> tuple[list[Server], Routes]:
        """For an action that goes back to the BMCs of a fleet that is open."""
        settings = Variables(inventory.variables(inventory.play_hosts[0], names_of(TRUST_FILE, WORKERS)), problems)
        servers = _servers(inventory, [host for host in fleet.hosts if host.has_bmc], settings)
        problems.raise_if_any()
        return servers, self._routes(settings)

    def _routes(self, settings: Variables) -> Routes:
        return Routes(JumpHosts(self).start_module, settings.get(WORKERS), self.progress)


def _servers(inventory: Inventory, hosts: Sequence[Host], settings: Variables) -> list[Server]:
    known, problems = frozenset(inventory.all_hosts), settings.problems
    given = [Variables(inventory.variables(host.name, names_of(Server)), problems, host.name) for host in hosts]
    servers = [server for each in given if (server := read_routed(Server, each, known, os.environ))]
    check_distinct(servers, problems)
    settings.get(TRUST_FILE)  # One message lists every problem, also while no server is sound.
    return pinned(servers, recorded_pins(settings, inventory.sources)) if servers else []
