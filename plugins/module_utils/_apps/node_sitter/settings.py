"""Reads the variables of the `node_sitter` role."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from ..._charts import settings as shared
from ..._charts.release import Release, Slot
from ..._charts.target import Target
from ..._common import values
from ..._common.errors import InvalidValueError
from ..._common.syntax import read_marks
from ..._common.variables import Variables
from ..._model.node import Json, Taint
from ..._pools.startup_taint import STARTUP_TAINT, read_startup_key, refuse_permanent_use
from . import chart
from .certificates import Certificate, read_certificates

_OWN = (
    *(f"node_sitter_{name}" for name in ("pool", "state", "version", "namespace", "release_name", "values")),
    *(setting.variable for setting in chart.SETTINGS),
)
VARIABLES = (*_OWN, *shared.source_variables("node_sitter_chart"))
SKIPPED = "node-sitter is skipped: set node_sitter_pool to turn it on"
_NAME = "node-sitter"
_SOURCE = "oci://cr.yandex/yc-marketplace/yandex-cloud/node-sitter/node-sitter/chart"
_VERSION = "0.1.6"


@dataclass(frozen=True)
class NodeSitter:
    release: Release
    target: Target
    startup_key: str | None
    warnings: tuple[str, ...]


def read_node_sitter(
    variables: Variables, settings: shared.ChartSettings, hosts: Iterable[Variables] = ()
) -> NodeSitter | None:
    """None if node-sitter is not configured. `hosts` hold each host's `node_taints`, and are read only if needed."""
    # The roles nodes and flink read the start-up taint too, also where someone else installs node-sitter.
    if all(variables.raw(name) is None for name in _OWN if name != STARTUP_TAINT):
        return None
    absent = variables.read("node_sitter_state", shared.is_absent, False)
    if not absent:
        shared.require(variables, "node_sitter_pool", "the pool of the preemptible Nodes")
    pools = variables.read("node_sitter_pool", partial(_external, settings), Target(()))
    key = read_startup_key(variables)
    if key:
        marks = ((host.host, read_marks(host, "node_labels", "node_taints")) for host in hosts)
        refuse_permanent_use(variables, key, settings.pools, settings.rules, marks)
    certificates = read_certificates(variables, chart.CERTIFICATES.variable)
    wanted = _wanted(variables, key, certificates)
    # The chart's own toleration of the start-up taint misses the Job that uninstalls it.
    startup = (Taint(key, "", ""),) if key else ()
    target = replace(pools, also_tolerated=(*settings.rule_taints, *startup), every_node=True)
    release = Release(
        name=variables.read("node_sitter_release_name", partial(shared.dns_label, longest=53), _NAME),
        namespace=variables.read("node_sitter_namespace", shared.dns_label if absent else _own_namespace, _NAME),
        chart=_NAME,
        source=shared.read_source(variables, "node_sitter_chart", _SOURCE),
        version=variables.read("node_sitter_version", values.text, _VERSION),
        slots=(Slot(target),),
        values=variables.read("node_sitter_values", _other_values, {}),
        derive=partial(chart.values_for, wanted),
        inspect=partial(chart.lost_settings, wanted),
        absent=absent,
    )
    return NodeSitter(release, target, key, () if absent else tuple(_warnings(target, key, certificates)))


def _wanted(variables: Variables, key: str | None, certificates: Iterable[Certificate]) -> chart.Wanted:
    if variables.raw(chart.NO_PROXY.variable) and not variables.raw(chart.PROXY.variable):
        variables.reject(chart.NO_PROXY.variable, f"the chart ignores it without {chart.PROXY.variable}; set both")
    return {
        chart.DRAINER: variables.read(chart.DRAINER.variable, values.boolean, True),
        chart.STARTUP_KEY: key or "",
        chart.CERTIFICATES: "".join(each.pem for each in certificates),
        chart.FLAGS: variables.read(chart.FLAGS.variable, _flags, ""),
        chart.PROXY: variables.read(chart.PROXY.variable, _proxy, ""),
        chart.NO_PROXY: variables.read(chart.NO_PROXY.variable, _no_proxy, ""),
    }


def _warnings(target: Target, key: str | None, certificates: Iterable[Certificate]) -> Iterator[str]:
    if key is None:
        yield (
            f"Workloads may start on a new Node of {target} before node-sitter has configured it. "
            f"Create the node group with a taint, and give its key in {STARTUP_TAINT}."
        )
    for each in certificates:
        if each.has_expired:
            yield f"The certificate {each.subject} in {chart.CERTIFICATES.variable} has expired. Replace it."


def _external(settings: shared.ChartSettings, value: object) -> Target:
    target = settings.target(value)
    if ours := [pool.name for pool in target.pools if not pool.external]:
        raise InvalidValueError(
            f"a VM that is created again would be in {', '.join(ours)}, and get node-sitter, only after the next run "
            'of the nodes playbook; give the pool `external: true` and `selector: {yandex.cloud/preemptible: "true"}`'
        )
    return target


def _own_namespace(value: object) -> str:
    name = shared.dns_label(value)
    if name == "default":
        raise InvalidValueError(f"node-sitter misbehaves in default; give it a namespace of its own, such as {_NAME}")
    return name


def _other_values(value: object) -> Json:
    given = shared.chart_values(value)
    if taken := [f"{name} with {each.variable}" for each in chart.SETTINGS for name in each.spellings if name in given]:
        raise InvalidValueError(f"set {' and '.join(taken)}, where it is checked")
    return given


def _flags(value: object) -> str:
    """The chart pastes them into YAML, then into a shell's double quotes, then into sed's s///."""
    listed = [value] if isinstance(value, str) and not value.lstrip().startswith("[") else values.sequence(value)
    entries = [values.text(each) for each in listed]
    words = " ".join(entries).split()
    mistakes = [f"{each!r} is no flag; write it as --name=value" for each in entries if not each.startswith("-")]
    for word in words:
        if mangled := re.findall(r'[/&\\"$`]|[^ -~]', word):
            mistakes.append(
                f"the chart would mangle the {' and '.join(dict.fromkeys(mangled))} in {word}, since it pastes the "
                "flags into a sed command; set this one in the node group instead"
            )
    if mistakes:
        raise InvalidValueError("; ".join(mistakes))
    return " ".join(words)


def _proxy(value: object) -> str:
    url = _for_systemd(values.text(value))
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https", "socks5") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise InvalidValueError("expected one URL, such as http://proxy.example.com:3128")
    return url


def _no_proxy(value: object) -> str:
    return _for_systemd(",".join(values.names(value)))


def _for_systemd(text: str) -> str:
    """The chart pastes it into a unit's Environment="...", by way of a pod's env, where $$ and $(...) are expanded."""
    if re.search(r'["\\]|[^!-~]|\$[$(]', text):
        raise InvalidValueError(
            "the chart would mangle a space, quote, backslash, $$, $( or non-ASCII letter; percent-encode it with %%"
        )
    if "%" in text.replace("%%", ""):
        raise InvalidValueError("systemd on the Node would expand a single %; write each as %%")
    return text
