"""Reads the variables of the `stackable` role."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..._charts import settings as shared
from ..._charts.changes import repeats
from ..._charts.manifests import by_state
from ..._charts.release import Source
from ..._charts.target import Target
from ..._charts.values import merged
from ..._common import values
from ..._common.errors import InvalidValueError, Problems
from ..._common.syntax import dns_label
from ..._common.variables import Declarations, Variables, variable
from ..._model.node import Json
from ..._pools.startup_taint import STARTUP_TAINT
from .catalogue import BASE, DRIVERS, PRODUCTS, Version, parse_operators, parse_version
from .products import Product, read_product


def _absolute_path(value: object) -> str:
    path = values.text(value).rstrip("/")
    if not path.startswith("/"):
        raise InvalidValueError(f"expected an absolute path such as /var/lib/kubelet, not {value!r}")
    return path


@dataclass(frozen=True)
class StackableVariables:
    version: Version | None = variable(
        "stackable_release", parse_version, None, "A version from V(24.11.0) on, or V(0.0.0-dev). It turns the role on."
    )
    replace_dev: bool = variable(
        "stackable_replace_dev",
        values.boolean,
        False,
        "V(true) lets a release replace V(0.0.0-dev). Your objects lose the fields that the release's CRDs lack.",
    )
    listed: list[str] = variable(
        "stackable_operators", values.names, [], "The operators besides the base ones, such as V(nifi), or V(all)."
    )
    base: list[str] = variable(
        "stackable_base_operators",
        values.names,
        list(BASE),
        "The operators that every product needs, installed too. Leave out one that something else installs.",
    )
    unwanted: list[str] = variable(
        "stackable_absent_operators", values.names, [], "Operators to uninstall, unless products or volumes use them."
    )
    absent: bool = variable(
        "stackable_state",
        values.is_absent,
        "present",
        "V(absent) uninstalls all the operators named, on that condition.",
    )
    controllers: Target | None = variable(
        "stackable_operators_pool", values.names, None, "The pool of the operators' controllers."
    )
    workloads: Target | None = variable(
        "stackable_workload_pools",
        values.names,
        None,
        "The pools of the CSI node drivers and the products. The first is the products' default.",
    )
    namespace: str = variable(
        "stackable_namespace",
        dns_label,
        "stackable-operators",
        "The namespace of new operators. One that is installed already stays where it is.",
    )
    kubelet_dir: str | None = variable(
        "stackable_kubelet_dir",
        _absolute_path,
        None,
        "The kubelet's folder on the Nodes, such as V(/var/snap/microk8s/common/var/lib/kubelet). By default, the "
        "chart's, C(/var/lib/kubelet). With a wrong one, volumes stay Pending.",
    )
    by_operator: Json = variable(
        "stackable_values",
        values.tree,
        {},
        "Chart values by operator, and under C(all) for every one.",
        secret=True,
    )
    manifests: list[Json] = variable(
        "stackable_products",
        shared.manifests,
        [],
        "Manifests, as a list or as YAML text. Each role of a product among them gets a workload pool. "
        "One with C(state: absent) is deleted, and its volumes stay.",
        secret=True,
    )
    home: str = variable(
        "stackable_products_namespace",
        dns_label,
        "default",
        "The namespace of the manifests that name none. A missing namespace is made.",
    )


_SOURCE = shared.source_variables(
    "stackable_chart",
    "A folder holds the charts C(<name>-operator). By default, where Stackable publishes the release.",
)
VARIABLES: Declarations = (StackableVariables, *_SOURCE, STARTUP_TAINT)


@dataclass(frozen=True)
class Platform:
    """`operators` are to be there, and `unwanted` ones to go. `values` are by operator."""

    version: Version
    replace_dev: bool
    source: Source
    operators: tuple[str, ...]
    unwanted: tuple[str, ...]
    namespace: str
    controllers: Target
    drivers: Target
    kubelet_dir: str | None
    values: Mapping[str, Json] = field(repr=False)
    products: tuple[Product, ...]
    absent_products: tuple[Json, ...]
    products_namespace: str
    startup_key: str | None

    def values_of(self, operator: str) -> Json:
        return merged(self.values.get("all", {}), self.values.get(operator, {}))


def read_platform(variables: Variables, settings: shared.ChartSettings) -> Platform | None:
    """None if Stackable is not configured."""
    if all(variables.raw(f"stackable_{name}") is None for name in ("release", "operators", "products")):
        return None
    variables.require("stackable_release", "a version such as 26.3.0")
    # On the way out, only the products that are to go count, and a mistake in another does not matter.
    reader = replace(variables, problems=Problems()) if variables.raw("stackable_state") == "absent" else variables
    listed: list[Json] = reader.read("stackable_products", shared.manifests, [])
    present, absent = by_state(variables, "stackable_products", listed)
    pools = dict.fromkeys(("controllers", "workloads"), settings.target)
    given = variables.load(StackableVariables, pools, manifests=present)
    # Without a sound release, the other variables are still checked, as leniently as for the newest.
    version = given.version or parse_version("0.0.0-dev")
    operators, unwanted = _operators(variables, given, version)
    if operators:
        variables.require("stackable_operators_pool", "the pool for the operators' controllers")
    if DRIVERS.keys() & operators or (operators and present):
        variables.require("stackable_workload_pools", "the pools for the products and their CSI drivers")
    manifests = given.manifests if operators else []
    for repeat in repeats([*manifests, *absent], given.home):
        variables.reject("stackable_products", repeat)
    products = []
    for manifest in manifests if given.workloads else ():
        with variables.checking("stackable_products", f"{manifest['kind']} {manifest['metadata']['name']}"):
            products.append(read_product(manifest, given.workloads or shared.NOWHERE))
    by_operator = {}
    with variables.checking("stackable_values"):
        known = values.mapping(given.by_operator, ["all", *sorted({*BASE, *PRODUCTS, *operators})])
        by_operator = {name: values.mapping(each or {}) for name, each in known.items()}
    return Platform(
        version=version,
        replace_dev=given.replace_dev,
        source=shared.read_source(variables, _SOURCE, version.default_source),
        operators=operators,
        unwanted=unwanted,
        namespace=given.namespace,
        controllers=given.controllers or shared.NOWHERE,
        drivers=replace(given.workloads or shared.NOWHERE, also_tolerated=settings.rule_taints, every_node=True),
        kubelet_dir=given.kubelet_dir,
        values=by_operator,
        products=tuple(products),
        absent_products=tuple(absent),
        products_namespace=given.home,
        startup_key=variables.get(STARTUP_TAINT),
    )


def _operators(
    variables: Variables, given: StackableVariables, version: Version
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def checked(name: str, names: list[str]) -> tuple[str, ...]:
        with variables.checking(name):
            return parse_operators(version, names)
        return ()

    listed, unwanted = (
        checked("stackable_operators", given.listed),
        checked("stackable_absent_operators", given.unwanted),
    )
    wanted = dict.fromkeys((*checked("stackable_base_operators", given.base), *listed))
    if given.absent:
        return (), tuple(dict.fromkeys((*wanted, *unwanted)))
    if both := [name for name in listed if name in unwanted]:
        variables.reject("stackable_absent_operators", f"{', '.join(both)} is in stackable_operators too; keep one")
    return tuple(name for name in wanted if name not in unwanted), unwanted
