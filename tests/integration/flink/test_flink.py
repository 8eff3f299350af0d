import json

import pytest

from plugins.module_utils._apps.flink.run import run_flink
from plugins.module_utils._apps.flink.settings import read_flink
from tests.lab import binaries
from tests.lab.charts.workshop import workshop

TIMEOUT = "kubernetes.operator.deployment.readiness.timeout"
INTERVAL = "kubernetes.operator.reconcile.interval"
POOLS = [{"name": "services"}, {"name": "compute", "taints": ["compute:NoSchedule"]}, {"name": "empty"}]


def read(variables, settings):
    flink = read_flink(variables, settings)
    return lambda run: run_flink(flink, run)


def deployment(name="orders", kind="FlinkDeployment", metadata=None, **spec):
    metadata = {"name": name, **(metadata or {})}
    return {"apiVersion": "flink.apache.org/v1beta1", "kind": kind, "metadata": metadata, "spec": spec}


def path(namespace):
    return f"/apis/flink.apache.org/v1beta1/namespaces/{namespace}/flinkdeployments/orders"


@pytest.fixture
def lab(cluster, client, environment):
    cluster.add_node("services1", {"nodepool": "services"})
    cluster.add_node("compute1", {"nodepool": "compute"}, ["compute:NoSchedule"])
    cluster.add_node("other1")
    with workshop(cluster, client, environment, read) as lab:
        lab.vars |= {
            "metalpool_pools": POOLS,
            "flink_operator_version": "1.15.0",
            "flink_chart_source": str(binaries.ROOT / "tests/lab/charts"),
            "flink_namespace": lab.namespace,
            "flink_operator_pool": "services",
            "flink_jobmanager_pools": "services",
            "flink_taskmanager_pools": "compute",
        }
        yield lab


def test_each_part_lands_on_its_pool_and_a_new_configuration_restarts_the_operator(lab):
    secrets = {
        "s3.secret-key": "store-password",
        "kubernetes.operator.user.artifacts.http.header": "Authorization:t0ken",
    }
    lab.vars["flink_deployments"] = [
        deployment(flinkConfiguration={TIMEOUT: "8 min", "parallelism.default": 2} | secrets)
    ]
    lab.vars["flink_operator_configuration"] = {INTERVAL: "30 s"} | secrets
    checked = lab.converge(check=True)
    assert (checked["changed"], lab.revisions()) == (True, {})
    assert f"{TIMEOUT}: 8 min" in json.dumps(checked)
    assert not any(secret in json.dumps(checked) for secret in ("store-password", "t0ken"))

    assert "The operator's webhook is off, since the cluster has no cert-manager" in lab.converge()["lines"]
    assert lab.nodes_of("flink-operator") == {"services1"}
    text = lab.api.get("configmaps", "flink-operator-config", lab.namespace)["data"]["flink-conf.yaml"]
    assert [line for line in text.splitlines() if "interval" in line] == [
        "kubernetes.operator.observer.progress-check.interval: 5 s",
        f"{INTERVAL}: 30 s",
    ]
    spec = lab.api.request("GET", path(lab.namespace)).json()["spec"]
    assert spec["flinkConfiguration"] == {TIMEOUT: "8 min", "parallelism.default": "2"} | secrets
    for role, node in (("jobManager", "services1"), ("taskManager", "compute1")):
        lab.cluster.add_deployment(role.lower(), **spec[role]["podTemplate"]["spec"])
        lab.cluster.wait_running(role.lower())
        assert lab.nodes_of(role.lower()) == {node}
    assert not lab.converge()["changed"]

    [before] = lab.api.list("pods", lab.namespace)
    assert lab.converge(flink_operator_configuration={INTERVAL: "45 s"})["changed"]
    assert before["metadata"]["uid"] not in [each["metadata"]["uid"] for each in lab.api.list("pods", lab.namespace)]


def test_what_only_the_chart_or_the_cluster_can_show_is_refused_in_one_message(lab):
    result = lab.run(
        flink_values={"webhook": {"create": True}},
        flink_operator_configuration={"kubernetes.operator.health.probe.port": 9000},
        flink_deployments=[
            deployment("strays", podTemplate={"spec": {"nodeSelector": {"nodepool": "compute"}}}),
            deployment("homeless", metadata={"annotations": {"metalpool.k8s/taskmanager-pools": "empty"}}),
            deployment("pinned", taskManager={"podTemplate": {"spec": {"nodeName": "other1"}}}),
            deployment("elsewhere", metadata={"namespace": "default"}),
            deployment("misspelt", kind="FlinkDeploymnet"),
            deployment("early", flinkVersion="v9_0", jobManagr={"replicas": 2}),
        ],
    )
    for phrase in (
        "its webhook needs cert-manager",
        "health.probe.port of flink_operator_configuration would not reach the operator",
        "strays (jobManager) could run outside the pool services, on ",
        "homeless (taskManager) fits no Node",
        "pinned (taskManager) fits no Node of the pool compute",
        "default has no ServiceAccount flink",
        "early does not suit the operator 1.15.0: spec.flinkVersion cannot be v9_0; use one of: v1_20, v2_0",
        "spec.jobManagr is not a field; did you mean jobManager?",
        "did you mean FlinkDeployment (flink.apache.org/v1beta1)?",
    ):
        assert phrase in result["msg"]
    assert (result["changed"], lab.revisions()) == (False, {})


def test_taskmanagers_may_wait_for_node_sitter(lab):
    lab.cluster.add_node("new1", {"nodepool": "empty"}, ["node-sitter=1:NoSchedule"])
    lab.vars |= {"flink_taskmanager_pools": "empty", "flink_deployments": [deployment()]}
    assert "orders (taskManager) fits no Node" in lab.run(check=True)["msg"]
    assert lab.converge(check=True, node_sitter_startup_taint="node-sitter")["changed"]


def test_no_deployment_is_left_without_its_operator(lab):
    jobs = f"{lab.namespace}-jobs"
    lab.converge(flink_watch_namespaces=[jobs], flink_deployments=[deployment()])
    for change in ({"flink_state": "absent"}, {"flink_watch_namespaces": [lab.namespace]}):
        assert f"without an operator: FlinkDeployment {jobs}/orders" in lab.run(**change)["msg"]

    lab.api.request("DELETE", path(jobs))
    assert lab.converge(flink_state="absent")["changed"]
    assert lab.revisions() == {}


def test_a_job_is_not_copied_restarted_empty_or_left_with_a_foreign_selector(lab, client):
    first, second = f"{lab.namespace}-a", f"{lab.namespace}-b"
    job = {"jarURI": "local:///orders.jar"}
    lab.vars |= {"flink_watch_namespaces": [first], "flink_deployments": [deployment(job=job)]}
    lab.converge()

    result = lab.run(flink_watch_namespaces=[second, first])
    assert f"created in {second} although there is one in {first}. Set its metadata.namespace" in result["msg"]
    assert not result["changed"]

    lab.vars["flink_taskmanager_pools"] = "compute, services"
    result = lab.run()
    assert ("Set spec.job.upgradeMode" in result["msg"], result["changed"]) == (True, False)
    lab.vars["flink_deployments"] = [deployment(job=job | {"upgradeMode": "savepoint"})]
    assert lab.converge()["changed"]

    template = {"podTemplate": {"spec": {"nodeSelector": {"disk": "ssd"}}}}
    client.request("PATCH", path(first), {"spec": template | {"taskManager": template}})
    message = lab.run()["msg"]
    assert "spec.podTemplate.spec.nodeSelector.disk" in message
    assert "spec.taskManager.podTemplate.spec.nodeSelector.disk" in message
    lab.api.request("DELETE", path(first))
