"""Selectors of Nodes and of pods, matched as kube-scheduler matches them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from .node import Json, Node

OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")


def _integer(text: str) -> int | None:
    """The number that Kubernetes reads in a label: decimal digits that fit 64 bits."""
    return int(text) if re.fullmatch(r"[0-9]{1,63}", text) and int(text) < 2**63 else None


@dataclass(frozen=True)
class Requirement:
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        """As `kubectl --selector` spells it."""
        listed = ", ".join(self.values)
        single = len(self.values) == 1
        return {
            "In": f"{self.key}={listed}" if single else f"{self.key} in ({listed})",
            "NotIn": f"{self.key}!={listed}" if single else f"{self.key} notin ({listed})",
            "Exists": self.key,
            "DoesNotExist": f"!{self.key}",
            "Gt": f"{self.key}>{listed}",
            "Lt": f"{self.key}<{listed}",
        }[self.operator]

    def matches(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        actual = _integer(value or "")
        bound = _integer(self.values[0]) if len(self.values) == 1 else None
        if actual is None or bound is None:
            return False
        return actual > bound if self.operator == "Gt" else actual < bound

    @classmethod
    def from_api(cls, requirement: Json) -> Requirement:
        return cls(requirement["key"], requirement["operator"], tuple(requirement.get("values") or ()))


def equalities(labels: Mapping[str, str] | None) -> tuple[Requirement, ...]:
    return tuple(Requirement(key, "In", (value or "",)) for key, value in sorted((labels or {}).items()))


@dataclass(frozen=True)
class Term:
    """Matches a Node that meets all of its requirements. One without any matches no Node."""

    labels: tuple[Requirement, ...] = ()
    fields: tuple[Requirement, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not self.labels and not self.fields

    def unmet(self, node: Node) -> Term:
        """The part of this term that the Node does not meet."""
        return Term(
            tuple(each for each in self.labels if not each.matches(node.labels)),
            tuple(each for each in self.fields if not each.matches({"metadata.name": node.name})),
        )

    def matches(self, node: Node) -> bool:
        return not self.is_empty and self.unmet(node).is_empty

    def __str__(self) -> str:
        return " and ".join(map(str, (*self.labels, *self.fields))) or "an empty term"

    @classmethod
    def from_api(cls, term: Json) -> Term:
        return cls(
            tuple(map(Requirement.from_api, term.get("matchExpressions") or ())),
            tuple(map(Requirement.from_api, term.get("matchFields") or ())),
        )


@dataclass(frozen=True)
class Affinity:
    """Matches a Node that matches any of its terms."""

    terms: tuple[Term, ...]

    def matches(self, node: Node) -> bool:
        return any(term.matches(node) for term in self.terms)

    def __str__(self) -> str:
        return ", or ".join(map(str, self.terms)) or "no terms"

    @classmethod
    def from_api(cls, selector: Json | None) -> Affinity | None:
        if selector is None:
            return None
        return cls(tuple(Term.from_api(term or {}) for term in selector.get("nodeSelectorTerms") or ()))


@dataclass(frozen=True)
class PodSelector:
    """`namespaces` is None where it may reach into any."""

    requirements: tuple[Requirement, ...]
    namespaces: tuple[str, ...] | None

    def matches(self, namespace: str, labels: Mapping[str, str]) -> bool:
        in_reach = self.namespaces is None or namespace in self.namespaces
        return in_reach and all(each.matches(labels) for each in self.requirements)

    @cached_property
    def needed_labels(self) -> tuple[tuple[str, str], ...]:
        """The labels that every match has, by which to look matches up."""
        single = (each for each in self.requirements if each.operator == "In" and len(each.values) == 1)
        return tuple((each.key, each.values[0]) for each in single)

    @classmethod
    def from_api(cls, selector: Json | None, namespaces: tuple[str, ...] | None) -> PodSelector:
        """An empty selector matches every pod, and a missing one none."""
        if selector is None:
            return cls((), ())
        expressions = map(Requirement.from_api, selector.get("matchExpressions") or ())
        return cls((*equalities(selector.get("matchLabels")), *expressions), namespaces)


@dataclass(frozen=True)
class PodTerm:
    """A term of required pod affinity or anti-affinity. A namespaceSelector is taken to select every namespace."""

    topology_key: str
    pods: PodSelector

    @classmethod
    def from_api(cls, term: Json, namespace: str) -> PodTerm:
        namespaces = None if "namespaceSelector" in term else tuple(term.get("namespaces") or [namespace])
        return cls(term["topologyKey"], PodSelector.from_api(term.get("labelSelector"), namespaces))


@dataclass(frozen=True)
class Spread:
    """A topology spread constraint."""

    topology_key: str
    pods: PodSelector
    max_skew: int
    min_domains: int
    honours_affinity: bool
    honours_taints: bool

    @classmethod
    def from_api(cls, spread: Json, namespace: str, labels: Mapping[str, str]) -> Spread:
        pods = PodSelector.from_api(spread.get("labelSelector"), (namespace,))
        alike = equalities({key: labels[key] for key in spread.get("matchLabelKeys") or () if key in labels})
        return cls(
            spread["topologyKey"],
            PodSelector((*pods.requirements, *alike), pods.namespaces),
            spread["maxSkew"],
            spread.get("minDomains") or 1,
            spread.get("nodeAffinityPolicy") != "Ignore",
            spread.get("nodeTaintsPolicy") == "Honor",
        )
