"""An edit to one mark, and which of the changes that guards can hold it is a part of."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..._common.documents import dig
from ..._model.marks import CUSTOM, DEGRADED, HARDWARE, HEALTH, OK, POOL, RULES, SECURITY, STATUSES, Mark, value_on
from ..._model.node import Node
from ..._model.ownership import Ownership
from ..hosts import Host
from ..settings import Policy

# Guards hold each of these as a whole. Any other edit always goes through.
STATUS, FENCE, MOVE, UNFENCE, OLD_KEY, LABEL = CHANGES = ("status", "fence", "move", "unfence", "old key", "label")
# Reasons that a person reads from the change itself, or from the run's failure.
NOTHING_WRONG, UNREADABLE, FROM_FACT = "the BMC reports nothing wrong", "the BMC is unreadable", "the BMC's "
_EMPTY = '""'


class Edit(NamedTuple):
    """A mark's new value, or its new source. None stands for a missing mark, and for one that is not ours.

    An `ordered` one cannot be a slip. `daemon_sets` are those whose pod it would take off the Node. `doubt` says
    why the removal of this taint, from a Node that may be faulty, may be a slip.
    """

    mark: Mark
    before: str | None
    after: str | None
    source_before: str | None
    source: str | None
    reason: str
    change: str | None = None
    disruptive: bool = False
    ordered: bool = False
    daemon_sets: tuple[str, ...] = ()
    doubt: str | None = None

    @property
    def alters(self) -> bool:
        return self.before != self.after

    @property
    def adopts(self) -> bool:
        return self.before is not None and self.source_before is None

    @property
    def adds_label(self) -> bool:
        return self.source_before is None and self.source is not None and not self.mark.effect

    @property
    def summary(self) -> str:
        mark = self.mark
        prefix = "taint " if mark.effect else ""
        if self.before is not None and self.after is not None and self.alters:
            return f"{prefix}{mark} {self.before or _EMPTY} → {self.after or _EMPTY}"
        if self.after is None:
            return f"-{prefix}{mark.spelled(self.before or '')}"
        return f"{'+' if self.alters else ''}{prefix}{mark.spelled(self.after)}"

    @property
    def why(self) -> str:
        loss = f"; the pod of DaemonSet {', '.join(self.daemon_sets)} goes" if self.daemon_sets else ""
        return (f"adopted; {self.reason}" if self.adopts else self.reason) + loss

    @property
    def comment(self) -> str:
        """What of `why` is worth reading."""
        says_nothing = self.reason in (NOTHING_WRONG, UNREADABLE) or (
            self.source == HARDWARE and self.reason.startswith(FROM_FACT)
        )
        return "; ".join(part for part in self.why.split("; ") if not (says_nothing and part == self.reason))

    def __str__(self) -> str:
        return f"{self.summary} ({self.comment})" if self.comment else self.summary


def sets_label(summaries: str, key: str, value: str) -> bool:
    """Whether the summaries of some edits, as a hold records them, give the label that value."""
    return any(
        each == f"+{key}={value}" or (each.startswith(f"{key} ") and each.endswith(f" → {value}"))
        for each in summaries.split(", ")
    )


@dataclass(frozen=True)
class Classifier:
    """Looks at all of one Node's `edits`, since a key that goes while another comes has been renamed.

    `undecided` are the marks of the rules that cannot be judged, which may yet come.
    """

    host: Host
    node: Node
    record: Ownership
    policy: Policy
    edits: Sequence[Edit]
    undecided: Collection[Mark]

    def classified(self) -> tuple[Edit, ...]:
        edits = [self._classify(edit._replace(ordered=self._is_ordered(edit))) for edit in self.edits]
        if not any(edit.change == STATUS for edit in edits):
            return tuple(edits)

        # A rule's label may stand for a status. If that is held, the label must not leave every Node instead.
        def is_tied(edit: Edit) -> bool:
            return edit.source_before == RULES and edit.before is not None and edit.alters and not edit.mark.effect

        return tuple(edit._replace(change=STATUS) if is_tied(edit) else edit for edit in edits)

    def _classify(self, edit: Edit) -> Edit:
        mark, source = edit.mark, edit.source or edit.source_before
        gains_taint = mark.blocks and edit.alters and edit.after is not None
        if new_key := self._new_key(edit):
            # Back from a slip, the key that goes is the one that only the slip had brought.
            is_old = new_key not in self.record.marks or mark in self.record.old_keys
            is_fault = source in STATUSES and edit.before == OK and self._after(new_key) != OK
            if is_old or source in STATUSES:
                return edit._replace(change=STATUS if is_fault else OLD_KEY, disruptive=is_old or is_fault)
        if mark == Mark(self.policy.pool_label):
            return edit._replace(change=MOVE, disruptive=edit.alters and bool(edit.before))
        doubt = self._doubt(edit) if mark.blocks and edit.after is None and self._may_be_faulty(edit) else None
        if source == POOL or mark.blocks:
            change = MOVE if source == POOL else UNFENCE if doubt else FENCE
            return edit._replace(change=change, disruptive=gains_taint, doubt=doubt)
        is_status = source in STATUSES or (not mark.effect and mark.key in self.policy.status_labels.values())
        if is_status and edit.before == OK and edit.alters:
            return edit._replace(change=STATUS, disruptive=True)
        return edit

    def _new_key(self, edit: Edit) -> Mark | None:
        """For the removal of what was the pool label or a status label: the key that the inventory now gives that."""
        if edit.after is not None or edit.before is None or edit.mark.effect or self.host.absent:
            return None
        if edit.source_before in STATUSES:
            key = Mark(self.policy.status_labels[edit.source_before])
            return key if key != edit.mark else None
        key = Mark(self.policy.pool_label)
        names_pool = self.policy.pool_named(edit.before) and self._after(key) is not None
        return key if edit.source_before == POOL and key != edit.mark and names_pool else None

    def _after(self, mark: Mark) -> str | None:
        return next((edit.after for edit in self.edits if edit.mark == mark), value_on(self.node, mark))

    def _doubt(self, edit: Edit) -> str | None:
        """What shows that a mark may have left the inventory by a slip."""
        source, name = edit.source_before, self.policy.pool_of(self.node)
        variables = {CUSTOM: f"node_{edit.mark.kind}s", RULES: "metalpool_rules", POOL: "metalpool_pools"}
        if self.host.absent:
            return None
        if (variable := variables.get(source or "")) in self.host.unset | self.policy.unset:
            return f"{variable} is no longer set (to remove all, leave it set but empty)"
        if source == POOL and name and self.policy.pools and not self.host.pool:
            if (pool := self.policy.pool_named(name)) is None:
                return f"its pool {name} is no longer declared"
            return "node_pool is no longer set" if pool.match is None else None
        may_come = (
            mark for mark in self.undecided if mark.kind == edit.mark.kind and value_on(self.node, mark) is None
        )
        if source == RULES and edit.mark not in self.policy.written_marks and (other := next(may_come, None)):
            return f"{edit.mark} may have been renamed to {other}, whose rule cannot be judged"
        return None

    def _is_ordered(self, edit: Edit) -> bool:
        """A key or a rule was dropped from a variable that is still there, or a status has recovered."""
        if edit.source_before in STATUSES:
            return edit.after == OK
        if edit.before is None or edit.after is not None:
            return edit.before is None
        has_rule = edit.source_before == RULES and any(
            rule.marks.get(edit.mark) == edit.before for rule in self.policy.rules
        )
        is_renamed = any(other.adds_label and other.source == edit.source_before for other in self.edits)
        return not (has_rule or is_renamed or self._doubt(edit))

    def _may_be_faulty(self, edit: Edit) -> bool:
        """Its labels speak for what this run has not asked the BMC, but not against a rule, which saw the facts."""
        facts, read = self.host.facts, self.policy.needed_facts
        health, security = (
            dig(facts, status, "status") if status in read else self.node.labels.get(self.policy.status_labels[status])
            for status in (HEALTH, SECURITY)
        )
        has_fault = any(each not in (None, OK) for each in (dig(facts, HEALTH, "components") or {}).values())
        is_unproved = STATUS in self.record.held or (edit.source_before == RULES and HEALTH not in read)
        return self.host.has_bmc and (health != OK or security == DEGRADED or has_fault or is_unproved)
