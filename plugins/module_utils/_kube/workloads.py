"""Reads the pods, and as much about storage as they use."""

from __future__ import annotations

from dataclasses import replace

from .._model.pod import Pod
from .._model.storage import DaemonSet, Volume
from .._model.workloads import Workloads
from .client import ApiError, Client

PODS = "/api/v1/pods"
_UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


def load_workloads(client: Client, with_daemon_sets: bool = True) -> Workloads:
    """DaemonSets are listed in any case where a pod needs a CSI driver."""
    pods = list_pods(client)
    uses_claims = any(pod.claims or pod.ephemeral_claims for pod in pods)
    workloads = Workloads(pods, _volumes_by_claim(client) if uses_claims else {})
    csi_nodes = _csi_nodes(client) if workloads.known_drivers else {}
    return replace(
        workloads,
        daemon_sets=list_daemon_sets(client) if with_daemon_sets or workloads.known_drivers else (),
        registered_drivers={node: frozenset(drivers) for node, drivers in csi_nodes.items()},
        volume_limits={
            node: {driver: limit for driver, limit in drivers.items() if limit is not None}
            for node, drivers in csi_nodes.items()
        },
    )


def list_daemon_sets(client: Client) -> tuple[DaemonSet, ...]:
    return tuple(map(DaemonSet.from_api, client.items("/apis/apps/v1/daemonsets")))


def list_pods(client: Client, node: str | None = None) -> tuple[Pod, ...]:
    selector = f"spec.nodeName{f'={node}' if node else '!='},{_UNFINISHED}"
    return tuple(map(Pod.from_api, client.items(PODS, fieldSelector=selector)))


def registered_drivers(client: Client) -> dict[str, frozenset[str]]:
    return {node: frozenset(drivers) for node, drivers in _csi_nodes(client).items()}


def drivers_on(client: Client, node: str) -> frozenset[str]:
    return frozenset(_csi_nodes(client, fieldSelector=f"metadata.name={node}").get(node, ()))


def _csi_nodes(client: Client, **query: str) -> dict[str, dict[str, int | None]]:
    """The CSI drivers on each Node, with their limits on volumes. Before Kubernetes 1.17, none is known."""
    try:
        listed = list(client.items("/apis/storage.k8s.io/v1/csinodes", **query))
    except ApiError as error:
        if not error.is_unknown_path:
            raise
        return {}
    return {
        each["metadata"]["name"]: {
            driver["name"]: (driver.get("allocatable") or {}).get("count")
            for driver in each["spec"].get("drivers") or ()
        }
        for each in listed
    }


def _volumes_by_claim(client: Client) -> dict[tuple[str, str], Volume]:
    # A released volume still names its old claim, so only the claim can say which volume is its own.
    volumes = {volume.name: volume for volume in map(Volume.from_api, client.items("/api/v1/persistentvolumes"))}
    return {
        (claim["metadata"]["namespace"], claim["metadata"]["name"]): volumes[claim["spec"]["volumeName"]]
        for claim in client.items("/api/v1/persistentvolumeclaims")
        if claim["spec"].get("volumeName") in volumes
    }
