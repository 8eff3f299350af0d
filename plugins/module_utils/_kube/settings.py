"""The variables that say which cluster it must be, and how runs take turns on it."""

from __future__ import annotations

from dataclasses import dataclass

from .._common import values
from .._common.syntax import dns_label
from .._common.variables import variable


@dataclass(frozen=True)
class ClusterId:
    cluster_id: str | None = variable(
        "metalpool_cluster_id",
        values.text,
        None,
        "The UID of the namespace C(kube-system). Any other cluster is refused.",
        on_slip="stop",
    )


@dataclass(frozen=True)
class Access(ClusterId):
    lease_namespace: str = variable(
        "metalpool_lease_namespace",
        dns_label,
        "kube-system",
        "The namespace of the Lease C(metalpool), through which runs that write take turns. All must use the same.",
        on_slip="stop",
    )
    lease_wait: int = variable(
        "metalpool_lease_wait",
        values.seconds,
        "15m",
        "How long to wait for another run to release the Lease.",
        on_slip="warn",
    )
