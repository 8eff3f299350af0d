"""Lays the inventory over the cluster's Nodes, and drafts the edits for each."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._common.errors import Problems
from ..._common.text import some
from ..._model.maintenance import is_out
from ..._model.marks import Mark
from ..._model.node import Node
from ..._model.ownership import ANNOTATION, Ownership, read_records
from ..._model.workloads import Workloads
from ..hosts import Host
from ..settings import Policy
from .binding import NodeIndex, bind, check_machines
from .changes import STATUS
from .draft import Draft, draft_node
from .maintenance import frozen, took_out, warnings_while_out
from .wrong_cluster import WholeInventory, refuse_wrong_cluster


@dataclass(frozen=True)
class Survey:
    """`nodes` and `records` cover the whole cluster, and `drafts` the Nodes of this run's hosts.

    `unreadable` gives the cause for each host whose BMC told us nothing, and `failures` names Nodes we dare not touch.
    `strangers` are the Nodes that a host's name finds, but that are another machine, or may be.
    `at_fault` says in a few words what `failures` has against a host, and `error_kinds` why a BMC could not be read.
    `drafted` are the drafts before maintenance and the pods have had their say, for a later survey to use again.
    """

    policy: Policy
    now: int
    nodes: Mapping[str, Node]
    records: Mapping[str, Ownership]
    drafts: Mapping[str, Draft]
    unreadable: Mapping[str, str]
    warnings: tuple[str, ...]
    failures: tuple[str, ...]
    strangers: Collection[str]
    workloads: Workloads = field(default_factory=Workloads)
    at_fault: Mapping[str, str] = field(default_factory=dict)
    error_kinds: Mapping[str, str] = field(default_factory=dict)
    drafted: Mapping[str, Draft] = field(default_factory=dict)

    @property
    def managed(self) -> list[str]:
        return [name for name, record in self.records.items() if record.owner == self.policy.owner and record.host]

    @property
    def unexcused(self) -> dict[str, str]:
        """`unreadable`, less the hosts whose Nodes are out for maintenance, where that is to be expected."""
        out = {draft.host.name for draft in self.drafts.values() if is_out(draft.node)}
        return {host: cause for host, cause in self.unreadable.items() if host not in out}

    @property
    def needs_workloads(self) -> bool:
        """Whether a guard will ask about pods, which are costly to list."""
        return any(
            change != STATUS or name not in self.records
            for name, draft in self.drafts.items()
            for change in draft.changes
        )

    @property
    def relabels(self) -> bool:
        return any(edit.alters and not edit.mark.effect for draft in self.drafts.values() for edit in draft.edits)

    def is_approved(self, draft: Draft) -> bool:
        return not self.policy.approved.isdisjoint({"all", draft.name, draft.host.name.lower()})


def survey_fleet(
    hosts: Sequence[Host],
    nodes: Mapping[str, Node],
    policy: Policy,
    now: int,
    whole: WholeInventory | None,
    earlier: Survey | None = None,
) -> Survey:
    """`whole` is None for a run that sees only part of its inventory. Raises for what it finds wrong."""
    records, damaged = read_records(nodes)
    problems = Problems()
    index = NodeIndex(nodes, records, policy.owner)
    bound, without_node = bind(hosts, index, problems)
    inventory = whole.names if whole else None
    elsewhere = set(inventory or ()) - {host.name for host in hosts}
    unreadable = {host.name: host.error for host in without_node if host.error}
    warnings = check_machines(hosts, index, problems)
    drafts, strangers, failures, taken = {}, set(), [], []
    drafted, at_fault = {}, {}
    # One host that has met another's machine casts doubt on all that have no proof.
    in_doubt = any(
        index.is_takeover(host, name) and index.uuid_mismatch(host, nodes[name]) for name, host in bound.items()
    )
    for name, host in sorted(bound.items()):
        record = records.get(name, Ownership(policy.owner, "" if policy.manager else host.name))
        if record.owner != policy.owner:
            warnings.append(
                f"Node {name} was skipped: its nodes_owner is {record.owner}, and this inventory's is {policy.owner}. "
                f"To take it over: kubectl annotate node {name} {ANNOTATION}-"
            )
        elif record.host in elsewhere:
            remedy = "correct node_name, or run both hosts together"
            problems.add(host.name, "node_name", f"Node {name} is already that of {record.host}; {remedy}")
        elif (objection := index.objection(host, name)) and not took_out(host.name, nodes[name]):
            strangers.add(name)
            unreadable[host.name] = objection
        elif in_doubt and index.is_takeover(host, name):
            strangers.add(name)
            at_fault[host.name] = "Its Node is recorded as another host's"
            failures.append(
                f"Node {name} was left as it is: it is recorded as that of {record.host}, not {host.name}, and another "
                "host's Node has proved to be a different machine. Check that this is the right cluster, and mend that."
            )
        elif name not in damaged:
            trusted = _trusted(host, nodes[name], record, index, policy)
            drafted[name] = draft = _same_draft(earlier, trusted, nodes[name], now) or draft_node(
                trusted, nodes[name], record, policy, now
            )
            if is_out(draft.node):
                warnings += warnings_while_out(draft, policy)
                draft = frozen(draft)
            is_taken = index.is_takeover(host, name) and not is_out(draft.node)
            taken += [f"{name} (from {record.host} to {host.name})"] * is_taken
            drafts[name] = draft
            problems.found += draft.conflicts
            warnings += [f"{host.name} {warning}" for warning in draft.declaration.warnings]
            unreadable |= {host.name: draft.host.error} if draft.host.error else {}
    problems.raise_if_any()
    if whole:
        refuse_wrong_cluster(bound, index, whole, elsewhere)
        warnings += [f"A host of another name is taking over Node {some(taken)}."] if taken else []

    warnings += _strays(without_node, bound, records, policy, inventory)
    warnings += _puzzling_settings(hosts, nodes, policy, inventory)
    failures += [f"Node {name} was skipped: {damaged[name]}" for name in sorted(bound) if name in damaged]
    failures += [
        f"On {each.host}, {each.variable} {each.message}. The first was applied."
        for draft in drafts.values()
        for each in draft.clashes
    ]
    at_fault |= {host.name: "Its Node's annotation is damaged" for name, host in bound.items() if name in damaged}
    at_fault |= {draft.host.name: "Two sources disagree on its Node" for draft in drafts.values() if draft.clashes}
    survey = Survey(policy, now, nodes, records, drafts, unreadable, tuple(warnings), tuple(failures), strangers)
    error_kinds = {host.name: host.error_kind for host in hosts if host.error_kind}
    return replace(survey, at_fault=at_fault, error_kinds=error_kinds, drafted=drafted)


def _same_draft(earlier: Survey | None, host: Host, node: Node, now: int) -> Draft | None:
    """A run surveys again under the Lease and after each drain, and the watcher after each change."""
    draft = earlier.drafted.get(node.name) if earlier else None
    if not (earlier and draft and draft.host == host):
        return None
    # A rehearsal changes a Node and keeps its version, and `==` leaves out some of what a new version may bring.
    if draft.node != node or draft.node.resource_version != node.resource_version:
        return None
    has_clocks = draft.declaration.unknown_since or draft.declaration.clean_since
    return draft if earlier.now == now or not has_clocks else None


def _trusted(host: Host, node: Node, record: Ownership, index: NodeIndex, policy: Policy) -> Host:
    """The host, counted as unreadable where its facts are another machine's or its BMC has been forgotten."""
    if mismatch := index.uuid_mismatch(host, node):
        return replace(host, facts=None, error=mismatch)
    if record.bmc_read and not host.has_bmc and not host.absent:
        error = (
            "its BMC was read before, and now it has no bmc_address. Put that back, "
            "or forget its hardware: run this host once with -e nodes_state=absent --tags health,security,hardware."
        )
        return replace(host, has_bmc=True, error=error if policy.needed_facts else None)
    return host


def _strays(
    without_node: Sequence[Host],
    bound: Collection[str],
    records: Mapping[str, Ownership],
    policy: Policy,
    inventory: Collection[str] | None,
) -> list[str]:
    warnings = []
    if waiting := [host.name for host in without_node if not (host.absent or host.is_jump_host)]:
        warnings.append(f"No Node yet for {some(waiting, 20)}. If it has joined under another name, set node_name.")
    if inventory is not None:
        known = set(inventory)
        ours = {name: record for name, record in records.items() if record.owner == policy.owner and record.host}
        if left := sorted(name for name, record in ours.items() if name not in bound and record.host not in known):
            warnings.append(
                f"Managed, but no longer in the inventory: Node {some(left, 20)}. Its labels and taints are left as "
                "they are. To remove them, put the host back and run it with nodes_state=restored."
            )
    return warnings


def _puzzling_settings(
    hosts: Sequence[Host], nodes: Collection[str], policy: Policy, inventory: Collection[str] | None
) -> list[str]:
    warnings = []
    known = {"all", *nodes, *(name.lower() for name in inventory or [host.name for host in hosts])}
    if unknown := sorted(policy.approved - known):
        warnings.append(f"nodes_approve names {some(unknown)}, which is no Node or host. Check the spelling.")
    paths = {path for match in policy.selected_matches for condition in match.conditions for path in condition.paths}
    written = policy.written_marks.union(*(host.marks for host in hosts))
    for path in sorted(paths):
        if path[:2] == ("node", "labels") and path[2:] and Mark(path[2]) in written:
            warnings.append(
                f"A match reads the label {path[2]}, but never sees it, since this collection writes it. "
                "Match on the hardware fact instead, or use node_pool."
            )
    return warnings
