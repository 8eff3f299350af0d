"""Reads the variables of the `stackable` role."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from ..._charts import settings as shared
from ..._charts.changes import repeats
from ..._charts.release import Source
from ..._charts.target import Target
from ..._charts.values import merged
from ..._common import values
from ..._common.errors import InvalidValueError
from ..._common.variables import Variables
from ..._model.node import Json
from ..._pools.startup_taint import STARTUP_TAINT, read_startup_key
from .catalogue import BASE, DRIVERS, PRODUCTS, Version, parse_operators, parse_version
from .products import Product, read_product

_OWN = (
    *("release", "state", "namespace", "operators", "base_operators", "absent_operators", "operators_pool"),
    *("workload_pools", "kubelet_dir", "values", "products", "products_namespace"),
)
VARIABLES = (*(f"stackable_{name}" for name in _OWN), *shared.source_variables("stackable_chart"), STARTUP_TAINT)
_NOWHERE = Target(())


@dataclass(frozen=True)
class Platform:
    """`operators` are to be there, and `unwanted` ones to go. `values` are by operator."""

    version: Version
    source: Source
    operators: tuple[str, ...] = BASE
    unwanted: tuple[str, ...] = ()
    namespace: str = "stackable-operators"
    controllers: Target = _NOWHERE
    drivers: Target = _NOWHERE
    kubelet_dir: str | None = None
    values: Mapping[str, Json] = field(default_factory=dict, repr=False)
    products: tuple[Product, ...] = ()
    products_namespace: str = "default"
    startup_key: str | None = None

    def values_of(self, operator: str) -> Json:
        return merged(self.values.get("all", {}), self.values.get(operator, {}))


def read_platform(variables: Variables, settings: shared.ChartSettings) -> Platform | None:
    """None if Stackable is not configured."""
    if all(variables.raw(f"stackable_{name}") is None for name in ("release", "operators", "products")):
        return None
    shared.require(variables, "stackable_release", "a version such as 26.3.0")
    # Without a sound release, the other variables are still checked, as leniently as for the newest.
    version = variables.read("stackable_release", parse_version, parse_version("0.0.0-dev"))
    operators, unwanted = _operators(variables, version)
    if operators:
        shared.require(variables, "stackable_operators_pool", "the pool for the operators' controllers")
    if DRIVERS.keys() & operators or (operators and variables.raw("stackable_products")):
        shared.require(variables, "stackable_workload_pools", "the pools for the products and their CSI drivers")
    workloads = variables.read("stackable_workload_pools", settings.target, _NOWHERE)
    manifests = variables.read("stackable_products", shared.manifests, []) if operators else []
    home = variables.read("stackable_products_namespace", shared.dns_label, Platform.products_namespace)
    for repeat in repeats(manifests, home):
        variables.reject("stackable_products", repeat)
    products = []
    for manifest in manifests if workloads.pools else ():
        with variables.checking("stackable_products", f"{manifest['kind']} {manifest['metadata']['name']}"):
            products.append(read_product(manifest, workloads))
    return Platform(
        version=version,
        source=shared.read_source(variables, "stackable_chart", version.default_source),
        operators=operators,
        unwanted=unwanted,
        namespace=variables.read("stackable_namespace", shared.dns_label, Platform.namespace),
        controllers=variables.read("stackable_operators_pool", settings.target, _NOWHERE),
        drivers=replace(workloads, also_tolerated=settings.rule_taints, every_node=True),
        kubelet_dir=variables.read("stackable_kubelet_dir", _absolute_path, None),
        values=variables.read("stackable_values", partial(_values, {*BASE, *PRODUCTS, *operators}), {}),
        products=tuple(products),
        products_namespace=home,
        startup_key=read_startup_key(variables),
    )


def _operators(variables: Variables, version: Version) -> tuple[tuple[str, ...], tuple[str, ...]]:
    parse = partial(parse_operators, version)
    listed = variables.read("stackable_operators", parse, ())
    unwanted = variables.read("stackable_absent_operators", parse, ())
    wanted = dict.fromkeys((*variables.read("stackable_base_operators", parse, BASE), *listed))
    if variables.read("stackable_state", shared.is_absent, False):
        return (), tuple(dict.fromkeys((*wanted, *unwanted)))
    if both := [name for name in listed if name in unwanted]:
        variables.reject("stackable_absent_operators", f"{', '.join(both)} is in stackable_operators too; keep one")
    return tuple(name for name in wanted if name not in unwanted), unwanted


def _absolute_path(value: object) -> str:
    path = values.text(value).rstrip("/")
    if not path.startswith("/"):
        raise InvalidValueError(f"expected an absolute path such as /var/lib/kubelet, not {value!r}")
    return path


def _values(operators: Collection[str], value: object) -> dict[str, Json]:
    by_operator = values.mapping(shared.chart_values(value), ["all", *sorted(operators)])
    return {name: values.mapping(each or {}) for name, each in by_operator.items()}
