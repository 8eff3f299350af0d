import shutil
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from tests.lab.processes import die_with_parent, wait_for

CRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sites.web.example.com"


@pytest.mark.usefixtures("either_helm")
def test_install_repair_move_and_uninstall(lab):
    awkward = ["y", "1e3", "010", 1.0, 10**12, None, "a,b\n🙂", {}]
    lab.vars["chart_values"] = {"affinity": None, "awkward": awkward}
    forecast = lab.converge(check=True)
    assert forecast["changed"]
    assert lab.revisions() == {}

    installed = lab.converge()
    assert installed["lines"] == [*forecast["lines"], "Deployment web runs on services1"]
    assert installed["diff"] == forecast["diff"]
    assert lab.nodes_of("web") == {"services1"}

    assert lab.values("web")["awkward"] == awkward

    # The chart makes up another password each time it is rendered.
    assert not lab.converge()["changed"]
    assert lab.revisions() == {"web.v1": "deployed"}

    lab.api.delete("deployments", "web", lab.namespace)
    assert "Deployment web is missing" in lab.converge()["lines"][0]
    assert lab.api.get("deployments", "web", lab.namespace)["status"]["readyReplicas"] == 2

    edit = {"spec": {"template": {"spec": {"nodeSelector": None}}}}
    lab.api.patch("deployments", "web", edit, lab.namespace)
    assert "the placement of Deployment web was edited" in lab.converge()["lines"][0]
    assert lab.nodes_of("web") == {"services1"}

    lab.converge(chart_pools="gpu")
    assert lab.nodes_of("web") == {"gpu1"}

    assert lab.converge(chart_state="absent")["changed"]
    assert (lab.revisions(), lab.api.list("deployments", lab.namespace)) == ({}, [])
    assert not lab.converge(chart_state="absent")["changed"]


def test_each_placement_in_the_chart_is_found_and_may_have_its_own_pools(lab):
    lab.vars["chart_values"] = {"agent": {"enabled": True}}
    lab.converge(chart_pools="services, gpu")
    assert lab.nodes_of("web-agent") == {"services1", "gpu1"}

    lab.converge(chart_placement=[{"path": "agent", "pools": "gpu", "workloads": "DaemonSet/*"}])
    assert lab.nodes_of("web") == {"services1"}
    wait_for(lambda: lab.nodes_of("web-agent") == {"gpu1"}, "the agent to leave services1")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (
            {"chart_placement": ".", "chart_values": {"agent": {"enabled": True}}},
            ["DaemonSet web-agent could run outside the pool services, on other1", "also reads one at agent"],
        ),
        (
            {"chart_values": {"migrate": True}},
            ["Job web-migrate could run outside", "no nodeSelector", "chart_unplaced"],
        ),
        ({"chart_values": {"nodeSelector": {"disk": "nvme"}}}, ["fits no Node", "needs the label disk=nvme"]),
        ({"chart_pools": "spare"}, ["there is none in the pool spare", "run the nodes playbook"]),
        ({"chart_values": {"agent": {"tolerations": 1}}, "chart_pools": "gpu"}, ["at agent", "must be a list"]),
        ({"chart_version": "2.0.0"}, ["is version 1.0.0, not 2.0.0"]),
    ],
)
def test_a_refusal_installs_nothing(lab, given, words):
    result = lab.run(**given)
    assert all(word in result["msg"] for word in words), result["msg"]
    assert not result["changed"]
    assert lab.namespace not in [each["metadata"]["name"] for each in lab.api.list("namespaces")]


def test_an_external_pool_may_be_empty_and_a_hook_may_be_excused(lab):
    pools = [{"name": "burst", "external": True, "taints": ["spot:NoSchedule"]}]
    result = lab.converge(
        metalpool_pools=pools, chart_pools="burst", chart_values={"migrate": True}, chart_unplaced="Job/*"
    )
    assert result["warnings"] == ["Deployment web has no Node until one joins the pool burst."]

    lab.cluster.add_node("burst1", {"nodepool": "burst"}, ["spot:NoSchedule"])
    wait_for(lambda: lab.nodes_of("web") == {"burst1"}, "the pods to reach the new Node")


def test_only_check_mode_judges_by_the_planned_nodes(lab):
    planned = {"chart_pools": "spare", "metalpool_planned_nodes": {"other1": {"labels": {"nodepool": "spare"}}}}
    assert lab.converge(check=True, **planned)["changed"]
    assert "fits no Node" in lab.run(**planned)["msg"]


def test_an_edited_chart_is_a_change_and_crds_are_upgraded_only_on_request(lab, tmp_path):
    chart = shutil.copytree(Path(lab.vars["chart_source"]) / "web", tmp_path / "a folder" / "web")
    lab.vars |= {"chart_source": str(chart), "chart_values": {"password": "fixed-1"}}
    lab.converge()
    (chart / "README.md").write_text("This changes no manifest.")
    assert not lab.converge()["changed"]

    crd = chart / "crds/sites.yaml"
    crd.write_text(crd.read_text().replace("theme", "colour"))
    (chart / "templates/more.tpl").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}")
    assert "the chart's files changed" in lab.converge()["lines"][0]
    assert lab.api.get("configmaps", "more", lab.namespace)
    assert "theme" in lab.api.request("GET", CRD).text

    lab.converge(chart_crds="upgrade", chart_values={"password": "fixed-2"})
    assert "colour" in lab.api.request("GET", CRD).text


@pytest.mark.usefixtures("either_helm")
def test_a_failed_release_is_retried(lab):
    assert "Not_A_Name" in lab.run(chart_values={"broken": True})["msg"]
    assert lab.revisions() == {"web.v1": "failed"}
    assert "revision 1 is failed" in lab.converge()["lines"][0]
    assert lab.revisions()["web.v2"] == "deployed"


def test_a_killed_helm_is_first_explained_and_later_recovered(lab, monkeypatch):
    chart = Path(lab.vars["chart_source"]) / "web"
    never_ready = ["--set=image=registry.example.com/missing", "--wait"]
    command = ["helm", "install", "web", chart, f"--namespace={lab.namespace}", "--create-namespace", *never_ready]
    with subprocess.Popen(command, env=lab.environment, preexec_fn=die_with_parent) as helm:
        wait_for(lambda: lab.nodes_of("web"), "Helm to start waiting")
        helm.kill()

    assert "has been pending-install" in lab.run()["msg"]
    assert lab.revisions() == {"web.v1": "pending-install"}

    an_hour_later = lab.client.now() + 3600
    monkeypatch.setattr(lab.client, "now", lambda: an_hour_later)
    assert "revision 1 is pending-install" in lab.converge()["lines"][0]
    assert lab.revisions() == {"web.v1": "superseded", "web.v2": "deployed"}
    assert lab.nodes_of("web") == {"services1"}


def test_pods_that_do_not_start_fail_every_run_with_the_cause(lab):
    lab.vars["chart_values"] = {"image": "registry.example.com/missing"}
    lab.converge(metalpool_wait=False)
    wait_for(lambda: "ImagePullBackOff" in str(lab.api.list("pods", lab.namespace)), "the kubelet's report")
    result = lab.run(metalpool_wait_timeout=1)
    assert not result["changed"]
    assert "is not ready after 1 s" in result["msg"]
    assert "ImagePullBackOff" in result["msg"]


def test_a_pod_whose_node_left_the_pool_is_reported(lab):
    lab.converge()
    lab.api.patch("nodes", "services1", {"metadata": {"labels": {"nodepool": None}}})
    lab.api.patch("nodes", "other1", {"metadata": {"labels": {"nodepool": "services"}}})
    assert "runs on services1, outside the pool services" in lab.run()["msg"]


def test_what_is_not_ours_is_left_alone(lab):
    with pytest.raises(MetalpoolError, match="but metalpool_cluster_id is another"):
        lab.run(metalpool_cluster_id="another")

    lab.api.create("namespaces", {"metadata": {"name": lab.namespace}})
    lab.api.create("secrets", {"metadata": {"name": "web"}}, lab.namespace)
    assert "Secret web exists already, and belongs to no Helm release" in lab.run()["msg"]
    assert lab.revisions() == {}

    lab.converge(chart_release="shop")
    assert "is of the chart web, not db" in lab.run(chart_name="db", chart_release="shop", chart_state="absent")["msg"]
    assert lab.revisions() == {"shop.v1": "deployed"}
