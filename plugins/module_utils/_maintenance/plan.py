"""Which of the play's servers a run works on, in which order, and why it may not."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from .._common.documents import dig
from .._common.text import by_cause
from .._model.maintenance import (
    DRAINED,
    DRAINING,
    HARDEN,
    OFF,
    START,
    STOPPING,
    Maintenance,
    is_out,
    read_maintenance,
)
from .._model.marks import OK
from .._model.node import Node
from .._model.roll import Roll
from .._nodes.planning.claims import findings
from .._nodes.planning.survey import Survey
from .guards import objections, to_evict
from .proof import soundness, unmet_settings
from .settings import END
from .signs import boot_of, released
from .targets import Candidacy, Refusal

REBOOTED_ALREADY = "rebooted since this roll began"
_NO_BMC = (
    "it has no bmc_address, so its power cannot be switched. Put a task of your own between the entry points start "
    'and end of the role metalpool.k8s.maintenance: see "Upgrading the OS" in docs/maintenance.md.'
)


@dataclass
class Agenda:
    """`idle` says, by host, why there is nothing to do."""

    servers: list[Candidacy] = field(default_factory=list)
    idle: dict[str, str] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make_agenda(operation: str, found: Sequence[Candidacy], rolls: Collection[Roll] = ()) -> Agenda:
    """A server that is out comes first, since it is in the way of the others."""
    agenda = Agenda()
    for server in found:
        if why := _why_idle(operation, server, rolls):
            agenda.idle[server.host.name] = why
        elif refusal := _refusal(operation, server):
            agenda.refusals.append(refusal)
        else:
            agenda.servers.append(server)
    agenda.servers.sort(key=lambda server: not is_out(server.node))
    idle = [server for server in found if server.host.name in agenda.idle]
    if operation == HARDEN and (causes := {each.name: why for each in idle if (why := _why_unjudged(each))}):
        agenda.warnings.append("\n".join(["Left alone, since nothing is known to be wrong:", *by_cause(causes)]))
    if operation == END and (causes := {each.host.name: each.bar for each in idle if each.bar and not each.has_node}):
        agenda.warnings.append("\n".join(["Left alone:", *by_cause(causes)]))
    return agenda


def needs_power(operation: str, server: Candidacy) -> bool:
    return server.terms.power_off if operation == START else operation != END


def clash(operation: str, server: Candidacy, node: Node) -> Refusal | None:
    """A roll must not power on and uncordon a server that somebody has open."""
    record = read_maintenance(node)
    if record and operation not in (START, END, record.operation):
        return server.refusal("busy", f"it is {record}. End that first.", [server.host.name])
    return None


def judge(
    operation: str, servers: Sequence[Candidacy], survey: Survey, max_nodes: int
) -> tuple[list[Refusal], list[Refusal]]:
    """The guards' refusals of taking `servers` out together, and those that an approval overrides."""
    undecided = [server for server in servers if not _is_under_way(operation, server, survey.nodes[server.name])]
    approved = {server.name for server in servers if server.is_approved}
    found = objections(undecided, survey, max_nodes)
    return [each for each in found if each.name not in approved], [each for each in found if each.name in approved]


def judge_roll(
    operation: str, servers: Sequence[Candidacy], survey: Survey, max_nodes: int
) -> tuple[list[Refusal], list[Refusal]]:
    """Each server as if those before it had come back. Pods are judged where they are now."""
    refusals: list[Refusal] = []
    overridden: list[Refusal] = []
    for server in servers:
        own, waived = judge(operation, [server], survey, max_nodes)
        refusals, overridden = refusals + own, overridden + waived
        survey = replace(survey, nodes={**survey.nodes, server.name: _come_back(survey.nodes[server.name])})
    return refusals, overridden


def is_started(server: Candidacy, survey: Survey) -> bool:
    """Whether `start` would find nothing left to do."""
    node, terms = survey.nodes[server.name], server.terms
    record = read_maintenance(node)
    if not record or record.operation != START or terms.reason not in (None, record.reason):
        return False
    is_off = record.step == OFF and server.was_off
    is_empty = record.step != DRAINING and not to_evict(node, survey.workloads.pods_on(node.name))
    return node.cordoned and is_empty and (is_off or not terms.power_off)


def new_record(operation: str, server: Candidacy, survey: Survey, run: str) -> Maintenance:
    """One that is there keeps all that it knows of the start."""
    node, facts = survey.nodes[server.name], None if server.bmc_fault else server.host.facts
    record = read_maintenance(node) or Maintenance(
        survey.policy.owner,
        server.host.name,
        survey.now,
        boot_id=boot_of(node),
        drivers=tuple(sorted(survey.workloads.registered_drivers.get(node.name, ()))),
        hardware=soundness(facts) if facts else None,
    )
    has_died = not node.ready and record.step in (DRAINING, DRAINED)
    reason = server.terms.reason or record.reason
    return replace(record, operation=operation, reason=reason, run=run, dead=record.dead or has_died)


def _is_under_way(operation: str, server: Candidacy, node: Node) -> bool:
    """A shutdown that was recorded, perhaps days ago, and has not happened is judged like a new one."""
    record = read_maintenance(node)
    if operation == START or record is None or record.step in (DRAINING, DRAINED):
        return False
    return record.step != STOPPING or server.was_off or not node.ready or boot_of(node) != record.boot_id


def _come_back(node: Node) -> Node:
    if record := read_maintenance(node):
        node = released(node, record)
    others = tuple(taint for taint in node.taints if not taint.key.startswith("node.kubernetes.io/"))
    return replace(node, ready=True, taints=others)


def _why_idle(operation: str, server: Candidacy, rolls: Collection[Roll]) -> str | None:
    if operation == END:
        return None if is_out(server.node) else "not out for maintenance"
    if any(roll.has_finished(server.node) for roll in rolls):
        return REBOOTED_ALREADY
    if operation != HARDEN or not server.host.facts or server.distrust or unmet_settings(server.host.facts):
        return None
    if is_out(server.node) and (server.bar or not clash(operation, server, server.node)):
        return None
    return "its BIOS cannot be judged" if _why_unjudged(server) else "meets the baseline"


def _why_unjudged(server: Candidacy) -> str | None:
    return None if dig(server.host.facts, "security", "status") == OK else findings(server.host.facts, "security")


def _refusal(operation: str, server: Candidacy) -> Refusal | None:
    if server.bar:
        return server.refusal("identity", server.bar)
    if needs_power(operation, server) and not server.host.has_bmc:
        return server.refusal("bmc", _NO_BMC)
    if needs_power(operation, server) and server.bmc_fault:
        return server.refusal("untrusted" if server.host.error_kind == "tls" else "bmc", server.bmc_fault)
    return clash(operation, server, server.node)
