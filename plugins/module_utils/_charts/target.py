"""The pools on which pods belong, and what a pod's spec must say to stay there."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from .._model.marks import Marks
from .._model.node import CORDON, Node, Taint
from .._model.pod import Constraints
from .._model.selector import Requirement
from .._pools.settings import Pool
from .values import TERMS, nested


def taints_among(marks: Marks) -> tuple[Taint, ...]:
    return tuple(Taint(mark.key, value, mark.effect) for mark, value in marks.items() if mark.effect)


@dataclass(frozen=True)
class Target:
    """With `every_node`, a DaemonSet must cover the pools, not only stay within them."""

    pools: tuple[Pool, ...]
    also_tolerated: tuple[Taint, ...] = ()
    every_node: bool = False

    def __str__(self) -> str:
        return f"the pool{'s' if len(self.pools) > 1 else ''} {', '.join(pool.name for pool in self.pools)}"

    @property
    def taints(self) -> tuple[Taint, ...]:
        own = (taint for pool in self.pools for taint in taints_among(pool.marks))
        return tuple(sorted({*own, *self.also_tolerated}, key=str))

    def contains(self, node: Node) -> bool:
        return any(pool.contains(node) for pool in self.pools)

    def empty_pools(self, nodes: Collection[Node]) -> list[Pool]:
        """The external pools with no Node in service. A stopped VM leaves its Node behind, down or cordoned."""
        serving = [node for node in nodes if not (node.is_down or _is_cordoned(node))]
        return [pool for pool in self.pools if pool.external and not any(map(pool.contains, serving))]

    def without_stopped(self, nodes: Collection[Node]) -> list[Node]:
        """Less the Nodes that are down in an empty pool, which would run no pod even if it tolerated them."""
        empty = Target(tuple(self.empty_pools(nodes)))
        return [node for node in nodes if not (node.is_down and empty.contains(node))]

    def tolerations(self) -> dict[str, Any]:
        """That field of a pod's spec, if it is needed."""
        return {"tolerations": [_toleration(taint) for taint in self.taints]} if self.taints else {}

    def scheduling(self) -> dict[str, Any]:
        """Fields of a pod's spec: a nodeSelector for one pool, an affinity for several, and tolerations."""
        tolerations = self.tolerations()
        if len(self.pools) == 1:
            return {"nodeSelector": dict(self.pools[0].selector), **tolerations}
        selectors = sorted(sorted(pool.selector.items()) for pool in self.pools)
        if all(len(pairs) == 1 and pairs[0][0] == selectors[0][0][0] for pairs in selectors):
            terms = [[_one_of(selectors[0][0][0], [pairs[0][1] for pairs in selectors])]]
        else:
            terms = [[_one_of(key, [value]) for key, value in pairs] for pairs in selectors]
        return {**nested(TERMS, [{"matchExpressions": term} for term in terms]), **tolerations}

    def confines(self, constraints: Constraints) -> bool:
        """Whether no Node outside the pools could ever suit, which holds for Nodes that join later too."""
        return all(map(self.contains, self._suiting(constraints)))

    def reached_by(self, constraints: Constraints) -> Target:
        """The pools that the constraints name."""
        nodes = list(self._suiting(constraints))
        return Target(tuple(pool for pool in self.pools if any(map(pool.contains, nodes))))

    def _suiting(self, constraints: Constraints) -> Iterator[Node]:
        for term in [term.labels for term in constraints.affinity.terms] if constraints.affinity else [()]:
            yield from self._admitted_by((*constraints.selector, *term))

    def _admitted_by(self, requirements: tuple[Requirement, ...]) -> Iterator[Node]:
        """A Node for each way to meet the requirements, as far as the pools' labels go."""
        choices = {}
        for key in {key for pool in self.pools for key in pool.selector}:
            relevant = [each for each in requirements if each.key == key]
            if listed := {value for each in relevant if each.operator == "In" for value in each.values}:
                choices[key] = [value for value in listed if all(each.matches({key: value}) for each in relevant)]
        return (Node("", dict(zip(choices, values, strict=True))) for values in product(*choices.values()))


def _is_cordoned(node: Node) -> bool:
    return node.cordoned or any(taint.key == CORDON for taint in node.taints)


def _one_of(key: str, values: Iterable[str]) -> dict[str, Any]:
    return {"key": key, "operator": "In", "values": list(values)}


def _toleration(taint: Taint) -> dict[str, str]:
    match = {"operator": "Equal", "value": taint.value} if taint.value else {"operator": "Exists"}
    return {"key": taint.key, **match, "effect": taint.effect}
