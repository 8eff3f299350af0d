"""How each setting gets into the node-sitter chart, and the proof that it did.

Yandex documents the values in snake case, while the chart's source reads them in camel case.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..._charts.release import Chart, Rendered
from ..._common.documents import dig
from ..._model.node import Json


@dataclass(frozen=True)
class Setting:
    """`environment` is the variable in which the DaemonSet's script gets it."""

    variable: str
    spellings: tuple[str, str]
    environment: str


DRAINER = Setting("node_sitter_drainer", ("nodeDrainerEnabled", "node_drainer_enabled"), "NODE_DRAINER_ENABLED")
STARTUP_KEY = Setting("node_sitter_startup_taint", ("tolerationName", "toleration_name"), "TAINT_NAME")
CERTIFICATES = Setting("node_sitter_certificates", ("customCerts", "custom_certs"), "CUSTOM_CERTS")
FLAGS = Setting("node_sitter_kubelet_flags", ("customKubeletFlags", "custom_kubelet_flags"), "CUSTOM_KUBELET_FLAGS")
PROXY = Setting("node_sitter_proxy", ("containerdProxy", "containerd_proxy"), "CONTAINERD_PROXY")
NO_PROXY = Setting("node_sitter_no_proxy", ("containerdNoProxy", "containerd_no_proxy"), "CONTAINERD_NO_PROXY")
SETTINGS = (DRAINER, STARTUP_KEY, CERTIFICATES, FLAGS, PROXY, NO_PROXY)

Wanted = Mapping[Setting, str | bool]


def values_for(wanted: Wanted, chart: Chart) -> Json:
    """Only spellings that the chart mentions, as its schema may reject others. Empty ones override its defaults."""
    text = b"\n".join(content for name, content in chart.files.items() if name.startswith("templates/"))
    words = {*re.findall(r"\w+", text.decode(errors="replace")), *chart.defaults}
    return {name: value for setting, value in wanted.items() for name in setting.spellings if name in words}


def lost_settings(wanted: Wanted, rendered: Rendered) -> Iterator[str]:
    """No message quotes a value, since the proxy's may hold a password."""
    if not any(each["kind"] == "DaemonSet" for each in rendered.lasting):
        yield "The chart has no DaemonSet, so it would configure no Node. Check node_sitter_chart_source."
        return
    environment = environment_of(rendered.lasting)
    for setting, value in wanted.items():
        found = environment.get(setting.environment, "").strip()
        # The script takes any text for true, "false" too.
        if (bool(found) == value) if isinstance(value, bool) else (found == value.strip()):
            continue
        fate = "did not arrive" if not found else "arrived altered" if value else "is off, but the chart turns it on"
        yield (
            f"{setting.variable} {fate}: see {setting.environment} in the chart's DaemonSet, which should come from "
            f"the value {' or '.join(setting.spellings)}. Choose a node_sitter_version that passes it on."
        )


def environment_of(objects: Sequence[Json]) -> dict[str, str]:
    """That of the DaemonSet's containers."""
    return dict(_environment(objects))


def _environment(objects: Sequence[Json]) -> Iterator[tuple[str, str]]:
    for spec in (each["spec"]["template"]["spec"] for each in objects if each["kind"] == "DaemonSet"):
        for container in (*(spec.get("containers") or ()), *(spec.get("initContainers") or ())):
            for source in container.get("envFrom") or ():
                yield from _data(objects, "ConfigMap", source.get("configMapRef")).items()
                yield from _data(objects, "Secret", source.get("secretRef")).items()
            for entry in container.get("env") or ():
                yield entry["name"], _value(entry, objects)


def _value(entry: Json, objects: Sequence[Json]) -> str:
    for kind, field in (("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")):
        if reference := dig(entry, "valueFrom", field):
            return _data(objects, kind, reference).get(reference.get("key"), "")
    return str(entry.get("value") or "")


def _data(objects: Sequence[Json], kind: str, reference: Json | None) -> dict[str, str]:
    name = dig(reference, "name")
    holder = next((each for each in objects if (each["kind"], dig(each, "metadata", "name")) == (kind, name)), {})
    data = {key: str(text or "") for key, text in (holder.get("data") or {}).items()}
    if kind == "Secret":
        data = {key: base64.b64decode(text).decode(errors="replace") for key, text in data.items()}
    return data | {key: str(text or "") for key, text in (holder.get("stringData") or {}).items()}
