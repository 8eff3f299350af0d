"""What a person sees of the cluster that a run uses, and what staging's inventory can do to production."""

import json
import re
import sys

import pytest
import yaml

from tests.docs.blocks import examples
from tests.integration.connection.cases import BETA, printing
from tests.lab.ansible import run_playbook
from tests.lab.bmc import build_server
from tests.lab.bmc.farm import DEFAULT_PASSWORD
from tests.lab.bmc.proxies import Proxy

NODES = "metalpool.k8s.nodes"


def uid(plane):
    return plane.api.get("namespaces", "kube-system")["metadata"]["uid"]


def test_a_run_names_its_cluster_once_and_a_first_run_its_id(fleet, cluster, tmp_path):
    fleet.add_vm("w1")
    fleet.vars |= {"node_labels": {"rack": "r1"}, "control_plane_workloads": "allow"}
    (tmp_path / "other").write_text("current-context: prod\n")
    fleet.environment["KUBECONFIG"] += f":{tmp_path / 'other'}"
    named, line = (
        f"Cluster: context lab, server {cluster.api.url}, user admin\n",
        f"\nmetalpool_cluster_id: {uid(cluster.plane)}\n",
    )

    assert line in fleet.run("--check").output
    first = fleet.run(playbook="metalpool.k8s.site")
    assert (first.output.count(named), first.output.count("disagree on"), line in first.output) == (1, 1, True), first
    assert first.output.index(named) < first.output.index("changed:")
    second = fleet.run()
    assert (second.output.count(named), line in second.output) == (1, False), second


@pytest.fixture
def staging_against_production(fleet, cluster, tmp_path):
    """Production manages svc1 and vm1. The inventory that this returns has other machines of those names."""
    fleet.add_server("svc1")
    fleet.add_vm("vm1")
    fleet.vars |= {"metalpool_pools": [{"name": "p"}, {"name": "q"}], "nodes_approve": "all"}
    fleet.vars |= {"node_pool": "p", "node_labels": {"env": "prod"}, "node_taints": ["prod:NoSchedule"]}
    assert fleet.run().code == 0
    variables = fleet.vars | {
        "node_pool": "q",
        "node_labels": {},
        "node_taints": [],
        "control_plane_workloads": "forbid",
    }
    hosts = {"svc1.staging.example.com": {"bmc_address": fleet.farm.add(build_server("other")).address}}
    inventory = {"all": {"vars": variables, "hosts": hosts | {"vm1.staging.example.com": {}}}}
    (tmp_path / "staging.yml").write_text(yaml.safe_dump(inventory))
    return lambda *arguments: run_playbook(fleet.environment, "-i", tmp_path / "staging.yml", *arguments)


def test_stagings_inventory_writes_nothing_to_production(staging_against_production, cluster):
    before = cluster.versions()
    for arguments in (
        ["metalpool.k8s.site"],
        [NODES, "--tags", "custom,pool"],
        [NODES, "-e", "nodes_state=absent"],
        [NODES, "-e", "nodes_on_unreadable=warn"],
    ):
        run = staging_against_production(*arguments)
        assert (run.code, cluster.versions()) == (2, before), run
        assert run.says("Is this the right cluster?", "they are different machines"), run
        assert [words for words in ("nodes_state=absent", "PLAY [Decide whether") if words in run.output] == []
        assert run.next_commands[0].endswith("--check --diff")
    limited = staging_against_production(NODES, "--limit", "vm1*")
    assert (limited.code, cluster.versions()) == (2, before), limited


def test_a_renamed_host_proves_itself_even_in_a_run_that_needs_no_hardware(fleet, cluster):
    fleet.add_server("w1")
    assert fleet.run().code == 0
    fleet.hosts = {"w1.new": fleet.hosts["w1"] | {"node_labels": {"rack": "r1"}}}
    run = fleet.run("--tags", "custom")
    assert (run.code, "WARNING" in run.output) == (0, False), run
    assert (cluster.ownership("w1")["host"], cluster.labels("w1")["health"]) == ("w1.new.example.com", "OK")


def test_one_folder_for_each_cluster_as_the_manual_shows(fleet, servers, tmp_path):
    files = dict(block.removeprefix("# ").split("\n", 1) for block in examples("docs/cluster.md", "Several clusters"))
    ids = re.findall(r"metalpool_cluster_id: (\S+)", "".join(files.values()))
    planes = {"staging": servers["staging"], "production": servers["prod"]}
    for name, plane in planes.items():
        (tmp_path / name).write_text(
            plane.kubeconfig().read_text().replace('"lab"', f'"{name}"').replace('"admin"', f'"{name}"')
        )
        plane.api.create("nodes", {"metadata": {"name": "svc1"}})
    for path, text in files.items():
        for example, plane in zip(ids, planes.values(), strict=True):
            text = text.replace(example, uid(plane))
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    for name in planes:
        (tmp_path / "inventories" / name / "group_vars/all/00-shared.yml").symlink_to("../../../shared.yml")
    environment = fleet.environment | {"KUBECONFIG": f"{tmp_path / 'staging'}:{tmp_path / 'production'}"}

    def run(name, *arguments):
        return run_playbook(environment, "-i", tmp_path / "inventories" / name, *arguments)

    def labels():
        return [plane.api.get("nodes", "svc1")["metadata"].get("labels") for plane in planes.values()]

    try:
        for playbook in (NODES, "metalpool.k8s.explain", "metalpool.k8s.report"):
            crossed = run("staging", playbook, "-e", '{"metalpool_cluster": {"context": "production"}}')
            assert crossed.says(f"is the cluster {uid(servers['prod'])}"), crossed
        assert labels() == [None, None]
        for name, plane in planes.items():
            own = run(name, NODES)
            assert (own.code, "WARNING" in own.output) == (0, False), own
            assert own.says(f"Cluster: context {name}, server {plane.url}")
        assert labels() == [{"nodepool": "services", "environment": name} for name in planes]
    finally:
        for plane in planes.values():
            plane.api.delete("nodes", "svc1")


def test_the_manuals_play_feeds_both_groups_from_the_inventory(fleet, cluster, tmp_path):
    bmc = fleet.add_server("w1", bmc={"self_signed": True})
    (tmp_path / "own.yml").write_text(examples("docs/own-plays.md", "Defaults from the inventory")[0])
    fleet.vars["metalpool_cluster"] = {"kubeconfig": fleet.environment.pop("KUBECONFIG")}
    fleet.vars["metalpool_cluster_id"] = uid(cluster.plane)
    assert fleet.run(playbook="metalpool.k8s.trust").code == 0
    run = fleet.run(playbook=tmp_path / "own.yml")
    assert (run.code, bmc.logins) == (0, 1), run
    assert run.says("w1.example.com is OK, and Degraded Nodes: 0")
    assert fleet.run("-e", "metalpool_cluster_id=other", playbook=tmp_path / "own.yml").says("cluster_id is other")


def test_every_member_of_a_group_takes_its_defaults_and_no_secret_shows(fleet, cluster, tmp_path):
    bmc = fleet.add_server("prod-1")
    token, servers = cluster.plane.tokens["admin"], [{"name": "prod-1", "address": bmc.address}]
    kubeconfig = json.loads(cluster.plane.kubeconfig().read_text())
    arguments = ["-c", printing({"token": token}), "prod", "--login", "argument-s3cret"]
    plugin = {"command": sys.executable, "args": arguments, "env": [{"name": "PLAIN", "value": "variable-s3cret"}]}
    kubeconfig["users"][0]["user"] = {"exec": {"apiVersion": BETA, **plugin}}
    tasks = [
        {"metalpool.k8s.bmc_certificate_info": {"servers": servers}},
        {"metalpool.k8s.bmc_facts": {"address": bmc.address}},
        {"metalpool.k8s.hardware_info": {"servers": servers}},
        {"metalpool.k8s.placement_info": {}},
        {"metalpool.k8s.node_state": {"nodes": [{"name": "prod-1", "labels": {"a": "b"}}]}},
        {"metalpool.k8s.node_info": {"context": "gone"}, "ignore_errors": True},
        {"metalpool.k8s.node_info": {"misspelt": True}, "ignore_errors": True},
        {"metalpool.k8s.placement_info": {"cluster_id": "other"}, "ignore_errors": True},
        {"metalpool.k8s.node_info": {}, "register": "info"},
        {"copy": {"content": "{{ info | to_json }}", "dest": str(tmp_path / "out")}},
    ]
    with Proxy("http", ("me", "proxy-s3cret")) as proxy:
        kubeconfig["clusters"][0]["cluster"]["proxy-url"] = f"http://me:proxy-s3cret@{proxy.address}"
        login = {"username": "monitor", "password": DEFAULT_PASSWORD, "ca_path": fleet.farm.ca_path}
        defaults = {
            "group/metalpool.k8s.cluster": {"kubeconfig": kubeconfig, "cluster_id": uid(cluster.plane)},
            "group/metalpool.k8s.bmc": login,
        }
        play = {"hosts": "localhost", "gather_facts": False, "module_defaults": defaults, "tasks": tasks}
        (tmp_path / "own.yml").write_text(yaml.safe_dump([play]))
        run = run_playbook(fleet.environment, tmp_path / "own.yml", "-vvvv")
    assert run.says("failed=0", "ignored=3"), run
    assert [secret for secret in ("s3cret", token, DEFAULT_PASSWORD) if secret in run.output] == []
    info = json.loads((tmp_path / "out").read_text())
    assert (info["cluster"], info["nodes"]["prod-1"]["labels"]["a"]) == (
        {"context": "lab", "server": cluster.api.url, "user": "admin"},
        "b",
    )


def test_a_module_finds_a_relative_kubeconfig_as_kubectl_does_and_names_it_first(fleet, cluster, tmp_path, monkeypatch):
    cluster.add_node("w1")
    monkeypatch.chdir(cluster.plane.directory)
    (tmp_path / "other").write_text(
        cluster.plane.kubeconfig().read_text().replace(cluster.api.url, "https://127.0.0.1:0")
    )
    tasks = [{"metalpool.k8s.node_state": {"nodes": [{"name": "w1", "labels": {"a": value}}]}} for value in "12"]
    (tmp_path / "own.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    environment = fleet.environment | {"KUBECONFIG": f"admin.kubeconfig:{tmp_path / 'other'}"}
    run = run_playbook(environment, tmp_path / "own.yml")
    assert (run.code, cluster.labels("w1")["a"], run.output.count("Cluster:")) == (0, "2", 1), run
    assert run.output.index(f"Cluster: context lab, server {cluster.api.url}") < run.output.index("changed:")
