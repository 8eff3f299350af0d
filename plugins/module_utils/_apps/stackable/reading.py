"""Reads what a product has in the cluster, and what uses the CSI drivers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from http import HTTPStatus

from ..._charts.readiness import owns
from ..._charts.run import ChartRun
from ..._kube.client import ApiError, Client
from ..._kube.workloads import load_workloads
from ..._model.node import Json
from ..._model.storage import Volume
from ..._placement.manifests import POD_SPECS
from .availability import Sighting, selector_of
from .catalogue import DRIVERS, operator_of
from .drivers import Usage
from .groups import roles_of

_WORKLOADS = {"StatefulSet": "statefulsets", "DaemonSet": "daemonsets", "Deployment": "deployments"}


@contextmanager
def if_permitted(run: ChartRun) -> Iterator[None]:
    """Check mode does with an account that may read less."""
    try:
        yield
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN or not run.mode.only_looks:
            raise
        run.outcome.warnings.append(f"The check is incomplete. {error}")


def read_usage(client: Client) -> Usage:
    workloads = load_workloads(client, with_daemon_sets=False)
    volumes = dict(workloads.volumes)
    # A claim that has no volume yet still tells its driver, after which the StorageClass is named.
    for claim in client.items("/api/v1/persistentvolumeclaims"):
        if (driver := claim["spec"].get("storageClassName")) in DRIVERS.values():
            volumes.setdefault((claim["metadata"]["namespace"], claim["metadata"]["name"]), Volume("", driver))
    bound = (each for each in client.items("/api/v1/persistentvolumes") if each["status"].get("phase") == "Bound")
    return Usage(replace(workloads, volumes=volumes), tuple(map(Volume.from_api, bound)))


def sight(run: ChartRun, manifest: Json, namespace: str) -> Sighting | None:
    product, resource = run.objects.find(manifest, namespace), run.objects.resource(manifest)
    if product is None or resource is None:
        return None
    client, metadata = run.client, product["metadata"]
    home = f"namespaces/{metadata['namespace']}"
    workloads = tuple(
        {"apiVersion": "apps/v1", "kind": kind, **each}
        for kind, plural in _WORKLOADS.items()
        for each in client.items(f"/apis/apps/v1/{home}/{plural}", labelSelector=selector_of(product))
        if any(owner["uid"] == metadata["uid"] for owner in each["metadata"].get("ownerReferences", ()))
    )
    warnings: tuple[Json, ...] = ()
    with suppress(ApiError):  # Events only explain, so the account need not be able to read them.
        warnings = tuple(client.items(f"/api/v1/{home}/events", fieldSelector="type=Warning"))
    reports = "status" in product or client.find(f"{resource.path(metadata['namespace'])}/{metadata['name']}/status")
    return Sighting(product, workloads, warnings, bool(reports))


def read_pods(client: Client, live: Json) -> list[Json]:
    """The unfinished pods of a product or of a plain workload."""
    if "namespace" not in live["metadata"]:
        return []
    path = f"/api/v1/namespaces/{live['metadata']['namespace']}/pods"
    unfinished = "status.phase!=Succeeded,status.phase!=Failed"
    if operator_of(live["apiVersion"]) and roles_of(live):
        return list(client.items(path, fieldSelector=unfinished, labelSelector=selector_of(live)))
    if live["kind"] not in POD_SPECS:
        return []
    pods = client.items(path, fieldSelector=unfinished)
    return [pod for pod in pods if owns(live, pod) or pod["metadata"]["uid"] == live["metadata"]["uid"]]
