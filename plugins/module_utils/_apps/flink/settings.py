"""Reads the variables of the `flink` role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from ..._charts import settings as shared
from ..._charts.changes import identity, repeats, title
from ..._charts.release import Release, Slot
from ..._charts.target import Target
from ..._common import values
from ..._common.documents import dig
from ..._common.errors import InvalidValueError
from ..._common.variables import Variables
from ..._model.node import Json
from ..._pools.startup_taint import STARTUP_TAINT, read_startup_key
from . import chart
from .catalogue import NEWEST, OLDEST, Series, series_of, spelled
from .configuration import OPERATOR_CONFIGURATION, Checker
from .deployments import DEPLOYMENTS, ROLES, Defaults, Deployment, pools_variable, read_deployment
from .limits import LIMITS, read_limits

_SWITCHES = ("flink_operator_version", "flink_operator_pool", "flink_state", OPERATOR_CONFIGURATION, DEPLOYMENTS)
VARIABLES = (
    *_SWITCHES,
    *(f"flink_{name}" for name in ("namespace", "release_name", "watch_namespaces", "values")),
    *map(pools_variable, ROLES),
    *shared.source_variables("flink_chart"),
    LIMITS,
    STARTUP_TAINT,
)
SKIPPED = "Flink is skipped: set flink_operator_version to turn it on"
# The downloads site drops old releases, and the archive has them all.
_SOURCE = "https://archive.apache.org/dist/flink/flink-kubernetes-operator-{version}"
_NOWHERE = Target(())


@dataclass(frozen=True)
class Flink:
    """With no `watched` namespaces, the operator watches all. `home` is the namespace of manifests that name none."""

    release: Release
    series: Series
    configuration: Mapping[str, str] = field(repr=False)
    watched: tuple[str, ...]
    home: str
    deployments: tuple[Deployment, ...]
    startup_key: str | None
    warnings: tuple[str, ...]


def read_flink(variables: Variables, settings: shared.ChartSettings) -> Flink | None:
    """None if Flink is not configured."""
    if all(variables.raw(name) in (None, [], {}) for name in _SWITCHES):
        return None
    absent = variables.read("flink_state", shared.is_absent, False)
    if not absent:
        shared.require(variables, "flink_operator_version", f"the operator's version, such as {spelled(NEWEST)}.0")
        shared.require(variables, "flink_operator_pool", "the pool for the operator")
    version = variables.read("flink_operator_version", _version, "")
    release = Release(
        name=variables.read("flink_release_name", partial(shared.dns_label, longest=53), chart.NAME),
        namespace=variables.read("flink_namespace", shared.dns_label, "flink"),
        chart=chart.NAME,
        source=shared.read_source(variables, "flink_chart", _SOURCE.format(version=version)),
        version=version,
        slots=(Slot(variables.read("flink_operator_pool", settings.target, _NOWHERE), ("operatorPod",)),),
        values=variables.read("flink_values", _other_values, {}),
        absent=absent,
    )
    series = series_of(version) or NEWEST
    checker = Checker(series, read_limits(variables, series))
    configuration = checker.of_operator(variables, variables.read(OPERATOR_CONFIGURATION, shared.chart_values, {}))
    watched = variables.read("flink_watch_namespaces", _namespaces, ())
    home = watched[0] if watched else release.namespace
    account = str(dig(release.values, "jobServiceAccount", "name") or "flink")
    defaults = Defaults({role: _pools(variables, settings, role) for role in ROLES}, settings.target, account)
    deployments = () if absent else _deployments(variables, checker, defaults, watched, home)
    key = read_startup_key(variables)
    return Flink(release, series, configuration, watched, home, deployments, key, tuple(checker.warnings))


def _pools(variables: Variables, settings: shared.ChartSettings, role: str) -> Target | None:
    name = pools_variable(role)
    return None if variables.raw(name) is None else variables.read(name, settings.target, _NOWHERE)


def _deployments(
    variables: Variables, checker: Checker, defaults: Defaults, watched: tuple[str, ...], home: str
) -> tuple[Deployment, ...]:
    manifests = variables.read(DEPLOYMENTS, shared.manifests, [])
    for repeat in repeats(manifests, home):
        variables.reject(DEPLOYMENTS, repeat)
    found = []
    for manifest in manifests:
        with variables.checking(DEPLOYMENTS, title(manifest)):
            found.append(read_deployment(variables, manifest, checker, defaults))
            namespace = identity(manifest, home)[1]
            if found[-1].is_flinks and watched and namespace not in watched:
                raise InvalidValueError(f"the operator would not see it; add {namespace} to flink_watch_namespaces")
    return tuple(found)


def _version(value: object) -> str:
    version = values.text(value).removeprefix("v")
    if not re.fullmatch(r"[0-9]+\.[0-9]+(\.[0-9]+|(\.[0-9]+)?-[\w.]+)", version):
        raise InvalidValueError(f"expected a whole version, such as {spelled(NEWEST)}.0, not {version!r}")
    if (series_of(version) or NEWEST) < OLDEST:
        raise InvalidValueError(f"the options of {version} are not known; use {spelled(OLDEST)}.0 or later")
    return version


def _namespaces(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(shared.dns_label, values.names(value))))


def _other_values(value: object) -> Json:
    given = shared.chart_values(value)
    files = values.mapping(given.get("defaultConfiguration") or {})
    taken = [f"{name} with {OPERATOR_CONFIGURATION}" for name in chart.FILES if name in files]
    taken += ["watchNamespaces with flink_watch_namespaces"] if "watchNamespaces" in given else []
    if taken:
        raise InvalidValueError(f"set {' and '.join(taken)}, where it is checked")
    return given
