"""What needs a person, worst first, and what to do about it. The terminal and the page share these words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._common.text import counted, some
from .._model.maintenance import START
from .._model.marks import DEGRADED, HEALTH, SECURITY, UNKNOWN
from .._model.node import Json
from .._nodes.guards.holds import RUNNING_PODS
from .._nodes.planning.changes import FENCE, LABEL, MOVE, OLD_KEY, STATUS, UNFENCE
from .._nodes.settings import Policy
from .faults import faults_of, recurring
from .firmware import FIRMWARE_NAMES, ODD
from .machines import Observation, maintenance_of
from .next_commands import NextCommands
from .versions import AHEAD, BEHIND, DIFFERENT

BAD, WARNING, UNCLEAR, INFO = ("bad", "warning", "unclear", "info")
# Worst first.
_ORDER = (
    ("fault", BAD),
    ("not_ready", BAD),
    ("fault", WARNING),
    ("held", WARNING),
    ("fence", WARNING),
    ("unreadable", UNCLEAR),
    ("health_unknown", UNCLEAR),
    ("disruption", WARNING),
    ("recurring", WARNING),
    ("maintenance", INFO),
    ("no_node", UNCLEAR),
    ("security", WARNING),
    ("security", UNCLEAR),
    ("firmware", INFO),
)
# These ask for the same of each machine, and can wait for the morning.
ROUTINE = ("no_node", "security", "firmware")
_WIDESPREAD = 10
_NOT_URGENT = 2**31
PART_FIELDS = ("location", "model", "part_number", "spare_part_number", "serial")
_CHANGE_NAMES = {
    FENCE: "fence",
    UNFENCE: "end of a fence",
    MOVE: "pool move",
    STATUS: "status change",
    OLD_KEY: "label change",
    LABEL: "label change",
}


class _Trouble(NamedTuple):
    kind: str
    level: str
    summary: str
    advice: str
    command: str
    reason: str | None = None
    part: Json | None = None


@dataclass(frozen=True)
class Remark:
    """`kind` and `place` are those of its entry in `attention`. What needs nobody has no kind."""

    level: str
    text: str
    kind: str | None = None
    place: int = _NOT_URGENT


def needing_attention(machines: Sequence[Json], seen: Observation, commands: NextCommands) -> list[dict[str, Any]]:
    """Among equals, the machine with the most pods at stake comes first."""
    entries = []
    leaving = {host.name for host in seen.fleet.hosts if host.absent}
    for machine in machines:
        facts = machine["hardware"] or {}
        pods = sorted(map(str, seen.workloads.ordinary_pods(machine["name"]))) if machine["node"] else []
        about = {key: machine[key] for key in ("name", "host")} | {key: facts.get(key) for key in ("model", "serial")}
        is_managed = bool(machine["node"]) and machine["name"] in seen.survey.drafts
        troubles = [
            *_of_node(machine, commands, is_expected=machine["host"] not in leaving),
            *_of_changes(machine, commands, seen.survey.policy),
            *_of_health(machine, commands, is_managed),
            *_of_history(machine, commands, is_managed),
            *_of_settings(machine, commands, is_managed),
        ]
        if out := maintenance_of(machine):
            troubles = list(_while_out(troubles, out["summary"], _way_back(out, machine, commands, is_managed)))
        entries += [about | trouble._asdict() | {"pods": pods} for trouble in troubles]
    common = widespread(entries)

    def rank(entry: Json) -> tuple[int, ...]:
        is_routine = entry["kind"] in ROUTINE
        sinks = entry["summary"] in common and not is_routine
        return (is_routine, sinks, _ORDER.index((entry["kind"], entry["level"])), -len(entry["pods"]))

    return sorted(entries, key=rank)


def widespread(attention: Sequence[Json]) -> dict[str, list[str]]:
    """The hosts of each lesser trouble that many share, such as a port with no cable. It must bury nothing."""
    hosts: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in attention:
        if entry["level"] != BAD:
            hosts[entry["summary"]][entry["host"]] = None
    return {text: list(having) for text, having in hosts.items() if len(having) > _WIDESPREAD}


def remarks_by_host(report: Json) -> dict[str, list[Remark]]:
    """Each machine's entries of `attention`, in their order, and then what is only good to know."""
    remarks = defaultdict(list)
    for place, entry in enumerate(report["attention"]):
        remarks[entry["host"]].append(Remark(entry["level"], entry["summary"], entry["kind"], place))
    return {
        machine["host"]: remarks[machine["host"]] + [Remark(INFO, text) for text in _asides(machine)]
        for machine in report["machines"]
    }


def urgency(remarks: list[Remark]) -> int:
    """Lower is more urgent."""
    return remarks[0].place if remarks else _NOT_URGENT + 1


def findings(machine: Json, status: str) -> list[Json]:
    return list(machine["hardware"][status]["findings"]) if machine["hardware"] else []


def _of_node(machine: Json, commands: NextCommands, is_expected: bool) -> Iterator[_Trouble]:
    if machine["node"] is None and is_expected:
        advice = "Join it to the cluster, or set node_name if its Node has another name. Then label it:"
        yield _Trouble("no_node", UNCLEAR, "has no Node", advice, commands.apply([machine["host"]]))
    elif machine["node"] and not machine["node"]["ready"]:
        power = (machine["hardware"] or {}).get("power_state")
        reason = f"its BMC says that the power is {power}" if power else None
        advice = "See its conditions and events:"
        yield _Trouble("not_ready", BAD, "Node is not Ready", advice, commands.describe(machine["name"]), reason)


def _while_out(troubles: Sequence[_Trouble], summary: str, way_back: tuple[str, str]) -> Iterator[_Trouble]:
    """A server that is being worked on may well be down or silent, and has no use for a second maintenance."""
    advice, command = way_back
    yield _Trouble("maintenance", INFO, summary, advice, command)
    for trouble in troubles:
        if trouble.kind in ("fault", "recurring"):
            yield trouble._replace(advice=advice, command=command)
        elif trouble.kind not in ("not_ready", "unreadable", "health_unknown"):
            yield trouble


def _way_back(out: Json, machine: Json, commands: NextCommands, is_managed: bool) -> tuple[str, str]:
    if not (is_managed and out["operation"]):
        return "See its annotations:", commands.describe(machine["name"])
    when = "Once the work is done" if out["operation"] == START else f"Unless {out['operation']} is still running"
    return f"{when}, bring it back:", commands.apply([machine["host"]], "maintenance_end")


def _of_changes(machine: Json, commands: NextCommands, policy: Policy) -> Iterator[_Trouble]:
    hosts, groups = [machine["host"]], defaultdict(list)
    for change in filter(_needs_attention, machine["pending"]):
        groups[bool(change["held_by"]), change["change"]].append(change)
    holds = [hold for change in machine["pending"] for hold in change["held_by"]]
    for (is_held, name), changes in groups.items():
        what = some((change["summary"] for change in changes), 3)
        if is_held:
            own = changes[0]["held_by"]
            guards = " and ".join(dict.fromkeys(hold["guard"] for hold in own))
            advice, variables = _release(machine["name"], holds, policy)
            command = commands.apply(hosts, **variables)
            reason = "; ".join(dict.fromkeys(hold["reason"] for hold in own))
            yield _Trouble("held", WARNING, f"{_CHANGE_NAMES[name]} held by {guards}: {what}", advice, command, reason)
        else:
            summary = f"{_CHANGE_NAMES.get(name, 'drain')} pending: {what}"
            kind, reason = "fence" if name == FENCE else "disruption", changes[0]["reason"]
            yield _Trouble(
                kind, WARNING, summary, "The next run applies it. To do so now:", commands.apply(hosts), reason
            )


def _needs_attention(change: Json) -> bool:
    """A status that is free to follow its finding adds nothing to that finding."""
    return bool(change["held_by"]) or (change["disruptive"] and change["change"] != STATUS)


def _release(node: str, holds: Sequence[Json], policy: Policy) -> tuple[str, dict[str, str]]:
    """An approval also gives up the pods that cannot move, so it is suggested only where a drain will not do."""
    for_pods = [hold["guard"] == RUNNING_PODS for hold in holds]
    approval = {} if all(for_pods) else {"nodes_approve": node}
    if any("nodes_drain_delete_emptydir" in hold["reason"] for hold in holds):
        return "If that data may be lost, let it through:", approval | {"nodes_drain_delete_emptydir": "true"}
    if policy.drain or not any(for_pods):
        return "If it is meant, approve it:", {"nodes_approve": node}
    advice = (
        "If it is meant, approve it. Its pods are drained first, but one that cannot move will not stop it:"
        if approval
        else f"If it is meant, drain those pods. If one cannot move, it stays held until you add nodes_approve={node}:"
    )
    return advice, approval | {"nodes_drain": "true"}


def _of_health(machine: Json, commands: NextCommands, is_managed: bool) -> Iterator[_Trouble]:
    hosts = [machine["host"]]
    if error := machine["bmc_error"]:
        advice = "Once that is mended, read it again:"
        yield _Trouble("unreadable", UNCLEAR, "its BMC could not be read", advice, commands.read_again(hosts), error)
    for finding in findings(machine, HEALTH):
        level = {"Critical": BAD, "Warning": WARNING}.get(finding["status"])
        if level is None:
            advice = "Look at the BMC's own page, then read it again:"
            yield _Trouble("health_unknown", UNCLEAR, finding["message"], advice, commands.read_again(hosts))
            continue
        part = {"component": finding["component"], "name": finding["part"]} | {
            field: finding.get(field) for field in PART_FIELDS
        }
        # A message may end in advice that names this host's own addresses, which would hide that many share it.
        summary, *rest = re.split(r"; (?![^(]*\))", finding["message"], maxsplit=1)
        yield _Trouble("fault", level, summary, *_repair(machine, commands, is_managed), "".join(rest) or None, part)


def _of_history(machine: Json, commands: NextCommands, is_managed: bool) -> Iterator[_Trouble]:
    for summary, reason in recurring(faults_of(machine)):
        if machine[HEALTH] == DEGRADED or not is_managed:
            advice, command = _repair(machine, commands, is_managed)
        else:
            advice = "It may well fail again. To take it out for the repair:"
            command = commands.apply([machine["host"]], "maintenance_start", maintenance_reason="recurring-fault")
        yield _Trouble("recurring", WARNING, summary, advice, command, reason)


def _repair(machine: Json, commands: NextCommands, is_managed: bool) -> tuple[str, str]:
    hosts = [machine["host"]]
    pending = machine["pending"]
    is_broken = is_managed and machine[HEALTH] == DEGRADED
    if is_broken and (component := _to_repair(machine)):
        # Not the finding's own words: Ansible would template what a BMC had put into them.
        start = commands.apply(hosts, "maintenance_start", maintenance_reason=f"{component}-fault")
        return "To take it out for the repair:", start
    # A run on one host could slip under the budget that holds the whole plan.
    if not is_broken or any(change["held_by"] for change in pending):
        return "Once that is mended, read it again:", commands.read_again(hosts)
    if any(change["source"] == HEALTH or change["change"] == FENCE for change in pending):
        return "Mark the Node now, and run this again once it is mended:", commands.apply(hosts)
    return "Once that is mended, update the Node:", commands.apply(hosts)


def _to_repair(machine: Json) -> str | None:
    """The worst component. A network Warning is mostly a cable or a spare port, for which no pod has to move."""
    faults = ((each["status"], each["component"]) for each in findings(machine, HEALTH))
    grave = [each for each in faults if each[0] in ("Critical", "Warning") and each != ("Warning", "network")]
    return min(grave, key=lambda each: each[0] != "Critical")[1] if grave else None


def _of_settings(machine: Json, commands: NextCommands, is_managed: bool) -> Iterator[_Trouble]:
    hosts = [machine["host"]]
    for finding in findings(machine, SECURITY):
        level, command = WARNING, commands.read_again(hosts)
        if finding["value"] is None:
            level, advice = UNCLEAR, "Read it again, and leave what it never reports out of nodes_security_baseline:"
        elif is_managed:
            advice = "To drain it, set its BIOS to the security baseline and reboot it:"
            command = commands.apply(hosts, "harden")
        else:
            advice = "Set the BIOS to the security baseline and reboot, then read it again:"
        yield _Trouble("security", level, finding["message"], advice, command)
    for component, each in machine["firmware"].items():
        if each["state"] in (BEHIND, DIFFERENT):
            advice = "Bring the firmware to its baseline, then read it again:"
            yield _Trouble("firmware", INFO, _firmware_text(component, each), advice, commands.read_again(hosts))


def _firmware_text(component: str, firmware: Json) -> str:
    relation = {BEHIND: "is behind", AHEAD: "is ahead of", DIFFERENT: "is not"}.get(firmware["state"])
    verdict = f"{relation} the wanted {firmware['wanted']}" if relation else "differs within its model"
    return f"{FIRMWARE_NAMES[component]} {firmware['version']} {verdict}"


def _asides(machine: Json) -> Iterator[str]:
    if maintenance_of(machine):
        yield from ["Node is not Ready"] * (not machine["node"]["ready"])
        yield from ["its BMC could not be read"] * bool(machine["bmc_error"])
        yield from (each["message"] for each in findings(machine, HEALTH) if each["status"] == UNKNOWN)
    elif machine["node"] and not machine["node"]["schedulable"]:
        yield "cordoned"
    if free := [change for change in machine["pending"] if not _needs_attention(change)]:
        rest = f" and {counted(len(free) - 1, 'more change')}" if free[1:] else ""
        yield f"pending: {free[0]['summary']}{rest}"
    for component, each in machine["firmware"].items():
        if each["state"] in (AHEAD, ODD):
            yield _firmware_text(component, each)
    yield from machine["notes"]
