"""The stand-in charts, as Helm renders them, have the layouts that were recorded from Stackable's own."""

import json
import subprocess

import pytest

from plugins.module_utils._charts.release import Rendered
from tests.lab import binaries
from tests.lab.charts.stackable import write_chart
from tests.lab.shared import load_shared, shared_keys

LAYOUTS = "charts/stackable-layouts.json"
FIELDS = ("nodeSelector", "tolerations", "affinity")


def marked(prefix):
    """Values that tell, wherever they arrive, under which prefix they were given."""
    return {field: {"from": prefix} for field in FIELDS} | {"kubeletDir": f"/from-{prefix}"}


def layout_of(workload):
    pod, metadata = workload["spec"]["template"]["spec"], workload["metadata"]
    [prefix] = {pod[field].get("from", "nowhere") if field in pod else None for field in FIELDS}
    layout = {"kind": workload["kind"], "name": metadata["name"], "values_prefix": prefix}
    for argument in pod["containers"][0].get("args", ()):
        layout["kubelet_dir_prefix"] = argument.split("/")[1].removeprefix("from-")
    if hook := metadata.get("annotations", {}).get("helm.sh/hook"):
        layout["hook"] = hook
    return layout


def by_name(workloads):
    return sorted(workloads, key=lambda each: each["name"])


@pytest.mark.parametrize("release", shared_keys(LAYOUTS))
def test_each_stand_in_reads_its_placement_where_the_real_chart_does(release, tmp_path):
    layouts = load_shared(LAYOUTS)
    charts = [chart for operators in layouts.values() for chart in operators.values()]
    prefixes = {each["values_prefix"] for chart in charts for each in chart["workloads"]} - {"", None}
    values = tmp_path / "values.json"
    values.write_text(json.dumps(marked("") | {prefix: marked(prefix) for prefix in prefixes}))
    helm = [binaries.tools() / "helm", "template", "--include-crds", "--skip-schema-validation", f"--values={values}"]

    assert layouts[release]
    for operator, real in layouts[release].items():
        chart = write_chart(tmp_path, operator, "0.0.0-dev" if release == "dev" else release)
        done = subprocess.run([*helm, chart], env={"HOME": str(tmp_path)}, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        rendered = Rendered.from_text(done.stdout)
        workloads = [layout_of(each) for each in rendered.objects if "template" in each.get("spec", ())]
        assert by_name(workloads) == by_name(real["workloads"]), operator
        assert bool(rendered.crds) == real["crds_in_chart"], operator
