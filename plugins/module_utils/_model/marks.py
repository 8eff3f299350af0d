"""Labels and taints as one kind of thing: a mark, which has a value on a Node or is missing from it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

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

MAX_LENGTH = 63
_MAX_PREFIX_LENGTH = 253
_NAME = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?")
_DNS_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_PREFIX = re.compile(rf"{_DNS_PART}(\.{_DNS_PART})*")
NAME_RULE = f"use up to {MAX_LENGTH} letters, digits, '-', '_' or '.', with a letter or digit at each end"

_KUBERNETES_PREFIXES = {
    "label": ("kubernetes.io", "beta.kubernetes.io", "node.kubernetes.io", "kubelet.kubernetes.io"),
    "taint": ("node.kubernetes.io", "node.cloudprovider.kubernetes.io"),
}


class Mark(NamedTuple):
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

    @property
    def belongs_to_kubernetes(self) -> bool:
        return self.key.rpartition("/")[0] in _KUBERNETES_PREFIXES[self.kind]

    def spelled(self, value: str) -> str:
        """As kubectl spells it."""
        return str(Taint(self.key, value, self.effect)) if self.effect else f"{self.key}={value}"


Marks = Mapping[Mark, str]


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and len(text) <= MAX_LENGTH


def key_fault(key: str) -> str | None:
    prefix, slash, name = key.rpartition("/")
    if slash and not (_PREFIX.fullmatch(prefix) and len(prefix) <= _MAX_PREFIX_LENGTH):
        return "before the '/', use a lower-case DNS name"
    return None if is_name(name) else NAME_RULE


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
