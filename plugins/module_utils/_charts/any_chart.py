"""Reads the variables of the `chart` role."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial

from .._common import values
from .._common.errors import InvalidValueError
from .._common.variables import Variables
from .release import Release, Slot
from .settings import ChartSettings, chart_values, dns_label, is_absent, read_source, require, source_variables
from .target import Target
from .values import Path

_OWN = ("name", "version", "release", "namespace", "state", "pools", "placement", "unplaced", "values", "crds")
VARIABLES = (*(f"chart_{name}" for name in _OWN), *source_variables("chart"))
_LONGEST_RELEASE_NAME = 53


def read_release(variables: Variables, settings: ChartSettings) -> Release:
    absent = variables.read("chart_state", is_absent, False)
    require(variables, "chart_name", "the chart's name, as its Chart.yaml has it")
    if not absent:
        require(variables, "chart_source", "an oci:// prefix, a repository's URL, or a local folder or archive")
        require(variables, "chart_pools", "the pools that its pods belong on")
    chart = variables.read("chart_name", _chart_name, "")
    named_by = "chart_name" if variables.raw("chart_release") is None and chart else "chart_release"
    name = variables.read(named_by, partial(dns_label, longest=_LONGEST_RELEASE_NAME), chart)
    target = variables.read("chart_pools", settings.target, Target(()))
    slots = variables.read("chart_placement", partial(_slots, settings, target), ())
    if all(slot.workloads != Slot.workloads for slot in slots):
        slots += (Slot(target),)
    return Release(
        name=name,
        namespace=variables.read("chart_namespace", dns_label, name),
        chart=chart,
        source=read_source(variables, "chart"),
        version=variables.read("chart_version", values.text, None),
        slots=tuple(sorted(slots, key=lambda slot: slot.workloads == Slot.workloads)),
        values=variables.read("chart_values", chart_values, {}),
        unplaced=tuple(variables.read("chart_unplaced", values.names, [])),
        crds=variables.read("chart_crds", values.one_of("create", "upgrade", "skip"), Release.crds),
        absent=absent,
        advice="Name its path in chart_placement, turn it off, or excuse it in chart_unplaced.",
    )


def _chart_name(value: object) -> str:
    name = values.text(value)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InvalidValueError(f"{name!r} is not a chart's name; give the name alone, and the rest in chart_source")
    return name


def _slots(settings: ChartSettings, default: Target, value: object) -> tuple[Slot, ...]:
    entries = values.names(value) if isinstance(value, str) and "[" not in value else values.sequence(value)
    return tuple(_slot(settings, default, entry) for entry in entries)


def _slot(settings: ChartSettings, default: Target, entry: object) -> Slot:
    if not isinstance(entry, Mapping):
        return Slot(default, _path(entry))
    fields = values.mapping(entry, ("path", "pools", "workloads"))
    if len(fields) < 3:
        raise InvalidValueError("a mapping here needs path, pools and workloads; for chart_pools, give the path alone")
    return Slot(settings.target(fields["pools"]), _path(fields["path"]), tuple(values.names(fields["workloads"])))


def _path(value: object) -> Path:
    return tuple(filter(None, values.text(value).split(".")))
