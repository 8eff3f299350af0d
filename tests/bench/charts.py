"""All of Stackable's operators, with nothing to change."""

import json
import subprocess

from tests.bench.measuring import beside, empty_fleet, medians, ours, peer
from tests.lab.charts.sources import package_charts

RELEASE = "26.3.0"
NAMESPACE = "stackable-operators"
OPERATORS = ("commons", "secret", "listener", "airflow", "druid", "hbase", "hdfs", "hive", "kafka", "nifi", "opa")
OPERATORS += ("opensearch", "spark-k8s", "superset", "trino", "zookeeper")


def measure():
    with empty_fleet() as fleet:
        folder = package_charts(fleet.directory / "charts", [RELEASE], OPERATORS)
        for pool in ("operators", "workloads"):
            fleet.add_vm(pool, {"labels": {"nodepool": pool}})
        fleet.vars |= {
            "metalpool_pools": [{"name": "operators"}, {"name": "workloads"}],
            "stackable_release": RELEASE,
            "stackable_chart_source": str(folder),
            "stackable_operators": list(OPERATORS),
            "stackable_operators_pool": "operators",
            "stackable_workload_pools": ["workloads"],
        }

        def helm(*words):
            command = ["helm", *words, f"--namespace={NAMESPACE}", "--output=json"]
            return json.loads(subprocess.run(command, env=fleet.environment, capture_output=True, check=True).stdout)

        ours(fleet, "set-up", playbook="stackable")
        installed = helm("list")
        releases = [{"name": each["name"], "values": helm("get", "values", each["name"])} for each in installed]
        options = {
            "name": "{{ item.name }}",
            "namespace": NAMESPACE,
            "chart_ref": f"{folder}/{{{{ item.name }}}}-{RELEASE}.tgz",
            "values": "{{ item['values'] }}",
        }
        cost, theirs = medians(
            lambda: (
                ours(fleet, "stackable, nothing to change", playbook="stackable"),
                peer(fleet, "helm in a loop", {"kubernetes.core.helm": options, "loop": releases}),
            )
        )
        if helm("list") != installed or len(installed) != len(OPERATORS):
            raise SystemExit("a release is missing or was upgraded, so this was no run with nothing to change")
    return [
        beside(f"{len(OPERATORS)} Stackable operators, nothing to change", cost, "helm in a loop", theirs, at_least=1)
    ]
