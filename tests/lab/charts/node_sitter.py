"""Variants of the stand-in node-sitter chart."""

import json
import shutil
from pathlib import Path

import yaml

DOCUMENTED = {
    "nodeDrainerEnabled": "node_drainer_enabled",
    "tolerationName": "toleration_name",
    "customCerts": "custom_certs",
    "customKubeletFlags": "custom_kubelet_flags",
    "containerdProxy": "containerd_proxy",
}


def write_chart(folder, replacements):
    """Its schema rejects unknown values, so that sending both spellings fails."""
    chart = Path(shutil.copytree(Path(__file__).with_name("node-sitter"), folder / "node-sitter"))
    for file in (chart / "values.yaml", chart / "templates/objects.tpl"):
        text = file.read_text()
        for old, new in replacements.items():
            text = text.replace(old, new)
        file.write_text(text)
    known = {name: {} for name in yaml.safe_load((chart / "values.yaml").read_text())}
    (chart / "values.schema.json").write_text(json.dumps({"properties": known, "additionalProperties": False}))
    return str(chart)
