"""The values of the operator's chart, and the proof that its configuration reaches the operator."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence

from ..._charts.release import Chart, Rendered
from ..._charts.values import merged, nested
from ..._common.documents import dig
from ..._common.text import some
from ..._model.node import Json
from .configuration import OPERATOR_CONFIGURATION

NAME = "flink-kubernetes-operator"
CERT_MANAGER = "cert-manager.io/v1"
# Where both are there, the operator reads the first. That one is no YAML: a value is the rest of its line.
FILES = PLAIN_FILE, YAML_FILE = ("flink-conf.yaml", "config.yaml")
_DIGEST = ("operatorPod", "annotations", "metalpool.k8s/configuration")


def values_for(configuration: Mapping[str, str], watched: Sequence[str], webhook: bool, chart: Chart) -> Json:
    values = {"watchNamespaces": list(watched), "webhook": {"create": webhook}}
    if not configuration:
        return values
    defaults = chart.defaults.get("defaultConfiguration") or {}
    file = PLAIN_FILE if PLAIN_FILE in defaults else YAML_FILE
    # The value replaces the chart's whole, so the chart's own lines are carried over.
    kept = [line for line in (defaults.get(file) or "").splitlines() if line.partition(":")[0] not in configuration]
    ours = [f"{key}: {text if file == PLAIN_FILE else json.dumps(text)}" for key, text in sorted(configuration.items())]
    content = "\n".join([*kept, *ours, ""])
    # The operator reads many options only when it starts, and the chart does not restart it.
    digest = hashlib.sha256(content.encode()).hexdigest()[:16]
    return merged(values, {"defaultConfiguration": {file: content}}, nested(_DIGEST, digest))


def lost_configuration(configuration: Mapping[str, str], rendered: Rendered) -> Iterator[str]:
    arrived = _mounted_configuration(rendered.lasting)
    if lost := [key for key, text in configuration.items() if arrived.get(key) != text.strip()]:
        yield (
            f"{some(lost)} of {OPERATOR_CONFIGURATION} would not reach the operator: the chart leaves it out of the "
            "file that the operator reads, or overrides it there. Look at defaultConfiguration and operatorHealth "
            "in the chart's values."
        )


def _mounted_configuration(objects: Sequence[Json]) -> dict[str, str]:
    maps = {each["metadata"]["name"]: each.get("data") or {} for each in objects if each["kind"] == "ConfigMap"}
    files: dict[str, str] = {}
    for each in objects:
        for volume in dig(each, "spec", "template", "spec", "volumes") or ():
            data = maps.get(dig(volume, "configMap", "name"), {})
            items = dig(volume, "configMap", "items")
            files |= {item["path"]: data.get(item["key"], "") for item in items} if items else data
    file = next((name for name in FILES if name in files), PLAIN_FILE)
    lines = (line.partition("#")[0].partition(": ") for line in files.get(file, "").splitlines())
    return {key.strip(): _unquoted(text.strip()) if file == YAML_FILE else text.strip() for key, _colon, text in lines}


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text)).strip() if text.startswith('"') else text
    except ValueError:
        return text
