"""The edits that would bring one Node in line with its sources, before any guard has spoken."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..._common.errors import Problem
from ..._model.maintenance import is_out
from ..._model.marks import CUSTOM, HARDWARE, POOL, RULES, Mark, value_on, with_marks
from ..._model.node import UNPLACED, Node
from ..._model.ownership import Ownership
from ..hosts import Host
from ..settings import Policy
from .changes import CHANGES, MOVE, Classifier, Edit
from .claims import Claim, Declaration, declare

_REMOVAL_REASONS = {CUSTOM: "no longer in the inventory", HARDWARE: "the BMC no longer reports it"}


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
        return [change for change in CHANGES if self.edits_of(change)]

    @property
    def places(self) -> bool:
        return any(edit.mark.key == UNPLACED and edit.mark.blocks for edit in self.edits_of(MOVE))

    def edits_of(self, change: str) -> list[Edit]:
        return [edit for edit in self.edits if edit.change == change and edit.alters]

    def without(self, held: Collection[str]) -> list[Edit]:
        return [edit for edit in self.edits if edit.change not in held]

    def outcome(self, held: Collection[str] = ()) -> Node:
        """The Node with all but the held changes made, and without our own cordon, which never outlasts a drain."""
        node = with_marks(self.node, {edit.mark: edit.after for edit in self.without(held)})
        return lifted(node, self.record)


def lifted(node: Node, record: Ownership | None) -> Node:
    """Without the cordon of our drain, unless maintenance has come to rely on it."""
    return replace(node, cordoned=False) if record and record.cordoned and not is_out(node) else node


def draft_node(host: Host, node: Node, record: Ownership, policy: Policy, now: int) -> Draft:
    declaration = declare(host, node, record, policy, now)
    claims: dict[Mark, list[Claim]] = defaultdict(list)
    for claim in declaration.claims:
        claims[claim.mark].append(claim)

    edits, conflicts, clashes = [], [], []
    for mark in dict.fromkeys([*claims, *sorted(record.marks), *declaration.restores]):
        conflict = _conflict(host, claims[mark], policy) or _taken(host, claims[mark], node, record, policy)
        # Two rules may first meet on the day of a double fault. That must not stop the fleet, so the first one wins.
        if conflict and {claim.source for claim in claims[mark] if claim.value is not None} == {RULES}:
            clashes.append(conflict)
        elif conflict:
            conflicts.append(conflict)
        if edit := _edit(mark, claims[mark], host, node, record, declaration, policy):
            edits.append(edit)
    undecided = [claim.mark for claim in declaration.claims if claim.source == RULES and claim.value is None]
    classified = Classifier(host, node, record, policy, edits, undecided).classified()
    classified += _placing(node, declaration, claims)
    return Draft(host, node, record, declaration, classified, tuple(conflicts), tuple(clashes))


def _placing(node: Node, declaration: Declaration, declared: Collection[Mark]) -> tuple[Edit, ...]:
    """The taint goes as a part of the move, and so is held with it. One that the inventory declares stays."""
    found = ((Mark(taint.key, taint.effect), taint.value) for taint in node.taints if taint.key == UNPLACED)
    return tuple(
        Edit(mark, value, None, POOL, None, declaration.placed, MOVE, ordered=True)
        for mark, value in (found if declaration.placed else ())
        if mark not in declared
    )


def _conflict(host: Host, claims: Sequence[Claim], policy: Policy) -> Problem | None:
    by_value = {claim.value: claim for claim in claims if claim.value is not None}
    if len(by_value) < 2 or not any(claim.source in policy.sources for claim in claims if claim.value is not None):
        return None
    first, *others = by_value.values()
    rivals = " and ".join(f"{claim.origin} gives it {claim.value!r}" for claim in others)
    message = f"gives the {first.mark.kind} {first.mark} the value {first.value!r}, but {rivals}; keep one of them"
    return Problem(host.name, first.origin, message)


def _taken(host: Host, claims: Sequence[Claim], node: Node, record: Ownership, policy: Policy) -> Problem | None:
    """A play's own manager may repeat what the inventory or another manager says, but not overrule it."""
    for claim in claims if policy.manager else ():
        owner, value = record.marks.get(claim.mark, claim.source), value_on(node, claim.mark)
        if owner != claim.source and claim.value not in (None, value):
            rival = f"the manager {owner.partition(':')[2]}" if ":" in owner else "the inventory"
            message = f"gives the {claim.mark.kind} {claim.mark} the value {claim.value!r}, but {rival} has set it"
            return Problem(host.name, claim.origin, f"{message} to {value!r}; change it there, or use another key")
    return None


def _edit(
    mark: Mark,
    claims: Sequence[Claim],
    host: Host,
    node: Node,
    record: Ownership,
    declaration: Declaration,
    policy: Policy,
) -> Edit | None:
    before, owner = value_on(node, mark), record.marks.get(mark)
    owner_stays = (bool(policy.manager) and owner not in (None, *policy.sources)) or any(
        claim.source == owner for claim in claims
    )
    active = next((claim for claim in claims if claim.value is not None and claim.source in policy.sources), None)
    if active:
        edit = Edit(mark, before, active.value, owner, owner if owner_stays else active.source, active.reason)
    elif owner is None and before is None and mark in declaration.restores and CUSTOM in policy.sources:
        edit = Edit(mark, None, declaration.restores[mark], None, None, "it was there before the collection")
    elif owner is None or owner_stays or not _is_selected(owner, host, policy):
        return None
    elif claims:
        edit = Edit(mark, before, before, owner, claims[0].source, f"now declared by {claims[0].source}")
    else:
        reason = declaration.removal_reasons.get(mark) or _REMOVAL_REASONS.get(owner, "no longer declared")
        edit = Edit(mark, before, declaration.restores.get(mark), owner, None, reason)
    return edit if edit.alters or edit.source != owner else None


def _is_selected(source: str, host: Host, policy: Policy) -> bool:
    """A Node that leaves the collection takes the keys of the plays' managers along."""
    return source in policy.sources or (host.absent and source.partition(":")[0] in policy.sources)
