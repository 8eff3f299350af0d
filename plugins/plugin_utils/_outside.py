"""The hosts of the inventory that are outside this run, as with --limit, and which of them are this cluster's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Declarations, Variables, declared, names_of
from ..module_utils._kube.client import Client
from ..module_utils._kube.nodes import list_nodes
from ..module_utils._kube.settings import Access, ClusterId
from ..module_utils._model.ownership import read_records
from ..module_utils._nodes.hosts import FOREIGN_VARIABLES, Given, Host, read_hosts
from ..module_utils._nodes.planning.binding import NodeIndex
from ..module_utils._nodes.run import Fleet
from ..module_utils._nodes.settings import Policy
from ..module_utils._pools.startup_taint import STARTUP_TAINT
from ._action import CLUSTER
from ._slips import UNKNOWN

FOR_CLUSTER: Declarations = (Policy, Access, CLUSTER, STARTUP_TAINT)
_OWNER = next(each for each in declared(Policy) if each.name == "nodes_owner")


def same_cluster(outside: Given, settings: Variables) -> Given:
    """One inventory may hold several clusters, between which --limit chooses."""

    def is_apart(found: Mapping[str, Any]) -> bool:
        theirs = Variables({name: value for name, value in found.items() if value is not UNKNOWN}, Problems())
        pairs = [(theirs.raw(name), settings.raw(name)) for name in (CLUSTER.name, *names_of(ClusterId))]
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)

    return {host: found for host, found in outside.items() if not is_apart(found)}


def disagrees(outside: Given, settings: Variables) -> bool:
    names = names_of(*FOR_CLUSTER)
    return any(found.get(name) != settings.given.get(name) for found in outside.values() for name in names)


def in_cluster(outside: Given, settings: Variables, fleet: Fleet, client: Client) -> dict[str, Mapping[str, Any]]:
    """The variables of the hosts outside this run that have a Node here, under this run's owner.

    Only the cluster can tell them from another cluster's, since KUBECONFIG or -e may be what chooses between the two.
    """
    nodes, owner = list_nodes(client), fleet.policy.owner
    records = read_records(nodes)[0]
    index = NodeIndex(nodes, records, owner)
    managed = {record.host for record in index.managed.values()}
    found = {host.name: index.candidates(host) for host in (*fleet.hosts, *other_hosts(outside, fleet.policy))}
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


def other_hosts(outside: Given, policy: Policy) -> list[Host]:
    """The hosts outside this run, with only what it takes to find their Nodes."""
    names = {"node_name", *FOREIGN_VARIABLES}
    return read_hosts(
        {host: {name: found[name] for name in names & found.keys()} for host, found in outside.items()},
        policy,
        Problems(),
    )
