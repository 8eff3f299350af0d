"""How much a pool has, and whether it could lose its largest Node."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from .._common.text import some
from .._drain.displacement import Displaced, without_room
from .._model.maintenance import is_out
from .._model.marks import RULES, Mark
from .._model.node import NO_SCHEDULE, UNPLACED, Json, Node, Taint
from .._model.pod import Pod
from .._model.resources import amounts
from .machines import Observation, natural_order

# What the device plugins of NVIDIA, AMD and Intel offer. A slice or a share of a GPU is one too, as it is to a pod.
_GPU = re.compile(r".+/gpu(\.shared)?|nvidia\.com/mig-.+|gpu\.intel\.com/(i915|xe)")
_UNREACHABLE = Taint("node.kubernetes.io/unreachable", "", NO_SCHEDULE)
# Each trial costs a pass over the pool for every pod, so a pool of many equal Nodes does not try them all.
_MOST_TRIALS = 10
_MANY_ADRIFT = 300
# Servers of one build differ by what their firmware and kernels keep back.
_ABOUT_EQUAL = 0.99


class _Size(NamedTuple):
    cores: float
    memory_gib: float
    gpus: int

    @classmethod
    def of(cls, resources: Iterable[Mapping[str, Decimal]]) -> _Size:
        pairs = [pair for each in resources for pair in each.items()]
        return cls(
            round(float(sum(amount for name, amount in pairs if name == "cpu")), 3),
            round(float(sum(amount for name, amount in pairs if name == "memory")) / 2**30, 3),
            int(sum(amount for name, amount in pairs if "/" in name and _GPU.fullmatch(name))),
        )


def pool_capacity(members: Sequence[Node], seen: Observation) -> dict[str, Any]:
    """`members` are all the pool's Nodes, whether or not this run covers them."""
    members = sorted(members, key=lambda node: natural_order(node.name))
    unavailable = dict.fromkeys(node.name for node in members if _is_unavailable(node, seen))
    # To lose a Node that is out of service already would prove nothing.
    candidates = _largest([node for node in members if node.name not in unavailable] or members, seen)
    largest, stuck = _worst_loss(candidates, members, seen)
    stranded = [each for each in stuck if each.certain]
    unjudged = [each for each in stuck if not each.certain]
    homeless = _homeless([each.pod for each in stranded], largest, seen) if largest and stranded else {}
    return {
        "allocatable": _Size.of(amounts(node.allocatable) for node in members)._asdict(),
        "requested": _Size.of(seen.workloads.requested_on(node.name) for node in members)._asdict(),
        "unavailable": list(unavailable),
        "largest_node": largest and largest.name,
        "fits_without_largest": False if stranded else None if unjudged or not largest else True,
        "stranded": [_described(each) | {"fits_elsewhere": homeless.get(each.pod, True)} for each in stranded],
        "unjudged": list(map(_described, unjudged)),
    }


def after_losing_largest(capacity: Json) -> str:
    """`fits_without_largest` in words."""
    stranded, unjudged = ([each["pod"] for each in capacity[key]] for key in ("stranded", "unjudged"))
    if stranded:
        elsewhere = ", but would fit outside the pool" * all(each["fits_elsewhere"] for each in capacity["stranded"])
        return f"{some(stranded, 2)} would not fit without {capacity['largest_node']}{elsewhere}"
    if unjudged:
        return f"unknown, since {some(unjudged, 2)} cannot be judged"
    return "its pods would fit" if capacity["largest_node"] else "it has no Node"


def _is_unavailable(node: Node, seen: Observation) -> bool:
    """Down, cordoned, out, unplaced, or fenced by a rule or by Kubernetes. Any other taint only reserves a Node."""
    record = seen.survey.records.get(node.name)
    fences = {
        *(mark for rule in seen.survey.policy.rules for mark in rule.marks),
        *(record.owned_by(RULES) if record else ()),
    }
    taints = [Mark(taint.key, taint.effect) for taint in node.taints if taint.blocks]
    is_away = node.is_down or node.cordoned or is_out(node)
    return is_away or any(mark in fences or mark.belongs_to_kubernetes or mark.key == UNPLACED for mark in taints)


def _largest(nodes: Sequence[Node], seen: Observation) -> list[Node]:
    """Of those with the most GPUs, all with the most cores or the most memory, the busiest first."""
    sizes = {node.name: _Size.of([amounts(node.allocatable)]) for node in nodes}

    def foremost(*measures: str) -> set[str]:
        names = set(sizes)
        for measure in measures:
            most = max((getattr(sizes[name], measure) for name in names), default=0)
            names = {name for name in names if getattr(sizes[name], measure) >= most * _ABOUT_EQUAL}
        return names

    def load(node: Node) -> float:
        requested = _Size.of(dict(pod.requests) for pod in seen.workloads.ordinary_pods(node.name))
        return max((used / total for used, total in zip(requested, sizes[node.name], strict=True) if total), default=0)

    largest = foremost("gpus", "cores", "memory_gib") | foremost("gpus", "memory_gib", "cores")
    return sorted((node for node in nodes if node.name in largest), key=load, reverse=True)


def _worst_loss(
    candidates: Sequence[Node], members: Sequence[Node], seen: Observation
) -> tuple[Node | None, Sequence[Displaced]]:
    workloads = seen.workloads
    # The pods of a Node that is down still count there, but they too will need another.
    adrift = [pod for node in members if node.is_down for pod in workloads.ordinary_pods(node.name)]
    worst: tuple[Node | None, Sequence[Displaced]] = (None, ())
    for lost in candidates[: 1 if len(adrift) > _MANY_ADRIFT else _MOST_TRIALS]:
        pods = dict.fromkeys((*workloads.ordinary_pods(lost.name), *adrift))
        stuck = without_room(workloads, pods, _cluster_without(lost, seen), _others(members, lost))
        if any(each.certain for each in stuck):
            return lost, stuck
        if worst[0] is None or (stuck and not worst[1]):
            worst = (lost, stuck)
    return worst


def _homeless(pods: Sequence[Pod], lost: Node, seen: Observation) -> dict[Pod, bool | None]:
    """Of `pods`, those that do not (False) or may not (None) fit outside their pool either."""
    pool_of = seen.survey.policy.pool_of
    outside = [node for node in seen.survey.nodes.values() if pool_of(node) != pool_of(lost)]
    stuck = without_room(seen.workloads, pods, _cluster_without(lost, seen), outside)
    return {each.pod: False if each.certain else None for each in stuck}


def _cluster_without(lost: Node, seen: Observation) -> list[Node]:
    """A server that dies leaves its Node behind, which still counts in a topology spread."""
    return [*_others(seen.survey.nodes.values(), lost), replace(lost, ready=False, taints=(*lost.taints, _UNREACHABLE))]


def _others(nodes: Iterable[Node], lost: Node) -> list[Node]:
    return [node for node in nodes if node is not lost]


def _described(stuck: Displaced) -> dict[str, Any]:
    return {"pod": str(stuck.pod), "reason": stuck.reason}
