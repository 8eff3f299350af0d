import subprocess

import yaml

from tests.lab import binaries
from tests.lab.shared import load_shared

CHART = binaries.ROOT / "tests/lab/charts/flink-kubernetes-operator"


def test_the_stand_in_sets_only_options_that_the_real_operator_has(tmp_path):
    real = load_shared("charts/flink-options.json")
    defaults = {each["key"]: each["default"] for each in real["options"]}
    command = [binaries.tools() / "helm", "template", CHART]
    rendered = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True, check=True).stdout
    [config_map] = [each for each in yaml.safe_load_all(rendered) if each["kind"] == "ConfigMap"]
    configured = dict(line.split(": ") for line in config_map["data"]["flink-conf.yaml"].splitlines() if line)

    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["version"] == real["version"]
    assert configured.keys() <= defaults.keys()
    port = "kubernetes.operator.health.probe.port"
    assert configured[port] == defaults[port]
