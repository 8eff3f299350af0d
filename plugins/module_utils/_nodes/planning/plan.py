"""One plan for the fleet: the guards judge all the drafts, and each Node gets at most one write."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ..._model.maintenance import is_out
from ..._model.marks import CUSTOM, HARDWARE, POOL, RULES, SOURCES, STATUSES, Mark
from ..._model.node import CORDON, Node
from ..._model.ownership import ANNOTATION, DISRUPTION_WINDOW, Disruption, Ownership, RecordedHold, with_ownership
from ..._model.workloads import Workloads
from ..guards.budget import budget, counts_against_budget
from ..guards.drain import NextDrain, next_drain
from ..guards.holds import Hold
from ..guards.pool_size import pool_size
from ..guards.running_pods import running_pods
from ..guards.unfence import unfence
from ..settings import Policy
from .changes import FENCE, LABEL, MOVE, OLD_KEY, STATUS, UNFENCE, Edit
from .condition import with_signs
from .draft import Draft, draft_node, lifted
from .lost_pods import weighed
from .survey import Survey

_SOURCES_OF = {
    STATUS: {*STATUSES},
    FENCE: {RULES, CUSTOM},
    MOVE: {POOL},
    UNFENCE: {RULES, CUSTOM},
    OLD_KEY: {POOL, *STATUSES},
    LABEL: {*SOURCES},
}


@dataclass(frozen=True)
class Step:
    """What happens to one Node. Only the lifting of a leftover cordon, on a Node outside this run, has no draft."""

    before: Node
    after: Node
    draft: Draft | None = None
    holds: tuple[Hold, ...] = ()
    counted: bool = False
    draining: bool = False

    @property
    def writes(self) -> bool:
        return self.after != self.before

    @property
    def writes_condition(self) -> bool:
        return self.after.condition != self.before.condition

    @property
    def writes_marks(self) -> bool:
        """Or the records or the cordon, which go in the same write."""
        return replace(self.after, condition=self.before.condition) != self.before

    @property
    def edits(self) -> list[Edit]:
        return self.draft.without({hold.change for hold in self.holds}) if self.draft else []

    @property
    def takes_away(self) -> bool:
        return any(edit.disruptive for edit in self.edits)


@dataclass(frozen=True)
class Plan:
    """`drain` is the one Node that this plan cordons. Its change comes with the plan made after its pods have left."""

    survey: Survey
    steps: tuple[Step, ...]
    drain: NextDrain | None

    @property
    def writes(self) -> list[Step]:
        return [step for step in self.steps if step.writes]

    @property
    def holds(self) -> list[Hold]:
        return [hold for step in self.steps for hold in step.holds]


def make_plan(survey: Survey, workloads: Workloads, may_drain: bool = True, lifts_cordons: bool = True) -> Plan:
    """`may_drain` is false once a drain has missed its deadline. Nor does one begin beside a cordon that stays."""
    drafts = {name: weighed(draft, workloads) for name, draft in survey.drafts.items()}
    survey = replace(survey, drafts=drafts, workloads=workloads)
    # The budget sees the whole plan: a mass fault stays one, however much of it the other guards would stop.
    over_budget, for_pods = budget(survey, workloads), unfence(survey) + running_pods(survey, workloads)
    holds = over_budget + for_pods
    holds += pool_size(survey, workloads, holds)
    if over_budget:  # An approval overrides every guard, so show those too that only the budget keeps quiet.
        waiting = {(hold.node, hold.change) for hold in over_budget}
        holds += [hold for hold in pool_size(survey, workloads, for_pods) if (hold.node, hold.change) in waiting]
    drain, cordoned = None, _cordoned_elsewhere(survey)
    if survey.policy.drain and may_drain and (lifts_cordons or not cordoned):
        drain, holds = next_drain(survey, workloads, holds)

    by_node: dict[str, list[Hold]] = {}
    for hold in holds:
        by_node.setdefault(hold.node, []).append(hold)
    steps = []
    for name, draft in survey.drafts.items():
        counted = counts_against_budget(draft, survey, workloads)
        steps.append(_step(draft, by_node.get(name, ()), counted, drain is not None and drain.node == name, survey))
    for name in cordoned if lifts_cordons else ():
        node, record = survey.nodes[name], survey.records[name]
        steps.append(Step(node, with_ownership(lifted(node, record), replace(record, cordoned=False))))
    return Plan(survey, tuple(steps), drain)


def _cordoned_elsewhere(survey: Survey) -> list[str]:
    """The Nodes outside this run that a drain has cordoned."""
    names = (name for name, record in survey.records.items() if record.cordoned and name not in survey.drafts)
    return [name for name in names if name not in survey.strangers and not is_out(survey.nodes[name])]


def replan_step(step: Step, node: Node, survey: Survey) -> Step | None:
    """The step for a newer version of its Node. None if the guards' verdict may no longer hold for that."""

    def judged(node: Node) -> object:
        return (
            node.annotations.get(ANNOTATION),
            is_out(node),
            node.ready,
            node.cordoned,
            CORDON in node.edited_by_others,
            survey.policy.pool_of(node),
        )

    def guarded(draft: Draft) -> list[Edit]:
        return [edit for edit in draft.edits if edit.change]

    if step.draft is None or judged(node) != judged(step.before):
        return None
    draft = weighed(draft_node(step.draft.host, node, step.draft.record, survey.policy, survey.now), survey.workloads)
    if draft.conflicts or guarded(draft) != guarded(step.draft):
        return None
    return _step(draft, step.holds, step.counted, step.draining, survey)


def _step(draft: Draft, holds: Sequence[Hold], counted: bool, draining: bool, survey: Survey) -> Step:
    if is_out(draft.node):
        return Step(draft.node, draft.node, draft)
    held = {hold.change for hold in holds}
    edits, after = draft.without(held), draft.outcome(held)
    # Someone else's cordon serves as well, and stays theirs.
    cordons = draining and not after.cordoned
    record = replace(
        _with_sources(draft, edits, survey.policy),
        old_keys=_old_keys(draft, held, survey.policy),
        disruptions=_disruptions(draft, edits if counted else (), after, survey),
        held=_recorded_holds(draft, holds, survey),
        cordoned=cordons,
    )
    is_partial = survey.policy.manager or (record.found and CUSTOM not in survey.policy.sources)
    if draft.host.absent and not (record.marks or held or is_partial):
        record = Ownership(record.owner, record.host)
    after = replace(after, cordoned=after.cordoned or cordons)
    if record != draft.record:
        after = with_ownership(after, record)
    after = with_signs(after, draft.host, record, held, survey.policy, survey.now)
    return Step(draft.node, after, draft, tuple(holds), counted, draining)


def _with_sources(draft: Draft, edits: Sequence[Edit], policy: Policy) -> Ownership:
    """Sources that this run did not select keep their clocks."""
    old, declaration, selected = draft.record, draft.declaration, policy.sources
    sources: dict[Mark, str | None] = {**old.marks, **{edit.mark: edit.source for edit in edits}}
    marks = {mark: source for mark, source in sources.items() if source}
    unselected = {status: since for status, since in old.unknown_since.items() if status not in selected}
    clean_since = declaration.clean_since if RULES in selected else old.clean_since
    forgets_hardware = draft.host.absent and {*STATUSES, HARDWARE} <= set(selected)
    return replace(
        old,
        host=old.host if policy.manager else draft.host.name,
        found=_found(draft, edits, policy),
        marks=marks,
        bmc_read=(old.bmc_read or draft.host.facts is not None) and not forgets_hardware,
        unknown_since={**unselected, **declaration.unknown_since},
        clean_since={mark: since for mark, since in clean_since.items() if mark in marks},
    )


def _found(draft: Draft, edits: Sequence[Edit], policy: Policy) -> Mapping[Mark, str]:
    """What an adoption found is kept until the Node leaves, also once the inventory has dropped the key."""

    def is_outdated(edit: Edit) -> bool:
        is_released = edit.source_before == RULES and edit.mark in policy.written_marks
        return not edit.source and (edit.source_before in STATUSES or is_released)

    adopted = {edit.mark: edit.before or "" for edit in edits if edit.adopts and edit.source != HARDWARE}
    settled = {edit.mark for edit in edits if draft.host.absent or is_outdated(edit)}
    return {mark: value for mark, value in {**draft.record.found, **adopted}.items() if mark not in settled}


def _old_keys(draft: Draft, held: Collection[str], policy: Policy) -> frozenset[Mark]:
    """Once its successor is written, nothing else would show that a label is a former pool or status label."""
    waiting = {edit.mark for edit in draft.edits_of(OLD_KEY) if edit.disruptive}
    gone = {edit.mark for edit in draft.without(held) if edit.source is None}
    current = set() if policy.manager else set(map(Mark, (policy.pool_label, *policy.status_labels.values())))
    return frozenset((draft.record.old_keys | waiting) - gone - current)


def _disruptions(draft: Draft, edits: Sequence[Edit], after: Node, survey: Survey) -> Mapping[Mark, Disruption]:
    if survey.is_approved(draft):
        return {}
    lasting = {mark: each for mark, each in draft.record.disruptions.items() if each.lasts(after, mark)}
    new = {edit.mark: Disruption(survey.now, edit.before) for edit in edits if edit.disruptive}
    if edits:  # Old ones no longer count, but are not worth a write of their own.
        lasting = {mark: each for mark, each in lasting.items() if survey.now - each.at < DISRUPTION_WINDOW}
    return lasting | new


def _recorded_holds(draft: Draft, holds: Sequence[Hold], survey: Survey) -> Mapping[str, RecordedHold]:
    """A hold keeps its first record for as long as the same change waits, so that later runs write nothing."""
    old = draft.record.held
    if survey.policy.manager:  # The record is the inventory's, whose next run would erase a manager's.
        return old
    recorded = {
        change: hold
        for change, hold in old.items()
        if not _sources_of(change, hold, survey.policy) <= survey.policy.sources and not draft.edits_of(change)
    }
    for change in {hold.change for hold in holds}:
        summary = ", ".join(edit.summary for edit in draft.edits_of(change))
        guards = tuple(sorted({hold.guard for hold in holds if hold.change == change}))
        same = change in old and old[change].change == summary
        recorded[change] = old[change] if same else RecordedHold(summary, guards, survey.now)
    return recorded


def _sources_of(change: str, hold: RecordedHold, policy: Policy) -> set[str]:
    """Those that a run needs to know that the hold is over. For a rule's fence, the watcher's are enough."""
    by_rules = {
        Edit(mark, None, value, None, RULES, "").summary for rule in policy.rules for mark, value in rule.marks.items()
    }
    return {RULES} if change == FENCE and by_rules >= {*hold.change.split(", ")} else _SOURCES_OF.get(change, set())
