import json
from pathlib import Path

import pytest
import yaml

from tests.lab.ansible import run_playbook
from tests.lab.cluster import CONTROL_PLANE, OWNERSHIP


@pytest.fixture
def source(tmp_path):
    def write(**options):
        path = tmp_path / "nodes.yml"
        path.write_text(yaml.safe_dump({"plugin": "metalpool.k8s.nodes", **options}))
        return path

    return write


def members(listed):
    return {name: group["hosts"] for name, group in listed.items() if "hosts" in group}


def test_nodes_are_grouped_and_constructed(cluster, source, listing):
    cluster.add_node("cp1", {CONTROL_PLANE: "", "zone": "a"})
    cluster.add_node("w1", {"nodepool": "big-data", "health": "OK", "security": "Degraded", "zone": "a"})
    cluster.add_node("w2", {"health": "Unknown", "zone": "b"}, ready=False)
    cluster.add_node("unselected")
    cluster.api.patch("nodes", "w2", {"metadata": {"annotations": {OWNERSHIP: "damaged"}}})
    path = source(
        label_selector="zone",
        strict=True,
        compose={"bmc_address": "inventory_hostname ~ '-ilo.example.com'"},
        groups={"first": "bmc_address.startswith('w1')"},
        keyed_groups=[{"key": "k8s_node.labels.zone", "prefix": "zone"}],
    )
    listed = listing("-i", path)
    assert members(listed) == {
        "pool_big_data": ["w1"],
        "role_control_plane": ["cp1"],
        "role_worker": ["w1", "w2"],
        "ready": ["cp1", "w1"],
        "not_ready": ["w2"],
        "health_ok": ["w1"],
        "health_unknown": ["w2"],
        "security_degraded": ["w1"],
        "first": ["w1"],
        "zone_a": ["cp1", "w1"],
        "zone_b": ["w2"],
    }
    variables = listed["_meta"]["hostvars"]["w1"]
    assert set(variables) == {"node_name", "k8s_node", "bmc_address"}
    assert (variables["bmc_address"], variables["k8s_node"]["pool"]) == ("w1-ilo.example.com", "big-data")


def test_the_playbook_reads_a_composed_bmc_and_acts_on_the_cluster_of_the_source(fleet, cluster, source):
    bmc = fleet.add_server("w1")
    cluster.api.patch("nodes", "w1", {"metadata": {"labels": {"bmc-port": str(bmc.port)}}})
    fleet.environment |= {"LAB_CLUSTER": fleet.environment["KUBECONFIG"], "KUBECONFIG": "/no/such/file"}
    path = source(
        kubeconfig="{{ lookup('env', 'LAB_CLUSTER') }}",
        compose={"bmc_address": "'127.0.0.1:' ~ k8s_node.labels['bmc-port']"},
    )
    run = run_playbook(fleet.environment, "-i", path, "metalpool.k8s.nodes", "-e", json.dumps(fleet.vars))
    assert (run.code, cluster.labels("w1").get("health")) == (0, "OK"), run


def test_text_from_a_node_is_not_a_template_even_from_the_cache(cluster, environment, source, tmp_path):
    cluster.add_node("w1", kubeletVersion="{{ 6 * 7 }}")
    cache = {"cache": True, "cache_plugin": "jsonfile", "cache_connection": str(tmp_path / "cache")}
    path = source(compose={"composed": "k8s_node.kubelet_version ~ '!'"}, **cache)
    task = {"ansible.builtin.debug": {"msg": "seen {{ k8s_node.kubelet_version }} {{ composed }}"}}
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": [task]}]))
    fresh = run_playbook(environment, "-i", path, tmp_path / "play.yml")
    cluster.api.delete("nodes")
    for run in (fresh, run_playbook(environment, "-i", path, tmp_path / "play.yml")):
        assert run.says("seen {{ 6 * 7 }} {{ 6 * 7 }}!"), run


def test_the_cache_serves_one_cluster_until_it_is_flushed(cluster, source, listing, tmp_path):
    path = source(cache=True, cache_plugin="jsonfile", cache_connection=str(tmp_path / "cache"))
    cluster.add_node("w1")
    assert members(listing("-i", path))["ready"] == ["w1"]
    cluster.add_node("w2")
    assert members(listing("-i", path))["ready"] == ["w1"]
    other = tmp_path / "other"
    other.write_text(Path(cluster.plane.kubeconfig()).read_text().replace(cluster.api.url, "https://127.0.0.1:0"))
    assert listing("-i", path, KUBECONFIG=str(other)).says("Cannot reach the API server")
    assert members(listing("-i", path, "--flush-cache"))["ready"] == ["w1", "w2"]


def test_a_misspelt_option_is_refused_instead_of_meaning_another_cluster(source, listing):
    assert listing("-i", source(contxt="production")).says("contxt is not a field; did you mean context?")
