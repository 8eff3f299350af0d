"""Finds the label edits that cost a Node pods: a DaemonSet's, or by a drain those that select a pool's label."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ..._drain.displacement import displaced
from ..._model.marks import STATUSES, with_marks
from ..._model.storage import DaemonSet
from ..._model.workloads import Workloads
from .changes import LABEL, MOVE, Edit
from .draft import Draft


def leaving(draft: Draft, daemon_sets: Iterable[DaemonSet]) -> list[DaemonSet]:
    keys = {edit.mark.key for edit in draft.edits if edit.alters and not edit.mark.effect}
    affected = [each for each in daemon_sets if keys & _keys(each) and each.constraints.selects(draft.node)]
    return [each for each in affected if not each.constraints.selects(draft.outcome())]


def weighed(draft: Draft, workloads: Workloads) -> Draft:
    """Makes those edits a change that the guards see."""
    draft = _with_pool_labels(draft, workloads)
    lost = leaving(draft, workloads.daemon_sets)
    if not lost:
        return draft
    running = {(pod.namespace, pod.controller, pod.controller_name) for pod in workloads.pods_on(draft.name)}

    def weigh(edit: Edit) -> Edit:
        blamed = [each for each in lost if edit.alters and not edit.mark.effect and edit.mark.key in _keys(each)]
        with_pod = tuple(str(each) for each in blamed if (each.namespace, "DaemonSet", each.name) in running)
        counts = edit.disruptive or (bool(with_pod) and not edit.ordered)
        return edit._replace(change=edit.change or LABEL, disruptive=counts, daemon_sets=with_pod) if blamed else edit

    edits = list(map(weigh, draft.edits))
    # A renamed key waits whole. With the new one written, the next run would take the old one's removal for an order.
    doubted = (edit for edit in edits if edit.daemon_sets and edit.disruptive and edit.after is None)
    renamed = {edit.source_before: edit.change for edit in doubted if edit.source_before not in STATUSES}
    tied = (
        each._replace(change=each.change or renamed.get(each.source)) if each.adds_label else each for each in edits
    )
    return replace(draft, edits=tuple(tied))


def _with_pool_labels(draft: Draft, workloads: Workloads) -> Draft:
    """Losing a pool's label is as good as leaving the pool, for the pods that select it."""
    edits = draft.edits_of(MOVE)
    doubted = {edit.mark: edit.after for edit in edits if not (edit.ordered or edit.mark.effect)}
    if not doubted or any(edit.disruptive for edit in edits):
        return draft
    # By the time of the write, a drain has taken those pods away. Its cordon still shows.
    if not (draft.node.cordoned or displaced(workloads, draft.node, with_marks(draft.node, doubted))):
        return draft
    counted = (edit._replace(disruptive=True) if edit.mark in doubted else edit for edit in draft.edits)
    return replace(draft, edits=tuple(counted))


def _keys(daemon_set: DaemonSet) -> set[str]:
    constraints = daemon_set.constraints
    terms = constraints.affinity.terms if constraints.affinity else ()
    return {each.key for each in (*constraints.selector, *(label for term in terms for label in term.labels))}
