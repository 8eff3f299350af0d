"""Keeps the Nodes in line with what the BMCs last said, through the planner, the guards and the Lease of `nodes`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from .._common.errors import Problems
from .._kube.client import Client
from .._kube.lease import held_lease
from .._kube.mirror import LIST_EVERY, NodeMirror
from .._kube.rights import may
from .._kube.settings import Access
from .._model.maintenance import is_out
from .._model.marks import HEALTH
from .._model.node import Node
from .._model.ownership import read_records
from .._nodes.clusters import Rehearsal
from .._nodes.hosts import Host
from .._nodes.planning.binding import NodeIndex, bind
from .._nodes.planning.draft import Draft
from .._nodes.planning.plan import Plan, Step
from .._nodes.planning.survey import Survey
from .._nodes.run import Fleet, NodesResult, converge, with_rights
from .polling import Poller
from .settings import WATCHED_SOURCES
from .telling import Teller, lasting_troubles
from .timers import next_due
from .writing import Hooks, LaterError, WatchedCluster

# The polls go on while another run has the Lease, so the watcher comes back for it instead of waiting.
_LEASE_WAIT = 2
# Of one Node in one round. Each costs the Lease and two lists of all Nodes.
_MOST_WRITES = 5
_OURS = "metalpool.k8s/"
_MAY_NOT_WATCH = f"Until this account may watch nodes, as in rbac/read.yml, they are listed every {LIST_EVERY:g} s."


class Keeper:
    """`fleet` has every source. `may_write` raises once the inventory is outdated, or the run is stopping."""

    def __init__(
        self,
        client: Client,
        fleet: Fleet,
        access: Access,
        poller: Poller,
        mirror: NodeMirror,
        teller: Teller,
        may_write: Callable[[], None],
    ) -> None:
        self.plan: Plan | None = None
        self.writes = 0
        self.rewrites: Counter[str] = Counter()  # By Node, in this round.
        self.seen: dict[str, Node] = {}  # Each Node, as it was when its changes were last told.
        self.hosts_of: dict[str, str] = {}  # By Node.
        self._client, self._given, self._access = client, fleet, access
        self._poller, self._mirror, self._teller, self._may_write = poller, mirror, teller, may_write
        self._fleet = fleet
        self._joining: set[str] = set()
        self._planned: tuple[Sequence[Host], Mapping[str, Node]] | None = None
        self._due = math.inf
        self._survey: Survey | None = None
        self._drains: dict[str, float] = {}

    @property
    def is_contested(self) -> bool:
        return max(self.rewrites.values(), default=0) >= _MOST_WRITES

    def begin(self) -> None:
        """Before any BMC is read, so that every reading is newer than these Nodes."""
        self.seen = dict(self._mirror.listed())
        self._bind()
        self._notice(self.seen)

    def refresh(self) -> None:
        """Rights may have been granted, and a drain that was given up may now succeed."""
        self._fleet, warnings = with_rights(self._client, self._given, check_mode=False)
        self._planned = self._survey = None
        if not may(self._client, "watch", "nodes"):
            warnings = [" ".join([*warnings, _MAY_NOT_WATCH])]
        for warning in warnings:
            self._teller.say_once(warning)

    def notice(self) -> bool:
        """Tells what others have done to the Nodes. True if BMCs must be read again before the next plan."""
        return self._notice(self._mirror.nodes())

    def keep(self) -> list[str]:
        """Plans, unless all is as it was at the last plan. Returns what failed, or raises LaterError."""
        posts = self._poller.posts
        hosts = [host for host in self._hosts() if host.name not in posts or posts[host.name].is_known]
        if self._planned == (hosts, self.seen) and self._client.now() < self._due:
            return []
        self._planned, self._due, planned = None, math.inf, (hosts, dict(self.seen))
        self._bind()
        joining = {host for name, host in self.hosts_of.items() if name in self._joining or self.seen[name].is_unplaced}
        failures, writes = list[str](), self.writes
        try:
            failures += self._keep_usual([host for host in hosts if host.name not in joining])
        finally:  # Neither waits for the other's trouble, but a fence comes first.
            failures += self._place([host for host in hosts if host.name in joining])
        # A write that someone undoes at once leaves all as it was, and is still owed.
        self._planned = None if failures or self.writes > writes else planned
        return failures

    def _keep_usual(self, hosts: Sequence[Host]) -> list[str]:
        if not hosts:
            return []
        policy = replace(self._fleet.policy, sources=WATCHED_SOURCES)
        outcome = self._keep(replace(self._fleet, hosts=hosts, policy=policy), self._survey)
        self.plan, self._survey = outcome.plan, outcome.before
        return outcome.failures

    def _place(self, hosts: Sequence[Host]) -> list[str]:
        if not hosts:
            return []
        outcome = self._keep(replace(self._fleet, hosts=hosts), None)
        if not outcome.failures:
            self._joining -= {name for name, draft in outcome.plan.survey.drafts.items() if _is_settled(draft)}
        return outcome.failures

    def _keep(self, fleet: Fleet, earlier: Survey | None) -> NodesResult:
        fleet = replace(fleet, lifts_cordons=False)
        rehearsal = Rehearsal.of(self._client, self.seen)
        outcome = converge(rehearsal, fleet, fleet.plan(rehearsal, earlier=earlier))
        if outcome.applied or outcome.evicted:
            outcome = self._write(fleet, outcome.before)
        for name in self._drains.keys() & outcome.plan.survey.drafts.keys():  # Another run may have finished it.
            del self._drains[name]
        self._due = min(self._due, next_due(outcome.plan))
        for text in lasting_troubles(outcome):
            self._teller.say_once(text)
        return outcome

    def _write(self, fleet: Fleet, rehearsed: Survey) -> NodesResult:
        names = {host.name for host in fleet.hosts}
        hooks = Hooks(partial(self._fresh_nodes, names), partial(self._written, fleet), self._drains)
        self._may_write()
        with held_lease(self._client, self._access.lease_namespace, _LEASE_WAIT, lambda message: None) as lease:
            cluster = WatchedCluster(self._client, lease.check, self._progress, hooks)
            try:
                outcome = converge(cluster, fleet, fleet.plan(cluster, earlier=rehearsed), self._progress)
            finally:
                self._mirror.expire()
        if self._drains.keys() & outcome.at_fault.keys():
            self._fleet = replace(self._fleet, policy=replace(self._fleet.policy, drain=False))
        return outcome

    def _progress(self, message: str) -> None:
        """A drain says the same in each round, and how many Nodes are written shows in their lines."""
        if not message.startswith("Wrote "):
            self._teller.say_once(message)

    def _fresh_nodes(self, hosts: Collection[str]) -> Mapping[str, Node]:
        """Under the Lease. Another run may have written while this one waited, from facts that are newer than ours."""
        nodes = self._mirror.listed()
        self._notice(nodes)
        self._may_write()
        if not all(post.is_known for name, post in self._poller.posts.items() if name in hosts):
            raise LaterError
        return nodes

    def _written(self, fleet: Fleet, step: Step) -> None:
        self.seen[step.after.name] = step.after
        self.writes += 1
        self.rewrites[step.after.name] += 1
        if self.rewrites[step.after.name] == _MOST_WRITES:
            self._teller.say_once(f"Something keeps changing Node {step.after.name}. Find out what, and stop it.")
        self._teller.change(step.before, step.after, fleet.policy, step.draft.host if step.draft else None, step)

    def _notice(self, nodes: Mapping[str, Node]) -> bool:
        before, self.seen = self.seen, dict(nodes)
        posts, policy = self._poller.posts, self._fleet.policy
        changed = [node for name, node in nodes.items() if node is not before.get(name)]
        joined = {node.name for node in changed if node.name not in before or before[node.name].uid != node.uid}
        self._joining = (self._joining | joined) & nodes.keys()
        if joined or len(before) != len(nodes):
            self._bind()
        self._poller.resting = {host for name, host in self.hosts_of.items() if is_out(nodes[name])}
        doubts = False
        for node in (node for node in changed if node.name in self.hosts_of):
            post = posts.get(self.hosts_of[node.name])
            old = Node(node.name) if node.name in joined else before[node.name]
            if self._verdicts(old) != self._verdicts(node) and post:
                self._poller.doubt(post.host.name)
                doubts = True
            if node.name not in joined and old != node:
                self._teller.change(old, node, policy, post.host if post else None)
        return doubts

    def _verdicts(self, node: Node) -> object:
        """What a run of ours makes of a server's facts."""
        labels = [node.labels.get(key) for key in self._fleet.policy.status_labels.values()]
        return labels, {key: value for key, value in node.annotations.items() if key.startswith(_OURS)}

    def _hosts(self) -> list[Host]:
        posts = self._poller.posts
        return [posts[host.name].host if host.name in posts else host for host in self._given.hosts]

    def _bind(self) -> None:
        index = NodeIndex(self.seen, read_records(self.seen)[0], self._fleet.policy.owner)
        self.hosts_of = {name: host.name for name, host in bind(self._hosts(), index, Problems())[0].items()}


def _is_settled(draft: Draft) -> bool:
    """A Node that joins while its BMC is down, or its server is still starting, is owed its labels."""
    return not draft.host.has_bmc or bool(draft.host.facts and HEALTH not in draft.declaration.unknown_since)
