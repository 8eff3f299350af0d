"""Installs node-sitter, and reports the Nodes that still wait for it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from ..._charts.helm.storage import list_releases
from ..._charts.planner import ReleasePlan
from ..._charts.run import ChartRun
from ..._common.errors import MetalpoolError
from ..._common.text import some
from ..._kube.nodes import list_nodes
from ..._model.node import Node
from ..._placement.manifests import workloads_in
from ..._placement.obstacles import admits
from .chart import STARTUP_KEY
from .settings import NodeSitter
from .takeover import ByHand, set_by_hand


def run_node_sitter(sitter: NodeSitter, run: ChartRun) -> None:
    installed = list_releases(run.client, sitter.release.namespace, sitter.release.name)
    by_hand = set_by_hand(None if sitter.release.absent else next(iter(installed), None), sitter.stated)
    sitter = sitter.keeping(by_hand)
    run.outcome.warnings += sitter.warnings
    [plan] = run.plan([sitter.release], installed)
    plan.record = by_hand.left_out_of(plan.record)
    _report_kept(by_hand, run)
    run.refuse([*run.problems([plan]), *_stranded_hooks(plan, run.nodes.values())])
    try:
        run.carry_out([plan])
    except MetalpoolError:
        with suppress(MetalpoolError):  # A rollout that failed is when the waiting Nodes matter most.
            _report_waiting(sitter, plan, run)
        raise
    _report_waiting(sitter, plan, run)


def _report_kept(by_hand: ByHand, run: ChartRun) -> None:
    """No line quotes a value, since the proxy's may hold a password."""
    if kept := [
        *(each.variable for each in by_hand.settings),
        *(name for name in by_hand.others if name not in by_hand.ignored),
    ]:
        run.outcome.lines.append(f"Kept as set by hand: {some(kept)}")
    if key := by_hand.settings.get(STARTUP_KEY):
        run.outcome.warnings.append(
            f"The start-up taint {key} was set by hand, so the roles nodes and flink do not know it. "
            f"Give it in {STARTUP_KEY.variable}."
        )
    run.outcome.warnings += (
        f"The value {name} was set by hand, but has no effect in this chart. If you need it, set {setting.variable}."
        for name, setting in by_hand.ignored.items()
    )


def _stranded_hooks(plan: ReleasePlan, nodes: Collection[Node]) -> Iterator[str]:
    """Helm would wait for such a Job until its time is up, and leave the release half removed."""
    if plan.verb != "uninstall" or plan.installed is None:
        return
    for hook in workloads_in(plan.installed.hooks):
        if hook.kind == "Job" and not any(node.ready and admits(node, hook.constraints) for node in nodes):
            yield (
                f"{plan.release} cannot clean up, since no Node can run its Job {hook.name}. Start a Node of its pool, "
                f"or run: helm uninstall --no-hooks --namespace {plan.release.namespace} {plan.release.name}"
            )


def _report_waiting(sitter: NodeSitter, plan: ReleasePlan, run: ChartRun) -> None:
    key, outcome = sitter.startup_key, run.outcome
    nodes = list_nodes(run.client).values() if key else ()
    tainted = [node for node in nodes if any(taint.key == key for taint in node.taints)]
    outcome.extra["waiting"] = sorted(node.name for node in tainted)
    if key is None:
        return
    if sitter.release.absent:
        if plan.verb or tainted:
            outcome.warnings.append(f"Nothing lifts the taint {key} any more. Take it off the node group.")
        return

    members = [node.name for node in tainted if sitter.target.contains(node)]
    outcome.lines.append(f"Waiting for {key} to be lifted: {some(members) or 'no Node'}")
    is_settled = plan.verb is None or (run.settings.wait and not run.mode.check)
    if members and is_settled:
        outcome.warnings.append(
            f"The start-up taint {key} is still on {some(members)}. If it stays, read the log of node-sitter's pod "
            "there, and delete the pod: it lifts the taint only when it starts."
        )
    if outsiders := [node.name for node in tainted if not sitter.target.contains(node)]:
        outcome.warnings.append(
            f"The start-up taint {key} is on {some(outsiders)}, outside {sitter.target}, where nothing lifts it. "
            "Correct the pool's selector, or take the taint off that node group."
        )
