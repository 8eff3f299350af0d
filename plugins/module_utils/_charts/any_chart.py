"""Reads the variables of the `chart` role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .._common import values
from .._common.errors import InvalidValueError
from .._common.syntax import dns_label, list_or_words
from .._common.variables import Declarations, Variables, variable
from .._model.node import Json
from .release import Release, Slot
from .settings import (
    NOWHERE,
    ChartSettings,
    read_source,
    release_name,
    source_variables,
)
from .target import Target
from .values import Path


def _chart_name(value: object) -> str:
    name = values.text(value)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InvalidValueError(f"{name!r} is not a chart's name; give the name alone, and the rest in chart_source")
    return name


@dataclass(frozen=True)
class ChartVariables:
    chart: str | None = variable(
        "chart_name", _chart_name, None, "The chart's name, as in its C(Chart.yaml). Required."
    )
    version: str | None = variable("chart_version", values.text, None, "Its version. By default, the source's newest.")
    pools: Target | None = variable(
        "chart_pools", values.names, None, "The pools that its pods belong on. Required to install."
    )
    release: str | None = variable("chart_release", release_name, None, "The release's name. By default, the chart's.")
    namespace: str | None = variable(
        "chart_namespace", dns_label, None, "The release's namespace, which is made if need be. By default, its name."
    )
    placement: list[object] | None = variable(
        "chart_placement",
        list_or_words,
        None,
        "The paths in the values that take C(nodeSelector), C(affinity) and C(tolerations); V(.) is the top level. By "
        "default, every path at which the chart's C(values.yaml) has a C(nodeSelector), and the same in each subchart "
        "that needs it. An entry with C(path), C(pools) and C(workloads) puts some workloads on other pools. V([]) "
        "adds nothing, and only checks the placement that C(chart_values) give.",
    )
    unplaced: list[str] = variable(
        "chart_unplaced", values.names, [], "Workloads that may run anywhere, as patterns such as V(Job/*-migrate)."
    )
    crds: str = variable(
        "chart_crds",
        values.one_of("create", "upgrade", "skip"),
        "create",
        "Of the CRDs in C(crds/), V(create) adds the missing ones, V(upgrade) applies all, and V(skip) none.",
    )
    absent: bool = variable(
        "chart_state", values.is_absent, "present", "V(absent) uninstalls. CRDs and the namespace stay."
    )
    own_values: Json = variable(
        "chart_values", values.tree, {}, "The chart's values, or YAML text. They replace the release's.", secret=True
    )


_SOURCE = source_variables("chart", "Required to install.")
VARIABLES: Declarations = (ChartVariables, *_SOURCE)


def read_release(variables: Variables, settings: ChartSettings) -> Release:
    given = variables.load(ChartVariables, {"pools": settings.target})
    variables.require("chart_name", "the chart's name, as its Chart.yaml has it")
    if not given.absent:
        variables.require("chart_source", "an oci:// prefix, a repository's URL, or a local folder or archive")
        variables.require("chart_pools", "the pools that its pods belong on")
    name, target = given.release or given.chart or "", given.pools or NOWHERE
    if given.chart and variables.raw("chart_release") is None:
        with variables.checking("chart_name"):
            release_name(name)
    slots = []
    with variables.checking("chart_placement"):
        slots = [_slot(settings, target, entry) for entry in given.placement or ()]
    if all(slot.workloads != Slot.workloads for slot in slots):
        slots.append(Slot(target, adds=given.placement != []))
    return Release(
        name=name,
        namespace=given.namespace or name,
        chart=given.chart or "",
        source=read_source(variables, _SOURCE),
        version=given.version,
        slots=tuple(sorted(slots, key=lambda slot: slot.workloads == Slot.workloads)),
        values=given.own_values,
        unplaced=tuple(given.unplaced),
        crds=given.crds,
        absent=given.absent,
        advice="Name its path in chart_placement, turn it off, or excuse it in chart_unplaced.",
    )


def _slot(settings: ChartSettings, default: Target, entry: object) -> Slot:
    if not isinstance(entry, Mapping):
        return Slot(default, _path(entry))
    fields = values.mapping(entry, ("path", "pools", "workloads"))
    if len(fields) < 3:
        raise InvalidValueError("a mapping here needs path, pools and workloads; for chart_pools, give the path alone")
    return Slot(settings.target(fields["pools"]), _path(fields["path"]), tuple(values.names(fields["workloads"])))


def _path(value: object) -> Path:
    return tuple(filter(None, values.text(value).split(".")))
