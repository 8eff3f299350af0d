"""Plans and applies until the Nodes are in line. A check run takes the same steps on a copy of the cluster."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .._common.errors import InvalidInputError, MetalpoolError, Problem, RerunError
from .._common.failures import NEW_PLAN
from .._common.text import some
from .._common.waiting import Progress
from .._drain.run import Drain
from .._kube.client import Client
from .._kube.events import NAMESPACE as EVENTS_NAMESPACE
from .._kube.lease import held_lease
from .._kube.nodes import list_nodes
from .._kube.rights import may
from .._kube.settings import Access
from .._model.node import CONDITION, Node
from .._model.planned import Gone
from .._model.pod import Pod
from .._model.workloads import Workloads
from .clusters import Cluster, LiveCluster, Rehearsal
from .hosts import Host
from .planning.lost_pods import leaving
from .planning.plan import Plan, Step, make_plan
from .planning.survey import Survey, survey_fleet
from .planning.wrong_cluster import WholeInventory
from .settings import Policy
from .showing import refusal_warnings

# Rounds in a row that may end in conflicts, with nothing written, before the run gives up.
_FRUITLESS_ROUNDS = 10
_DIGEST_VERSION = "v1"
_DRAIN_REMEDY = "No further Node is drained in this run. Let the pods leave, or raise nodes_drain_timeout."


@dataclass(frozen=True)
class Fleet:
    """The hosts of this run. `inventory` is None where the rest of it is not known.

    What is `gone` was removed earlier in the run, or would be, so no guard protects it.
    One that `lifts_cordons` takes a drain's cordon on a Node of other hosts for a leftover. Watchers do not, since
    their drains let go of the Lease between turns.
    """

    hosts: Sequence[Host]
    policy: Policy
    inventory: WholeInventory | None = None
    gone: Gone = field(default_factory=Gone)
    lifts_cordons: bool = True

    def approving(self, names: Iterable[str]) -> Fleet:
        return replace(self, policy=replace(self.policy, approved=self.policy.approved.union(names)))

    def survey(self, nodes: Mapping[str, Node], now: int, earlier: Survey | None = None) -> Survey:
        return survey_fleet(self.hosts, nodes, self.policy, now, self.inventory, earlier)

    def plan(self, cluster: Cluster, may_drain: bool = True, earlier: Survey | None = None) -> Plan:
        survey = self.survey(cluster.nodes(), cluster.now(), earlier)
        needs_workloads = survey.needs_workloads
        if not needs_workloads and survey.relabels:
            daemon_sets = cluster.daemon_sets()
            needs_workloads = any(leaving(draft, daemon_sets) for draft in survey.drafts.values())
        workloads = self.gone.out_of(cluster.workloads()) if needs_workloads else Workloads()
        return make_plan(survey, workloads, may_drain, self.lifts_cordons)

    def problems(self, client: Client) -> list[Problem]:
        """What is wrong with the hosts, given the cluster's Nodes."""
        try:
            self.survey(list_nodes(client), int(client.now()))
        except InvalidInputError as error:
            return error.problems
        return []


@dataclass
class NodesResult:
    """The cluster `before`, what was done, in order, and the last plan, which says what is still held."""

    plan: Plan
    before: Survey
    applied: list[Step] = field(default_factory=list)
    evicted: dict[Pod, None] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # By Node, what `failures` has against it, in a few words.
    at_fault: dict[str, str] = field(default_factory=dict)
    # How many of the `applied` steps have had their Events.
    told: int = 0

    @property
    def digest(self) -> str:
        """Stands for what a person approves: the changes, holds and drains. Clocks and pod names don't count."""
        edits = {
            (step.before.name, str(e.mark), repr((e.before, e.after))) for step in self.applied for e in step.edits
        }
        holds = {(hold.node, hold.change) for hold in self.plan.holds}
        drains = {pod.node or "" for pod in self.evicted}
        content = json.dumps([sorted(edits), sorted(holds), sorted(drains)])
        return f"{_DIGEST_VERSION}-{hashlib.sha256(content.encode()).hexdigest()[:32]}"


def with_rights(client: Client, fleet: Fleet, check_mode: bool) -> tuple[Fleet, list[str]]:
    """The fleet without what the account may not write, and one warning of that.

    A check by an account that only reads cannot know what the one that writes may do, so it leaves the conditions out.
    """
    wanted = fleet.policy.conditions
    conditions = may(client, "patch", "nodes/status")
    events = not wanted or may(client, "create", "events", EVENTS_NAMESPACE)
    allowed = replace(fleet, policy=replace(fleet.policy, may_write_conditions=conditions, may_write_events=events))
    if not wanted or (conditions and events) or (check_mode and not may(client, "patch", "nodes")):
        return allowed, []
    lacking = {f"the condition {CONDITION}": "patch nodes/status"} if not conditions else {}
    lacking |= {"Events": f"create events in the namespace {EVENTS_NAMESPACE}"} if not events else {}
    return allowed, [
        f"This account may not {' or '.join(lacking.values())}, so it leaves out {' and '.join(lacking)}. "
        "Apply the collection's rbac/ folder again, or set nodes_conditions=false."
    ]


def reconcile(
    client: Client,
    fleet: Fleet,
    access: Access,
    check_mode: bool,
    progress: Progress,
    digest: str | None = None,
) -> NodesResult:
    """Given the `digest` of an earlier plan, it refuses to carry out any other."""
    rehearsal = Rehearsal.of(client)
    plan, warnings = fleet.plan(rehearsal), list[str]()
    if plan.writes or plan.drain:  # At rest, the rights are not worth a request.
        fleet, warnings = with_rights(client, fleet, check_mode)
        if not fleet.policy.may_write_conditions:
            plan = fleet.plan(rehearsal, earlier=plan.survey)
    outcome = _rehearse(rehearsal, fleet, plan, digest)
    if not check_mode and (outcome.applied or outcome.evicted):
        outcome = _apply(client, fleet, access, progress, digest, plan.survey)
    outcome.warnings += warnings
    return outcome


def _apply(
    client: Client, fleet: Fleet, access: Access, progress: Progress, digest: str | None, earlier: Survey
) -> NodesResult:
    with held_lease(client, access.lease_namespace, access.lease_wait, progress) as lease:
        # Another run may have spent the budget while this one waited, so the guards judge again.
        if digest:
            rehearsal = Rehearsal.of(client)
            _rehearse(rehearsal, fleet, fleet.plan(rehearsal, earlier=earlier), digest)
        cluster = LiveCluster(client, lease.check, progress)
        return converge(cluster, fleet, fleet.plan(cluster, earlier=earlier), progress)


def _rehearse(rehearsal: Rehearsal, fleet: Fleet, plan: Plan, digest: str | None) -> NodesResult:
    outcome = converge(rehearsal, fleet, plan)
    if digest and digest != outcome.digest:
        raise RerunError(
            f"Nothing was written: the plan has changed since it was approved, from {digest} to {outcome.digest}. "
            "The hardware, the Nodes or the inventory differ. Plan again with --check, and approve that.",
            NEW_PLAN,
        )
    return outcome


def converge(cluster: Cluster, fleet: Fleet, plan: Plan, progress: Progress = lambda message: None) -> NodesResult:
    outcome = NodesResult(plan, plan.survey)
    try:
        _converge(cluster, fleet, outcome, progress)
        forecast = cluster.forecast()
        outcome.failures += forecast.failures
        outcome.warnings += forecast.warnings
        outcome.at_fault |= {pod.node or "": "Its Node could not be drained" for pod in forecast.blocked}
    except InvalidInputError as error:
        outcome.failures.append("\n".join(["The cluster changed during the run, so that:", *error.lines]))
    except MetalpoolError as error:
        outcome.failures.append(str(error))
    except Exception:  # The watcher cuts a plan short in this way. No later plan would tell of what has landed.
        _tell(cluster, fleet, outcome)
        raise
    _tell(cluster, fleet, outcome)
    return outcome


def _converge(cluster: Cluster, fleet: Fleet, outcome: NodesResult, progress: Progress) -> None:
    may_drain = True
    drains: dict[str, Drain] = {}
    fruitless = 0
    while True:
        if outcome.plan.drain and (obstacle := cluster.eviction_obstacle()):
            outcome.failures.append(f"No Node was drained: {obstacle} Move the pods yourself, with kubectl drain.")
            may_drain = False
            outcome.plan = fleet.plan(cluster, may_drain)
        plan, written = outcome.plan, len(outcome.applied)
        if plan.drain and (node := plan.drain.node) not in drains:
            # Said before the cordon, since Ansible shows nothing more of a task that is interrupted.
            progress(
                f"Draining {node}. If this run is interrupted, the Node stays cordoned: the next run carries on or "
                f"lifts that, and so does `kubectl uncordon {node}`."
            )
            drains[node] = Drain(cluster, node, fleet.policy.drain_timeout, _DRAIN_REMEDY)
        outdated = _write(cluster, plan, outcome.applied)
        wrote = len(outcome.applied) > written
        fruitless = fruitless + 1 if outdated and not wrote else 0
        if fruitless >= _FRUITLESS_ROUNDS:
            outcome.at_fault |= dict.fromkeys(outdated, "Something else keeps writing to its Node")
            raise MetalpoolError(f"Something keeps changing Node {some(outdated)}. Find out what, then run again.")
        if plan.drain and not outdated:
            _write_conditions(cluster, plan, outcome)  # A drain can take long.
            _tell(cluster, fleet, outcome)
            node, drain = plan.drain.node, drains[plan.drain.node]
            try:
                drain.evict(plan.drain.pods)
            except MetalpoolError as error:
                outcome.failures.append(str(error))
                outcome.at_fault[node] = "Its Node could not be drained"
                may_drain = False
            outcome.evicted |= dict.fromkeys(drain.evicted)
        elif not outdated and not (wrote and plan.holds):  # What went through may have made room for what is held.
            _write_conditions(cluster, plan, outcome)  # Only now, when no fence is waiting any more.
            return
        outcome.plan = fleet.plan(cluster, may_drain, plan.survey)


def _write(cluster: Cluster, plan: Plan, applied: list[Step]) -> list[str]:
    """Capacity comes back before any is taken away, and a cordon comes last, so that there are never two."""
    waves: tuple[list[Step], ...] = ([], [], [])
    for step in plan.writes:
        if step.writes_marks:
            waves[2 if step.draining else int(step.takes_away)].append(step)
    for wave in waves:
        if outdated := cluster.write(wave, plan.survey, applied.append):
            return outdated
    return []


def _write_conditions(cluster: Cluster, plan: Plan, outcome: NodesResult) -> None:
    steps = [step for step in plan.steps if step.writes_condition]
    refused = cluster.write_conditions(steps, plan.survey.policy)
    outcome.applied += [step for step in steps if not (step.writes_marks or step.before.name in refused)]
    outcome.warnings += refusal_warnings(refused)


def _tell(cluster: Cluster, fleet: Fleet, outcome: NodesResult) -> None:
    outcome.warnings += cluster.tell(outcome.applied[outcome.told :], fleet.policy)
    outcome.told = len(outcome.applied)
