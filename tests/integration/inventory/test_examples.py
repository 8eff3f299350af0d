"""Runs a copy of each example. Every example.com address is replaced with one of the lab's first."""

import json
import shutil
import subprocess

import pytest

from tests.lab.ansible import run_playbook
from tests.lab.binaries import ROOT
from tests.lab.bmc.farm import DEFAULT_PASSWORD
from tests.lab.cluster import CONTROL_PLANE
from tests.lab.jump_host import running_jump_host

NODES, TRUST = "metalpool.k8s.nodes", "metalpool.k8s.trust"


@pytest.fixture
def example(fleet, tmp_path):
    def copy(name):
        folder = shutil.copytree(ROOT / "inventories" / name, tmp_path / name)
        for path in filter(lambda path: path.is_file(), folder.rglob("*")):
            text = path.read_text()
            for machine, bmc in fleet.bmcs.items():
                text = text.replace(f"{machine}-ilo.example.com", bmc.address)
            assert "-ilo.example.com" not in text
            path.write_text(text)
        return folder

    return copy


@pytest.fixture
def play(fleet, environment):
    fleet.environment["ANSIBLE_CONFIG"] = environment["ANSIBLE_CONFIG"]

    def play(playbook, inventory, *arguments):
        run = run_playbook(
            fleet.environment | {"BMC_PASSWORD": DEFAULT_PASSWORD}, "-i", inventory, playbook, *arguments
        )
        assert (run.code, "WARNING" in run.output) == (0, False), run
        return run

    return play


def pools(cluster):
    return {node["metadata"]["name"]: node["metadata"]["labels"].get("nodepool") for node in cluster.api.list("nodes")}


def test_every_example_has_a_test():
    examples = [path.name.replace("-", "_") for path in (ROOT / "inventories").iterdir() if path.is_dir()]
    assert [name for name in examples if f"test_{name}" not in globals()] == []


def test_bare_metal(fleet, cluster, example, play):
    fleet.add_server("gpu1", bmc={"self_signed": True}, gpus=2)
    for name in ("data1", "data2"):
        fleet.add_server(name, bmc={"self_signed": True}, memory_gib=256, nvme=4)
    fleet.bmcs["data2"].fail("disk")
    fleet.add_vm("vm1")
    folder = example("bare-metal")
    play(TRUST, folder)
    play(NODES, folder)
    assert pools(cluster) == {"gpu1": "gpu", "data1": "data", "data2": "data", "vm1": "services"}
    assert cluster.taints("data2") == {"hardware.metalpool/storage=critical:NoSchedule"}
    assert cluster.labels("data1")["rack"] == "r12"


def test_kubespray(fleet, cluster, example, play, tmp_path):
    fleet.add_server("node1", node={"labels": {CONTROL_PLANE: ""}})
    fleet.add_server("node2")
    fleet.bmcs["node3"] = fleet.add_server("storage1")
    folder = example("kubespray")
    with running_jump_host(tmp_path / "sshd") as jump_host:
        (folder / "host_vars" / "bastion1.yml").write_text(json.dumps(jump_host.variables))
        play(NODES, folder / "inventory.ini", "--limit", "k8s_cluster", "-e", f"bmc_ca_path={fleet.farm.ca_path}")
    assert pools(cluster) == {"node1": None, "node2": "workers", "storage1": "workers"}
    assert [cluster.labels(name)["health"] for name in pools(cluster)] == ["OK"] * 3
    assert cluster.taints("storage1") == {"example.com/tier=storage:PreferNoSchedule"}
    assert len(jump_host.sessions()) == 1


def test_kind(cluster, example, play):
    cluster.add_node("kind-control-plane", {CONTROL_PLANE: ""}, [f"{CONTROL_PLANE}:NoSchedule"])
    for suffix in ("", "2", "3", "4"):
        cluster.add_node(f"kind-worker{suffix}")
    folder = example("kind")
    play(NODES, folder)
    assert pools(cluster) == {
        "kind-control-plane": None,
        **dict.fromkeys(["kind-worker", "kind-worker2"], "stackable-operators"),
        **dict.fromkeys(["kind-worker3", "kind-worker4"], "stackable-workloads"),
    }
    assert not play(NODES, folder).changed


def test_karpenter(cluster, example, play, listing):
    cluster.add_node("fixed")
    cluster.add_node("made", {"karpenter.sh/nodepool": "stackable-operators", "karpenter.sh/capacity-type": "spot"})
    folder, before = example("karpenter"), cluster.versions()
    assert play(NODES, folder).says("stackable-operators")
    assert cluster.versions() == before
    groups = listing("-i", folder)
    assert groups["pool_stackable_operators"] == groups["capacity_spot"] == {"hosts": ["made"]}
    assert groups["capacity_fixed"] == {"hosts": ["fixed"]}


def test_preemptible(cluster, example, play, listing):
    cluster.add_node("steady1")
    cluster.add_node("spot1", {"yandex.cloud/preemptible": "true"}, ["node-sitter=1:NoSchedule"])
    folder = example("preemptible")
    play(NODES, folder)
    assert pools(cluster) == {"steady1": "steady", "spot1": None}
    assert cluster.taints("spot1") == {"node-sitter=1:NoSchedule"}
    assert listing("-i", folder)["pool_preemptible"] == {"hosts": ["spot1"]}


def test_hpe(fleet, cluster, example, play, tmp_path):
    password = "{{ 6 * 7 }}-s3cret"
    fleet.add_server("worker1", bmc={"password": password})
    fleet.add_server("worker2", node={"addresses": ["192.0.2.12"]}, bmc={"password": password}).fail("disk")
    hosts = example("hpe") / "hosts.json"
    hosts.write_text(hosts.read_text().replace("change-me", password))
    (tmp_path / ".kube").mkdir()
    shutil.copy(fleet.environment["KUBECONFIG"], tmp_path / ".kube" / "config")
    fleet.environment |= {"HOME": str(tmp_path), "KUBECONFIG": str(tmp_path / "not-this-one")}
    (tmp_path / "key").write_text("open sesame")
    vault = ["--vault-password-file", tmp_path / "key"]
    subprocess.run(
        ["ansible-vault", "encrypt", *vault, hosts], env=fleet.environment, input=b"", check=True, capture_output=True
    )

    run = play(NODES, hosts, *vault, "-e", f"bmc_ca_path={fleet.farm.ca_path}", "-vvvv")

    first, second = cluster.labels("worker1"), cluster.labels("worker2")
    assert (first["health"], first["security"], first["RESOURCES"], first["rack"]) == ("OK", "OK", "MAX", "12")
    assert (second["health"], "RESOURCES" in second) == ("Degraded", False)
    assert "s3cret" not in run.output
