"""The alert rules under promtool, and a real Prometheus that scrapes a real watcher."""

import os
import re
import subprocess

import pytest
import requests
import yaml

from tests.lab import binaries
from tests.lab.binaries import ROOT
from tests.lab.processes import daemon, free_ports, wait_for
from tests.lab.watcher import watching
from tests.unit.nodes.world import FENCE_RULE

RULES = ROOT / "deploy/prometheus/alerts.yml"
RULE_TESTS = RULES.with_name("alerts_test.yml")


@pytest.fixture
def promtool():
    if not (program := binaries.promtool()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("promtool is not on the path")

    def run(*words, given=""):
        done = subprocess.run([program, *words], input=given, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_every_alert_passes_its_tests_and_is_in_the_manual(promtool):
    promtool("check", "rules", RULES)
    promtool("test", "rules", RULE_TESTS)
    alerts = {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
    cases = [case for test in yaml.safe_load(RULE_TESTS.read_text())["tests"] for case in test["alert_rule_test"]]
    for fires in (True, False):
        assert {case["alertname"] for case in cases if ("exp_alerts" in case) == fires} == alerts
    assert set(re.findall(r"^\| `(Metalpool\w+)", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE)) == alerts


def test_prometheus_scrapes_the_watcher_and_alerts_on_a_held_fault_and_on_its_end(fleet, promtool, tmp_path):
    for name in ("w1", "w2", "w3"):
        fleet.add_server(name, node={"labels": {"nodepool": "data"}})
    target, web = (f"127.0.0.1:{port}" for port in free_ports(2))
    fleet.vars |= {"metalpool_rules": [FENCE_RULE], "metalpool_pools": [{"name": "data"}], "node_pool": "data"}
    fleet.vars |= {"watch_metrics_address": target, "nodes_max_disruption": 1}
    config = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "metalpool", "static_configs": [{"targets": [target]}]}],
    }
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))
    flags = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"]
    flags += [f"--web.listen-address={web}", f"--web.external-url=http://{web}"]
    session = requests.Session()
    session.trust_env = False

    def wait_until(query, label, wanted):
        def found():
            try:
                answer = session.get(f"http://{web}/api/v1/query", params={"query": query}, timeout=60).json()
            except requests.RequestException:  # It is still starting.
                return None
            return {each["metric"].get(label): float(each["value"][1]) for each in answer["data"]["result"]}

        wait_for(lambda: found() == wanted, f"{query} to be {wanted}", timeout=60)

    with session, daemon([binaries.prometheus(), *flags], tmp_path / "prometheus.log"):
        with watching(fleet):
            wait_until('metalpool_node_health{status="OK"}', "node", {"w1": 1, "w2": 1, "w3": 1})
            wait_until("metalpool_pool_usable_nodes", "pool", {"data": 3})
            wait_until("ALERTS", "alertname", {})

            fleet.bmcs["w1"].fail("disk")
            wait_until("metalpool_budget_left_nodes", "job", {"metalpool": 0})
            wait_until("metalpool_pool_usable_nodes", "pool", {"data": 2})
            fleet.bmcs["w2"].fail("disk")
            wait_until('ALERTS{alertname="MetalpoolChangeHeld",alertstate="firing"}', "node", {"w2": 1})
            wait_until('ALERTS{alertname="MetalpoolHardwareFault",alertstate="firing"}', "node", {"w1": 1, "w2": 1})
            assert fleet.cluster.labels("w2")["health"] == "OK"

            fleet.cluster.set_ready("w3", False)
            wait_until('ALERTS{alertname="MetalpoolPoolAtMinimum"}', "pool", {"data": 1})
            fleet.bmcs["w3"].close()
            wait_until('ALERTS{alertname="MetalpoolBmcUnreadable"}', "host", {"w3.example.com": 1})
            promtool("check", "metrics", given=session.get(f"http://{target}/metrics", timeout=60).text)
        wait_until('ALERTS{alertname="MetalpoolWatcherDown"}', "job", {"metalpool": 1})
