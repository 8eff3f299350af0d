"""Puts placements into lines for a person to read."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence

from .._common.text import counted, printable, some
from .fit import Exclusion, Placement
from .obstacles import BRING_BACK

_NAMES = 5
_GROUPS = 8


def explanation(placements: Iterable[Placement], whole: bool = False) -> list[str]:
    """Replicas, and any others with the same answer, share one paragraph. Unless `whole`, long lists are cut."""
    limit, groups = (sys.maxsize, sys.maxsize) if whole else (_NAMES, _GROUPS)
    names_by_answer: dict[tuple[str, ...], list[str]] = {}
    for placement in placements:
        subject = placement.subject
        name = str(subject) if subject.phase else f"{subject.kind} {subject}"
        names_by_answer.setdefault(tuple(_answer(placement, limit, groups)), []).append(name)
    lines = []
    for (verdict, *details), names in names_by_answer.items():
        lines += [f"{some(names, limit)}: {verdict}", *(f"  {detail}" for detail in details)]
    return [printable(line) for line in lines]


def _answer(placement: Placement, limit: int, groups: int) -> Iterator[str]:
    subject = placement.subject
    if subject.phase == "Pending" and subject.node:
        yield f"Pending, but already scheduled to {subject.node}, so placement is not the cause"
        yield f"The kubelet says: {subject.message}" if subject.message else "Its kubelet has not reported on it yet"
        if placement.absence:
            yield from (f"{subject.node} is {placement.absence}", f"  Fix: {BRING_BACK}")
        return

    state = " on ".join(filter(None, (subject.phase, subject.node)))
    yield ", ".join(filter(None, (state, _verdict(placement, limit))))
    if subject.message and placement.fits:
        yield f"No selector, affinity, taint or cordon keeps it from there. Kubernetes says: {subject.message}"
    if not (subject.controller == "DaemonSet" and placement.fits):  # Its pod is meant for that one Node.
        yield from _exclusions(placement.excluded, limit, groups)


def _exclusions(groups: Sequence[Exclusion], limit: int, shown: int) -> Iterator[str]:
    for group in groups[:shown]:
        yield f"Not on {some(group.nodes, limit)}:"
        for obstacle in group.obstacles:
            yield f"  {obstacle.reason}"
            yield f"    Fix: {obstacle.fix}"
    if rest := [name for group in groups[shown:] for name in group.nodes]:
        yield f"Not on {counted(len(rest), 'more Node')}, for other reasons, which -v and placement_info list"


def _verdict(placement: Placement, limit: int) -> str:
    total = len(placement.fits) + sum(len(group.nodes) for group in placement.excluded)
    if not total:
        return "but the cluster has no Nodes" if placement.subject.phase else "the cluster has no Nodes"
    if not placement.fits:
        return "fits no Node"
    return f"fits {len(placement.fits)} of {counted(total, 'Node')} ({some(placement.fits, limit)})"
