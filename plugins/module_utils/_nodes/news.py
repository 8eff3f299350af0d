"""What has happened to a Node, in words for people: for its Events, and for whoever watches it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .._common.text import clipped, some
from .._model.faults import Fault, known_faults
from .._model.maintenance import UnreadableMaintenanceError, is_out, read_maintenance
from .._model.marks import CUSTOM, DEGRADED, HEALTH, OK, POOL, RULES, SECURITY, STATUSES, UNKNOWN, Mark, value_on
from .._model.node import UNPLACED, Node
from .._model.ownership import Ownership, read_records
from .planning.changes import FENCE, STATUS
from .planning.plan import Step
from .settings import Policy

HOLD, MAINTENANCE = "hold", "maintenance"
KINDS = (STATUS, FENCE, POOL, HOLD, MAINTENANCE)
# An Event's message has room for 1,024 bytes, with the Node's name.
_LENGTH = 750
_REASONS = {
    HEALTH: {OK: "HardwareRecovered", DEGRADED: "HardwareDegraded", UNKNOWN: "HealthUnknown"},
    SECURITY: {OK: "SecurityRecovered", DEGRADED: "SecurityDegraded", UNKNOWN: "SecurityUnknown"},
}
_NO_RECORD = Ownership("", "")


@dataclass(frozen=True)
class News:
    """`kind` is one of KINDS, and `reason` the Event's. `text` is one line, which reads on from the Node's name."""

    node: str
    kind: str
    reason: str
    text: str
    is_warning: bool


def news_between(before: Node, after: Node, policy: Policy, step: Step | None = None) -> list[News]:
    """The `step` that made the change knows its causes. Without it, there is only what the Nodes have recorded."""
    if (before.labels, before.taints, before.annotations) == (after.labels, after.taints, after.annotations):
        return []
    records, _damaged = read_records({"before": before, "after": after})
    old, new = (
        _Side(node, records.get(when, _NO_RECORD), policy) for when, node in (("before", before), ("after", after))
    )
    return list(_Change(old, new, step).news())


@dataclass(frozen=True)
class _Side:
    """A label is also found under the key that the record has for it, so that a renamed key is no news."""

    node: Node
    record: Ownership
    policy: Policy

    def status(self, status: str) -> str | None:
        key = self.policy.status_labels[status]
        return self.node.labels.get(key) or next(self._labels_of(status), None)

    @property
    def pool(self) -> str | None:
        return self.policy.pool_of(self.node) or next(filter(self.policy.pool_named, self._labels_of(POOL)), None)

    @property
    def fences(self) -> set[Mark]:
        owned = self.record.marks.items()
        return {mark for mark, source in owned if mark.blocks and source.partition(":")[0] in (RULES, CUSTOM)}

    @property
    def faults(self) -> dict[tuple[str, str | None, str], Fault]:
        return {(*fault.place, fault.severity): fault for fault in known_faults(self.node) if fault.until is None}

    def _labels_of(self, source: str) -> Iterator[str]:
        return filter(None, (value_on(self.node, mark) for mark in self.record.owned_by(source) if not mark.effect))


@dataclass(frozen=True)
class _Change:
    old: _Side
    new: _Side
    step: Step | None

    def news(self) -> Iterator[News]:
        old, new = self.old, self.new
        yield from self._maintenance()
        is_first = old.record is _NO_RECORD
        if is_first and new.record is _NO_RECORD:
            return
        is_quiet = is_first and new.status(HEALTH) in (None, OK)
        for status in STATUSES:
            yield from self._status(status)
        yield from self._faults()
        yield from () if is_quiet else self._fences()
        yield from () if is_quiet and old.pool is None else self._pool()
        yield from self._holds()

    def _tell(self, kind: str, reason: str, text: str, cause: str = "", is_warning: bool = False) -> News:
        line = clipped(f"{text}: {cause}" if cause else text, _LENGTH)
        return News(self.new.node.name, kind, reason, line, is_warning)

    def _cause(self, *keys: str) -> str:
        edits = self.step.edits if self.step else ()
        return next((edit.reason for edit in edits if edit.mark.key in keys and edit.alters), "")

    def _status(self, status: str) -> Iterator[News]:
        was, now = self.old.status(status), self.new.status(status)
        cause = self._cause(self.new.policy.status_labels[status])
        if was == now or (was is None and (now == OK or status == SECURITY)):
            return
        if now is None:
            yield self._tell(STATUS, "StatusRemoved", f"no longer has a {status} status", cause)
        elif now in _REASONS[status] and (was in _REASONS[status] or now != OK):
            cause = cause or (_listed(self.new.faults.values()) if (status, now) == (HEALTH, DEGRADED) else "")
            text = f"went from {status} {was} to {now}" if was else f"has {status} {now}"
            yield self._tell(STATUS, _REASONS[status][now], text, cause, is_warning=now != OK)

    def _faults(self) -> Iterator[News]:
        """Those that come or go while the status, and what is held of it, stay as they are."""
        old, new = self.old, self.new
        if old.status(HEALTH) != new.status(HEALTH) or (STATUS in new.record.held and STATUS not in old.record.held):
            return
        before, after = old.faults, new.faults
        if found := [fault for key, fault in after.items() if key not in before]:
            yield self._tell(STATUS, "FaultFound", "has a fault", _listed(found), is_warning=True)
        lasted = {(*fault.place, fault.since) for fault in before.values()}
        earlier = known_faults(old.node)
        closed = (each for each in known_faults(new.node) if each.until and each not in earlier)
        if ended := [each for each in closed if (*each.place, each.since) in lasted]:
            yield self._tell(STATUS, "FaultEnded", "is rid of a fault", _listed(ended))

    def _fences(self) -> Iterator[News]:
        for mark in sorted(self.old.fences | self.new.fences):
            was, now = value_on(self.old.node, mark), value_on(self.new.node, mark)
            if now is not None and now != was:
                is_by_rule = self.new.record.marks.get(mark) == RULES
                cause = self._cause(mark.key) or (_listed(self.new.faults.values()) if is_by_rule else "")
                yield self._tell(FENCE, "Fenced", f"is fenced by {mark.spelled(now)}", cause, is_warning=True)
            elif now is None and was is not None:
                text = f"is no longer fenced by {mark.spelled(was)}"
                yield self._tell(FENCE, "Unfenced", text, self._cause(mark.key))

    def _pool(self) -> Iterator[News]:
        was, now = self.old.pool, self.new.pool
        cause = self._cause(self.new.policy.pool_label, UNPLACED)
        if was != now:
            arrival = f"moved from pool {was} to {now}" if was else f"joined pool {now}"
            yield self._tell(POOL, "PoolChanged", arrival if now else f"left pool {was}", cause)
        elif self.old.node.is_unplaced and not self.new.node.is_unplaced:
            yield self._tell(POOL, "Placed", f"is placed in {f'pool {now}' if now else 'no pool'}", cause)

    def _holds(self) -> Iterator[News]:
        """All of a Node's are told as one, since a storm has a status and a fence on every Node."""
        before, after = self.old.record.held, self.new.record.held
        begun = {kind: hold for kind, hold in after.items() if kind not in before or before[kind].change != hold.change}
        if begun:
            kinds = sorted(begun, key=lambda kind: (kind != STATUS, kind))
            guards = " and ".join(sorted({guard for hold in begun.values() for guard in map(str, hold.guards)}))
            what = ", ".join(begun[kind].change for kind in kinds)
            faults = _listed(self.new.faults.values()) if begun.keys() & {STATUS, FENCE} else ""
            whys = dict.fromkeys(hold.why for hold in (self.step.holds if self.step else ()) if hold.change in begun)
            cause = "; ".join([f"{what} ({faults})" if faults else what, *whys])
            yield self._tell(HOLD, "ChangeHeld", f"has a change held by {guards}", cause, is_warning=True)
        if ended := [hold.change for kind, hold in sorted(before.items()) if kind not in after]:
            yield self._tell(HOLD, "HoldEnded", "no longer has this change held", ", ".join(ended))

    def _maintenance(self) -> Iterator[News]:
        before, after = self.old.node, self.new.node
        if is_out(after) and not is_out(before):
            yield self._tell(MAINTENANCE, "MaintenanceStarted", "is out for maintenance", _why_out(after))
        elif is_out(before) and not is_out(after):
            yield self._tell(MAINTENANCE, "MaintenanceEnded", "is back from maintenance", _why_out(before))


def _listed(faults: Iterable[Fault]) -> str:
    return some(map(str, faults), 2, "; ")


def _why_out(node: Node) -> str:
    try:
        record = read_maintenance(node)
    except UnreadableMaintenanceError:
        return ""
    return record.why if record else ""
