"""The variables of the `control_plane` role."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._common import values
from .._common.variables import variable
from .._kube.settings import Access


@dataclass(frozen=True)
class ControlPlaneSettings:
    workloads: str | None = variable(
        "control_plane_workloads",
        values.one_of("forbid", "allow", "auto"),
        None,
        "V(forbid) taints the control plane, and V(allow) removes the taint. V(auto) allows pods until a Ready worker "
        "can take them, and forbids them from then on. Unset, the role says so and contacts no cluster.",
    )
    force: bool = variable(
        "control_plane_force",
        values.boolean,
        False,
        "Lets V(forbid) go ahead although no worker can take ordinary pods.",
    )
    evict: bool = variable(
        "control_plane_evict",
        values.boolean,
        False,
        "Evicts ordinary pods from a tainted control plane, under their PodDisruptionBudgets. Pods that tolerate the "
        "taint, have no controller or fit no other Node stay.",
    )
    evict_timeout: int = variable(
        "control_plane_evict_timeout", values.seconds, "5m", "How long the pods may take to leave.", on_slip="warn"
    )
    access: Access = field(default_factory=Access)
