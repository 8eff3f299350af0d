import json

import pytest
import trustme

from plugins.module_utils._apps.node_sitter.run import run_node_sitter
from plugins.module_utils._apps.node_sitter.settings import read_node_sitter
from tests.lab import binaries
from tests.lab.ansible import run_playbook
from tests.lab.charts.node_sitter import DOCUMENTED, write_chart
from tests.lab.charts.workshop import workshop
from tests.lab.processes import wait_for

SPOT = {"yandex.cloud/preemptible": "true"}
STARTUP = "node-sitter=1:NoSchedule"
FLAGS = "--eviction-hard=memory.available<500Mi,nodefs.available<10% --max-pods=64"


def read(variables, settings):
    sitter = read_node_sitter(variables, settings)
    return lambda run: run_node_sitter(sitter, run)


def settings_of(lab):
    spec = lab.api.get("daemonsets", "node-sitter", lab.namespace)["spec"]["template"]["spec"]
    return {each["name"]: each.get("value") for each in spec["initContainers"][0]["env"]}


@pytest.fixture
def lab(cluster, client, environment):
    cluster.add_node("steady1")
    with workshop(cluster, client, environment, read) as lab:
        lab.vars |= {
            "metalpool_pools": [{"name": "spot", "external": True, "selector": SPOT, "taints": ["spot:NoSchedule"]}],
            "node_sitter_pool": "spot",
            "node_sitter_startup_taint": "node-sitter",
            "node_sitter_namespace": lab.namespace,
            "node_sitter_chart_source": str(binaries.ROOT / "tests/lab/charts"),
        }
        yield lab


@pytest.mark.parametrize("spelling", [{}, DOCUMENTED], ids=["as in the source", "as documented"])
def test_every_setting_arrives_intact_on_the_pool_alone(lab, tmp_path, spelling):
    lab.cluster.add_node("spot1", SPOT, [STARTUP, "spot:NoSchedule"])
    first, second = (trustme.CA().cert_pem.bytes().decode() for _each in range(2))
    (tmp_path / "ca.pem").write_text(second)
    lab.vars |= {
        "node_sitter_chart_source": write_chart(tmp_path, spelling),
        "node_sitter_drainer": "false",
        "node_sitter_certificates": [first, str(tmp_path / "ca.pem")],
        "node_sitter_kubelet_flags": FLAGS.split(),
        "node_sitter_proxy": "http://nodes:proxy-password@proxy.example.com:3128",
        "node_sitter_no_proxy": ["10.0.0.0/8", ".example.com"],
    }
    result = lab.converge()

    [pod] = lab.api.list("pods", lab.namespace)
    assert pod["spec"]["nodeName"] == "spot1"
    assert settings_of(lab) == {
        "TAINT_NAME": "node-sitter",
        "NODE_DRAINER_ENABLED": None,
        "CUSTOM_CERTS": first + second,
        "CUSTOM_KUBELET_FLAGS": FLAGS,
        "CONTAINERD_PROXY": lab.vars["node_sitter_proxy"],
        "CONTAINERD_NO_PROXY": "10.0.0.0/8,.example.com",
    }
    assert (result["changed"], result["waiting"], result["warnings"]) == (True, [], [])
    assert "proxy.example.com" in json.dumps(result)
    assert "proxy-password" not in json.dumps(result)

    assert not lab.converge()["changed"]
    assert list(lab.cluster.taints("spot1")) == ["spot:NoSchedule"]


@pytest.mark.parametrize(
    ("first", "then"), [({}, DOCUMENTED), (DOCUMENTED, {})], ids=["as in the source", "as documented"]
)
def test_what_was_set_by_hand_stays_and_what_the_inventory_drops_goes(lab, tmp_path, first, then):
    by_hand = {
        "customCerts": trustme.CA().cert_pem.bytes().decode(),
        "customKubeletFlags": FLAGS,
        "containerdProxy": "http://nodes:proxy-password@proxy.example.com:3128",
        "containerdNoProxy": ".example.com",
        "tolerationName": "booting",
        "nodeDrainerEnabled": False,
        "image": "mirror.example.com/node-sitter",
        "nodeSelector": {"old": "group"},
    }
    (tmp_path / "values.json").write_text(json.dumps({first.get(name, name): each for name, each in by_hand.items()}))
    source = write_chart(tmp_path / "first", first)
    lab.helm("install", "node-sitter", source, "--create-namespace", "--values", tmp_path / "values.json")
    before = settings_of(lab)
    lab.vars |= {"node_sitter_chart_source": source, "node_sitter_startup_taint": None}

    result = lab.converge()
    assert (result["changed"], settings_of(lab)) == (True, before)
    assert "node_sitter_certificates, node_sitter_kubelet_flags, node_sitter_proxy" in result["lines"][0]
    assert any("The start-up taint booting was set by hand" in each for each in result["warnings"])
    assert "proxy-password" not in json.dumps(result)
    values = lab.values("node-sitter")
    assert (values["image"], values["nodeSelector"]) == (by_hand["image"], SPOT)
    assert {"key": "booting", "operator": "Exists", "effect": ""} in values["tolerations"]
    assert not lab.converge()["changed"]

    lab.vars["node_sitter_chart_source"] = write_chart(tmp_path / "then", then)
    lab.converge(node_sitter_kubelet_flags=["--max-pods=9"])
    assert settings_of(lab) == before | {"CUSTOM_KUBELET_FLAGS": "--max-pods=9"}
    lab.converge()
    assert settings_of(lab) == before | {"CUSTOM_KUBELET_FLAGS": None}


def test_a_chart_that_reads_neither_spelling_is_refused(lab, tmp_path):
    source = write_chart(tmp_path, {"customKubeletFlags": "kubeletArgs", "nodeDrainerEnabled": "drain"})
    result = lab.run(node_sitter_chart_source=source, node_sitter_kubelet_flags=FLAGS, node_sitter_drainer=False)
    assert "node_sitter_kubelet_flags did not arrive" in result["msg"]
    assert "node_sitter_drainer is off, but the chart turns it on" in result["msg"]
    assert lab.revisions() == {}


def test_a_vm_that_joins_later_gets_it_without_a_run_and_lets_it_uninstall(lab):
    assert "has no Node until one joins the pool spot" in lab.converge()["warnings"][0]
    assert "helm uninstall --no-hooks" in lab.run(node_sitter_state="absent")["msg"]

    lab.cluster.add_node("spot1", SPOT, [STARTUP])
    wait_for(lambda: not lab.cluster.taints("spot1"), "the start-up taint to be lifted")
    assert lab.nodes_of("node-sitter") == {"spot1"}

    result = lab.converge(node_sitter_state="absent")
    assert result["warnings"] == ["Nothing lifts the taint node-sitter any more. Take it off the node group."]
    assert lab.revisions() == {}


def test_the_nodes_that_still_wait_are_reported_also_when_the_rollout_fails(lab):
    lab.cluster.add_node("spot1", SPOT, [STARTUP])
    lab.cluster.add_node("unlabelled1", {}, [STARTUP])
    result = lab.run(node_sitter_values={"image": "registry.example.com/missing"}, metalpool_wait_timeout=3)
    assert "is not ready after 3 s" in result["msg"]
    assert result["waiting"] == ["spot1", "unlabelled1"]
    assert result["lines"][-1] == "Waiting for node-sitter to be lifted: spot1"
    assert "is still on spot1" in result["warnings"][0]
    assert "is on unlabelled1, outside the pool spot" in result["warnings"][1]


@pytest.mark.parametrize("playbook", ["node_sitter", "nodes"])
def test_no_playbook_lets_a_hosts_taints_put_the_startup_taint_back(lab, tmp_path, playbook):
    inventory = {"all": {"vars": lab.vars, "hosts": {"steady1.example.com": {"node_taints": [STARTUP]}}}}
    (tmp_path / "inventory.yml").write_text(json.dumps(inventory))
    run = run_playbook(lab.environment, "-i", tmp_path / "inventory.yml", f"metalpool.k8s.{playbook}")
    assert run.code
    assert run.says("steady1.example.com: node_taints: node-sitter is also node_sitter_startup_taint"), run
    assert list(lab.cluster.taints("steady1")) == []


def test_unconfigured_roles_need_neither_helm_nor_a_cluster(environment, tmp_path):
    nothing = str(tmp_path / "missing")
    playbooks = ("metalpool.k8s.node_sitter", "metalpool.k8s.flink")
    run = run_playbook(environment | {"KUBECONFIG": nothing}, *playbooks, "-e", f"metalpool_helm={nothing}")
    assert (run.code, run.changed) == (0, False), run
    assert run.says("node-sitter is skipped: set node_sitter_pool", "Flink is skipped: set flink_operator_version")
