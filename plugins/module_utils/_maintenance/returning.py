"""Brings a server back: powers it on, proves that it works, and returns its Node with its labels up to date."""

from __future__ import annotations

import time
from copy import copy
from dataclasses import replace
from functools import partial

from .._bmc.control.bios_plan import BiosChange
from .._bmc.control.remote import RemoteControl
from .._bmc.control.state import MachineState
from .._bmc.errors import ControlError
from .._common.documents import dig
from .._common.text import for_inventory
from .._common.waiting import Backoff
from .._kube.nodes import list_nodes, read_node
from .._kube.workloads import drivers_on, list_daemon_sets, list_pods, load_workloads
from .._model.maintenance import STARTING, STOPPING, Maintenance, is_out
from .._model.marks import DEGRADED, HEALTH
from .._model.node import Node
from .._nodes.clusters import Rehearsal
from .._nodes.hosts import Host
from .._nodes.planning.claims import findings
from .._nodes.planning.plan import Step
from .._nodes.showing import refusal_warnings, write_conditions
from .job import Job
from .outcome import SetbackError
from .outing import ATTEMPTS, Outing, Waiting
from .power import darken, linger
from .proof import awaited_of_daemons, awaited_of_node, deteriorations, unknowns
from .signs import boot_of, in_service, released

_ACCEPT = "maintenance_accept"
# No waiting mends these.
_LASTING = ("auth", "tls", "system", "dependency", "internal")
_POWER_STATES = ("On", "Off", "PoweringOn", "PoweringOff")


def switch_on(outing: Outing) -> None:
    """The first step of `end`, which finds the server in any state."""
    outing.note(take_over=True, run=outing.job.run)
    if outing.server.terms.rebooted:
        outing.note(reboots=True)
    if (bmc := outing.bmc) is None:
        return
    if outing.record.step == STOPPING:
        linger(outing, bmc)
    was_stopping = outing.record.step == STOPPING and not outing.server.terms.rebooted
    state = _answer(outing, bmc)
    outing.may_go_off = was_stopping and state.is_up
    if state.power != "On":
        _power_on(outing, bmc)
    elif state.in_post or (was_stopping and outing.node.ready):
        outing.note(reboots=state.in_post or boot_of(outing.node) != outing.record.boot_id)


def _power_on(outing: Outing, bmc: RemoteControl) -> None:
    outing.may_go_off = False
    outing.note(step=STARTING, reboots=True, boot_id=boot_of(outing.node))
    if bmc.power_on():
        outing.say("powering on")
        outing.turn.events.append("powered on")


def bring_back(outing: Outing) -> None:
    outing.note(step=STARTING)
    _prove(outing, outing.server.terms.settle)
    host = _inspect(outing)
    _prove(outing, settle=0)  # The reading may have taken minutes.
    darken(outing)
    _release(outing, host)
    if dig(host.facts, HEALTH, "status") == DEGRADED:
        outing.turn.events.append(f"health is {DEGRADED}: {findings(host.facts, HEALTH)}")
        outing.job.warn(
            f"{outing.server.name} is back, but {DEGRADED}, and keeps any fence: {findings(host.facts, HEALTH)}"
        )


def rejoining(job: Job, host: Host, node: Node, record: Maintenance) -> tuple[Node, Step | None]:
    """The Node as `nodes` would leave it once it is back, but that a fence does not outlast its fault."""
    back, client = released(node, record), job.client
    fleet = replace(job.fleet, hosts=[host], policy=replace(job.fleet.policy, recover_after=0))
    nodes = list_nodes(client) | {node.name: back}
    daemon_sets = partial(list_daemon_sets, client)
    cluster = Rehearsal(nodes, partial(load_workloads, client), int(client.now()), daemon_sets=daemon_sets)
    step = next((each for each in fleet.plan(cluster, may_drain=False).steps if each.before.name == node.name), None)
    return step.after if step else back, step


def news_of(step: Step | None) -> list[str]:
    held = [f"HELD by {hold.guard}: {hold.why}" for hold in step.holds] if step else []
    return [*(str(edit) for edit in (step.edits if step else ()) if edit.alters), *held]


def _answer(outing: Outing, bmc: RemoteControl) -> MachineState:
    """A BMC restarts after an update of its firmware, and may then take a while to know whether the server is on."""
    waiting, backoff = Waiting(outing.say, outing.server.terms.timeout), Backoff(0.2, 4)
    while True:
        try:
            if (state := bmc.state()).power in _POWER_STATES:
                return state
            raise ControlError("busy", f"Its BMC shows it as {state}. Try again once it is On or Off.")
        except ControlError as error:
            if not (error.may_pass and waiting.goes_on("its BMC to say whether it is on")):
                remedy = _ACCEPT if outing.server.host.error else None
                raise SetbackError(for_inventory(str(error)), "Its BMC could not be used", remedy) from None
        backoff.wait()


def _prove(outing: Outing, settle: int) -> None:
    """The time to settle comes on top of the timeout. A relapse starts it again, in full."""
    terms = outing.server.terms
    waiting, backoff = Waiting(outing.say, terms.timeout), Backoff(0.1, 3, growth=1.3)
    steady, settled_at = None, 0.0
    while True:
        awaited, may_be_waived = _awaited(outing, ask_bmc=steady is None)
        # Nor does a time count that had another boot, or in which nothing could be seen.
        sign = None if awaited else (boot_of(outing.node), outing.job.client.outages)
        if awaited and not waiting.goes_on(awaited):
            remedy = f"Look {'into that' if may_be_waived else 'at its console'}, or raise maintenance_timeout."
            message = f"it is not back after {terms.timeout} s. Still awaited: {awaited}. {remedy}"
            raise SetbackError(message, "It did not come back", _ACCEPT if may_be_waived else None)
        if awaited:
            settle = terms.settle
        elif sign != steady:
            settled_at = time.monotonic() + settle
            if settle:
                outing.say(f"up; watching for {settle} s that it stays so")
        steady = sign
        if steady and (left := settled_at - time.monotonic()) < backoff.pause:
            if left <= 0:
                return
            backoff.pause = left
        backoff.wait()


def _awaited(outing: Outing, ask_bmc: bool) -> tuple[str | None, bool]:
    """Also whether maintenance_accept would waive it."""
    outing.look()
    if ask_bmc and outing.bmc and not (state := outing.bmc.state()).is_up:
        if state.is_off and outing.may_go_off:
            _power_on(outing, outing.bmc)
        return "its power-on test to end" if state.in_post else f"it to power on (its BMC says: {state})", False
    if awaited := awaited_of_node(outing.node, outing.record):
        return awaited, False
    if outing.record.tainted:  # It keeps the DaemonSets' pods away.
        outing.edit(in_service)
        outing.turn.events.append("out-of-service taint removed")
    if outing.server.is_accepted:
        return None, False
    client, name = outing.job.client, outing.server.name
    daemons = (list_pods(client, name), list_daemon_sets(client), drivers_on(client, name))
    return awaited_of_daemons(outing.node, outing.record, *daemons), True


def _inspect(outing: Outing) -> Host:
    """The host with a new reading, if that shows no harm."""
    host, record, bmc = outing.server.host, outing.record, outing.bmc
    if bmc is None:
        return host
    worse: list[str] = []
    bios = copy(bmc)  # For the settings that were set, whatever this run's baseline is.
    bios.server = replace(bmc.server, security_baseline=tuple(record.bios.items()))

    def awaited() -> str | None:
        nonlocal host, worse
        [host] = outing.job.read(host)
        if host.facts is None:
            if host.error_kind in _LASTING and not outing.server.is_accepted:
                raise SetbackError(str(host.error), "Its BMC could not be used", _ACCEPT)
            return None if outing.server.is_accepted else f"its BMC to answer ({str(host.error).rstrip('.')})"
        worse = list(deteriorations(record.hardware, host.facts)) if record.hardware else []
        plan = bios.plan_bios() if record.bios else None
        worse += map(_not_taken, plan.changes if plan else ())
        if worse or outing.server.is_accepted:
            return None
        if plan and plan.refusals:
            return f"its BIOS to be readable ({plan.refusals[0].rstrip('.')})"
        return unknowns(record.hardware, host.facts)

    if what := outing.wait(awaited, outing.server.terms.timeout):
        message = f"it runs, but cannot be judged after {outing.server.terms.timeout} s of waiting for {what}."
        raise SetbackError(message, "Its hardware could not be judged", _ACCEPT)
    listed = [f"- {each}" for each in worse]
    if worse and not outing.server.is_accepted:
        message = "\n".join(["it runs, but is not as it should be:", *listed])
        raise SetbackError(message, "It came back worse than it should be", _ACCEPT)
    if worse:
        outing.job.warn("\n".join([f"maintenance_accept takes {outing.server.name} back in spite of this:", *listed]))
    return host


def _not_taken(change: BiosChange) -> str:
    pending = "; that is pending, so a later boot may still apply it" * change.is_pending
    return f"{change.setting} is still {change.current}, although it was set to {change.wanted}{pending}"


def _release(outing: Outing, host: Host) -> None:
    """One write, so that no pod arrives before a fence, and no fence outlasts the cordon."""
    job, is_shown = outing.job, False
    with job.lease() as lease:
        for _attempt in range(ATTEMPTS):
            outing.look()
            wanted, step = rejoining(job, host, outing.node, outing.record)
            # The condition goes first. On the old one, a remediator might reboot the Node as soon as it is back.
            if step and step.writes_condition and not is_shown:
                for warning in refusal_warnings(write_conditions(job.client, [wanted], job.fleet.policy, lease.check)):
                    job.warn(warning)
                is_shown = True
                continue
            # A write whose answer was lost is refused when it is repeated.
            if outing.write(wanted, lease.check, step=step) or not is_out(
                read_node(outing.job.client, wanted.name) or outing.node
            ):
                outing.turn.node = wanted
                outing.turn.events += news_of(step)
                return
    raise outing.contended()
