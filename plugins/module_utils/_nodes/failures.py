"""What a run over the Nodes fails for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from .._common.failures import Failure, NextRun
from .._common.text import by_cause, counted, printable
from .._model.marks import DEGRADED
from .guards.holds import RUNNING_PODS
from .node_changes import NodeChanges
from .planning.claims import findings
from .planning.survey import Survey
from .run import NodesResult
from .settings import Policy

_SUMMARIES = {
    None: "Its BMC and its Node do not go together",
    "auth": "Its BMC refused the login",
    "auth_skipped": "Its BMC was not tried, since others refused the same login",
    "tls": "Its BMC is not trusted",
    "timeout": "Its BMC was too slow",
    "unreachable": "Its BMC could not be reached",
}


def failures_of(
    outcome: NodesResult, nodes: Sequence[NodeChanges], check_mode: bool, goes_on: bool = True
) -> list[Failure]:
    """A run that never `goes_on` past its plan has let nothing through."""
    survey = outcome.plan.survey
    policy = survey.policy
    hosts = {name: draft.host.name for name, draft in survey.drafts.items()}
    at_fault = {hosts[name]: why for name, why in outcome.at_fault.items() if name in hosts} | dict(survey.at_fault)
    texts = [*outcome.failures, *survey.failures]
    failures = [Failure(text, {} if number else at_fault) for number, text in enumerate(texts)]
    if outcome.plan.holds:
        rest = f" Everything else {'would go' if check_mode else 'went'} through."
        failures.append(_held([node for node in nodes if node.holds], policy, rest if goes_on else ""))
    if survey.unexcused and policy.on_unreadable == "fail":
        failures.append(unreadable_bmcs(survey))
    if goes_on and policy.fail_on_degraded and (degraded := _newly_degraded(nodes, policy)).hosts:
        failures.append(degraded)
    return failures


def unreadable_bmcs(survey: Survey) -> Failure:
    causes = dict(sorted(survey.unexcused.items()))
    heading = (
        f"The BMC of {counted(len(causes), 'host')} could not be read. "
        f"Labels and taints that depend on {'it' if len(causes) == 1 else 'them'} stay as they were."
    )
    untrusted = [host for host in causes if survey.error_kinds.get(host) == "tls"]
    trust = [NextRun("To see the certificates, and record those that are new", "trust", untrusted)] if untrusted else []
    return Failure(
        "\n".join([heading, *by_cause(causes)]),
        {host: _SUMMARIES.get(survey.error_kinds.get(host), "Its BMC gave no usable answer") for host in causes},
        [*trust, NextRun(hosts=list(causes))],
    )


def _held(nodes: Sequence[NodeChanges], policy: Policy, rest: str) -> Failure:
    changes: dict[tuple[str, str], list[str]] = defaultdict(list)
    hosts = {}
    for node in nodes:
        for hold in node.holds:
            edits = node.draft.edits_of(hold.change) if node.draft else []
            changes[hold.guard, hold.why].append(printable(f"  - {hold.node}: {'; '.join(map(str, edits))}"))
        if node.draft:
            guards = " and ".join(dict.fromkeys(hold.guard for hold in node.holds))
            hosts[node.draft.host.name] = f"A change to its Node is held ({guards})"
    lines = [f"Guards held these changes.{rest}"]
    for (guard, why), held in changes.items():
        lines += [f"- {guard.capitalize()} guard: {why}.", *held]

    names = ",".join(node.after.name for node in nodes)
    purpose = "To let it through" if len(nodes) == 1 else "To let them through (or name only some)"
    next_runs = [NextRun(purpose, variables={"nodes_approve": names})]
    if any(guard == RUNNING_PODS for guard, _why in changes):
        if policy.drain:
            lines.append(
                "An approved Node is still drained first. To change it under its pods, also set nodes_drain=false."
            )
        else:
            drain = "To move running pods away first, under their PodDisruptionBudgets"
            next_runs.insert(0, NextRun(drain, variables={"nodes_drain": "true"}))
    return Failure("\n".join(lines), hosts, next_runs)


def _newly_degraded(nodes: Sequence[NodeChanges], policy: Policy) -> Failure:
    lines, hosts = ["Newly degraded (nodes_fail_on_degraded is set):"], {}
    for node in nodes:
        for status, key in policy.status_labels.items():
            if node.draft and node.after.labels.get(key) == DEGRADED != node.before.labels.get(key):
                lines.append(printable(f"- {node.after.name}: {status} ({findings(node.draft.host.facts, status)})"))
                hosts[node.draft.host.name] = "It has become Degraded"
    return Failure("\n".join(lines), hosts, [NextRun("To see the parts and the pods", "report", list(hosts))])
