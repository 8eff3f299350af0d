"""What each source wants on one Node."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..._common.documents import dig
from ..._common.text import some
from ..._model.faults import UnreadableFaultsError, read_faults
from ..._model.marks import DEGRADED, HARDWARE, HEALTH, OK, POOL, RULES, STATUSES, UNKNOWN, Mark, value_on, with_marks
from ..._model.node import UNPLACED, Json, Node
from ..._model.ownership import Ownership, timestamp
from ..._pools.fields import node_fields
from ..._pools.match import Candidate
from ..hosts import Host
from ..settings import Policy
from .changes import FROM_FACT, NOTHING_WRONG, STATUS, UNREADABLE
from .hardware_labels import PREFIX, hardware_labels
from .pool_choice import PoolChoice, choose_pool


class Claim(NamedTuple):
    """A source's word on one mark. With no value, it keeps the mark as it is. `origin` is what the user would edit."""

    mark: Mark
    source: str
    value: str | None = None
    reason: str = ""
    origin: str = ""


@dataclass(frozen=True)
class Declaration:
    """`removal_reasons` says why a mark is no longer claimed. The two clocks go into the ownership annotation.

    `placed` says why the taint UNPLACED may go.
    """

    claims: tuple[Claim, ...] = ()
    removal_reasons: Mapping[Mark, str] = field(default_factory=dict)
    unknown_since: Mapping[str, int] = field(default_factory=dict)
    clean_since: Mapping[Mark, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    restores: Mapping[Mark, str] = field(default_factory=dict)
    placed: str = ""

    def __add__(self, other: Declaration) -> Declaration:
        return Declaration(
            self.claims + other.claims,
            {**self.removal_reasons, **other.removal_reasons},
            {**self.unknown_since, **other.unknown_since},
            {**self.clean_since, **other.clean_since},
            self.notes + other.notes,
            self.warnings + other.warnings,
            placed=self.placed or other.placed,
        )


def declare(host: Host, node: Node, record: Ownership, policy: Policy, now: int) -> Declaration:
    """Asks every source, selected for this run or not, since a mark goes only when none of them declares it."""
    if host.absent:
        reasons = dict.fromkeys(record.marks, f"nodes_state is {host.state}")
        return Declaration(removal_reasons=reasons, restores=_as_found(node, record) if host.restores else {})
    ours = {*record.marks, *host.marks, *policy.written_marks}
    ours |= {Mark(key) for key in node.labels if key.startswith(PREFIX)}
    # The host's own labels may be what makes it a control-plane Node.
    candidate = Candidate(node_fields(with_marks(node, host.marks), ours), host.facts, host.has_bmc)
    parts = [
        _custom(host, policy),
        _quiet_unless(POOL in policy.sources, _pool(host, node, record, policy, candidate)),
        _quiet_unless(RULES in policy.sources, _rules(node, record, policy, candidate, now)),
    ]
    if host.has_bmc:
        parts = [*(_status(name, host, node, record, policy, now) for name in STATUSES), _hardware(host, node), *parts]
        parts += _unreadable_history(node) if HEALTH in policy.sources else ()
    declaration = sum(parts, Declaration())
    return declaration + _unowned_fences(node, record, policy, declaration)


def _quiet_unless(selected: bool, declaration: Declaration) -> Declaration:
    """The facts of a source that is not selected may be missing only because this run did not ask for them."""
    return declaration if selected else replace(declaration, notes=(), warnings=(), placed="")


def _as_found(node: Node, record: Ownership) -> dict[Mark, str]:
    """A status comes back only if it is true: it is the present one, or someone's own word for a Node that is OK."""

    def is_stale(mark: Mark, found: str) -> bool:
        present = value_on(node, mark)
        is_true = found == present or (present == OK and found not in (DEGRADED, UNKNOWN))
        return record.marks.get(mark) in STATUSES and (STATUS in record.held or not is_true)

    # Release 0.1.0 did not record its adoptions. Of those, the labels that it never had to change still show.
    theirs = {Mark(key): value for key, value in node.labels.items() if key in node.edited_by_others}
    adopted = {mark: theirs[mark] for mark in record.marks if mark in theirs} | dict(record.found)
    return {mark: found for mark, found in adopted.items() if not is_stale(mark, found)}


def findings(facts: Json | None, status: str) -> str:
    listed = dig(facts, status, "findings") or ()
    return some((str(dig(finding, "message") or finding) for finding in listed), limit=2, separator="; ")


def _keep(source: str, marks: Iterable[Mark]) -> tuple[Claim, ...]:
    return tuple(Claim(mark, source) for mark in marks)


def _status(status: str, host: Host, node: Node, record: Ownership, policy: Policy, now: int) -> Declaration:
    mark = Mark(policy.status_labels[status])
    kept = _keep(status, [mark, *record.owned_by(status)])
    if status not in policy.sources:
        return Declaration(kept)

    def claim(value: str, reason: str) -> tuple[Claim, ...]:
        return (Claim(mark, status, value, reason, f"the BMC's {status} status"),)

    value = dig(host.facts, status, "status")
    if value in (OK, DEGRADED):
        return Declaration(claim(value, findings(host.facts, status) or NOTHING_WRONG))

    since = record.unknown_since.get(status, now)
    cause = (findings(host.facts, status) or "the BMC does not say") if host.facts else UNREADABLE
    if now - since >= policy.stale_after:
        return Declaration(claim(UNKNOWN, f"{cause}, since {timestamp(since)}"), unknown_since={status: since})
    if all(value_on(node, each.mark) in (None, UNKNOWN) for each in kept):
        return Declaration(claim(UNKNOWN, cause), unknown_since={status: since})
    notes = (f"{status} is unknown, so its label is kept ({cause})",) if host.facts else ()
    return Declaration(kept, unknown_since={status: since}, notes=notes)


def _unreadable_history(node: Node) -> list[Declaration]:
    try:
        read_faults(node)
    except UnreadableFaultsError as error:
        return [Declaration(warnings=(str(error),))]
    return []


def _hardware(host: Host, node: Node) -> Declaration:
    labels = hardware_labels(host.facts, node.labels)
    return Declaration(
        tuple(
            Claim(Mark(key), HARDWARE, value, FROM_FACT + fact, f"the BMC's {fact}")
            for key, (value, fact) in labels.items()
        )
    )


def _custom(host: Host, policy: Policy) -> Declaration:
    marks = host.marks.items()
    return Declaration(
        tuple(
            Claim(mark, policy.custom_source, value, f"in node_{mark.kind}s", f"node_{mark.kind}s")
            for mark, value in marks
        )
    )


def _pool(host: Host, node: Node, record: Ownership, policy: Policy, candidate: Candidate) -> Declaration:
    label = Mark(policy.pool_label)
    choice = choose_pool(host, node, record, policy, candidate)
    notes, warnings = (choice.note,) if choice.note else (), (choice.warning,) if choice.warning else ()
    placed = ""
    if node.is_unplaced and (why := _why_unplaced(host, choice)):
        notes = (f"the taint {UNPLACED} stays, since {why}",)
    elif node.is_unplaced:
        placed = f"placed in pool {choice.pool.name}" if choice.pool else choice.reason
        placed = placed if policy.pools else "no pools are declared"
    if choice.undecided:
        possible = [mark for pool in choice.undecided for mark in (label, *pool.marks)]
        return Declaration(_keep(POOL, [*record.owned_by(POOL), *possible]), notes=notes, warnings=warnings)

    claims = []
    if pool := choice.pool:
        claims.append(Claim(label, POOL, pool.name, choice.reason, f"pool {pool.name}"))
        claims += [
            Claim(mark, POOL, value, f"in pool {pool.name}", f"pool {pool.name}")
            for mark, value in pool.marks.items()
            if mark not in host.marks  # A host's own marks win over its pool's.
        ]
    moved = choice.pool is None or choice.pool.name != value_on(node, label)
    removal_reasons = dict.fromkeys(record.owned_by(POOL) if moved else (), choice.reason)
    return Declaration(tuple(claims), removal_reasons, notes=notes, placed=placed)


def _why_unplaced(host: Host, choice: PoolChoice) -> str:
    is_declared = any(mark.key == UNPLACED and mark.effect for mark in host.marks)
    return "it is in node_taints; let the kubelet register with it instead" if is_declared else choice.gap


def _rules(node: Node, record: Ownership, policy: Policy, candidate: Candidate, now: int) -> Declaration:
    claims: list[Claim] = []
    removal_reasons, notes = {}, []
    for rule in policy.rules:
        verdict = rule.match.judge(candidate)
        origin = f"rule {rule.name}"
        if verdict.holds:
            reason = f"{origin}: {rule.match.evidence(candidate)}"
            claims += [Claim(mark, RULES, value, reason, origin) for mark, value in rule.marks.items()]
        elif not verdict.firm:
            claims += _keep(RULES, rule.marks)
            if candidate.hardware and (kept := [str(mark) for mark in rule.marks if record.marks.get(mark) == RULES]):
                notes.append(f"{some(kept)} stays, since {origin} cannot be judged: {rule.match.evidence(candidate)}")
        else:
            for mark in rule.marks.keys() & record.marks.keys():
                removal_reasons[mark] = f"{origin} no longer matches: {rule.match.evidence(candidate)}"

    # Against flapping, a fence outlasts its fault. Any other reading restarts the wait.
    recovering = removal_reasons.keys() - {claim.mark for claim in claims}
    fences = [mark for mark in sorted(recovering) if mark.blocks and value_on(node, mark) is not None]
    clocks = {mark: record.clean_since.get(mark, now) for mark in fences if record.marks[mark] == RULES}
    waiting = {mark: since for mark, since in clocks.items() if now - since < policy.recover_after}
    notes += [f"{mark} stays until {timestamp(since + policy.recover_after)}" for mark, since in waiting.items()]
    return Declaration((*claims, *_keep(RULES, waiting)), removal_reasons, clean_since=clocks, notes=tuple(notes))


def _unowned_fences(node: Node, record: Ownership, policy: Policy, declaration: Declaration) -> Declaration:
    """A rule's fence that outlived the annotation. It may be someone's own, so we only say how to remove it."""
    ours = {*record.marks, *(claim.mark for claim in declaration.claims)}
    warnings = (
        f"has the taint {mark.spelled(value)} of rule {rule.name}, which does not match. It is not recorded as the "
        f"collection's, and so stays. To remove it: kubectl taint node {node.name} {mark}-"
        for rule in (policy.rules if RULES in policy.sources else ())
        for mark, value in rule.marks.items()
        if mark.blocks and mark not in ours and value_on(node, mark) == value
    )
    return Declaration(warnings=tuple(warnings))
