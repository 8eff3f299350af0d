"""A host of the inventory, and what its BMC said."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from .._bmc.settings import ADDRESS
from .._common import values
from .._common.errors import InvalidValueError, Problems
from .._common.syntax import list_or_words, read_marks
from .._common.text import suggestion
from .._common.variables import Variable, Variables, variable
from .._model.marks import Marks
from .._model.node import Json
from .settings import Policy

_ADDRESS_VARIABLES = ("ansible_host", "ip", "access_ip")
_ALIAS = "kube_override_hostname"
# Ansible's and kubespray's, which help to find a Node.
FOREIGN_VARIABLES = (*_ADDRESS_VARIABLES, _ALIAS)
# Each host's variables.
Given = Mapping[str, Mapping[str, Any]]
STATES = ("present", "restored", "absent")
MARKS = (
    Variable("node_labels", values.pairs, {}, "Labels of your own. One that is dropped from here is removed."),
    Variable("node_taints", list_or_words, [], "Taints of your own, each as C(key=value:Effect) or as a mapping."),
)


@dataclass(frozen=True)
class Host:
    """With a BMC, at most one of `facts` and `error` is set: neither, if this run had no need to read it."""

    name: str
    node_name: str | None = variable(
        "node_name",
        values.text,
        None,
        "The exact name of the host's Node. By default, C(kube_override_hostname) or the inventory name, then the "
        "short or full name, an address, or the system UUID.",
    )
    pool: str | None = variable("node_pool", values.text, None, "Puts the Node in this pool, whatever C(match) says.")
    state: str = variable(
        "nodes_state",
        values.one_of(*STATES),
        "present",
        "V(restored) leaves the Node as the collection found it. V(absent) removes adopted keys too.",
    )
    verify_uuid: bool = variable(
        "nodes_verify_uuid",
        values.boolean,
        True,
        "V(false) accepts a BMC whose UUID is not the Node's, or is another's too.",
    )
    alias: str | None = None
    addresses: tuple[str, ...] = ()
    marks: Marks = field(default_factory=dict)
    has_bmc: bool = False
    is_jump_host: bool = False
    facts: Json | None = None
    error: str | None = None
    error_kind: str | None = None
    unset: frozenset[str] = frozenset()  # Of MARKS. Missing is not empty.

    @property
    def absent(self) -> bool:
        """Whether its Node is to leave the collection, in either way."""
        return self.state != "present"

    @property
    def restores(self) -> bool:
        return self.state == "restored"


def read_hosts(given: Given, policy: Policy, problems: Problems) -> list[Host]:
    hosts = []
    jump_hosts = {str(found.get("bmc_via")) for found in given.values()}
    for name, found in given.items():
        variables = Variables(found, problems, name)
        has_bmc = variables.raw(ADDRESS) is not None
        hosts.append(replace(read_host(name, variables, policy), has_bmc=has_bmc, is_jump_host=name in jump_hosts))
    return hosts


def read_host(name: str, variables: Variables, policy: Policy) -> Host:
    return variables.load(
        Host,
        {"pool": partial(_writable_pool, policy)},
        name=name,
        alias=variables.read(_ALIAS, values.text, None),
        addresses=tuple(str(address) for address in map(variables.raw, _ADDRESS_VARIABLES) if address),
        marks=read_marks(variables, *MARKS),
        unset=variables.unset(*MARKS),
    )


def _writable_pool(policy: Policy, name: str) -> str:
    pool = policy.pool_named(name)
    if pool is None:
        remedy = suggestion(name, [each.name for each in policy.pools]) if policy.pools else "declare it"
        raise InvalidValueError(f"{name} is not in metalpool_pools; {remedy}")
    if pool.external:
        raise InvalidValueError(f"{name} is external, so it is never written; drop node_pool, or external")
    return name
