"""Judges all of a run's servers, and then takes them out, brings them back, or does both for one after the other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from .._bmc.errors import ControlError
from .._common.errors import MetalpoolError
from .._common.text import by_cause, counted, for_inventory, some
from .._drain.budgets import foresee
from .._drain.eviction import eviction_obstacle, list_budgets
from .._kube.nodes import list_nodes, write_node
from .._model.maintenance import DRAINED, DRAINING, HARDEN, REBOOT, START, STOPPING, is_out
from .._model.ownership import timestamp
from .._model.pod import Pod
from .._model.roll import ROLL, Roll, with_roll
from .._nodes.planning.survey import Survey
from .._nodes.run import with_rights
from .guards import to_evict
from .job import Job
from .leaving import claim, drain, empty, guard_again
from .outcome import Outcome, RefusedError, SetbackError, Turn
from .outing import ATTEMPTS, Outing
from .plan import REBOOTED_ALREADY, is_started, judge, judge_roll, make_agenda, needs_power, new_record
from .power import power_cycle, power_off, set_bios
from .preflight import ask_bmcs
from .proof import unmet_settings
from .returning import bring_back, news_of, rejoining, switch_on
from .rolls import continued, spent, to_record
from .settings import END
from .signs import taken_out
from .targets import find_nodes, listed

_IF_INTERRUPTED = "If this run is interrupted, the same command carries on."


def maintain(job: Job, check_mode: bool) -> Outcome:
    client, operation = job.client, job.operation
    client.outlast(max((terms.timeout for terms in job.terms.values()), default=0), job.progress)
    nodes, now = list_nodes(client), int(client.now())
    outcome = Outcome(operation, check_mode, nodes)
    unread = {host.name: host for host in job.fleet.hosts if host.has_bmc and not (host.facts or host.error)}
    read = {host.name: host for host in job.read(*unread.values())}
    hosts = [read.get(host.name, host) for host in job.fleet.hosts]
    fleet, lacking = with_rights(client, replace(job.fleet, hosts=hosts), check_mode)
    job = replace(job, fleet=fleet)
    job.fleet.survey(nodes, now)  # Raises for another cluster's inventory, and for one that contradicts itself.

    found = find_nodes(hosts, job.terms, nodes, job.fleet.policy.owner, job.twins)
    reason = next((server.terms.reason for server in found if server.terms.reason), "")
    rolls = continued([server.name for server in found], reason, nodes, now) if operation == REBOOT else {}
    agenda = make_agenda(operation, found, rolls.values())
    outcome.refusals += agenda.refusals
    for warning in (*lacking, *agenda.warnings, *_unknown_names(job, outcome)):
        job.warn(warning)
    for server in (*agenda.servers, *found):
        idle = agenda.idle.get(server.host.name)
        turn = Turn(server.host.name, server.node, [idle] if idle else [], is_idle=bool(idle))
        outcome.turns.setdefault(turn.host, turn)
    outings = [Outing(job, each, outcome.turns[each.host.name], job.control(each, nodes)) for each in agenda.servers]
    if REBOOTED_ALREADY in agenda.idle.values():
        holder, roll = next(iter(rolls.items()))
        job.progress(
            f"Carrying on the roll of {timestamp(roll.since)}. To start afresh instead, give another "
            f"maintenance_reason, or first run `kubectl annotate node {holder} {ROLL}-`."
        )

    if operation == END:
        _end(outings, outcome)
    elif outings:
        outings = _rehearse(job, outings, outcome)
    if check_mode or (outcome.refusals and operation != END):
        return outcome
    if operation == START:
        _start(job, outings, outcome)
    elif operation != END:
        servers = [server.node for server in found] if operation == REBOOT else []
        _roll(job, outings, outcome, to_record(servers, reason, rolls.values(), now))
    if operation == REBOOT or (operation == END and outings):
        _forget_rolls(job, outcome)
    return outcome


def _unknown_names(job: Job, outcome: Outcome) -> Iterator[str]:
    inventory = job.fleet.inventory.names if job.fleet.inventory else job.terms
    known = {*outcome.before, *map(str.lower, inventory)}
    for variable, field in (("maintenance_approve", "approved"), ("maintenance_accept", "accepted")):
        if unknown := sorted({name for terms in job.terms.values() for name in getattr(terms, field)} - known):
            yield f"{variable} names {some(unknown)}, which is no Node or host. Check the spelling."


def _rehearse(job: Job, outings: Sequence[Outing], outcome: Outcome) -> list[Outing]:
    """Finds every refusal, and changes nothing. Returns the servers for which there is work."""
    survey, operation = job.survey(), job.operation
    for outing in outings:
        if outing.server.name not in survey.nodes:
            raise MetalpoolError(f"Nothing was changed, since Node {outing.server.name} has just been deleted.")
        outing.turn.node = survey.nodes[outing.server.name]
        outing.turn.is_done = operation == START and is_started(outing.server, survey)
    outings = [each for each in outings if not each.turn.is_done]
    servers = [each.server for each in outings]
    refusals, overridden = (judge if operation == START else judge_roll)(operation, servers, survey, job.max_nodes)
    outcome.refusals += refusals
    if overridden:
        job.warn("\n".join(["maintenance_approve overrides these refusals:", *listed(overridden)]))
    if faults := {each.name: each.bmc_fault for each in servers if each.bmc_fault}:
        job.warn("\n".join(["No LED is lit, and the hardware cannot be compared at the end:", *by_cause(faults)]))

    switched = [each for each in outings if needs_power(operation, each.server)]
    for outing, answer in zip(switched, ask_bmcs(switched), strict=True):
        outcome.refusals += [outing.server.refusal("bmc", why) for why in answer.obstacles]
        outing.turn.bios = answer.bios.changes if outcome.check_mode else ()
    pods = [pod for each in outings for pod in to_evict(each.node, survey.workloads.pods_on(each.node.name))]
    if pods and (obstacle := eviction_obstacle(job.client)):
        raise MetalpoolError(f"Nothing was changed, since no pod can be evicted: {obstacle} Use kubectl drain first.")
    if outcome.check_mode:
        _foresee(job, outings, survey, outcome)
    return outings


def _foresee(job: Job, outings: Sequence[Outing], survey: Survey, outcome: Outcome) -> None:
    for outing in outings:
        turn = outing.turn
        turn.pods = to_evict(turn.node, survey.workloads.pods_on(turn.node.name))
        turn.changed = all(each.host != turn.host for each in outcome.refusals)
        if turn.changed and job.operation == START:
            turn.node = taken_out(turn.node, new_record(START, outing.server, survey, job.run))
    if pods := [pod for each in outings for pod in each.turn.pods]:
        forecast = foresee(pods, list_budgets(job.client))
        outcome.forecast, outcome.blocked = forecast.failures, frozenset(pod.node or "" for pod in forecast.blocked)
        for warning in forecast.warnings:
            job.warn(warning)


def _start(job: Job, outings: Sequence[Outing], outcome: Outcome) -> None:
    if not outings:
        return
    job.progress(f"Taking out {some(each.server.name for each in outings)}. {_IF_INTERRUPTED}")
    try:
        survey = claim(job, outings)
    except RefusedError as error:
        outcome.refusals += error.refusals
        return
    for outing in outings:
        with _noting_failure(outing, outcome):
            empty(outing, _judged(outing, survey) if survey else ())
            if outing.bmc and outing.server.terms.power_off:
                _last_look(outing)
                power_off(outing, outing.bmc)
            outing.turn.is_done = True


def _end(outings: Sequence[Outing], outcome: Outcome) -> None:
    for outing in outings:
        server, record = outing.server, outing.record
        # A BMC that was of no use at the start may be the very part that is broken.
        if server.host.error and (server.is_accepted or not (record.hardware or record.reboots)):
            outing.job.warn(f"The BMC of {server.name} is left out of the proof: {server.host.error}")
            outing.bmc = None
        if outcome.check_mode:
            outing.turn.node, step = rejoining(outing.job, server.host, outing.node, record)
            outing.turn.events += ["power on"] * server.was_off + news_of(step)
            outing.turn.changed = True
            continue
        with _noting_failure(outing, outcome):
            switch_on(outing)
    for outing in () if outcome.check_mode else [each for each in outings if not each.turn.error]:
        with _noting_failure(outing, outcome):
            bring_back(outing)
            outing.turn.is_done = True


def _roll(job: Job, outings: Sequence[Outing], outcome: Outcome, roll: Roll | None) -> None:
    if outings:
        job.progress(f"{counted(len(outings), 'server')} to {job.operation}, one at a time. {_IF_INTERRUPTED}")
    for number, outing in enumerate(outings, 1):
        job.progress(f"[{number}/{len(outings)}] {outing.server.name}")
        with _noting_failure(outing, outcome):
            if why := _take_turn(outing, roll, is_fresh=number == 1):
                outing.turn.events, outing.turn.is_idle = [why], True
            else:
                outing.turn.is_done, roll = True, None
            outing.say(why or "back")
        if outing.turn.error:
            return


def _take_turn(outing: Outing, roll: Roll | None, is_fresh: bool) -> str | None:
    """Returns why there was nothing to do, if that is so."""
    job, bmc = outing.job, outing.bmc
    if not is_fresh:  # The first reading may be hours old.
        outing.server = replace(outing.server, host=job.read(outing.server.host)[0])
    if bmc is None or outing.server.bmc_fault:
        raise RefusedError([outing.server.refusal("bmc", str(outing.server.bmc_fault))])
    if job.operation == HARDEN and not (is_out(outing.node) or unmet_settings(outing.server.host.facts)):
        return "meets the baseline by now"
    if (survey := claim(job, [outing], roll)) is None:
        return REBOOTED_ALREADY
    if outing.record.step in (DRAINING, DRAINED):
        empty(outing, _judged(outing, survey))
        if job.operation == HARDEN:
            set_bios(outing, bmc)
    if outing.record.step in (DRAINED, STOPPING):
        _last_look(outing)
    power_cycle(outing, bmc)
    bring_back(outing)
    return None


def _judged(outing: Outing, survey: Survey) -> list[Pod]:
    """None of a Node that was not Ready, although it may have recovered by the time of its drain."""
    return to_evict(survey.nodes[outing.server.name], survey.workloads.pods_on(outing.server.name))


def _last_look(outing: Outing) -> None:
    """The drain may have taken long enough for a pod to slip in, or for this Node or a control-plane Node to fail."""
    drain(outing)
    if outing.node.is_control_plane or not outing.node.ready:
        guard_again(outing)


@contextmanager
def _noting_failure(outing: Outing, outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except ControlError as error:
        outing.turn.error = SetbackError(for_inventory(str(error)), "Its BMC did not do as it was asked")
    except MetalpoolError as error:
        outing.turn.error = error
        outcome.refusals += error.refusals if isinstance(error, RefusedError) else []


def _forget_rolls(job: Job, outcome: Outcome) -> None:
    """What is left behind does no harm, and a later run removes it."""
    if any(turn.error and is_out(turn.node) for turn in outcome.turns.values()):
        return
    with suppress(MetalpoolError):
        for _attempt in range(ATTEMPTS):
            holders = spent(list_nodes(job.client), int(job.client.now()))
            if None not in [write_node(job.client, node, with_roll(node, None)) for node in holders]:
                return
