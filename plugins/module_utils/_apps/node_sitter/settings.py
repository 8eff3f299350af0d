"""Reads the variables of the `node_sitter` role."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urlsplit

from ..._charts import settings as shared
from ..._charts.release import Release, Slot
from ..._charts.target import Target
from ..._common import values
from ..._common.errors import InvalidValueError
from ..._common.syntax import dns_label, read_marks
from ..._common.variables import Declarations, Variables, declared, variable
from ..._model.node import Json, Taint
from ..._nodes.hosts import MARKS
from ..._pools.startup_taint import STARTUP_TAINT, refuse_permanent_use
from . import chart
from .certificates import Certificate, certificate_entries, read_certificates
from .takeover import ByHand

SKIPPED = "node-sitter is skipped: set node_sitter_pool to turn it on"
_NAME = "node-sitter"
_REGISTRY = "oci://cr.yandex/yc-marketplace/yandex-cloud/node-sitter/node-sitter/chart"


@values.kind("dict")
def _other_values(value: object) -> Json:
    given = values.tree(value)
    if taken := [f"{name} with {each.variable}" for each in chart.SETTINGS for name in each.spellings if name in given]:
        raise InvalidValueError(f"set {' and '.join(taken)}, where it is checked")
    return given


@values.kind("list", elements="str")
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


@values.kind("list", elements="str")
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


@dataclass(frozen=True)
class NodeSitterVariables:
    pools: Target | None = variable(
        "node_sitter_pool",
        values.names,
        None,
        "The C(external) pools of the preemptible Nodes. Required to install.",
    )
    drainer: bool = variable(chart.DRAINER.variable, values.boolean, True, "Whether a stopping VM evicts its pods.")
    flags: str = variable(chart.FLAGS.variable, _flags, [], "Flags to add to the kubelet's. A change restarts it.")
    certificates: list[object] = variable(
        chart.CERTIFICATES.variable,
        certificate_entries,
        [],
        "PEM text or a PEM file's path, or a list of either, for the Nodes to trust. A change restarts containerd.",
        secret=True,
    )
    proxy: str | None = variable(
        chart.PROXY.variable,
        _proxy,
        None,
        "One URL, containerd's proxy for both HTTP and HTTPS. A change restarts containerd.",
        secret=True,
    )
    no_proxy: str = variable(chart.NO_PROXY.variable, _no_proxy, [], "The hosts and networks that bypass the proxy.")
    absent: bool = variable(
        "node_sitter_state",
        values.is_absent,
        "present",
        "V(absent) uninstalls it, which undoes its settings on the Nodes.",
    )
    version: str = variable("node_sitter_version", values.text, "0.1.6", "The chart's version.")
    namespace: str = variable(
        "node_sitter_namespace",
        dns_label,
        _NAME,
        "A namespace of its own. V(default) is refused, since it misbehaves there.",
    )
    release: str = variable(
        "node_sitter_release_name",
        shared.release_name,
        _NAME,
        "The Helm release's name. To take one over, give its name and namespace; values that were set by hand stay.",
    )
    own_values: Json = variable("node_sitter_values", _other_values, {}, "Other values of the chart.", secret=True)


_SOURCE = shared.source_variables("node_sitter_chart", "By default, Yandex's registry.")
VARIABLES: Declarations = (NodeSitterVariables, STARTUP_TAINT, *_SOURCE)


@dataclass(frozen=True)
class NodeSitter:
    """`stated` are the settings that the inventory has. For the others, `wanted` holds the default."""

    release: Release
    target: Target
    startup_key: str | None
    wanted: chart.Wanted = field(repr=False)
    stated: frozenset[chart.Setting]
    expired: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.release.absent:
            return ()
        unguarded = (
            f"Workloads may start on a new Node of {self.target} before node-sitter has configured it. "
            f"Create the node group with a taint, and give its key in {STARTUP_TAINT}."
        )
        return (
            *([unguarded] if self.startup_key is None else []),
            *(
                f"The certificate {each} in {chart.CERTIFICATES.variable} has expired. Replace it."
                for each in self.expired
            ),
        )

    def keeping(self, by_hand: ByHand) -> NodeSitter:
        # Nobody has checked how a kept value fares in the chart, so it only has to arrive, as it did.
        expected = {**self.wanted, **{setting: bool(value) for setting, value in by_hand.settings.items()}}
        if not expected[chart.PROXY] and chart.NO_PROXY in by_hand.settings:
            del expected[chart.NO_PROXY]
        key = str(by_hand.settings.get(chart.STARTUP_KEY, "")) or self.startup_key
        target = _tolerating(self.target, key)
        release = replace(
            self.release,
            slots=(Slot(target),),
            inherited=by_hand.others,
            derive=partial(chart.values_for, {**self.wanted, **by_hand.settings}),
            inspect=partial(chart.lost_settings, expected),
        )
        return replace(self, release=release, target=target, startup_key=key)


def read_node_sitter(
    variables: Variables, settings: shared.ChartSettings, hosts: Iterable[Variables] = ()
) -> NodeSitter | None:
    """None if node-sitter is not configured. `hosts` hold each host's `node_taints`, and are read only if needed."""
    # The roles nodes and flink read the start-up taint too, also where someone else installs node-sitter.
    if all(variables.raw(each) is None for each in declared(NodeSitterVariables)):
        return None
    given = variables.load(NodeSitterVariables, {"pools": partial(_external, settings)})
    if not given.absent:
        variables.require("node_sitter_pool", "the pool of the preemptible Nodes")
        if given.namespace == "default":
            remedy = f"give it a namespace of its own, such as {_NAME}"
            variables.reject("node_sitter_namespace", f"node-sitter misbehaves in default; {remedy}")
    key = variables.get(STARTUP_TAINT)
    if key:
        refuse_permanent_use(variables, key, settings, ((host.host, read_marks(host, *MARKS)) for host in hosts))
    certificates = read_certificates(variables, chart.CERTIFICATES.variable, given.certificates)
    wanted = _wanted(variables, given, key, certificates)
    target = replace(given.pools or shared.NOWHERE, also_tolerated=settings.rule_taints, every_node=True)
    release = Release(
        name=given.release,
        namespace=given.namespace,
        chart=_NAME,
        source=shared.read_source(variables, _SOURCE, _REGISTRY),
        version=given.version,
        values=given.own_values,
        absent=given.absent,
    )
    stated = frozenset(each for each in chart.SETTINGS if variables.raw(each.variable) is not None)
    expired = tuple(each.subject for each in certificates if each.has_expired)
    return NodeSitter(release, target, key, wanted, stated, expired).keeping(ByHand())


def _tolerating(target: Target, key: str | None) -> Target:
    """The chart's own toleration of the start-up taint misses the Job that uninstalls it."""
    return replace(target, also_tolerated=(*target.also_tolerated, Taint(key, "", ""))) if key else target


def _wanted(
    variables: Variables, given: NodeSitterVariables, key: str | None, certificates: Iterable[Certificate]
) -> chart.Wanted:
    if given.no_proxy and not variables.raw(chart.PROXY.variable):
        variables.reject(chart.NO_PROXY.variable, f"the chart ignores it without {chart.PROXY.variable}; set both")
    return {
        chart.DRAINER: given.drainer,
        chart.STARTUP_KEY: key or "",
        chart.CERTIFICATES: "".join(each.pem for each in certificates),
        chart.FLAGS: given.flags,
        chart.PROXY: given.proxy or "",
        chart.NO_PROXY: given.no_proxy,
    }


def _external(settings: shared.ChartSettings, value: object) -> Target:
    target = settings.target(value)
    if ours := [pool.name for pool in target.pools if not pool.external]:
        raise InvalidValueError(
            f"a VM that is created again would be in {', '.join(ours)}, and get node-sitter, only after the next run "
            'of the nodes playbook; give the pool `external: true` and `selector: {yandex.cloud/preemptible: "true"}`'
        )
    return target
