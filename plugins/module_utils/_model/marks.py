"""Labels and taints as one kind of thing: a mark, which has a value on a Node or is missing from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from .node import NO_EXECUTE, NO_SCHEDULE, Node, Taint

HEALTH, SECURITY, HARDWARE, CUSTOM, POOL, RULES = SOURCES = (
    "health",
    "security",
    "hardware",
    "custom",
    "pool",
    "rules",
)
STATUSES = (HEALTH, SECURITY)
OK, DEGRADED, UNKNOWN = "OK", "Degraded", "Unknown"


@dataclass(frozen=True, order=True)
class Mark:
    """A label's key, or a taint's key and effect."""

    key: str
    effect: str = ""

    def __str__(self) -> str:
        return f"{self.key}:{self.effect}" if self.effect else self.key

    @property
    def kind(self) -> str:
        return "taint" if self.effect else "label"

    @property
    def blocks(self) -> bool:
        return self.effect in (NO_SCHEDULE, NO_EXECUTE)

    def spelled(self, value: str) -> str:
        """As kubectl spells it."""
        return str(Taint(self.key, value, self.effect)) if self.effect else f"{self.key}={value}"


Marks = Mapping[Mark, str]


def value_on(node: Node, mark: Mark) -> str | None:
    if not mark.effect:
        return node.labels.get(mark.key)
    return next((taint.value for taint in node.taints if Mark(taint.key, taint.effect) == mark), None)


def with_marks(node: Node, changes: Mapping[Mark, str | None]) -> Node:
    """Sets marks, and removes those given as None. Other taints keep their order and their timeAdded."""
    labels = dict(node.labels)
    taints = {Mark(taint.key, taint.effect): taint for taint in node.taints}
    for mark, value in changes.items():
        if value == value_on(node, mark):
            continue
        if value is None and mark.effect:
            del taints[mark]
        elif value is None:
            del labels[mark.key]
        elif mark.effect:
            taints[mark] = Taint(mark.key, value, mark.effect)
        else:
            labels[mark.key] = value
    return replace(node, labels=labels, taints=tuple(taints.values()))
