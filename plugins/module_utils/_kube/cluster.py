"""Which cluster this is, and how old."""

from __future__ import annotations

import re

from .._common.errors import MetalpoolError
from .client import Client


def cluster_id(client: Client) -> str:
    return str(client.get("/api/v1/namespaces/kube-system")["metadata"]["uid"])


def check_cluster_id(client: Client, wanted: str | None) -> None:
    if wanted and (actual := cluster_id(client)) != wanted.strip().lower():
        raise MetalpoolError(
            f"Nothing was written: {client.host} is the cluster {actual}, but metalpool_cluster_id is {wanted}. "
            "Check the kubeconfig and its context, or correct metalpool_cluster_id."
        )


def server_version(client: Client) -> tuple[int, int]:
    text = str(client.get("/version").get("gitVersion"))
    found = re.match(r"v(\d+)\.(\d+)", text)
    if not found:
        raise MetalpoolError(f"{client.host} reports its version as {text}. Check that it is a Kubernetes API server.")
    return int(found[1]), int(found[2])


def lacking(client: Client, api: str, since: str) -> str:
    major, minor = server_version(client)
    return (
        f"this cluster, Kubernetes {major}.{minor}, does not serve {api}. "
        f"That needs Kubernetes {since} or later, with the API turned on."
    )
