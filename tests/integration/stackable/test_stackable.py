import re
from base64 import b64encode

import pytest
import yaml

from tests.lab import binaries
from tests.lab.charts import stackable
from tests.lab.charts.stackable import RELEASES
from tests.lab.processes import wait_for

SCENARIO = yaml.safe_load((binaries.ROOT / "extensions/molecule/stackable/lab.yml").read_text())
PRODUCTS = SCENARIO["vars"]["stackable_products"]
TLS = "/apis/secrets.stackable.tech/v1alpha1/secretclasses/tls"
STABLE = "/apis/listeners.stackable.tech/v1alpha1/listenerclasses/external-stable"
MERGE = {"Content-Type": "application/merge-patch+json"}


def mount_a_secret_volume(lab, node):
    volumes = [{"name": "tls", "csi": {"driver": "secrets.stackable.tech"}}]
    lab.cluster.add_pod("user", nodeName=node, volumes=volumes)


@pytest.mark.parametrize("release", RELEASES)
def test_every_layout_gets_its_placement_and_kubelet_dir(lab, release):
    result = lab.converge(check=True, stackable_release=release, stackable_kubelet_dir="/var/snap/kubelet/")
    manifests = [yaml.safe_load(diff["after"]) for diff in result["diff"]]
    pods = {
        each["metadata"]["name"]: each["spec"]["template"]["spec"]
        for each in manifests
        if "template" in each.get("spec", ())
    }
    drivers = [pod for pod in pods.values() if "args" in pod["containers"][0]]
    assert [pod["containers"][0]["args"][0].split("=")[1][:26] for pod in drivers] == ["/var/snap/kubelet/plugins/"] * 2

    on_operators = [name for name, pod in pods.items() if pod["nodeSelector"] == {"nodepool": "operators"}]
    joined = release in ("24.11.1", "25.7.0")
    assert len(on_operators) == (1 if joined else 3)
    assert ("cannot place the secret and listener controllers apart" in str(result["warnings"])) == joined
    assert ("is newer than" in str(result["warnings"])) == (release == "27.3.0")


def test_products_follow_their_operators_and_hold_them_in_place(lab):
    lab.vars |= {"stackable_operators": "nifi", "stackable_products": PRODUCTS}
    assert "create NifiCluster flows" in lab.converge(check=True)["lines"]

    result = lab.converge()
    # The API server answers with a Secret's text in base64.
    assert "admin: (hidden)" in str(result)
    assert not any(form in str(result) for form in ("only-for-the-lab", b64encode(b"only-for-the-lab").decode()))
    assert lab.nodes_of("secret-operator") == lab.nodes_of("nifi-operator-deployment") == {"operators1"}
    assert lab.cluster.nodes_with("secrets.") == lab.cluster.nodes_with("listeners.") == {"data1", "data2", "gpu1"}
    flows = f"/apis/nifi.stackable.tech/v1alpha1/namespaces/{lab.namespace}/nificlusters/flows"
    nifi = lab.api.request("GET", flows).json()
    assert nifi["spec"]["nodes"]["config"]["affinity"] == {"nodeSelector": {"nodepool": "data"}}

    revisions = lab.revisions()
    assert not lab.converge()["changed"]
    refusal = lab.run(stackable_state="absent")["msg"]
    assert refusal.count(f"cannot be removed while these use it: NifiCluster {lab.namespace}/flows") == 4
    assert lab.revisions() == revisions

    lab.api.request("DELETE", flows)
    mount_a_secret_volume(lab, "gpu1")
    lab.vars["stackable_products"] = None
    assert "pod default/user on gpu1" in lab.run(stackable_state="absent")["msg"]
    assert "would take the CSI driver secrets.stackable.tech" in lab.run(stackable_workload_pools="data")["msg"]
    assert lab.revisions() == revisions

    lab.api.delete("pods", "user", "default")
    lab.converge(stackable_workload_pools="data", stackable_operators=[], stackable_absent_operators="nifi")
    wait_for(lambda: lab.cluster.nodes_with("secrets.") == {"data1", "data2"}, "the driver to leave gpu1")
    assert "nifi-operator.v1" not in lab.revisions()
    lab.converge(stackable_state="absent")
    assert lab.revisions() == {}


@pytest.mark.parametrize("helm", ["Helm 4", "Helm 3"])
def test_releases_made_by_hand_go_through_every_upgrade_and_lose_nothing(lab, charts, helm):
    if helm == "Helm 3":
        lab.vars["metalpool_helm"] = str(binaries.helm3())
    by_hand = ["--create-namespace", "--set=kubeletDir=/srv/kubelet,labels.team=data,nodeSelector.nodepool=data"]
    lab.helm("install", "vault", charts / "secret-operator-25.7.0.tgz", *by_hand)
    lab.helm("install", "listener-operator", charts / "listener-operator-25.7.0.tgz")
    lab.api.request("PATCH", TLS, json={"spec": {"edited": "by the user"}}, headers=MERGE)
    uids = [lab.api.request("GET", path).json()["metadata"]["uid"] for path in (TLS, STABLE)]
    lab.vars |= {"stackable_base_operators": "secret, listener", "stackable_namespace": "elsewhere"}

    lab.converge(stackable_release="25.11.0", stackable_values={"all": {"labels": {"by": "inventory"}}})
    assert lab.nodes_of("secret-operator") == lab.nodes_of("listener-operator-csi-provisioner") == {"operators1"}
    assert lab.api.request("GET", STABLE).json()["spec"] == {"serviceType": "NodePort", "pinnedNodePorts": True}

    mount_a_secret_volume(lab, "data1")
    assert "no longer serves inline `csi` volumes" in lab.run(stackable_release="26.3.0")["msg"]
    lab.api.delete("pods", "user", "default")
    lab.converge(stackable_release="26.3.0")
    assert lab.api.get("csidrivers", "secrets.stackable.tech")["spec"]["volumeLifecycleModes"] == ["Persistent"]

    lab.converge(stackable_release="26.7.0")  # Its schema refuses any value that was left at an old path.
    assert not lab.converge(stackable_release="26.7.0")["changed"]
    values = lab.values("vault")
    assert (values["labels"], values["csiNodeDriver"]["kubeletDir"]) == ({"team": "data"}, "/srv/kubelet")
    assert [lab.api.request("GET", path).json()["metadata"]["uid"] for path in (TLS, STABLE)] == uids
    assert lab.api.request("GET", TLS).json()["spec"]["edited"] == "by the user"
    assert "Going back to 25.7.0" in lab.run(stackable_release="25.7.0")["msg"]


def test_a_dev_build_moves_to_a_release_with_the_setting_that_its_refusal_names(lab):
    lab.vars["stackable_base_operators"] = "secret"
    lab.converge(stackable_release="0.0.0-dev")
    [setting] = re.findall(r"set (\w+): true", lab.run()["msg"])
    assert "0.0.0-dev → 26.3.0" in lab.converge(**{setting: True})["lines"][0]
    assert not lab.converge()["changed"]


def test_one_bad_operator_or_product_stops_all(lab, tmp_path):
    folder = tmp_path / "future"
    for operator in stackable.OPERATORS:
        stackable.write_chart(folder, operator, "27.3.0")
    layout = folder / "nifi-operator/templates/workloads.tpl"
    layout.write_text(layout.read_text().replace('"nodeSelector" ', ""))
    astray = yaml.safe_load(yaml.safe_dump(PRODUCTS[2]))
    astray["spec"]["nodes"]["roleGroups"]["default"]["config"] = {
        "affinity": {"nodeSelector": {"nodepool": "operators"}}
    }
    kafka = {"apiVersion": "kafka.stackable.tech/v1alpha1", "kind": "KafkaCluster", "metadata": {"name": "bus"}}

    refusal = lab.run(
        stackable_release="27.3.0",
        stackable_chart_source=str(folder),
        stackable_operators=["nifi"],
        stackable_products=[astray, kafka],
    )["msg"]
    assert "Deployment nifi-operator-deployment could run outside the pool operators" in refusal
    assert "NifiCluster flows (nodes.default) is aimed at operators1" in refusal
    assert "KafkaCluster bus needs the kafka operator" in refusal
    assert lab.revisions() == {}


def test_a_product_is_judged_as_the_cluster_would_keep_it(lab):
    lab.vars |= {"stackable_operators": "nifi", "stackable_products": PRODUCTS}
    lab.converge()
    assert not lab.converge(stackable_workload_pools=["gpu", "data"])["changed"]

    astray = {"config": {"affinity": {"nodeSelector": {"kubernetes.io/hostname": "operators1"}}}}
    flows = f"/apis/nifi.stackable.tech/v1alpha1/namespaces/{lab.namespace}/nificlusters/flows"
    lab.api.request("PATCH", flows, json={"spec": {"nodes": {"roleGroups": {"default": astray}}}}, headers=MERGE)
    volumes = [{"name": "tls", "csi": {"driver": "secrets.stackable.tech"}}]
    spec = {"containers": [{"name": "client", "image": "client"}], "volumes": volumes}
    client = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "client"}, "spec": spec}
    revisions = lab.revisions()
    refusal = lab.run(stackable_release="26.7.0", stackable_products=[*PRODUCTS, client])["msg"]
    assert "The cause is spec.nodes.roleGroups.default.config.affinity.nodeSelector" in refusal
    assert "Pod client is aimed at operators1" in refusal
    assert lab.revisions() == revisions


def test_a_workload_pool_may_still_wait_for_node_sitter(lab):
    lab.cluster.add_node("spot1", {"nodepool": "spot"}, ["node-sitter:NoSchedule"])
    lab.vars["metalpool_pools"].append({"name": "spot", "external": True})
    lab.vars |= {"stackable_operators": "nifi", "stackable_products": PRODUCTS, "stackable_workload_pools": "spot"}
    assert "the taint node-sitter:NoSchedule is not tolerated" in lab.run(check=True)["msg"]
    lines = lab.converge(node_sitter_startup_taint="node-sitter")["lines"]
    assert "NifiCluster flows is waiting for a Node for nodes.default, so it is not waited for" in lines
