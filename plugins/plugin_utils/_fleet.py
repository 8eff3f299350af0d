"""The base of the actions that cover the play's hosts: it checks their variables and reads their BMCs."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ..module_utils._bmc.routes import Routes, read_routed
from ..module_utils._bmc.settings import ADDRESS, WORKERS, Server
from ..module_utils._common.errors import InvalidInputError, MetalpoolError, Problems
from ..module_utils._common.variables import Declarations, Variables, declared, names_of
from ..module_utils._kube.client import Client
from ..module_utils._kube.cluster import check_cluster_id
from ..module_utils._kube.nodes import list_nodes
from ..module_utils._kube.settings import Access, ClusterId
from ..module_utils._model.ownership import read_records
from ..module_utils._nodes.hardware import check_distinct, pinned, with_hardware
from ..module_utils._nodes.hosts import FOREIGN_VARIABLES, MARKS, Host, read_host
from ..module_utils._nodes.planning.binding import NodeIndex, needing_proof
from ..module_utils._nodes.planning.wrong_cluster import WholeInventory
from ..module_utils._nodes.run import Fleet
from ..module_utils._nodes.settings import Policy, read_policy
from ..module_utils._pools.startup_taint import STARTUP_TAINT, refuse_permanent_use
from ..module_utils._trust.pin_file import TRUST_FILE, recorded_pins
from ._action import CLUSTER, ControllerAction
from ._inventory import Inventory
from ._jump_hosts import JumpHosts
from ._slips import UNKNOWN, Slip, judge_slips

Given = Mapping[str, Mapping[str, Any]]
PER_HOST: Declarations = (Server, Host, *MARKS)
_FOR_CLUSTER: Declarations = (Policy, Access, CLUSTER, STARTUP_TAINT)
_FOR_ALL: Declarations = (*_FOR_CLUSTER, TRUST_FILE, WORKERS)
_OWNER = next(each for each in declared(Policy) if each.name == "nodes_owner")


class FleetAction(ControllerAction):
    VARIABLES: Declarations = (*PER_HOST, *_FOR_ALL)

    @contextmanager
    def open_fleet(
        self, inventory: Inventory, problems: Problems, sources: frozenset[str], writes: bool = True
    ) -> Iterator[tuple[Client, Fleet, Access]]:
        """Raises for everything in `problems`, so a caller checks its own variables first."""
        names = (*names_of(*_FOR_ALL, Host, *MARKS, ADDRESS), *FOREIGN_VARIABLES, "bmc_via")
        given = {name: inventory.variables(name, names) for name in inventory.play_hosts}
        settings = Variables(inventory.shared(given, names_of(*_FOR_ALL)), problems)
        outside = _same_cluster(inventory.outside(names), settings)
        policy, access = read_policy(settings, sources), settings.load(Access)
        hosts = _hosts(given, policy, problems)
        # A BMC's credentials are looked at only if it is going to be read.
        read = {host.name for host in hosts if host.has_bmc and policy.needed_facts and not host.absent}
        servers = _servers(inventory, [host for host in hosts if host.name in read], settings)
        if key := settings.get(STARTUP_TAINT):
            refuse_permanent_use(settings, key, policy, ((host.name, host.marks) for host in hosts))
        routes = Routes(JumpHosts(self).start_module, settings.get(WORKERS), self.progress)
        whole = WholeInventory(inventory.all_hosts, cache(partial(_others, outside, policy)), bool(access.cluster_id))
        fleet = Fleet(hosts, policy, None if inventory.is_slice else whole)

        planned = _judge_unplanned(inventory.slips.values(), fleet, writes, problems)
        connection = settings.get(CLUSTER)
        if problems.found and (connection or settings.raw(CLUSTER) is None):  # Any other cluster would be a guess.
            # One message lists every problem, so add those that only the cluster can show, if it answers.
            with suppress(MetalpoolError), self.connected(connection) as client:
                problems.found += fleet.problems(client)
        problems.raise_if_any()

        with self.connected(connection) as client:
            client.now()  # A cluster that cannot be reached is better found before the BMCs are read.
            check_cluster_id(client, access.cluster_id)
            if _disagrees(outside, settings):
                inventory.shared(given | _in_cluster(outside, settings, fleet, client), names_of(*_FOR_CLUSTER))
                problems.raise_if_any()
            if unread := [host for host in hosts if host.has_bmc and host.name not in read]:
                servers += _servers(inventory, needing_proof(unread, list_nodes(client), policy.owner), settings)
                problems.raise_if_any()
            fleet = replace(fleet, hosts=with_hardware(hosts, servers, policy, routes))
            judge_slips(planned, problems, partial(_changes_plan, fleet, given, settings, client))
            problems.raise_if_any()
            yield client, fleet, access


def differs(fleet: Fleet, policy: Policy, hosts: Sequence[Host], client: Client) -> bool:
    """Whether the plan would be another with this policy and these hosts, or could be with facts that were not read."""
    if not policy.needed_facts <= fleet.policy.needed_facts and any(host.has_bmc for host in hosts):
        return True
    nodes, now = list_nodes(client), int(client.now())

    def edits(each: Fleet) -> object:
        drafts = each.survey(nodes, now).drafts.values()
        return {(draft.name, edit.mark, edit.after) for draft in drafts for edit in draft.edits if edit.alters}

    return edits(fleet) != edits(replace(fleet, policy=policy, hosts=hosts))


def _judge_unplanned(slips: Collection[Slip], fleet: Fleet, writes: bool, problems: Problems) -> list[Slip]:
    """Returns the slips of which only the plan can show whether they matter."""

    def changes_reading(slip: Slip) -> bool:
        if not (writes and fleet.policy.needed_facts and slip.meant in declared(Server, TRUST_FILE)):
            return False
        hosts = (host for host in fleet.hosts if host.name in slip.given and not host.absent)
        return any(host.has_bmc or slip.meant is ADDRESS for host in hosts)

    weighed = [each for each in declared(Policy, Host, *MARKS) if writes and each.on_slip == "weigh"]
    planned = [slip for slip in slips if slip.meant in weighed]
    judge_slips([slip for slip in slips if slip.meant not in weighed], problems, changes_reading)
    for slip in planned:
        slip.warn()  # Now, since an error that it causes may end the run before there is a plan.
    return planned


def _changes_plan(fleet: Fleet, given: Given, settings: Variables, client: Client, slip: Slip) -> bool:
    problems, name = Problems(), slip.meant.name
    # Other tools have a `nodename` too, for their own kind of node.
    if name == "node_name" and list_nodes(client).keys().isdisjoint(str(each).lower() for each in slip.given.values()):
        return False
    if UNKNOWN in slip.given.values():
        # Another tool's template may need facts, which this play does not gather.
        return slip.has_our_prefix or _removes(fleet, slip.given, client)
    corrected = {
        host: {**found, name: slip.given[host]} if host in slip.given else found for host, found in given.items()
    }
    policy = read_policy(
        Variables({**settings.given, name: next(iter(slip.given.values()))}, problems), fleet.policy.sources
    )
    pairs = zip(_hosts(corrected, policy, problems), fleet.hosts, strict=True)
    hosts = [replace(host, facts=read.facts, error=read.error) for host, read in pairs]
    try:
        return bool(problems.found and slip.has_our_prefix) or differs(fleet, policy, hosts, client)
    except InvalidInputError:
        return True


def _removes(fleet: Fleet, hosts: Collection[str], client: Client) -> bool:
    drafts = fleet.survey(list_nodes(client), int(client.now())).drafts.values()
    return any(edit.alters and edit.after is None for each in drafts if each.host.name in hosts for edit in each.edits)


def _hosts(given: Given, policy: Policy, problems: Problems) -> list[Host]:
    hosts = []
    jump_hosts = {str(found.get("bmc_via")) for found in given.values()}
    for name, found in given.items():
        variables = Variables(found, problems, name)
        has_bmc = variables.raw(ADDRESS) is not None
        hosts.append(replace(read_host(name, variables, policy), has_bmc=has_bmc, is_jump_host=name in jump_hosts))
    return hosts


def _same_cluster(outside: Given, settings: Variables) -> Given:
    """One inventory may hold several clusters, between which --limit chooses."""

    def is_apart(found: Mapping[str, Any]) -> bool:
        theirs = Variables({name: value for name, value in found.items() if value is not UNKNOWN}, Problems())
        pairs = [(theirs.raw(name), settings.raw(name)) for name in (CLUSTER.name, *names_of(ClusterId))]
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)

    return {host: found for host, found in outside.items() if not is_apart(found)}


def _disagrees(outside: Given, settings: Variables) -> bool:
    names = names_of(*_FOR_CLUSTER)
    return any(found.get(name) != settings.given.get(name) for found in outside.values() for name in names)


def _in_cluster(outside: Given, settings: Variables, fleet: Fleet, client: Client) -> dict[str, Mapping[str, Any]]:
    """The variables of the hosts outside this run that have a Node here, under this run's owner.

    Only the cluster can tell them from another cluster's, since KUBECONFIG or -e may be what chooses between the two.
    """
    nodes, owner = list_nodes(client), fleet.policy.owner
    records = read_records(nodes)[0]
    index = NodeIndex(nodes, records, owner)
    managed = {record.host for record in index.managed.values()}
    found = {host.name: index.candidates(host) for host in (*fleet.hosts, *_others(outside, fleet.policy))}
    claims = Counter(name for names in found.values() for name in names)
    here: dict[str, Mapping[str, Any]] = {}
    for host, variables in outside.items():
        # What cannot be evaluated may well be the same, if this run has it at all.
        own = {name: settings.given.get(name, each) if each is UNKNOWN else each for name, each in variables.items()}
        if Variables(own, Problems()).get(_OWNER) != owner:
            continue
        if host in managed:
            here[host] = own
        elif any(claims[name] == 1 and name not in records for name in found[host]):
            # No play may ever cover this Node, so it need not have the cluster's variables.
            here[host] = {**settings.given, **own}
    return here


def _others(outside: Given, policy: Policy) -> list[Host]:
    """The hosts outside this run, with only what it takes to find their Nodes."""
    names = {"node_name", *FOREIGN_VARIABLES}
    return _hosts(
        {host: {name: found[name] for name in names & found.keys()} for host, found in outside.items()},
        policy,
        Problems(),
    )


def _servers(inventory: Inventory, hosts: Sequence[Host], settings: Variables) -> list[Server]:
    known, problems = frozenset(inventory.all_hosts), settings.problems
    given = [Variables(inventory.variables(host.name, names_of(Server)), problems, host.name) for host in hosts]
    servers = [server for each in given if (server := read_routed(Server, each, known, os.environ))]
    check_distinct(servers, problems)
    return pinned(servers, recorded_pins(settings, inventory.sources)) if servers else []
