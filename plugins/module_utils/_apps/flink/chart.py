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
from .configuration import OPERATOR_CONFIGURATION, flat

NAME = "flink-kubernetes-operator"
CERT_MANAGER = "cert-manager.io/v1"
# Where both are there, the operator reads the first. That one is no YAML: a value is the rest of its line.
FILES = PLAIN_FILE, YAML_FILE = ("flink-conf.yaml", "config.yaml")
_POD = ("spec", "template", "spec")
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
    arrived = _mounted_configuration(rendered.lasting) or {}
    if lost := [key for key, text in configuration.items() if arrived.get(key) != text.strip()]:
        yield (
            f"{some(lost)} of {OPERATOR_CONFIGURATION} would not reach the operator: the chart leaves it out of the "
            "file that the operator reads, or overrides it there. Look at defaultConfiguration and operatorHealth "
            "in the chart's values."
        )


def operator_defaults(objects: Sequence[Json]) -> dict[str, str] | None:
    """All of the operator's configuration. None if the objects do not show it, or another folder adds to it."""
    containers = (one for each in objects for one in dig(each, *_POD, "containers") or ())
    if any(entry["name"] == "CONF_OVERRIDE_DIR" for each in containers for entry in each.get("env") or ()):
        return None
    return _mounted_configuration(objects)


def mounted_maps(objects: Sequence[Json]) -> Iterator[Json]:
    """The ConfigMap volumes of their pods."""
    volumes = (volume for each in objects for volume in dig(each, *_POD, "volumes") or ())
    return (volume["configMap"] for volume in volumes if volume.get("configMap"))


def _mounted_configuration(objects: Sequence[Json]) -> dict[str, str] | None:
    maps = {each["metadata"]["name"]: each.get("data") or {} for each in objects if each["kind"] == "ConfigMap"}
    files: dict[str, str] = {}
    for volume in (each for each in mounted_maps(objects) if each.get("name") in maps):
        data, items = maps[volume["name"]], volume.get("items")
        files |= {item["path"]: data.get(item["key"], "") for item in items} if items else data
    if PLAIN_FILE in files:
        lines = (line.partition("#")[0].partition(": ") for line in files[PLAIN_FILE].splitlines())
        return {key.strip(): text.strip() for key, _colon, text in lines if text.strip()}
    import yaml

    try:
        return {key: text.strip() for key, text in flat(yaml.load(files[YAML_FILE], yaml.BaseLoader)).items()}
    except (KeyError, yaml.YAMLError):
        return None
