import json

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._placement.run import explain_pods
from tests.lab.ansible import run_playbook
from tests.lab.cluster import CONTROL_PLANE
from tests.lab.processes import wait_for


def wait_refused(cluster, app, count=1):
    wait_for(lambda: sum("conditions" in pod["status"] for pod in cluster.pods(app)) == count, f"a verdict on {app}")


def test_the_playbook_names_the_taint_once_for_all_replicas(cluster, environment, tmp_path):
    cluster.add_node("control1", {CONTROL_PLANE: ""}, [f"{CONTROL_PLANE}:NoSchedule"])
    cluster.add_deployment("addon", replicas=2)
    wait_refused(cluster, "addon", 2)
    inventory = tmp_path / "hosts.json"
    access = {"metalpool_cluster": {"kubeconfig": environment.pop("KUBECONFIG")}, "ansible_become": True}
    inventory.write_text(json.dumps({"all": {"vars": access, "hosts": {"control1.example.com": {}}}}))

    run = run_playbook(environment | {"KUBECONFIG": str(tmp_path / "absent")}, "-i", inventory, "metalpool.k8s.explain")

    assert (run.code, run.changed) == (0, False), run
    assert run.says(*(pod["metadata"]["name"] for pod in cluster.pods("addon")), "control_plane_workloads=allow"), run
    assert run.output.count(f"the taint {CONTROL_PLANE}:NoSchedule is not tolerated") == 1, run


def test_the_module_judges_yaml_text_and_objects(cluster, environment, tmp_path):
    cluster.add_node("gpu1", {"nodepool": "gpu"})
    cluster.add_node("worker1")
    text = "kind: Service\n---\nkind: Job\nspec: {template: {spec: {nodeSelector: {nodepool: gpu}}}}\n"
    tasks = [
        {"metalpool.k8s.placement_info": {"manifests": [text, {"kind": "Pod", "spec": {}}]}, "register": "placed"},
        {"copy": {"content": "{{ placed | to_json }}", "dest": str(tmp_path / "result.json")}},
    ]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))

    run = run_playbook(environment, tmp_path / "play.yml")

    assert run.code == 0, run
    job, pod = json.loads((tmp_path / "result.json").read_text())["placements"]
    assert (job["kind"], job["fits"], job["excluded"][0]["nodes"]) == ("Job", ["gpu1"], ["worker1"])
    assert pod["fits"] == ["gpu1", "worker1"]


def test_another_cause_is_passed_on_in_the_schedulers_words(cluster, client):
    cluster.add_node("worker1")
    cluster.add_pod("fine")
    cluster.add_pod("huge", containers=[{"name": "main", "image": "app", "resources": {"requests": {"cpu": "999"}}}])
    cluster.wait_running("fine")
    wait_refused(cluster, "huge")

    result = explain_pods(client)

    assert [(each["name"], each["fits"]) for each in result["placements"]] == [("huge", ["worker1"])]
    assert "1 Insufficient cpu" in result["lines"][1]
    assert explain_pods(client, "fine")["lines"] == ["default/fine: Running on worker1, fits 1 of 1 Node (worker1)"]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"schedulingGates": [{"name": "example.com/quota"}]}, "scheduling gates example.com/quota"),
        ({"schedulerName": "batch"}, "no word yet from its scheduler, batch"),
    ],
)
def test_a_pod_that_no_scheduler_has_tried_says_why(cluster, client, spec, cause):
    cluster.add_node("worker1")
    cluster.add_pod("waiting", **spec)

    assert cause in explain_pods(client, "default/waiting")["lines"][1]


def test_nothing_pending_is_said(client):
    assert explain_pods(client, namespace="default")["lines"] == ["No pod is Pending in default"]


@pytest.mark.parametrize(
    ("name", "namespace", "message"),
    [
        ("postgers", None, "There is no pod postgers in any namespace.*did you mean postgres"),
        ("kube-system/postgres", None, "There is no pod postgres in kube-system"),
        (None, "defualt", "There is no namespace defualt"),
        ("default/a,b", None, "'a,b' is not a Kubernetes name"),
    ],
)
def test_a_wrong_name_is_an_error(cluster, client, name, namespace, message):
    cluster.add_pod("postgres")

    with pytest.raises(MetalpoolError, match=message):
        explain_pods(client, name, namespace)
