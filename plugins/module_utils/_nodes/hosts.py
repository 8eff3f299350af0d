"""A host of the inventory, and what its BMC said."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._common import values
from .._common.syntax import read_marks
from .._common.text import suggestion
from .._common.variables import Variables
from .._model.marks import Marks
from .._model.node import Json
from .settings import Policy

_ADDRESS_VARIABLES = ("ansible_host", "ip", "access_ip")  # The last two are kubespray's.
NAMING_VARIABLES = ("node_name", "kube_override_hostname", *_ADDRESS_VARIABLES)
HOST_VARIABLES = (*NAMING_VARIABLES, "node_labels", "node_taints", "node_pool", "nodes_state", "nodes_verify_uuid")


@dataclass(frozen=True)
class Host:
    """With a BMC, at most one of `facts` and `error` is set: neither, if this run had no need to read it."""

    name: str
    node_name: str | None = None
    alias: str | None = None
    addresses: tuple[str, ...] = ()
    marks: Marks = field(default_factory=dict)
    pool: str | None = None
    absent: bool = False
    verify_uuid: bool = True
    has_bmc: bool = False
    is_jump_host: bool = False
    facts: Json | None = None
    error: str | None = None


def read_host(name: str, variables: Variables, policy: Policy) -> Host:
    return Host(
        name=name,
        node_name=variables.read("node_name", values.text, None),
        alias=variables.read("kube_override_hostname", values.text, None),
        addresses=tuple(str(address) for address in map(variables.raw, _ADDRESS_VARIABLES) if address),
        marks=read_marks(variables, "node_labels", "node_taints"),
        pool=_pool(variables, policy),
        absent=variables.read("nodes_state", values.one_of("present", "absent"), "present") == "absent",
        verify_uuid=variables.read("nodes_verify_uuid", values.boolean, True),
    )


def _pool(variables: Variables, policy: Policy) -> str | None:
    name = variables.read("node_pool", values.text, None)
    pool = policy.pool_named(name)
    if name is not None and pool is None:
        remedy = suggestion(name, [each.name for each in policy.pools]) if policy.pools else "declare it"
        variables.reject("node_pool", f"{name} is not in metalpool_pools; {remedy}")
    elif pool and pool.external:
        variables.reject("node_pool", f"{name} is external, so it is never written; drop node_pool, or external")
    return name
