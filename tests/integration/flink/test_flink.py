import json
from contextlib import suppress

import pytest

from plugins.module_utils._apps.flink.run import run_flink
from plugins.module_utils._apps.flink.settings import read_flink
from plugins.module_utils._charts import wait
from plugins.module_utils._charts.values import merged
from plugins.module_utils._common.errors import MetalpoolError
from tests.lab import binaries
from tests.lab.api import ApiError
from tests.lab.charts import cert_manager
from tests.lab.charts.flink import ROOT
from tests.lab.charts.workshop import workshop
from tests.lab.processes import wait_for

TIMEOUT = "kubernetes.operator.deployment.readiness.timeout"
INTERVAL = "kubernetes.operator.reconcile.interval"
POOLS = [{"name": "services"}, {"name": "compute", "taints": ["compute:NoSchedule"]}, {"name": "empty"}]
MEMORY = {"resource": {"memory": "2g"}}
CLUSTER = {"flinkVersion": "v1_20", "jobManager": MEMORY, "taskManager": MEMORY}
JOB = {"jarURI": "local:///orders.jar", "parallelism": 1}
DIRECTORIES = {"state.checkpoints.dir": "s3://flink/checkpoints", "state.savepoints.dir": "s3://flink/savepoints"}


def read(variables, settings):
    flink = read_flink(variables, settings)
    return lambda run: run_flink(flink, run)


def deployment(name="orders", kind="FlinkDeployment", metadata=None, **spec):
    metadata = {"name": name, **(metadata or {})}
    spec = spec if kind == "FlinkSessionJob" else merged(CLUSTER, spec)
    return {"apiVersion": "flink.apache.org/v1beta1", "kind": kind, "metadata": metadata, "spec": spec}


def session_job(name, cluster="session"):
    return deployment(
        name, "FlinkSessionJob", deploymentName=cluster, job=JOB | {"jarURI": "https://example.com/a.jar"}
    )


def absent(manifest):
    return {key: value for key, value in manifest.items() if key != "spec"} | {"state": "absent"}


def path(namespace, name="orders", kind="FlinkDeployment"):
    return f"{ROOT}/namespaces/{namespace}/{kind.lower()}s/{name}"


def existing(lab):
    listed = (lab.client.find(f"{ROOT}/{plural}") or {} for plural in ("flinkdeployments", "flinksessionjobs"))
    return {item["metadata"]["name"]: item for each in listed for item in each.get("items", ())}


def deletions(result):
    return [line.split()[2] for line in result["lines"] if line.startswith("delete ")]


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
        for name, item in existing(lab).items():  # Their finalizers would outlast the operator, and hold the CRDs.
            with suppress(ApiError, MetalpoolError):
                lab.api.request("DELETE", where := path(item["metadata"]["namespace"], name, item["kind"]))
                client.request("PATCH", where, {"metadata": {"finalizers": None}})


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
            deployment("n" * 46, jobManager={"replicas": 2}, job=JOB | {"upgradeMode": "savepoint"}),
            session_job("orphan", "nowhere"),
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
        "its name has 46 characters",
        "standby JobManagers need high availability",
        "upgradeMode: savepoint needs a checkpoint directory",
        f"orphan in {lab.namespace} cannot start, since there is no FlinkDeployment nowhere",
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

    leaving = {"flink_state": "absent", "flink_deployments": [absent(deployment(metadata={"namespace": jobs}))]}
    assert deletions(lab.converge(**leaving, metalpool_wait=False)) == ["orders"]
    assert (lab.revisions(), existing(lab)) == ({}, {})
    assert not lab.converge(**leaving)["changed"]


def test_a_job_is_not_copied_restarted_empty_or_left_with_a_foreign_selector(lab, client):
    first, second = f"{lab.namespace}-a", f"{lab.namespace}-b"
    lab.vars |= {"flink_watch_namespaces": [first], "flink_deployments": [deployment(job=JOB)]}
    lab.converge()

    result = lab.run(flink_watch_namespaces=[second, first])
    assert f"created in {second} although there is one in {first}. Set its metadata.namespace" in result["msg"]
    assert not result["changed"]

    lab.vars["flink_taskmanager_pools"] = "compute, services"
    result = lab.run()
    assert ("Set spec.job.upgradeMode" in result["msg"], result["changed"]) == (True, False)
    lab.vars["flink_deployments"] = [deployment(job=JOB | {"upgradeMode": "savepoint"}, flinkConfiguration=DIRECTORIES)]
    assert lab.converge()["changed"]

    template = {"podTemplate": {"spec": {"nodeSelector": {"disk": "ssd"}}}}
    client.request("PATCH", path(first), {"spec": template | {"taskManager": template}})
    message = lab.run()["msg"]
    assert "spec.podTemplate.spec.nodeSelector.disk" in message
    assert "spec.taskManager.podTemplate.spec.nodeSelector.disk" in message


def test_each_kind_of_job_is_awaited_and_the_operators_defaults_count(lab, client, monkeypatch):
    monkeypatch.setattr(wait, "REACTION_TIME", 0)
    stateful = JOB | {"upgradeMode": "savepoint"}
    lab.vars["flink_operator_configuration"] = DIRECTORIES
    lab.vars["flink_deployments"] = [
        session_job("guest"),
        deployment("session"),
        deployment(job=stateful),
        deployment("nightly", job=JOB | {"jarURI": "local:///batch.jar"}),
        deployment("later", job=JOB | {"state": "suspended"}),
    ]
    assert [line.replace(f" in {lab.namespace}", "") for line in lab.converge()["lines"][-5:]] == [
        "FlinkSessionJob guest is running",
        "FlinkDeployment session is ready for jobs",
        "FlinkDeployment orders is running",
        "FlinkDeployment nightly has finished",
        "FlinkDeployment later is suspended",
    ]
    for parallelism in (1, 2):  # The operator takes no note of the second edit.
        edited = deployment(job=stateful | {"state": "suspended", "parallelism": parallelism})
        assert lab.converge(flink_deployments=[edited])["lines"][-1].endswith("is suspended")
    assert existing(lab)["orders"]["status"]["lifecycleState"] == "SUSPENDED"

    refusal = lab.run(flink_operator_configuration={}, flink_deployments=[edited, deployment("session", job=JOB)])[
        "msg"
    ]
    assert "needs a checkpoint directory" in refusal
    assert "cannot gain its job" in refusal

    text = "high-availability.type: kubernetes"
    client.request(
        "PATCH",
        f"/api/v1/namespaces/{lab.namespace}/configmaps/flink-operator-config",
        {"data": {"flink-conf.yaml": text}},
    )
    assert lab.converge(check=True, flink_deployments=[deployment("standby", jobManager={"replicas": 2})])["changed"]


def test_the_operators_error_fails_the_run_until_it_is_mended(lab):
    def run(**spec):
        return lab.run(flink_deployments=[deployment(**{"job": JOB} | spec)])

    assert not run().get("failed")
    greedy = {"job.autoscaler.enabled": True, "job.autoscaler.utilization.target": 2}
    for is_first in (True, False):
        result = run(flinkConfiguration=greedy)
        assert "is rejected by the operator: The AutoScalerOption job.autoscaler.utilization.target" in result["msg"]
        assert result["changed"] == is_first
    assert existing(lab)["orders"]["status"]["jobStatus"]["state"] == "RUNNING"
    assert (
        "is rejected by the operator"
        in lab.converge(check=True, flink_deployments=[deployment(job=JOB)])["warnings"][0]
    )
    assert not run().get("failed")

    result = run(job=JOB | {"jarURI": "local:///failing.jar"}, flinkConfiguration={"s3.secret-key": "store-password"})
    assert "has failed: Recovery is suppressed Caused by: Cannot log in with (hidden)" in result["msg"]

    lab.vars["metalpool_wait"] = False
    assert not run(image="missing").get("failed")
    wait_for(lambda: "Back-off" in existing(lab)["orders"]["status"].get("error", ""), "the operator's error")
    labels = {"app": "orders", "component": "taskmanager"}
    spec = {
        "nodeSelector": {"disk": "none"},
        "serviceAccountName": "flink",
        "containers": [{"name": "a", "image": "a"}],
    }
    lab.api.create("pods", {"metadata": {"name": "orders-1", "labels": labels}, "spec": spec}, lab.namespace)
    wait_for(lambda: lab.api.get("pods", "orders-1", lab.namespace)["status"].get("conditions"), "the scheduler")
    lab.vars |= {"metalpool_wait": True, "metalpool_wait_timeout": 1}
    message = run(image="missing")["msg"]
    assert "is not ready after 1 s: it is DEPLOYED, its JobManager is ERROR" in message
    assert 'Its status.error: Back-off pulling image "missing"' in message
    assert "orders-1: 0/3 nodes are available" in message

    lab.client.request("PATCH", path(lab.namespace), {"metadata": {"finalizers": ["example.com/stuck"]}})
    message = lab.run(flink_deployments=[absent(deployment())])["msg"]
    assert "still there after 1 s: it waits for the finalizer example.com/stuck" in message
    assert "Its status.error: Back-off" in message


def test_a_job_on_an_empty_external_pool_is_not_awaited(lab, monkeypatch):
    monkeypatch.setattr(wait, "REACTION_TIME", 0)
    result = lab.converge(
        metalpool_pools=[*POOLS, {"name": "spot", "external": True, "selector": {"spot": "true"}}],
        flink_taskmanager_pools="spot",
        flink_deployments=[deployment("session", image="missing"), session_job("guest")],
    )
    assert all(line.endswith("is not awaited, since a pool has no Node yet") for line in result["lines"][-2:])


def test_only_an_absent_entry_removes_a_deployment(lab, client):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "store"}, "stringData": {"a": "t0ken-1"}}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    volume = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "state"}, "spec": claim}
    entries = [secret, deployment("session"), session_job("guest")]
    first = [volume, absent(deployment()), *(each | {"state": "present"} for each in entries)]
    assert not lab.converge(flink_deployments=first)["warnings"]
    assert not lab.converge(flink_deployments=[])["changed"]
    owner = {"apiVersion": entries[1]["apiVersion"], "kind": "FlinkDeployment", "name": "session"}
    owned = {"ownerReferences": [owner | {"uid": existing(lab)["session"]["metadata"]["uid"]}]}
    client.request("PATCH", f"/api/v1/namespaces/{lab.namespace}/persistentvolumeclaims/state", {"metadata": owned})
    result = lab.run(flink_deployments=[absent(entries[1])])
    assert "is to be absent, but has session jobs: guest" in result["msg"]

    lab.vars |= {"flink_deployments": list(map(absent, entries)), "flink_taskmanager_pools": None}
    checked = lab.converge(check=True)
    assert deletions(checked) == ["guest", "session", "store"]
    assert not any(text in json.dumps(checked) for text in ("t0ken-1", "dDBrZW4tMQ"))
    assert [each["metadata"].get("deletionTimestamp") for each in existing(lab).values()] == [None, None]

    def set_unmanaged_job(job):
        annotations = {"lab.example.com/unmanaged-job": job}
        client.request("PATCH", path(lab.namespace, "session"), {"metadata": {"annotations": annotations}})

    set_unmanaged_job("c0ffee")
    lab.converge(flink_deployments=[absent(entries[2]), absent(entries[1])], metalpool_wait=False)
    wait_for(lambda: list(existing(lab)) == ["session"], "the session job to go")
    wait_for(lambda: lab.api.list("events", lab.namespace, fieldSelector="reason=CleanupFailed"), "the event")
    result = lab.run(metalpool_wait_timeout=1)
    assert "session is still there after 1 s: The session " in result["msg"]
    assert not result["changed"]

    set_unmanaged_job(None)
    assert (deletions(lab.converge()), existing(lab)) == (["store"], {})
    assert not lab.converge()["changed"]
    kept = lab.api.get("persistentvolumeclaims", "state", lab.namespace)["metadata"]
    assert "deletionTimestamp" not in kept
    assert "Namespace" in [each["kind"] for each in kept["ownerReferences"]]

    elsewhere = deployment(metadata={"namespace": "default"})
    lab.api.request("POST", path("default", ""), json=elsewhere)
    missed, misspelt = lab.converge(
        flink_deployments=[absent(deployment()), absent(deployment(kind="FlinkDeploymnet"))]
    )["warnings"]
    assert "but the one in default stays" in missed
    assert "did you mean FlinkDeployment (" in misspelt


def test_the_webhook_comes_with_cert_manager_and_its_manifests_suit_the_crds(lab):
    for crd in cert_manager.CRDS:
        lab.api.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", json=crd)
    wait_for(lambda: len((lab.client.find("/apis/cert-manager.io/v1") or {}).get("resources", ())) == 2, "the CRDs")
    result = lab.run(flink_values={"webhook": {"keystore": {"passwordSecretRef": {"name": None}}}})
    assert "passwordSecretRef.name: Required value" in result["msg"]

    assert not any("webhook is off" in line for line in lab.converge()["lines"])
    certificate, issuer = (
        lab.api.request("GET", f"/apis/cert-manager.io/v1/namespaces/{lab.namespace}/{plural}/flink-webhook").json()
        for plural in ("certificates", "issuers")
    )
    assert certificate["spec"]["issuerRef"] == {"kind": issuer["kind"], "name": issuer["metadata"]["name"]}
    assert not lab.converge()["changed"]


def test_a_takeover_names_the_values_that_it_would_lose(lab):
    chart = binaries.ROOT / "tests/lab/charts/flink-kubernetes-operator"
    lab.helm("install", chart.name, chart, "--create-namespace", "--set=webhook.create=false,operatorHealth.port=9000")
    [warning] = lab.converge(check=True)["warnings"]
    assert "loses values that were set by hand: operatorHealth.port. " in warning
    assert not lab.converge(check=True, flink_values={"operatorHealth": {"port": 9000}})["warnings"]
