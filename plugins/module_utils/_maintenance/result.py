"""Tells the user where each server stands."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._common.commands import Invocation
from .._common.failures import NextRun
from .._common.text import counted, printable, some, table
from .._model.maintenance import (
    HARDEN,
    REBOOT,
    START,
    STEPS,
    UnreadableMaintenanceError,
    is_out,
    read_maintenance,
)
from .failures import failures_of
from .outcome import Outcome, Turn
from .settings import END, Terms

# Past this many, the servers with nothing to do are only counted.
_FEW = 10
_DONE = {START: "out", END: "back", REBOOT: "rebooted", HARDEN: "hardened"}
_TO_DO = {START: "to take out", END: "to bring back", REBOOT: "to reboot", HARDEN: "to harden"}


def maintenance_report(outcome: Outcome, terms: dict[str, Terms], run: Invocation, with_diff: bool) -> dict[str, Any]:
    """An action's result."""
    turns = list(outcome.turns.values())
    is_refused = bool(outcome.refusals) and not outcome.check_mode and not any(turn.changed for turn in turns)
    failures = failures_of(outcome, run)
    started = [turn.host for turn in turns if outcome.operation == START and turn.is_done]
    is_own_play = not all(name.startswith("metalpool.k8s.") for name in run.playbooks) and run.awx_template is None
    ending = NextRun("When the work is done", "maintenance_end", started)
    after = ending.lines(run) if started and not (failures or is_own_play or outcome.check_mode) else []
    result = {
        "changed": any(turn.changed for turn in turns),
        "nodes": {turn.node.name: _entry(turn, outcome) for turn in turns},
        "table": [] if is_refused else [*_table(outcome, terms, whole=False), *after],
        "whole": [] if is_refused else [*_table(outcome, terms, whole=True), *after],
        "failures": failures,
    }
    return result | ({"diff": [_diff(turn) for turn in turns if turn.bios]} if with_diff else {})


def _entry(turn: Turn, outcome: Outcome) -> dict[str, Any]:
    return {
        "host": turn.host,
        "result": _verdict(turn, outcome),
        "changed": turn.changed,
        "out": is_out(turn.node),
        "pods": list(map(str, turn.pods)),
        "bios": {each.setting: {"before": each.current, "after": each.wanted} for each in turn.bios},
    }


def _verdict(turn: Turn, outcome: Outcome) -> str:
    if any(each.host == turn.host for each in outcome.refusals):
        return "refused"
    if turn.error:
        return "failed"
    if turn.is_idle:
        return "skipped"
    if turn.is_done:
        return _DONE[outcome.operation]
    return _TO_DO[outcome.operation] if outcome.check_mode else "not begun"


def _table(outcome: Outcome, terms: dict[str, Terms], whole: bool) -> list[str]:
    verdicts = [(turn, _verdict(turn, outcome)) for turn in outcome.turns.values()]
    counts = {verdict: sum(each == verdict for _turn, each in verdicts) for _turn, verdict in verdicts}
    folded = {verdict for verdict in ("skipped", "not begun") if counts.get(verdict, 0) > _FEW and not whole}
    shows_order = outcome.check_mode and outcome.operation in (REBOOT, HARDEN)
    rows = []
    for number, (turn, verdict) in enumerate(verdicts, 1):
        order = [str(number) if verdict == _TO_DO[outcome.operation] or turn.pods or turn.bios else "-"] * shows_order
        first = [*order, turn.node.name, verdict.upper() if verdict in ("refused", "failed") else verdict]
        lines = list(_details(turn, outcome, terms[turn.host], whole)) or ["-"]
        if verdict not in folded:
            rows += [[*([""] * len(first) if index else first), line] for index, line in enumerate(lines)]
    header = [*["ORDER"] * shows_order, "NODE", "RESULT", "WOULD" if outcome.check_mode else "DETAILS"]
    totals = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    summary = f"{counted(len(verdicts), 'server')}, {totals or 'nothing to do'}" + " (-v shows all)" * bool(folded)
    return [*(table(header, rows) if rows else []), summary]


def _details(turn: Turn, outcome: Outcome, terms: Terms, whole: bool) -> Iterator[str]:
    check, operation = outcome.check_mode, outcome.operation
    is_planned = check and not (turn.is_idle or turn.is_done)
    if turn.pods:
        yield f"{'evict' if check else 'evicted'} {some(map(str, turn.pods), len(turn.pods) if whole else 4)}"
    verb = "set" if check or turn.is_done else "asked for"
    yield from (f"{verb} {each.setting} {each.current} → {each.wanted}" for each in turn.bios)
    yield from turn.events
    if is_planned and turn.changed:
        yield from _intentions(turn, operation, terms)
    elif is_out(turn.node):
        yield from _standing(turn, terms)
    elif turn.is_done and turn.node.cordoned:
        yield "still cordoned, as it was before"


def _intentions(turn: Turn, operation: str, terms: Terms) -> Iterator[str]:
    if operation == END:
        yield "prove that it is back, and " + ("keep the cordon that it had" if turn.node.cordoned else "uncordon")
    elif operation != START and is_out(turn.node):
        yield f"carry on; it is {next(_standing(turn, terms))}"
    else:
        yield "reboot" if operation != START else "cordon" + ", and power off" * terms.power_off
        if not turn.node.ready:
            yield "not drain it, since it is not Ready" + ", but taint it as out of service" * (
                operation == START and terms.power_off
            )


def _standing(turn: Turn, terms: Terms) -> Iterator[str]:
    try:
        record = read_maintenance(turn.node)
    except UnreadableMaintenanceError:
        return
    if record:
        yield STEPS[record.step] + ", locator LED lit" * record.lit + f" ({record.why})"
        if record.tainted:
            yield "tainted as out of service, so that its pods and volumes move"
        elif record.dead and record.operation == START and not terms.power_off:
            yield "not Ready, so not drained: maintenance_power_off=true would free its pods and volumes"


def _diff(turn: Turn) -> dict[str, str]:
    title = f"BIOS of {turn.node.name}"
    before = "".join(printable(f"{each.setting}: {each.current}") + "\n" for each in turn.bios)
    after = "".join(printable(f"{each.setting}: {each.wanted}") + "\n" for each in turn.bios)
    return {"before_header": title, "after_header": title, "before": before, "after": after}
