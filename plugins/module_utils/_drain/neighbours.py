"""Where the other pods let a pod's replacement land: pod affinity, anti-affinity and topology spread."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from itertools import combinations

from .._model.node import CORDON_TAINT, Node
from .._model.pod import Pod
from .._model.selector import PodSelector, Spread
from .._model.workloads import Workloads

# Says why a Node cannot take the pod, if that is so.
_Rule = Callable[[Node], str | None]
UNJUDGED = "hangs on where other evicted pods land, which cannot be judged"


class Neighbours:
    """`booked` grows as the `leaving` pods find Nodes. The scheduler may choose others, so little is built on it."""

    def __init__(
        self, workloads: Workloads, nodes: Collection[Node], leaving: Collection[Pod], booked: Mapping[Pod, str]
    ) -> None:
        self._workloads, self._leaving, self._booked = workloads, leaving, booked
        self._nodes: dict[str | None, Node] = {node.name: node for node in nodes}
        self._eligible: dict[object, dict[str | None, Node]] = {}

    def rules(self, pod: Pod) -> list[_Rule]:
        affinity = [self._affinity(pod)] if pod.affinities else []
        return [self._anti_affinity(pod), *affinity, *(self._spread(pod, each) for each in pod.spreads)]

    def _anti_affinity(self, pod: Pod) -> _Rule:
        """It works both ways. A pod that is to leave counts at both ends: it may not have gone when another arrives."""
        own = [(term, other) for term in pod.aversions for other in self._workloads.selected_by(term.pods)]
        barred = {
            domain
            for term, other in (*own, *self._workloads.averse_to(pod))
            for node in (other.node, self._booked.get(other))
            if other != pod and (domain := self._domain(node, term.topology_key))
        }
        return lambda node: None if barred.isdisjoint(node.labels.items()) else "pod anti-affinity keeps it away"

    def _affinity(self, pod: Pod) -> _Rule:
        """The scheduler looks for pods that match all the terms at once."""

        def is_sought(other: Pod) -> bool:
            return all(_selects(term.pods, other) for term in pod.affinities)

        keys = {term.topology_key for term in pod.affinities}
        sought = [each for each in self._workloads.selected_by(pod.affinities[0].pods) if is_sought(each)]
        staying = [each for each in sought if each not in self._leaving and not each.terminating]
        # The first of a group that keeps together may start anywhere, but only a StatefulSet waits for the old pod to
        # go. Until then, any other's replacement is tied to that.
        is_alone = sought == [pod]
        anywhere = is_alone and pod.controller == "StatefulSet"
        domains = {self._domain(each.node, key) for each in (sought if is_alone else staying) for key in keys}
        follows = any(each in self._leaving and each != pod for each in sought)

        def rule(node: Node) -> str | None:
            if all(key in node.labels and (anywhere or (key, node.labels[key]) in domains) for key in keys):
                return None
            return f"its pod affinity {UNJUDGED if follows else 'is not met'}"

        return rule

    def _spread(self, pod: Pod, spread: Spread) -> _Rule:
        key = spread.topology_key
        eligible = self._counted_in(pod, spread)
        counts = Counter(dict.fromkeys((node.labels[key] for node in eligible.values()), 0))
        own, strays = _selects(spread.pods, pod), 0
        # Replicas fill nested domains to the same level in any order. Any other pod may land at the worst place.
        keys = {each.topology_key for each in pod.spreads} | {each.topology_key for each in pod.aversions}
        in_any_order = own and _nest(keys, eligible.values())
        for other in self._workloads.selected_by(spread.pods):
            moves = other in self._leaving
            if moves and other != pod and not (in_any_order and self._needs(other) == self._needs(pod)):
                strays += 1
            elif not other.terminating and (node := eligible.get(self._booked.get(other) if moves else other.node)):
                counts[node.labels[key]] += 1
        most = spread.max_skew + (min(counts.values()) if len(counts) >= spread.min_domains else 0)

        def rule(node: Node) -> str | None:
            if key not in node.labels:
                return f"its topology spread needs the label {key}"
            count = counts[node.labels[key]] + own
            if count > most:
                return f"its topology spread over {key} would exceed maxSkew {spread.max_skew}"
            return f"its topology spread over {key} {UNJUDGED}" if count + strays > most else None

        return rule

    def _counted_in(self, pod: Pod, spread: Spread) -> dict[str | None, Node]:
        """Most of a pool's pods ask the same question, whichever pods they spread."""
        keys = frozenset(each.topology_key for each in pod.spreads)
        question = (pod.constraints, keys, spread.honours_taints, spread.honours_affinity)
        if question not in self._eligible:
            nodes = self._nodes.items()
            self._eligible[question] = {name: node for name, node in nodes if _is_eligible(node, pod, spread)}
        return self._eligible[question]

    def _needs(self, pod: Pod) -> object:
        volumes = [(each.driver, each.affinity) for each in self._workloads.lasting_volumes(pod)]
        return (pod.constraints, pod.spreads, pod.affinities, pod.aversions, pod.requests, pod.host_ports, volumes)

    def _domain(self, node_name: str | None, key: str) -> tuple[str, str] | None:
        node = self._nodes.get(node_name)
        return (key, node.labels[key]) if node and key in node.labels else None


def _selects(selector: PodSelector, pod: Pod) -> bool:
    return selector.matches(pod.namespace, pod.labels)


def _is_eligible(node: Node, pod: Pod, spread: Spread) -> bool:
    """Whether the Node and its pods count. By default a cordoned or tainted one does, and holds the minimum down."""
    if spread.honours_taints:
        taints = (*node.taints, *[CORDON_TAINT] * node.cordoned)
        if any(taint.blocks and not pod.constraints.tolerates(taint) for taint in taints):
            return False
    has_keys = all(each.topology_key in node.labels for each in pod.spreads)
    return has_keys and (not spread.honours_affinity or pod.constraints.selects(node))


def _nest(keys: Collection[str], nodes: Collection[Node]) -> bool:
    """Whether, of any two keys, one's domains lie within the other's, as hosts do within zones."""

    def domains(*names: str) -> int:
        return len({tuple(map(node.labels.get, names)) for node in nodes})

    return all(domains(one, other) == max(domains(one), domains(other)) for one, other in combinations(keys, 2))
