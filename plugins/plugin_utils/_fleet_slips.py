"""Finds out whether a misspelt variable or tag would change what a run does to the Nodes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..module_utils._bmc.settings import ADDRESS, Server
from ..module_utils._common.errors import InvalidInputError, Problems
from ..module_utils._common.variables import Variables, declared
from ..module_utils._kube.client import Client
from ..module_utils._kube.nodes import list_nodes
from ..module_utils._nodes.hosts import MARKS, Given, Host, read_hosts
from ..module_utils._nodes.run import Fleet
from ..module_utils._nodes.settings import Policy, read_policy
from ..module_utils._trust.pin_file import TRUST_FILE
from ._slips import UNKNOWN, Slip, judge_slips


def differs(fleet: Fleet, policy: Policy, hosts: Sequence[Host], client: Client) -> bool:
    """Whether the plan would be another with this policy and these hosts, or could be with facts that were not read."""
    if not policy.needed_facts <= fleet.policy.needed_facts and any(host.has_bmc for host in hosts):
        return True
    nodes, now = list_nodes(client), int(client.now())

    def edits(each: Fleet) -> object:
        drafts = each.survey(nodes, now).drafts.values()
        return {(draft.name, edit.mark, edit.after) for draft in drafts for edit in draft.edits if edit.alters}

    return edits(fleet) != edits(replace(fleet, policy=policy, hosts=hosts))


def judge_unplanned(slips: Collection[Slip], fleet: Fleet, writes: bool, problems: Problems) -> list[Slip]:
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


def changes_plan(fleet: Fleet, given: Given, settings: Variables, client: Client, slip: Slip) -> bool:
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
    pairs = zip(read_hosts(corrected, policy, problems), fleet.hosts, strict=True)
    hosts = [replace(host, facts=read.facts, error=read.error) for host, read in pairs]
    try:
        return bool(problems.found and slip.has_our_prefix) or differs(fleet, policy, hosts, client)
    except InvalidInputError:
        return True


def _removes(fleet: Fleet, hosts: Collection[str], client: Client) -> bool:
    drafts = fleet.survey(list_nodes(client), int(client.now())).drafts.values()
    return any(edit.alters and edit.after is None for each in drafts if each.host.name in hosts for edit in each.edits)
