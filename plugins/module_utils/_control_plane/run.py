"""Brings the control plane's taints in line with the settings, then moves pods off it."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .._common.errors import MetalpoolError, RerunError
from .._common.failures import NEW_PLAN
from .._drain.budgets import foresee
from .._drain.eviction import EvictionError, evict, eviction_obstacle, list_budgets
from .._kube.client import Client
from .._kube.cluster import check_cluster_id, server_version
from .._kube.lease import Lease, held_lease
from .._kube.nodes import list_nodes, write_node
from .._kube.workloads import load_workloads
from .._model.node import Json
from .._model.planned import as_planned
from .._model.pod import Pod
from .plan import TaintPlan, Version, plan_evictions, plan_taints
from .result import ControlPlaneResult
from .settings import ControlPlaneSettings

_CONFLICTS = 10


def run_control_plane(
    client: Client,
    settings: ControlPlaneSettings,
    check_mode: bool,
    progress: Callable[[str], None],
    planned: Mapping[str, Json] | None = None,
    approved: str | None = None,
) -> ControlPlaneResult:
    """A check run sees the Nodes as `planned` by an earlier part. Given a check's essence, it writes only that."""
    check_cluster_id(client, settings.access.cluster_id)
    version = server_version(client)
    forecast = _forecast(client, settings, version, planned if check_mode and planned else {})
    if check_mode and forecast.evicted:
        foreseen = foresee(forecast.evicted, list_budgets(client))
        forecast.evicted = [pod for pod in forecast.evicted if pod not in foreseen.blocked]
        forecast.error = "\n".join(foreseen.failures) or None
        forecast.warnings += foreseen.warnings
    if check_mode or not (forecast.changes or forecast.evicted):
        return forecast

    outcome = ControlPlaneResult()
    with held_lease(client, settings.access.lease_namespace, settings.access.lease_wait, progress) as lease:
        if approved and _forecast(client, settings, version, {}).essence != approved:
            raise RerunError(
                "Nothing was written: the plan for the control plane has changed since it was approved.",
                NEW_PLAN,
            )
        try:
            plan = _write_taints(client, settings, version, lease, outcome)
            pods = _pods_to_evict(client, settings, plan, outcome)
            evict(
                client,
                pods,
                timeout=settings.evict_timeout,
                check=lease.check,
                progress=progress,
                on_evicted=outcome.evicted.append,
            )
        except EvictionError as error:
            outcome.error = f"{error}\nRelax what blocks them or raise control_plane_evict_timeout, then run again."
        except MetalpoolError as error:
            outcome.error = str(error)
    return outcome


def _forecast(
    client: Client, settings: ControlPlaneSettings, version: Version, planned: Mapping[str, Json]
) -> ControlPlaneResult:
    try:
        plan = plan_taints(settings, [as_planned(node, planned) for node in list_nodes(client).values()], version)
    except MetalpoolError as error:
        return ControlPlaneResult(error=str(error))
    outcome = ControlPlaneResult(plan.summary, list(plan.changes), warnings=plan.warnings)
    outcome.evicted += _pods_to_evict(client, settings, plan, outcome)
    return outcome


def _write_taints(
    client: Client, settings: ControlPlaneSettings, version: Version, lease: Lease, outcome: ControlPlaneResult
) -> TaintPlan:
    """Plans afresh after each conflict, since whatever changed may bear on the decision."""
    conflicts = 0
    while True:
        plan = plan_taints(settings, list_nodes(client).values(), version)
        for change in plan.changes:
            if write_node(client, change.before, change.after, lease.check) is None:
                break
            outcome.changes.append(change)
        else:
            outcome.summary, outcome.warnings = plan.summary, plan.warnings
            return plan
        conflicts += 1
        if conflicts == _CONFLICTS:
            raise MetalpoolError(
                f"{change.before.name} kept changing between our reading and our writing. Find out what else writes "
                f"to it with `kubectl get node {change.before.name} -o yaml --show-managed-fields`, and run again."
            )


def _pods_to_evict(
    client: Client, settings: ControlPlaneSettings, plan: TaintPlan, outcome: ControlPlaneResult
) -> tuple[Pod, ...]:
    if not settings.evict or settings.workloads == "allow":
        return ()
    pods, warnings = plan_evictions(plan, load_workloads(client, with_daemon_sets=False), client.now())
    outcome.warnings += warnings
    if pods and (obstacle := eviction_obstacle(client)):
        outcome.error = f"No pod was evicted: {obstacle} Move the pods yourself, or turn control_plane_evict off."
        return ()
    return pods
