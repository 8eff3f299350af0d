"""Everything that holds for the whole fleet in one run."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from .._common import values
from .._common.errors import InvalidValueError
from .._common.syntax import label_key
from .._common.variables import Variable, Variables, declared, variable
from .._model.marks import CUSTOM, HARDWARE, HEALTH, POOL, RULES, SECURITY, SOURCES, Mark
from .._model.node import Node
from .._pools.match import Match
from .._pools.settings import Pool, Pools, read_pools


@dataclass(frozen=True)
class Budget:
    amount: float
    is_share: bool

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' if self.is_share else ''}"

    def of(self, managed: int) -> int:
        if self.is_share and self.amount:
            return max(1, math.floor(managed * self.amount / 100))
        return int(self.amount)


@values.kind("list", elements="str")
def _approved(value: object) -> frozenset[str]:
    if isinstance(value, bool):
        raise InvalidValueError("expected a list of Node names, or all")
    return frozenset(name.lower() for name in values.names(value))


def _budget(value: object) -> Budget:
    text = str(value).strip()
    if re.fullmatch(r"[0-9]+", text):
        return Budget(int(text), is_share=False)
    share = re.fullmatch(r"([0-9]+(\.[0-9]+)?) ?%", text)
    if not share or float(share[1]) > 100:
        raise InvalidValueError(f"expected a number of Nodes, or a share up to 100% such as 25%, not {value!r}")
    return Budget(float(share[1]), is_share=True)


APPLY_DIGEST = Variable(
    "nodes_apply_digest",
    values.text,
    None,
    "The digest of an approved check run. If the plan has changed since, nothing is written.",
    on_slip="stop",
)


@dataclass(frozen=True)
class LabelKeys:
    health_label: str = variable("nodes_health_label", label_key, HEALTH, "The key of the health label.")
    security_label: str = variable("nodes_security_label", label_key, SECURITY, "The key of the security label.")


@dataclass(frozen=True)
class Policy(LabelKeys, Pools):
    sources: frozenset[str] = frozenset(SOURCES)
    unset: frozenset[str] = frozenset()  # Of the pools and the rules. Missing is not empty.
    manager: str | None = None  # Of a play that keeps labels and taints of its own.
    may_write_conditions: bool = True  # These two are the account's rights, once they have been asked for.
    may_write_events: bool = True
    owner: str = variable(
        "nodes_owner",
        values.text,
        "default",
        "Who manages these Nodes. Another owner's are skipped, with a warning.",
        on_slip="stop",
    )
    stale_after: int = variable(
        "nodes_stale_after", values.seconds, "24h", "How long a status may be unknown before its label says so."
    )
    recover_after: int = variable(
        "nodes_recover_after",
        values.seconds,
        "30m",
        "How long readings must be clean before a rule's fence is released. V(0) releases it at once.",
        on_slip="stop",
    )
    budget: Budget = variable(
        "nodes_max_disruption",
        _budget,
        "25%",
        "How many managed Nodes may be disrupted within 24 hours: a count or a share.",
        on_slip="stop",
    )
    approved: frozenset[str] = variable(
        "nodes_approve", _approved, [], "The Nodes whose held changes to let through, or V(all)."
    )
    drain: bool = variable(
        "nodes_drain",
        values.boolean,
        False,
        "Lets a change that is held only for its running pods go ahead, by evicting them.",
    )
    drain_delete_emptydir: bool = variable(
        "nodes_drain_delete_emptydir",
        values.boolean,
        True,
        "V(false) holds a change whose drain would lose emptyDir data.",
        on_slip="stop",
    )
    drain_timeout: int = variable("nodes_drain_timeout", values.seconds, "10m", "How long one Node's drain may take.")
    conditions: bool = variable(
        "nodes_conditions",
        values.boolean,
        True,
        "Keeps the Node condition C(HardwareDegraded), and writes Events. V(false) removes that condition.",
    )
    workers: int = variable("nodes_workers", values.positive, 8, "How many Nodes are written at once.")
    on_unreadable: str = variable(
        "nodes_on_unreadable",
        values.one_of("fail", "warn"),
        "fail",
        "What an unreadable BMC leads to, once all else is applied.",
    )
    fail_on_degraded: bool = variable(
        "nodes_fail_on_degraded",
        values.boolean,
        False,
        "Fails the run, after applying, if a status has newly become V(Degraded).",
    )

    @cached_property
    def status_labels(self) -> Mapping[str, str]:
        return {HEALTH: self.health_label, SECURITY: self.security_label}

    @property
    def custom_source(self) -> str:
        return f"{CUSTOM}:{self.manager}" if self.manager else CUSTOM

    def pool_named(self, name: str | None) -> Pool | None:
        return next((pool for pool in self.pools if pool.name == name), None)

    def pool_of(self, node: Node) -> str | None:
        external = (pool.name for pool in self.pools if pool.external and pool.contains(node))
        return next(external, node.labels.get(self.pool_label) or None)

    @cached_property
    def selected_matches(self) -> list[Match]:
        matches = [pool.match for pool in self.pools if pool.match and POOL in self.sources]
        return matches + [rule.match for rule in self.rules if RULES in self.sources]

    @cached_property
    def needed_facts(self) -> frozenset[str]:
        """The sections of a server's facts that the selected sources look at."""
        sections = frozenset({HEALTH, SECURITY, HARDWARE})
        if any(condition.reads("hardware") for match in self.selected_matches for condition in match.conditions):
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
    policy = variables.load(
        Policy, sources=sources, unset=variables.unset(*declared(Pools)), **vars(read_pools(variables))
    )
    if len({policy.pool_label, *policy.status_labels.values()}) <= len(policy.status_labels):
        variables.reject("nodes_health_label", "the health, security and pool labels need three different keys")
    return policy


def sources_for_tags(run: Collection[str], skip: Collection[str], own: Collection[str]) -> frozenset[str]:
    """The sources that --tags and --skip-tags select. One of the task's `own` tags, such as its role's, selects all."""
    everything = not {"all", "tagged", *own}.isdisjoint(set(run) - {"always"})
    return frozenset(source for source in SOURCES if (everything or source in run) and source not in skip)
