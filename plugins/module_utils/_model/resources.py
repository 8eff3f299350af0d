"""What a pod requests of a Node, and what a Node offers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from functools import cache

from .node import Json

Amounts = dict[str, Decimal]


@cache
def _quantity(text: str) -> Decimal:
    from kubernetes.utils.quantity import parse_quantity

    return Decimal(parse_quantity(text))


def amounts(quantities: Mapping[str, object] | None) -> Amounts:
    return {name: _quantity(str(value)) for name, value in (quantities or {}).items() if value is not None}


def pod_requests(spec: Json) -> Amounts:
    """The scheduler's sum: the most that the pod needs at any moment, and one of the Node's pod slots."""
    running: Amounts = defaultdict(Decimal)
    peak: Amounts = defaultdict(Decimal)
    for container in spec.get("initContainers") or ():
        for name, amount in _requests(container).items():
            peak[name] = max(peak[name], running[name] + amount)
            if container.get("restartPolicy") == "Always":  # A sidecar keeps running.
                running[name] += amount
    for container in spec.get("containers") or ():
        for name, amount in _requests(container).items():
            running[name] += amount
            peak[name] = max(peak[name], running[name])
    peak |= amounts((spec.get("resources") or {}).get("requests"))
    for name, amount in amounts(spec.get("overhead")).items():
        peak[name] += amount
    return {name: amount for name, amount in peak.items() if amount} | {"pods": Decimal(1)}


def _requests(container: Json) -> Amounts:
    resources = container.get("resources") or {}
    return amounts(resources.get("limits")) | amounts(resources.get("requests"))  # A request defaults to its limit.
