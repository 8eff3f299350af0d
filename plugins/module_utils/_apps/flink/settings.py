"""Reads the variables of the `flink` role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..._charts import settings as shared
from ..._charts.changes import identity, repeats, title
from ..._charts.manifests import by_state
from ..._charts.release import Release, Slot
from ..._charts.target import Target
from ..._common import values
from ..._common.documents import dig
from ..._common.errors import InvalidValueError, Problems
from ..._common.syntax import dns_label
from ..._common.variables import Declarations, Variable, Variables, variable
from ..._model.node import Json
from ..._pools.startup_taint import STARTUP_TAINT
from . import chart
from .catalogue import NEWEST, OLDEST, Series, series_of, spelled
from .configuration import OPERATOR_CONFIGURATION, Checker
from .deployments import DEPLOYMENTS, ROLES, Defaults, Deployment, is_flinks, pools_variable, read_deployment
from .limits import LIMITS, read_limits

_SWITCHES = ("flink_operator_version", "flink_operator_pool", "flink_state", OPERATOR_CONFIGURATION, DEPLOYMENTS)
SKIPPED = "Flink is skipped: set flink_operator_version to turn it on"
# The downloads site drops old releases, and the archive has them all.
_ARCHIVE = "https://archive.apache.org/dist/flink/flink-kubernetes-operator-{version}"


def _version(value: object) -> str:
    version = values.text(value).removeprefix("v")
    if not re.fullmatch(r"[0-9]+\.[0-9]+(\.[0-9]+|(\.[0-9]+)?-[\w.]+)", version):
        raise InvalidValueError(f"expected a whole version, such as {spelled(NEWEST)}.0, not {version!r}")
    if (series_of(version) or NEWEST) < OLDEST:
        raise InvalidValueError(f"the options of {version} are not known; use {spelled(OLDEST)}.0 or later")
    return version


@values.kind("list", elements="str")
def _namespaces(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(dns_label, values.names(value))))


@values.kind("dict")
def _other_values(value: object) -> Json:
    given = values.tree(value)
    files = values.mapping(given.get("defaultConfiguration") or {})
    taken = [f"{name} with {OPERATOR_CONFIGURATION}" for name in chart.FILES if name in files]
    taken += ["watchNamespaces with flink_watch_namespaces"] if "watchNamespaces" in given else []
    if taken:
        raise InvalidValueError(f"set {' and '.join(taken)}, where it is checked")
    return given


@dataclass(frozen=True)
class FlinkVariables:
    version: str | None = variable(
        "flink_operator_version", _version, None, "The operator's version, from V(1.10.0) on. Required to install."
    )
    pool: Target | None = variable("flink_operator_pool", values.names, None, "Its pool. Required to install.")
    configuration: Json = variable(
        OPERATOR_CONFIGURATION,
        values.tree,
        {},
        "Its options, and the defaults for all deployments.",
        secret=True,
    )
    manifests: list[Json] = variable(
        DEPLOYMENTS,
        shared.manifests,
        [],
        "Manifests, as a list or as YAML text. Secrets and other kinds may be among them. The pods of another kind, "
        "such as a Deployment, are neither placed nor checked. C(state) beside C(kind), set to V(absent), removes an "
        "object; leaving its entry out does not.",
        secret=True,
    )
    watched: tuple[str, ...] = variable(
        "flink_watch_namespaces",
        _namespaces,
        [],
        "The namespaces of the deployments. Each is made if missing, and gets the ServiceAccount C(flink). By default, "
        "the operator watches all, and only its own namespace gets that account.",
    )
    absent: bool = variable(
        "flink_state", values.is_absent, "present", "V(absent) uninstalls the operator, unless it has deployments."
    )
    namespace: str = variable("flink_namespace", dns_label, "flink", "The operator's namespace.")
    release: str = variable("flink_release_name", shared.release_name, chart.NAME, shared.RELEASE_NAME)
    own_values: Json = variable("flink_values", _other_values, {}, "Other values of the chart.", secret=True)


_POOLS = {
    role: Variable(
        pools_variable(role),
        values.names,
        None,
        f"The pools of each C({role}), unless its deployment has the annotation C(metalpool.k8s/{role.lower()}-pools).",
    )
    for role in ROLES
}
_SOURCE = shared.source_variables("flink_chart", "By default, Apache's archive.")
VARIABLES: Declarations = (FlinkVariables, *_POOLS.values(), LIMITS, *_SOURCE, STARTUP_TAINT)


@dataclass(frozen=True)
class Flink:
    """With no `watched` namespaces, the operator watches all. `home` is the namespace of manifests that name none."""

    release: Release
    series: Series
    configuration: Mapping[str, str] = field(repr=False)
    watched: tuple[str, ...]
    home: str
    deployments: tuple[Deployment, ...]
    absent: tuple[Json, ...]
    startup_key: str | None
    warnings: tuple[str, ...]

    def will_watch(self, namespace: str) -> bool:
        return not self.release.absent and (not self.watched or namespace in self.watched)


def read_flink(variables: Variables, settings: shared.ChartSettings) -> Flink | None:
    """None if Flink is not configured."""
    if all(values.is_empty(variables.raw(name)) for name in _SWITCHES):
        return None
    # On the way out, only the entries that are to be absent count, and no mistake among the others is in the way.
    reader = replace(variables, problems=Problems()) if variables.raw("flink_state") == "absent" else variables
    entries = reader.read(DEPLOYMENTS, shared.manifests, list[Json]())
    given = variables.load(FlinkVariables, {"pool": settings.target}, manifests=entries)
    if not given.absent:
        variables.require("flink_operator_version", f"the operator's version, such as {spelled(NEWEST)}.0")
        variables.require("flink_operator_pool", "the pool for the operator")
    version = given.version or ""
    release = Release(
        name=given.release,
        namespace=given.namespace,
        chart=chart.NAME,
        source=shared.read_source(variables, _SOURCE, _ARCHIVE.format(version=version)),
        version=version,
        slots=(Slot(given.pool or shared.NOWHERE, ("operatorPod",)),),
        values=given.own_values,
        leaves=("*.flink.apache.org",),
        absent=given.absent,
    )
    series = series_of(version) or NEWEST
    checker = Checker(series, read_limits(variables, series))
    configuration = checker.of_operator(variables, given.configuration)
    home = given.watched[0] if given.watched else release.namespace
    account = str(dig(release.values, "jobServiceAccount", "name") or "flink")
    pools = {
        role: None if variables.raw(each) is None else variables.get(each, settings.target) or shared.NOWHERE
        for role, each in _POOLS.items()
    }
    defaults = Defaults(pools, settings.target, account)
    for repeat in repeats(entries, home):
        reader.reject(DEPLOYMENTS, repeat)
    present, absent = by_state(reader, DEPLOYMENTS, entries)
    deployments = () if given.absent else _deployments(variables, present, given.watched, checker, defaults, home)
    key = variables.get(STARTUP_TAINT)
    return Flink(
        release, series, configuration, given.watched, home, deployments, tuple(absent), key, tuple(checker.warnings)
    )


def _deployments(
    variables: Variables,
    manifests: list[Json],
    watched: tuple[str, ...],
    checker: Checker,
    defaults: Defaults,
    home: str,
) -> tuple[Deployment, ...]:
    found = []
    for manifest in manifests:
        with variables.checking(DEPLOYMENTS, title(manifest)):
            found.append(read_deployment(variables, manifest, checker, defaults))
            namespace = identity(manifest, home)[1]
            if is_flinks(manifest) and watched and namespace not in watched:
                raise InvalidValueError(f"the operator would not see it; add {namespace} to flink_watch_namespaces")
    return tuple(found)
