"""The condition and the last faults that a Node is to have, once the guards have settled its health label."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..._common.documents import dig
from ..._common.text import clipped, some
from ..._model.faults import CRITICAL, FAULTS, Fault, UnreadableFaultsError, known_faults, read_faults, with_faults
from ..._model.marks import DEGRADED, HEALTH, OK, value_on
from ..._model.node import CONDITION, Node, NodeCondition
from ..._model.ownership import Ownership, timestamp
from ..hosts import Host
from ..settings import Policy
from .changes import STATUS
from .claims import findings
from .history import as_fault, carried_on, fault_findings, is_unread

_LENGTH = 1024
_FINDINGS = 5
# It speaks of the status, and not of the hardware, so that it stays true while a fault is held.
_SOUND = NodeCondition("False", "HealthOK", "The health status is OK")


def with_signs(node: Node, host: Host, record: Ownership, held: Collection[str], policy: Policy, now: int) -> Node:
    """`node` and `record` are as the step leaves them."""
    if HEALTH not in policy.sources:
        return node
    is_watched = bool(record.owned_by(HEALTH)) if host.absent else host.has_bmc
    after = _with_history(node, host, is_watched, now)
    if not policy.may_write_conditions:
        return after
    label = _label(node, record, held, policy) if is_watched and policy.conditions else None
    if label is None:
        return replace(after, condition=None) if has_our_condition(node) else after
    wanted = _SOUND if label == OK else _faulty(node, after, host) if label == DEGRADED else _unknown(node, host)
    old = node.condition
    if old and (old.status, old.reason, old.message) == (wanted.status, wanted.reason, wanted.message):
        return after
    since = old.since if old and old.status == wanted.status else timestamp(now)
    return replace(after, condition=replace(wanted, since=since))


def has_our_condition(node: Node) -> bool:
    """Where we keep none, another tool is free to use the name."""
    return node.condition is not None and CONDITION not in node.edited_by_others


def _with_history(node: Node, host: Host, is_watched: bool, now: int) -> Node:
    if FAULTS not in node.annotations and dig(host.facts, HEALTH, "status") != DEGRADED:
        return node
    if not is_watched:
        return with_faults(node, ())
    try:
        faults = read_faults(node)
    except UnreadableFaultsError:  # The draft warns of it.
        return node
    later = carried_on(faults, host.facts, now)
    return node if set(later) == set(faults) else with_faults(node, later)


def _label(node: Node, record: Ownership, held: Collection[str], policy: Policy) -> str | None:
    """While the key is being renamed, what a guard keeps at OK is the old one."""
    if STATUS in held and any(value_on(node, mark) == OK for mark in record.owned_by(HEALTH)):
        return OK
    return node.labels.get(policy.health_label)


def _faulty(before: Node, after: Node, host: Host) -> NodeCondition:
    """A component that could not be read this time does not drop out of the message, nor is it worth a write."""
    old = before.condition if before.condition and before.condition.status == "True" else None
    is_degraded = dig(host.facts, HEALTH, "status") == DEGRADED
    found = [(fault := as_fault(each, 0), str(each.get("message") or fault)) for each in fault_findings(host.facts)]
    unread = [(fault, str(fault)) for fault in _lasting(after) if is_unread(fault, host.facts)]
    is_said = old and _lasting(before) == _lasting(after) and all(text in old.message for _fault, text in found)
    if old and (not is_degraded or (unread and is_said)):
        return old
    faults = sorted(found + unread, key=lambda each: each[0].severity != CRITICAL)
    if not faults:
        cause = findings(host.facts, HEALTH) if is_degraded else ""
        return NodeCondition("True", "HealthDegraded", clipped(cause or "The health status is Degraded", _LENGTH))
    worst = faults[0][0]
    reason = re.sub(r"[^A-Za-z0-9]", "", worst.component.title()) + worst.severity
    return NodeCondition("True", reason, clipped(some((text for _fault, text in faults), _FINDINGS, "; "), _LENGTH))


def _lasting(node: Node) -> Sequence[Fault]:
    return [fault for fault in known_faults(node) if fault.until is None]


def _unknown(node: Node, host: Host) -> NodeCondition:
    """The first cause stays. The words of an error vary from run to run, and are not worth a write."""
    if node.condition and node.condition.status == "Unknown":
        return node.condition
    cause = findings(host.facts, HEALTH) if host.facts else "The BMC could not be read"
    return NodeCondition("Unknown", "HealthUnknown", clipped(cause or "The BMC does not say", _LENGTH))
