"""The metrics, as plain data drawn from what the watcher knows. docs/alerts.md lists them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from .._common.documents import dig
from .._model.maintenance import is_out
from .._model.marks import DEGRADED, HEALTH, OK, STATUSES, UNKNOWN
from .._model.node import Json, Node
from .._nodes.guards.budget import room_for_faults
from .._nodes.guards.pool_size import usable_by_pool
from .._nodes.planning.plan import Plan
from .status import BmcStatus, WatchStatus
from .webhook import Webhook


class Family(NamedTuple):
    """Each row has the values of the `labels`, and a number. A name that ends in `_total` is a counter's."""

    name: str
    description: str
    labels: tuple[str, ...]
    rows: Iterable[tuple[tuple[str, ...], float]]


def families(status: WatchStatus, is_alive: bool, webhook: Webhook | None, now: float) -> Iterator[Family]:
    yield from _of_watcher(status, is_alive)
    yield from _of_bmcs(status)
    yield from _of_hardware(status)
    if plan := status.plan:
        yield from _of_guards(status, plan, now)
    if webhook:
        yield _single("webhook_delivered_total", "Changes that the webhook has taken.", webhook.delivered)
        yield _single("webhook_lost_total", "Changes that the webhook will never get.", webhook.lost)
        yield _single("webhook_failures_total", "POSTs that failed, retries included.", webhook.failures)
        yield _single("webhook_waiting", "Changes that wait for the webhook.", webhook.waiting)


def _single(name: str, description: str, value: float) -> Family:
    return Family(name, description, (), [((), value)])


def _of_watcher(status: WatchStatus, is_alive: bool) -> Iterator[Family]:
    yield _single("watch_alive", "1 while rounds keep finishing, as /healthz says.", is_alive)
    yield _single("watch_rounds_total", "Rounds that have finished.", status.rounds)
    yield _single("watch_last_round_timestamp_seconds", "When the last round ended, or 0.", status.round_ended_at or 0)
    yield _single(
        "watch_last_success_timestamp_seconds",
        "When a round last left nothing undone but what the guards hold, or 0.",
        status.in_line_at or 0,
    )


def _was_asked(bmc: BmcStatus) -> bool:
    return bool(bmc.host.facts or bmc.host.error)


def _facts(bmc: BmcStatus, status: WatchStatus) -> Json | None:
    """The planner refuses the facts of a BMC that has proved to be another machine's."""
    return None if status.plan and bmc.host.name in status.plan.survey.unreadable else bmc.host.facts


def _of_bmcs(status: WatchStatus) -> Iterator[Family]:
    bmcs = [((bmc.host.name, bmc.node.name if bmc.node else ""), bmc) for bmc in status.bmcs.values()]
    yield Family(
        "bmc_up",
        "1 if the BMC could be read when it was last asked.",
        ("host", "node"),
        ((names, _facts(bmc, status) is not None) for names, bmc in bmcs if _was_asked(bmc)),
    )
    yield Family(
        "bmc_last_read_timestamp_seconds",
        "When the BMC last answered, or 0.",
        ("host", "node"),
        ((names, bmc.answered_at or 0) for names, bmc in bmcs),
    )


def _of_hardware(status: WatchStatus) -> Iterator[Family]:
    servers = {
        bmc.node.name: (bmc.node, _facts(bmc, status)) for bmc in status.bmcs.values() if bmc.node and _was_asked(bmc)
    }
    for source in STATUSES:
        label = status.plan.survey.policy.status_labels[source] if status.plan else source
        verdicts = {
            name: _verdict(dig(facts, source, "status"), node.labels.get(label))
            for name, (node, facts) in servers.items()
        }
        yield Family(
            f"node_{source}",
            f"1 for the {source} status that the BMC reports, also while a guard holds the label.",
            ("node", "status"),
            [((name, each), each == verdict) for name, verdict in verdicts.items() for each in (OK, DEGRADED, UNKNOWN)],
        )
    yield Family(
        "node_component_health",
        "1, with the present status of each component that the BMC reports on.",
        ("node", "component", "status"),
        (
            ((name, component, health), 1)
            for name, (_, facts) in servers.items()
            for component, health in (dig(facts, HEALTH, "components") or {}).items()
            if health
        ),
    )


def _verdict(reported: str | None, labelled: str | None) -> str:
    """Silence is never OK, and it ends no fault."""
    if reported is None or reported == UNKNOWN:
        return DEGRADED if labelled == DEGRADED else UNKNOWN
    return reported


def _of_guards(status: WatchStatus, plan: Plan, now: float) -> Iterator[Family]:
    survey = plan.survey
    watched: dict[str, Node] = {name: draft.node for name, draft in survey.drafts.items()}
    watched |= {bmc.node.name: bmc.node for bmc in status.bmcs.values() if bmc.node}
    # The records also have the holds of other sources, and of Nodes that this plan left out.
    holds = {(hold.node, hold.change, hold.guard) for hold in plan.holds} | {
        (name, change, guard)
        for name in watched.keys() & survey.records.keys()
        for change, hold in survey.records[name].held.items()
        for guard in hold.guards
    }
    yield Family(
        "node_held",
        "1 for each change that a guard holds.",
        ("node", "change", "guard"),
        [(hold, 1) for hold in sorted(holds)],
    )
    yield Family(
        "node_maintenance",
        "1 while the Node is out for maintenance.",
        ("node",),
        [((name,), is_out(node)) for name, node in watched.items()],
    )
    # At rest no plan is made, but disruptions grow old.
    left, limit = room_for_faults(replace(survey, now=max(survey.now, int(now))))
    yield _single("budget_left_nodes", "How many more Nodes a fault may disrupt before faults are held.", left)
    yield _single("budget_nodes", "How many Nodes nodes_max_disruption allows.", limit)
    usable = [((name,), size) for name, size in usable_by_pool(survey).items()]
    yield Family("pool_usable_nodes", "The pool's Ready, schedulable, unfenced Nodes.", ("pool",), usable)
    minimums = [((pool.name,), pool.min_nodes) for pool in survey.policy.pools]
    yield Family("pool_min_nodes", "The pool's min_nodes.", ("pool",), minimums)
