"""The settings that every playbook which writes to the cluster shares."""

from __future__ import annotations

from dataclasses import dataclass

from .._common import values
from .._common.variables import Variables

ACCESS_VARIABLES = ("metalpool_cluster_id", "metalpool_lease_namespace", "metalpool_lease_wait")


@dataclass(frozen=True)
class Access:
    cluster_id: str | None = None
    lease_namespace: str = "kube-system"
    lease_wait: int = 900


def parse_access(variables: Variables) -> Access:
    return Access(
        cluster_id=variables.read("metalpool_cluster_id", values.text, None),
        lease_namespace=variables.read("metalpool_lease_namespace", values.text, Access.lease_namespace),
        lease_wait=variables.read("metalpool_lease_wait", values.seconds, Access.lease_wait),
    )
