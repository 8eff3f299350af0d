"""The variables that all chart roles share, and readers for those that they spell alike."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.syntax import qualified_name
from .._common.text import suggestion
from .._common.variables import Variables
from .._model.node import Json, Node, Taint
from .._model.planned import PLANNED_NODES, as_planned
from .._placement.manifests import objects_in
from .._pools.settings import Pool, Rule, read_pools, read_rules
from .release import Source
from .target import Target, taints_among

SHARED_VARIABLES = (
    "metalpool_pools",
    "metalpool_rules",
    "metalpool_pool_label",
    "metalpool_cluster_id",
    "metalpool_helm",
    "metalpool_wait",
    "metalpool_wait_timeout",
)


@dataclass(frozen=True)
class ChartSettings:
    pools: tuple[Pool, ...] = ()
    rules: tuple[Rule, ...] = ()
    cluster_id: str | None = None
    helm: str = "helm"
    wait: bool = True
    timeout: int = 600
    planned_nodes: Mapping[str, Json] = field(default_factory=dict)

    @property
    def rule_taints(self) -> tuple[Taint, ...]:
        return tuple(taint for rule in self.rules for taint in taints_among(rule.marks))

    def target(self, value: object) -> Target:
        """Parses one pool's name, or several."""
        known = {pool.name: pool for pool in self.pools}
        names = dict.fromkeys(values.names(value if not isinstance(value, int) else [value]))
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
    pool_label = variables.read("metalpool_pool_label", qualified_name, "nodepool")
    return ChartSettings(
        pools=read_pools(variables, pool_label),
        rules=read_rules(variables, pool_label),
        cluster_id=variables.read("metalpool_cluster_id", values.text, None),
        helm=variables.read("metalpool_helm", values.text, ChartSettings.helm),
        wait=variables.read("metalpool_wait", values.boolean, ChartSettings.wait),
        timeout=variables.read("metalpool_wait_timeout", values.seconds, ChartSettings.timeout),
        planned_nodes=variables.read(PLANNED_NODES, values.mapping, {}),
    )


def source_variables(prefix: str) -> tuple[str, ...]:
    """`prefix` is such as `stackable_chart`."""
    return tuple(f"{prefix}_{name}" for name in ("source", "username", "password", "ca_path", "plain_http"))


def read_source(variables: Variables, prefix: str, default: str = "") -> Source:
    source = Source(
        location=variables.read(f"{prefix}_source", _location, default),
        username=variables.read(f"{prefix}_username", values.text, None),
        password=variables.read(f"{prefix}_password", _password, None),
        ca_path=variables.read(f"{prefix}_ca_path", values.text, None),
        plain_http=variables.read(f"{prefix}_plain_http", values.boolean, False),
    )
    if (variables.raw(f"{prefix}_username") is None) != (variables.raw(f"{prefix}_password") is None):
        variables.reject(f"{prefix}_username", f"a login needs both this and {prefix}_password; set both or neither")
    return source


def require(variables: Variables, variable: str, what: str) -> None:
    if variables.raw(variable) is None:
        variables.reject(variable, f"is not set; set it to {what}")


def is_absent(value: object) -> bool:
    return values.one_of("present", "absent")(value) == "absent"


def dns_label(value: object, longest: int = 63) -> str:
    name = values.text(value)
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", name) or len(name) > longest:
        raise InvalidValueError(f"{name!r} is not a valid name; use up to {longest} lower-case letters, digits or '-'")
    return name


def chart_values(value: object) -> dict[str, Any]:
    """A mapping, or YAML or JSON text. It comes back as Helm will store it, so that the two compare equal."""
    import yaml

    if isinstance(value, str):
        try:
            value = yaml.safe_load(value)
        except yaml.YAMLError:
            raise InvalidValueError("this text is neither YAML nor JSON; check its indentation and quotes") from None
    return dict(json.loads(json.dumps(values.mapping(value), default=str)))


def manifests(value: object) -> list[Json]:
    """Whole objects, from a list of them or from YAML text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = values.sequence(value)
    try:
        found: list[Json] = json.loads(json.dumps(list(objects_in([value])), default=str))
    except MetalpoolError as error:
        raise InvalidValueError(str(error)) from None
    for each in found:
        metadata = each.get("metadata")
        if not (isinstance(each.get("apiVersion"), str) and isinstance(metadata, dict) and metadata.get("name")):
            raise InvalidValueError(f"a {each['kind']} lacks its apiVersion or metadata.name; add them")
        if not all(isinstance(metadata.get(key, ""), str) for key in ("name", "namespace")):
            raise InvalidValueError(f"the name and namespace of a {each['kind']} must be text; put them in quotes")
    return found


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


def _password(value: object) -> str:
    if not isinstance(value, str):
        raise InvalidValueError("expected text; put it in quotes")
    return value.rstrip("\n")
