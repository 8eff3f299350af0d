"""The variables that all chart roles share, and readers for those that they spell alike."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.syntax import dns_label
from .._common.text import suggestion
from .._common.variables import Variable, Variables, variable
from .._kube.settings import Access
from .._model.node import Json, Node, Taint
from .._model.planned import PLANNED_NODES, as_planned
from .._placement.manifests import objects_in
from .._pools.settings import Pools, read_pools
from .release import Source
from .target import Target, taints_among

NOWHERE = Target(())
RELEASE_NAME = "The Helm release's name. To take one over, give its name and namespace; its values are replaced."


@dataclass(frozen=True)
class ChartSettings(Access, Pools):
    helm: str = variable("metalpool_helm", values.text, "helm", "The Helm program.", on_slip="warn")
    wait: bool = variable(
        "metalpool_wait",
        values.boolean,
        True,
        "Waits for the Deployments, StatefulSets and DaemonSets, and then verifies their pods' Nodes.",
        on_slip="warn",
    )
    timeout: int = variable("metalpool_wait_timeout", values.seconds, "10m", "How long to wait.", on_slip="warn")
    repair_drift: bool = variable(
        "metalpool_repair_drift",
        values.boolean,
        False,
        "Puts back what people have edited in a release's objects. Otherwise that is only reported, unless it leaves "
        "a workload with no pods, which fails the run. Fields that a controller owns are left either way.",
        on_slip="warn",
    )
    planned_nodes: Mapping[str, Json] = field(default_factory=dict)

    @property
    def rule_taints(self) -> tuple[Taint, ...]:
        return tuple(taint for rule in self.rules for taint in taints_among(rule.marks))

    def target(self, value: object) -> Target:
        """Parses one pool's name, or several."""
        known = {pool.name: pool for pool in self.pools}
        names = dict.fromkeys(values.names(value))
        if not names:
            raise InvalidValueError("name at least one pool")
        for name in names:
            if name not in known:
                hint = suggestion(name, known) if known else f"add `- name: {name}` to it"
                raise InvalidValueError(f"{name} is not in metalpool_pools; {hint}")
        return Target(tuple(known[name] for name in names))

    def as_planned(self, node: Node) -> Node:
        return as_planned(node, self.planned_nodes)


def read_settings(variables: Variables) -> ChartSettings:
    planned: dict[str, Json] = variables.read(PLANNED_NODES, values.mapping, {})
    return variables.load(ChartSettings, planned_nodes=planned, **vars(read_pools(variables)))


def source_variables(prefix: str, origin: str) -> tuple[Variable, ...]:
    """For the fields of a Source. `prefix` is such as `stackable_chart`, and `origin` says what the default is."""
    where = "An C(oci://) prefix, a repository's URL, or a local folder or archive."
    return (
        Variable(f"{prefix}_source", _location, "", f"{where} {origin}"),
        Variable(f"{prefix}_username", values.strict_text, None, "The login at the registry or repository."),
        Variable(f"{prefix}_password", values.password, None, "The password of that login.", secret=True),
        Variable(f"{prefix}_ca_path", _ca_path, None, "The CA that signed the source's certificate."),
        Variable(f"{prefix}_plain_http", values.boolean, False, "V(true) for a registry without TLS."),
    )


def read_source(variables: Variables, source: tuple[Variable, ...], default: str = "") -> Source:
    location, *others = map(variables.get, source)
    username, password = source[1:3]
    if (variables.raw(username) is None) != (variables.raw(password) is None):
        variables.reject(username, f"a login needs both this and {password}; set both or neither")
    return Source(location or default, *others)


def release_name(value: object) -> str:
    return dns_label(value, longest=53)


@values.kind("list", elements="dict")
def manifests(value: object) -> list[Json]:
    """Whole objects, from a list of them or from YAML text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = values.sequence(value)
    try:
        found: list[Json] = json.loads(json.dumps(list(objects_in([values.parsed_if_json(value)])), default=str))
    except MetalpoolError as error:
        raise InvalidValueError(str(error)) from None
    for each in found:
        metadata = each.get("metadata")
        if not (isinstance(each.get("apiVersion"), str) and isinstance(metadata, dict) and metadata.get("name")):
            raise InvalidValueError(f"a {each['kind']} lacks its apiVersion or metadata.name; add them")
        if not all(isinstance(metadata.get(key, ""), str) for key in ("name", "namespace")):
            raise InvalidValueError(f"the name and namespace of a {each['kind']} must be text; put them in quotes")
    return found


@values.kind("path")
def _ca_path(value: object) -> str:
    return str(values.path(value))


def _location(value: object) -> str:
    location = values.text(value)
    if "://" not in location:
        return location
    try:
        parts = urlsplit(location)
    except ValueError:
        raise InvalidValueError("this is not a valid URL; check its host") from None
    if "@" in parts.netloc:
        raise InvalidValueError("a login in the URL would show in logs; move it to the username and password variables")
    if parts.scheme not in ("oci", "http", "https") or not parts.netloc:
        raise InvalidValueError("expected oci://host/path, https://host/path, or a local folder or archive")
    return location.rstrip("/")
