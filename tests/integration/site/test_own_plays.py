"""The plan where the roles and `site` are used from a playbook of the user's."""

import json
from pathlib import Path

import pytest
import yaml

from tests.lab import binaries
from tests.lab.__main__ import running_lab
from tests.lab.charts.workshop import workshop

SAMPLE = Path(__file__).with_name("plan-1.json")


@pytest.fixture
def two(fleet):
    fleet.add_vm("a")
    fleet.add_vm("b")
    fleet.hosts["a"]["node_pool"] = "services"
    fleet.vars |= {
        "metalpool_pools": [{"name": "services"}],
        "metalpool_plan_json": str(fleet.directory / "plan.json"),
        "chart_name": "web",
        "chart_source": str(binaries.ROOT / "tests/lab/charts"),
        "chart_namespace": "own-plays",
        "chart_pools": "services",
    }
    with workshop(fleet.cluster, None, fleet.environment, None):
        yield fleet


def run(fleet, plays, *arguments):
    (fleet.directory / "own.yml").write_text(yaml.safe_dump(plays))
    return fleet.run(*arguments, playbook=fleet.directory / "own.yml")


def plan_of(fleet):
    return json.loads((fleet.directory / "plan.json").read_text())


def holds(whole, part):
    """Whether `whole` has all of `part`, besides keys that have been added since."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part


def test_two_roles_share_the_file_and_its_digest_and_a_refusal_owns_up_to_earlier_writes(two):
    planned = {"metalpool_planned_nodes": "{{ hostvars['a.example.com'].nodes_result.planned }}"}
    plays = [
        {"hosts": "all", "gather_facts": False, "roles": ["metalpool.k8s.nodes"]},
        {"hosts": "localhost", "gather_facts": False, "vars": planned, "roles": ["metalpool.k8s.chart"]},
    ]
    checked = run(two, plays, "--check")
    assert checked.code == 0, checked
    plan = plan_of(two)
    assert holds(plan, json.loads(SAMPLE.read_text())), json.dumps(plan, indent=2)

    other = run(two, plays, "-e", json.dumps({"metalpool_apply_digest": plan["digest"], "chart_release": "other"}))
    assert other.says("Nothing more was written: the plan has changed since it was approved, in: Chart own-plays/other")
    assert not other.says("Nothing was")
    assert [part["status"] for part in plan_of(two)["parts"]] == ["applied", "planned"]
    assert plan_of(two)["failures"][0].startswith("Nothing more was written")


def test_later_plays_find_the_results_of_site_under_their_roles_names(two):
    facts = [
        "nodes_result.nodes.a.pool == 'services' and nodes_result is changed",
        "nodes_result.planned.a.labels.hosts == 'of-2'",
        "hostvars.localhost.metalpool_planned_nodes.a.labels.nodepool == 'services'",
        "hostvars.localhost.control_plane_result.changed_nodes == []",
        "hostvars.localhost.stackable_result.releases == {} and hostvars.localhost.flink_result is not failed",
        "hostvars.localhost.node_sitter_result is not defined",
    ]
    later = {"hosts": "b.example.com", "gather_facts": False, "tasks": [{"assert": {"that": facts}}]}
    two.hosts["a"]["node_labels"] = {"hosts": "of-{{ ansible_play_hosts_all | length }}"}
    two.environment["ANSIBLE_SHOW_CUSTOM_STATS"] = "true"
    done = run(two, [{"import_playbook": "metalpool.k8s.site"}, later], "--check", "--skip-tags", "node_sitter")
    assert done.code == 0, done
    assert done.says(f'"metalpool_plan_digest": "{plan_of(two)["digest"]}"', '"nodes_plan_digest": "v1-'), done


def test_a_charts_check_counts_on_what_an_earlier_chart_will_create():
    with running_lab(Path(__file__).with_name("lab.yml")) as fleet:
        fleet.vars["flink_deployments"][0]["spec"]["serviceAccount"] = "jobs"
        account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "jobs", "namespace": "flink"}}
        fleet.vars["stackable_products"].append(account)
        checked = fleet.run("--check", playbook="metalpool.k8s.site")
        assert (checked.code, checked.says("create ServiceAccount jobs", "create FlinkDeployment")) == (0, True), (
            checked
        )
