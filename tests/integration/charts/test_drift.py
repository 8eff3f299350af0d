import json
import subprocess

import pytest

from tests.integration.nodes.support import kubectl
from tests.lab import binaries
from tests.lab.processes import wait_for


@pytest.fixture
def store(lab):
    lab.vars |= {"chart_name": "store", "chart_values": {"sessions": {"enabled": True}}}
    lab.converge()
    return lab


def by_hand(lab, *words):
    kubectl(lab.cluster, f"--namespace={lab.namespace}", *words)


def deployment(lab):
    return lab.api.get("deployments", "store", lab.namespace)["spec"]


def test_edits_are_reported_and_put_back_only_on_request(store):
    by_hand(store, "set", "image", "deployment/store", "store=registry.example.com/store:2")
    by_hand(store, "set", "env", "deployment/store", "DEBUG=1")
    by_hand(store, "rollout", "restart", "deployment/store")
    by_hand(store, "patch", "secret", "store", "--patch", '{"stringData": {"password": "typed-by-hand"}}')
    removal = '[{"op": "remove", "path": "/spec/template/spec/containers/0/resources/limits"}]'
    by_hand(store, "patch", "deployment", "store", "--type=json", "--patch", removal)
    drift = [
        "Secret store: data.password was changed by kubectl-patch",
        "Deployment store: containers[store].image was set to registry.example.com/store:2 by kubectl-set, from "
        "registry.example.com/store:1; containers[store].resources.limits was removed; "
        "containers[store].env was added by kubectl-set",
    ]

    reported = store.converge()
    assert (reported["changed"], reported["releases"]["store"]["drift"]) == (False, drift)
    assert "has drifted" in reported["lines"][0]
    assert "metalpool_repair_drift: true" in reported["warnings"][0]

    forecast = store.converge(check=True, metalpool_repair_drift=True)
    assert "store:2" in str(deployment(store))
    repaired = store.converge(metalpool_repair_drift=True)
    assert (forecast["changed"], repaired["changed"], repaired["diff"]) == (True, True, forecast["diff"])
    assert "typed-by-hand" not in str([reported, repaired])
    [container] = deployment(store)["template"]["spec"]["containers"]
    assert (container["image"][-7:], container["resources"]["limits"], "env" in container) == (
        "store:1",
        {"cpu": "1"},
        False,
    )
    assert "up to date" in store.converge(metalpool_repair_drift=True)["lines"][0]
    assert store.revisions() == {"store.v1": "deployed"}


def test_drift_that_leaves_no_pods_fails_until_it_is_put_back(store):
    by_hand(store, "scale", "deployment/store", "--replicas=0")
    nowhere = '{"spec": {"template": {"spec": {"nodeSelector": {"off": "yes"}}}}}'
    by_hand(store, "patch", "daemonset", "store-sessions", "--patch", nowhere)
    wait_for(lambda: not store.nodes_of("sessions"), "the DaemonSet's pods to go")
    for check in (True, False):
        refusal = store.run(check=check)["msg"]
        assert "Drift leaves no pods of Deployment store: spec.replicas was set to 0" in refusal
        assert "Drift leaves no pods of DaemonSet store-sessions: nodeSelector.off was added" in refusal
    store.converge(metalpool_repair_drift=True)
    assert store.nodes_of("store") == store.nodes_of("sessions") == {"services1"}


def test_an_upgrade_does_not_hide_that_a_chart_without_replicas_was_scaled_to_0(lab):
    lab.vars |= {"chart_name": "store", "chart_values": {"replicas": 0}, "metalpool_wait": False}
    lab.converge()
    by_hand(lab, "scale", "deployment/store", "--replicas=0")
    result = lab.run(chart_values={"replicas": 0, "motto": "another"})
    assert (result["changed"], "Drift leaves no pods of Deployment store" in result["msg"]) == (True, True)


def test_what_a_controller_owns_is_left_even_by_a_repair(store):
    by_hand(store, "set", "image", "deployment/store", "store=registry.example.com/store:2")
    by_hand(store, "patch", "deployment", "store", "--field-manager=keda", "--patch", '{"spec": {"replicas": 0}}')
    store.converge(metalpool_repair_drift=True)
    assert (deployment(store)["replicas"], "store:1" in str(deployment(store))) == (0, True)

    by_hand(store, "autoscale", "deployment/store", "--min=1", "--max=5")
    by_hand(store, "scale", "deployment/store", "--replicas=2")
    assert not store.converge(metalpool_repair_drift=True)["changed"]


@pytest.fixture
def assorted(lab):
    lab.vars |= {"chart_name": "assorted", "metalpool_wait": False}
    lab.converge()
    yield lab
    by_hand(lab, "delete", "mutatingwebhookconfiguration/assorted")


def patch(lab, kind, change, client="curl"):
    how = "--type=json" if isinstance(change, list) else "--type=strategic"
    by_hand(lab, "patch", kind, "assorted", how, f"--field-manager={client}", "--patch", json.dumps(change))


def test_any_kind_is_put_back_as_it_was_but_for_what_a_program_is_to_fill_in(assorted):
    def state():
        kinds = "statefulset,deployment,cronjob,service,configmap,role,secret,mutatingwebhookconfiguration"
        command = [binaries.tools() / "kubectl", "get", kinds, "assorted", "-n", assorted.namespace, "-o", "json"]
        listed = json.loads(subprocess.check_output(command, env=assorted.environment))["items"]
        return [each | {"metadata": None, "status": None} for each in listed]

    hook = {"name": "assorted.example.com", "clientConfig": {"caBundle": "YWJj"}}
    patch(assorted, "mutatingwebhookconfiguration", {"webhooks": [hook]}, "vault-k8s")
    patch(assorted, "secret", {"stringData": {"tls.crt": "made at start"}}, "webhook")
    patch(assorted, "service", {"spec": {"externalIPs": ["192.0.2.1"]}}, "kube-vip")
    before = state()

    gone = ("initContainers/0", "containers/0/env/1", "containers/0/resources/limits")
    patch(assorted, "statefulset", [{"op": "remove", "path": f"/spec/template/spec/{each}"} for each in gone])
    patch(assorted, "deployment", {"spec": {"paused": True, "strategy": {"type": "RollingUpdate"}}})
    patch(assorted, "cronjob", {"spec": {"suspend": True}})
    patch(assorted, "service", {"spec": {"type": "NodePort", "selector": {"track": "canary"}}})
    patch(assorted, "configmap", {"data": {"8080": "elsewhere", "image": "not-for-the-log"}})
    patch(assorted, "role", [{"op": "add", "path": "/rules/0/verbs/-", "value": "delete"}])

    assert sorted(assorted.converge(metalpool_repair_drift=True)["releases"]["assorted"]["drift"]) == [
        "ConfigMap assorted: data.8080 was changed by curl; data.image was changed by curl",
        "CronJob assorted: spec.suspend was added by curl",
        "Deployment assorted: spec.strategy.type was changed by curl; spec.strategy.rollingUpdate was added by curl; "
        "spec.paused was added by curl",
        "Role assorted: rules was changed by curl",
        "Service assorted: spec.selector.track was added by curl; spec.type was added by curl",
        "StatefulSet assorted: initContainers[first] was removed; containers[main].resources.limits was removed; "
        "containers[main].env[B] was removed",
    ]
    assert state() == before
    assert assorted.converge()["warnings"] == []
