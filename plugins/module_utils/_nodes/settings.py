"""Everything that holds for the whole fleet in one run."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from .._common import values
from .._common.errors import InvalidValueError
from .._common.syntax import own_mark
from .._common.variables import Variables
from .._model.marks import HARDWARE, HEALTH, POOL, RULES, SECURITY, SOURCES, Mark
from .._model.node import Node
from .._pools.settings import Pool, Rule, read_pools, read_rules

POLICY_VARIABLES = (
    "metalpool_pools",
    "metalpool_rules",
    "metalpool_pool_label",
    "nodes_health_label",
    "nodes_security_label",
    "nodes_owner",
    "nodes_stale_after",
    "nodes_recover_after",
    "nodes_max_disruption",
    "nodes_approve",
    "nodes_drain",
    "nodes_drain_timeout",
    "nodes_workers",
    "nodes_on_unreadable",
    "nodes_fail_on_degraded",
)


@dataclass(frozen=True)
class Budget:
    amount: float = 25
    is_share: bool = True

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' if self.is_share else ''}"

    def of(self, managed: int) -> int:
        if self.is_share and self.amount:
            return max(1, math.floor(managed * self.amount / 100))
        return int(self.amount)


@dataclass(frozen=True)
class Policy:
    sources: frozenset[str] = frozenset(SOURCES)
    pools: tuple[Pool, ...] = ()
    rules: tuple[Rule, ...] = ()
    pool_label: str = "nodepool"
    status_labels: Mapping[str, str] = field(default_factory=lambda: {HEALTH: HEALTH, SECURITY: SECURITY})
    owner: str = "default"
    stale_after: int = 24 * 3600
    recover_after: int = 1800
    budget: Budget = Budget()
    approved: frozenset[str] = frozenset()
    drain: bool = False
    drain_timeout: int = 600
    workers: int = 8
    fail_on_unreadable: bool = True
    fail_on_degraded: bool = False

    def pool_named(self, name: str | None) -> Pool | None:
        return next((pool for pool in self.pools if pool.name == name), None)

    def pool_of(self, node: Node) -> str | None:
        external = (pool.name for pool in self.pools if pool.external and pool.contains(node))
        return next(external, node.labels.get(self.pool_label) or None)

    @cached_property
    def needed_facts(self) -> frozenset[str]:
        """The sections of a server's facts that the selected sources look at."""
        sections = frozenset({HEALTH, SECURITY, HARDWARE})
        matches = [pool.match for pool in self.pools if pool.match and POOL in self.sources]
        matches += [rule.match for rule in self.rules if RULES in self.sources]
        if any(condition.reads("hardware") for match in matches for condition in match.conditions):
            return sections
        return sections & self.sources

    @cached_property
    def written_marks(self) -> frozenset[Mark]:
        """The marks that a status, pool or rule may put on any Node."""
        pools = [pool for pool in self.pools if not pool.external]
        keys = [*self.status_labels.values(), *([self.pool_label] if pools else [])]
        declared = [pool.marks for pool in pools] + [rule.marks for rule in self.rules]
        return frozenset(map(Mark, keys)).union(*declared)


def read_policy(variables: Variables, sources: frozenset[str]) -> Policy:
    default = Policy()
    pool_label = variables.read("metalpool_pool_label", _label_key, default.pool_label)
    status_labels = {name: variables.read(f"nodes_{name}_label", _label_key, name) for name in default.status_labels}
    if len({pool_label, *status_labels.values()}) <= len(status_labels):
        variables.reject("nodes_health_label", "the health, security and pool labels need three different keys")
    return Policy(
        sources=sources,
        pools=read_pools(variables, pool_label),
        rules=read_rules(variables, pool_label),
        pool_label=pool_label,
        status_labels=status_labels,
        owner=variables.read("nodes_owner", values.text, default.owner),
        stale_after=variables.read("nodes_stale_after", values.seconds, default.stale_after),
        recover_after=variables.read("nodes_recover_after", values.seconds, default.recover_after),
        budget=variables.read("nodes_max_disruption", _budget, default.budget),
        approved=frozenset(variables.read("nodes_approve", _approved, [])),
        drain=variables.read("nodes_drain", values.boolean, default.drain),
        drain_timeout=variables.read("nodes_drain_timeout", values.seconds, default.drain_timeout),
        workers=variables.read("nodes_workers", partial(values.count, least=1), default.workers),
        fail_on_unreadable=variables.read("nodes_on_unreadable", values.one_of("fail", "warn"), "fail") == "fail",
        fail_on_degraded=variables.read("nodes_fail_on_degraded", values.boolean, default.fail_on_degraded),
    )


def sources_for_tags(run: Collection[str], skip: Collection[str], own: Collection[str]) -> frozenset[str]:
    """The sources that --tags and --skip-tags select. One of the task's `own` tags, such as its role's, selects all."""
    everything = not {"all", "tagged", *own}.isdisjoint(set(run) - {"always"})
    return frozenset(source for source in SOURCES if (everything or source in run) and source not in skip)


def _label_key(value: object) -> str:
    return own_mark(value).key


def _approved(value: object) -> list[str]:
    if isinstance(value, bool):
        raise InvalidValueError("expected a list of Node names, or all")
    return [name.lower() for name in values.names(value)]


def _budget(value: object) -> Budget:
    text = str(value).strip()
    if re.fullmatch(r"[0-9]+", text):
        return Budget(int(text), is_share=False)
    share = re.fullmatch(r"([0-9]+(\.[0-9]+)?) ?%", text)
    if not share or float(share[1]) > 100:
        raise InvalidValueError(f"expected a number of Nodes, or a share up to 100% such as 25%, not {value!r}")
    return Budget(float(share[1]), is_share=True)
