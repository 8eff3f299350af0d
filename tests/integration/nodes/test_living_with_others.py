"""The inventory beside people, DaemonSets and a play's own tasks, on the real control plane."""

import json

import yaml

from tests.integration.nodes.support import apply, inventory, kubectl
from tests.lab.ansible import run_playbook
from tests.unit.nodes.world import held

ZONE = "topology.kubernetes.io/zone"


def test_a_daemon_set_keeps_its_pods_when_node_labels_vanishes(cluster, client):
    world = inventory(cluster, "a", "b")
    world.hosts = {name: {"node_labels": {"role": "storage"}} for name in "ab"}
    apply(client, world)
    cluster.add_daemon_set("agent", nodeSelector={"role": "storage"})
    assert cluster.wait_running("agent", 2) == ["a", "b"]
    world.hosts = {"a": {}, "b": {}}
    assert held(apply(client, world)) == {("a", "label", "budget"), ("b", "label", "budget")}
    assert apply(client, world, limit="a")["failures"] == []
    assert cluster.wait_running("agent", 1) == ["b"]
    assert held(apply(client, world)) == {("b", "label", "budget")}


def test_undoing_an_edit_warns_and_following_the_inventory_does_not(cluster, client):
    world = inventory(cluster, "a")
    for rack in ("r1", "r2"):
        world.hosts["a"] = {"node_labels": {"rack": rack, "row": "1"}}
        assert apply(client, world)["warnings"] == []
    kubectl(cluster, "label", "--overwrite", "node", "a", "rack=r9", "row-")
    [warning] = apply(client, world)["warnings"]
    assert all(part in warning for part in ("someone else's edits", "rack r9 → r2 on a", "+row=1 on a"))


def test_a_plays_keys_live_beside_the_inventorys_and_restored_gives_back_what_was_there(fleet, cluster, tmp_path):
    fleet.add_vm("a", node={"labels": {ZONE: "z1"}, "taints": ["gpu=true:NoSchedule"]})
    found = (cluster.labels("a"), cluster.taints("a"))
    fleet.vars |= {"node_labels": {ZONE: "z2", "rack": "r1"}, "node_taints": ["gpu=true:NoSchedule"]}
    assert fleet.run().says(f"{ZONE} z1 → z2 on a")
    declared = cluster.labels("a")

    def task(manager, labels):
        return {"metalpool.k8s.node_state": {"manager": manager, "nodes": [{"name": "a", "labels": labels}]}}

    tasks = [
        task("incidents", {"ticket": "INC1", "urgent": "true", "rack": "r1"}),
        task("audits", {"audit": "2"}),
        task("incidents", {"ticket": "INC1"}),
        task("audits", {"rack": "r2"}) | {"register": "clash", "ignore_errors": True},
        {"copy": {"content": "{{ clash | to_json }}", "dest": str(tmp_path / "out")}},
    ]
    (tmp_path / "own.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    run = run_playbook(fleet.environment, tmp_path / "own.yml")
    assert run.code == 0, run
    assert "the inventory has set it to 'r1'" in json.loads((tmp_path / "out").read_text())["msg"]
    assert (cluster.labels("a"), cluster.taints("a")) == (declared | {"ticket": "INC1", "audit": "2"}, found[1])

    run = fleet.run()
    assert (run.code, run.changed) == (0, 0), run
    assert fleet.run("-e", "nodes_state=restored").code == 0
    assert (cluster.labels("a"), cluster.taints("a")) == found
    assert "metalpool.k8s/ownership" not in cluster.node("a")["metadata"].get("annotations", {})


def test_restored_keeps_a_label_that_was_adopted_without_a_record(cluster, client):
    world = inventory(cluster, "a")
    found = cluster.labels("a") | {ZONE: "z1"}
    kubectl(cluster, "label", "node", "a", f"{ZONE}=z1")
    world.hosts["a"] = {"node_labels": {ZONE: "z1", "rack": "r1"}}
    apply(client, world)
    format_1 = {name: value for name, value in cluster.ownership("a").items() if name != "found"} | {"version": 1}
    kubectl(cluster, "annotate", "--overwrite", "node", "a", f"metalpool.k8s/ownership={json.dumps(format_1)}")
    assert apply(client, world, nodes_state="restored")["failures"] == []
    assert cluster.labels("a") == found
