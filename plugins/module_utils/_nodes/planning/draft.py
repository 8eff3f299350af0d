"""The edits that would bring one Node in line with its sources, before any guard has spoken."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..._common.errors import Problem
from ..._model.marks import CUSTOM, HARDWARE, OK, POOL, RULES, STATUSES, Mark, value_on, with_marks
from ..._model.node import Node
from ..._model.ownership import Ownership
from ..hosts import Host
from ..settings import Policy
from .claims import Claim, Declaration, declare

# The three changes that guards hold, each as a whole. Any other edit always goes through.
STATUS, FENCE, MOVE = "status", "fence", "move"

_REMOVAL_REASONS = {CUSTOM: "no longer in the inventory", HARDWARE: "the BMC no longer reports it"}


@dataclass(frozen=True)
class Edit:
    """A mark's new value, or its new source. None stands for a missing mark, and for one that is not ours."""

    mark: Mark
    before: str | None
    after: str | None
    source_before: str | None
    source: str | None
    reason: str
    change: str | None = None
    disruptive: bool = False

    @property
    def alters(self) -> bool:
        return self.before != self.after

    @property
    def adopts(self) -> bool:
        return self.before is not None and self.source_before is None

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
        return f"adopted; {self.reason}" if self.adopts else self.reason

    def __str__(self) -> str:
        return f"{self.summary} ({self.why})"


_EMPTY = '""'


@dataclass(frozen=True)
class Draft:
    """`record` is blank for a Node that we have never written. `conflicts` stop the run, and `clashes` fail it."""

    host: Host
    node: Node
    record: Ownership
    declaration: Declaration
    edits: tuple[Edit, ...]
    conflicts: tuple[Problem, ...]
    clashes: tuple[Problem, ...]

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def changes(self) -> list[str]:
        return [change for change in (STATUS, FENCE, MOVE) if self.edits_of(change)]

    def edits_of(self, change: str) -> list[Edit]:
        return [edit for edit in self.edits if edit.change == change and edit.alters]

    def without(self, held: Collection[str]) -> list[Edit]:
        return [edit for edit in self.edits if edit.change not in held]

    def outcome(self, held: Collection[str] = ()) -> Node:
        """The Node with all but the held changes made, and without our own cordon, which never outlasts a drain."""
        node = with_marks(self.node, {edit.mark: edit.after for edit in self.without(held)})
        return lifted(node, self.record)


def lifted(node: Node, record: Ownership | None) -> Node:
    return replace(node, cordoned=False) if record and record.cordoned else node


def draft_node(host: Host, node: Node, record: Ownership, policy: Policy, now: int) -> Draft:
    declaration = declare(host, node, record, policy, now)
    claims: dict[Mark, list[Claim]] = defaultdict(list)
    for claim in declaration.claims:
        claims[claim.mark].append(claim)

    edits, conflicts, clashes = [], [], []
    for mark in dict.fromkeys([*claims, *sorted(record.marks)]):
        conflict = _conflict(host, claims[mark], policy)
        # Two rules may first meet on the day of a double fault. That must not stop the fleet, so the first one wins.
        if conflict and {claim.source for claim in claims[mark] if claim.value is not None} == {RULES}:
            clashes.append(conflict)
        elif conflict:
            conflicts.append(conflict)
        if edit := _edit(mark, claims[mark], node, record, declaration, policy):
            edits.append(_classified(edit, policy))
    return Draft(host, node, record, declaration, _tied_to_status(edits), tuple(conflicts), tuple(clashes))


def _tied_to_status(edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """A rule's label may stand for a status. If that is held, the label must not leave every Node instead."""
    if not any(edit.change == STATUS for edit in edits):
        return tuple(edits)

    def is_tied(edit: Edit) -> bool:
        return edit.source_before == RULES and edit.before is not None and edit.alters and not edit.mark.effect

    return tuple(replace(edit, change=STATUS) if is_tied(edit) else edit for edit in edits)


def _conflict(host: Host, claims: Sequence[Claim], policy: Policy) -> Problem | None:
    by_value = {claim.value: claim for claim in claims if claim.value is not None}
    if len(by_value) < 2 or not any(claim.source in policy.sources for claim in claims if claim.value is not None):
        return None
    first, *others = by_value.values()
    rivals = " and ".join(f"{claim.origin} gives it {claim.value!r}" for claim in others)
    message = f"gives the {first.mark.kind} {first.mark} the value {first.value!r}, but {rivals}; keep one of them"
    return Problem(host.name, first.origin, message)


def _edit(
    mark: Mark, claims: Sequence[Claim], node: Node, record: Ownership, declaration: Declaration, policy: Policy
) -> Edit | None:
    before, owner = value_on(node, mark), record.marks.get(mark)
    owner_stays = any(claim.source == owner for claim in claims)
    active = next((claim for claim in claims if claim.value is not None and claim.source in policy.sources), None)
    if active:
        edit = Edit(mark, before, active.value, owner, owner if owner_stays else active.source, active.reason)
    elif owner is None or owner not in policy.sources or owner_stays:
        return None
    elif claims:
        edit = Edit(mark, before, before, owner, claims[0].source, f"now declared by {claims[0].source}")
    else:
        reason = declaration.removal_reasons.get(mark) or _REMOVAL_REASONS.get(owner, "no longer declared")
        edit = Edit(mark, before, None, owner, None, reason)
    return edit if edit.alters or edit.source != owner else None


def _classified(edit: Edit, policy: Policy) -> Edit:
    mark, source = edit.mark, edit.source or edit.source_before
    gains_taint = mark.blocks and edit.alters and edit.after is not None
    if mark == Mark(policy.pool_label):
        return replace(edit, change=MOVE, disruptive=edit.alters and bool(edit.before))
    if source == POOL:
        return replace(edit, change=MOVE, disruptive=gains_taint)
    if mark.blocks:
        return replace(edit, change=FENCE, disruptive=gains_taint)
    is_status = source in STATUSES or (not mark.effect and mark.key in policy.status_labels.values())
    if is_status and edit.before == OK and edit.alters:
        return replace(edit, change=STATUS, disruptive=True)
    return edit
