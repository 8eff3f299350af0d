"""Whether a rendered chart's pods would land on their pools, and only there."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from .._common.text import some
from .._model.maintenance import is_out
from .._model.node import Json, Node
from .._model.ownership import RecordedHold, read_records
from .._nodes.planning.changes import MOVE, sets_label
from .._placement.explanation import explanation
from .._placement.fit import Placement, Subject, placements
from .._placement.manifests import workloads_in
from .._placement.obstacles import admits, once_back
from .._pools.settings import FILL_THE_POOL, Pool
from .release import Chart, Release, is_named, spelled
from .target import Target, taints_among
from .values import selector_paths

APPROVE_THE_MOVE = "Approve that with nodes_approve."


@dataclass
class Judgement:
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def judge(release: Release, chart: Chart, objects: Iterable[Json], nodes: Collection[Node]) -> Judgement:
    judgement = Judgement()
    for workload in workloads_in(objects, release.namespace):
        if is_named(workload, release.unplaced):
            continue
        target = release.target_of(workload)
        if target is None:
            judgement.problems.append(f"{workload.title} has no pool. Name one for it, or let it run anywhere.")
        elif not target.confines(workload.constraints):
            remedy = _remedy(release, chart, workload)
            judgement.problems.append(f"{why_it_strays(workload, target, nodes)}\n  Fix: {remedy}")
        else:
            judge_fit(workload, target, nodes, judgement)
    return judgement


def why_it_strays(workload: Subject, target: Target, nodes: Collection[Node]) -> str:
    """For a workload that the target does not confine."""
    constraints = workload.constraints
    strays = placements([workload], [node for node in nodes if not target.contains(node)])[0].fits
    demands = " and ".join(str(each) for each in (*constraints.selector, constraints.affinity) if each)
    cause = f"it asks only for {demands}" if demands else "it has no nodeSelector or node affinity"
    where = f"on {some(strays, 5)}" if strays else "on a Node that joins later"
    return f"{workload.title} could run outside {target}, {where}: {cause}."


def judge_fit(workload: Subject, target: Target, nodes: Collection[Node], judgement: Judgement) -> None:
    members = target.without_stopped([node for node in nodes if target.contains(node)])
    placement = placements([workload], members)[0]
    if placement.fits:
        if target.every_node and workload.kind == "DaemonSet":
            _judge_cover(placement, target, members, judgement)
        return
    if out := [node.name for node in members if is_out(node) and admits(once_back(node), workload.constraints)]:
        judgement.warnings.append(f"{workload.title} has no Node until {some(out, 5)} is back from maintenance.")
        return
    expected = [_future_node(pool, workload) for pool in target.empty_pools(members)]
    if any(admits(node, workload.constraints) for node in expected):
        judgement.warnings.append(f"{workload.title} has no Node until one joins {target}.")
    elif members or expected:
        details = explanation(placements([workload], [*members, *expected]))[1:]
        judgement.problems.append("\n".join([f"{workload.title} fits no Node of {target}.", *details]))
    else:
        judgement.problems.append(
            f"{workload.title} fits no Node: there is none in {target}.\n  Fix: {_to_fill(target, nodes)}"
        )


def held_out_of(pools: Iterable[Pool], nodes: Collection[Node]) -> dict[str, RecordedHold]:
    """The Nodes whose move into one of the pools is held, where that leaves the pool empty."""
    labels = [label for pool in pools if not any(map(pool.contains, nodes)) for label in pool.selector.items()]
    records, _damaged = read_records({node.name: node for node in nodes})
    return {
        name: hold
        for name, record in sorted(records.items())
        if (hold := record.held.get(MOVE))
        if any(sets_label(hold.change, key, value) for key, value in labels)
    }


def _to_fill(target: Target, nodes: Collection[Node]) -> str:
    held = held_out_of(target.pools, nodes)
    if not held:
        return FILL_THE_POOL
    guards = " and ".join(sorted({guard for hold in held.values() for guard in hold.guards}))
    return f"the {guards} guard holds the move of {some(held, 5)} into it. {APPROVE_THE_MOVE}"


def _judge_cover(placement: Placement, target: Target, members: Iterable[Node], judgement: Judgement) -> None:
    """A taint that the inventory does not know is somebody's decision, or passes by itself, so it only warns."""
    workload = placement.subject
    declared = [replace(node, taints=tuple(set(node.taints) & set(target.taints))) for node in members]
    strict = placements([workload], declared)[0]
    for found, messages in ((strict, judgement.problems), (placement, judgement.warnings)):
        if missed := [name for group in found.excluded for name in group.nodes]:
            headline = f"{workload.title} belongs on every Node of {target}, but misses {some(missed, 5)}."
            messages.append("\n".join([headline, *explanation([found])[1:]]))
            return


def _future_node(pool: Pool, workload: Subject) -> Node:
    """Only the pool's own marks are known, so it is taken to have whichever other labels the workload asks for."""
    constraints = workload.constraints
    terms = constraints.affinity.terms if constraints.affinity else ()
    wanted = (*(each for term in terms for each in term.labels), *constraints.selector)
    assumed = {each.key: (*each.values, "")[0] for each in wanted if each.operator in ("In", "Exists")}
    known = {mark.key: value for mark, value in pool.marks.items() if not mark.effect}
    return Node(f"a new Node of {pool.name}", {**assumed, **known, **pool.selector}, taints_among(pool.marks))


def _remedy(release: Release, chart: Chart, workload: Subject) -> str:
    used = [path for slot in release.slots for path in release.paths_of(slot, chart)]
    if not used:
        return "chart_placement is [], so nothing was added. Put its placement in chart_values, or drop that setting."
    places = some(map(spelled, used), 5)
    if workload.constraints.selector or workload.constraints.affinity:
        return f"see whether the values override the placement at {places}. {release.advice}"
    unused = [path for path in selector_paths(chart.defaults) if path not in used]
    also = f", and the chart also reads one at {some(map(spelled, unused))}" if unused else ""
    return f"the placement at {places} does not reach it{also}. {release.advice}"
