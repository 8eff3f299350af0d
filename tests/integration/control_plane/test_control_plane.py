import json

import pytest

from plugins.module_utils._common.errors import MetalpoolError, RerunError
from plugins.module_utils._control_plane import run as control_plane
from plugins.module_utils._control_plane.plan import MEMORY
from plugins.module_utils._control_plane.settings import ControlPlaneSettings as Settings
from plugins.module_utils._kube import nodes
from plugins.module_utils._kube.lease import held_lease
from plugins.module_utils._kube.settings import Access
from tests.lab import binaries
from tests.lab.ansible import run_playbook
from tests.lab.cluster import CONTROL_PLANE, running_cluster, taint
from tests.lab.processes import wait_for

CLOSED = f"{CONTROL_PLANE}:NoSchedule"
MASTER = "node-role.kubernetes.io/master:NoSchedule"
PLAYBOOK = "metalpool.k8s.control_plane"


def run(client, workloads, check_mode=False, **settings):
    outcome = control_plane.run_control_plane(client, Settings(workloads, **settings), check_mode, print)
    return outcome.as_result(diff=True)


def add_control_plane(cluster, *taints, name="control1"):
    cluster.add_node(name, {CONTROL_PLANE: ""}, taints)


def before_each_write(monkeypatch, interfere):
    """Lets another writer reach the real API server between our read and our write."""

    def write_node(*arguments):
        interfere()
        return nodes.write_node(*arguments)

    monkeypatch.setattr(control_plane, "write_node", write_node)


@pytest.fixture
def cluster_of(request, tmp_path):
    if request.param == binaries.CURRENT:
        yield request.getfixturevalue("cluster")
    else:
        with running_cluster(tmp_path, request.param) as older:
            yield older


@pytest.mark.parametrize(
    ("cluster_of", "taints"),
    [(binaries.OLDER[0], {MASTER}), (binaries.OLDER[1], {MASTER, CLOSED}), (binaries.CURRENT, {CLOSED})],
    indirect=["cluster_of"],
)
def test_a_cluster_grows_from_one_node_and_loses_its_worker(cluster_of, connect_to, taints):
    cluster, client = cluster_of, connect_to(cluster_of)
    add_control_plane(cluster, MASTER, CLOSED)
    cluster.add_deployment("addon", replicas=2)

    assert run(client, "auto", evict=True)["changed_nodes"] == ["control1"]
    assert cluster.wait_running("addon", 2) == ["control1", "control1"]

    cluster.add_node("worker1")
    assert len(run(client, "auto", evict=True)["evicted"]) == 2
    assert cluster.taints("control1") == taints
    assert cluster.wait_running("addon", 2) == ["worker1", "worker1"]

    cluster.set_ready("worker1", False)
    versions = cluster.versions()
    assert "worker1 is not Ready" in run(client, "auto", evict=True)["warnings"][0]
    assert cluster.versions() == versions
    cluster.api.delete("nodes", "worker1")
    assert not run(client, "auto")["changed"]

    assert run(client, "allow")["changed"]
    assert cluster.taints("control1") == set()
    assert MEMORY not in cluster.node("control1")["metadata"].get("annotations", {})

    assert "nowhere to run" in run(client, "forbid")["msg"]
    assert cluster.taints("control1") == set()
    assert run(client, "forbid", force=True)["changed"]
    assert cluster.taints("control1") == taints


def test_eviction_leaves_the_pods_that_belong_or_cannot_move(cluster, client):
    add_control_plane(cluster)
    cluster.add_deployment("web")
    cluster.add_deployment("dns", tolerations=[{"key": CONTROL_PLANE, "operator": "Exists"}])
    cluster.add_deployment("tied", nodeSelector={CONTROL_PLANE: ""})
    cluster.add_daemon_set("agent", nodeSelector={CONTROL_PLANE: ""})
    cluster.add_pod("bare")
    cluster.add_pod("etcd", {"annotations": {"kubernetes.io/config.mirror": "1"}}, nodeName="control1")
    apps = ("web", "dns", "tied", "agent", "bare", "etcd")
    assert [cluster.wait_running(app) for app in apps] == [["control1"]] * 6
    names = {app: cluster.pods(app)[0]["metadata"]["name"] for app in apps}
    cluster.add_node("worker1")
    versions = cluster.versions()

    forecast = run(client, "forbid", check_mode=True, evict=True)
    assert cluster.versions() == versions
    assert cluster.pods("web")[0]["metadata"]["name"] == names["web"]
    result = run(client, "forbid", evict=True)

    assert result == forecast
    assert result["evicted"] == [f"default/{names['web']}"]
    assert [warning.split()[0] for warning in result["warnings"]] == ["default/bare", f"default/{names['tied']}"]
    assert cluster.wait_running("web") == ["worker1"]
    assert [cluster.pods(app)[0]["metadata"]["name"] for app in apps[1:]] == [names[app] for app in apps[1:]]


def test_a_blocked_eviction_fails_with_the_taint_in_place_and_the_next_run_finishes(cluster, client):
    add_control_plane(cluster)
    cluster.add_deployment("web")
    cluster.wait_running("web")
    cluster.add_disruption_budget("web", minAvailable=1)
    cluster.add_node("worker1")

    result = run(client, "forbid", evict=True, evict_timeout=0)

    assert (result["failed"], result["changed"], result["evicted"]) == (True, True, [])
    assert "disruption budget web" in result["msg"]
    assert cluster.taints("control1") == {CLOSED}
    cluster.api.delete("poddisruptionbudgets", "web", "default")
    assert run(client, "forbid", evict=True)["changed"]
    assert cluster.wait_running("web") == ["worker1"]


def test_a_taint_written_between_our_read_and_our_write_survives(cluster, client, monkeypatch):
    add_control_plane(cluster, CLOSED)
    foreign = taint("example.com/fault=disk:NoExecute") | {"timeAdded": "2024-01-02T03:04:05Z"}
    patch = {"spec": {"taints": [taint(CLOSED), foreign]}}
    before_each_write(monkeypatch, lambda: cluster.api.patch("nodes", "control1", patch))

    assert run(client, "allow")["changed_nodes"] == ["control1"]

    assert cluster.node("control1")["spec"]["taints"] == [foreign]


def test_a_conflict_reopens_the_decision(cluster, client, monkeypatch):
    add_control_plane(cluster)
    cluster.add_node("worker1")

    def lose_the_worker():
        cluster.set_ready("worker1", False)
        cluster.api.patch("nodes", "control1", {"metadata": {"labels": {"touched": "yes"}}})

    before_each_write(monkeypatch, lose_the_worker)

    assert "worker1 is not Ready" in run(client, "forbid")["msg"]
    assert cluster.taints("control1") == set()


def test_endless_conflicts_end_the_run(cluster, client, monkeypatch):
    add_control_plane(cluster, CLOSED)
    turns = iter(range(100))
    before_each_write(
        monkeypatch, lambda: cluster.api.patch("nodes", "control1", {"metadata": {"labels": {"n": str(next(turns))}}})
    )

    assert "control1 kept changing" in run(client, "allow")["msg"]


def test_reading_is_enough_for_check_mode_and_for_a_run_with_nothing_to_do(cluster, connect_to):
    add_control_plane(cluster, CLOSED)
    cluster.add_node("worker1")
    name = {"metadata": {"name": "control-plane-reader"}}
    rules = [{"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["list"]}]
    binding = {"roleRef": {"kind": "ClusterRole"} | name["metadata"], "subjects": [{"kind": "User", "name": "guest"}]}
    cluster.api.create("clusterroles", name | {"rules": rules})
    cluster.api.create("clusterrolebindings", name | binding)
    guest = connect_to(cluster, "guest")
    try:
        wait_for(lambda: "failed" not in run(guest, "forbid", check_mode=True), "the role to take effect")
        assert not run(guest, "forbid", evict=True)["changed"]
        assert run(guest, "allow", check_mode=True)["changed"]
        with pytest.raises(MetalpoolError, match=r"403.*leases"):
            run(guest, "allow")
    finally:
        for resource in ("clusterrolebindings", "clusterroles"):
            cluster.api.delete(resource, "control-plane-reader")


def test_another_cluster_and_another_runs_lease_stop_the_write(cluster, client):
    add_control_plane(cluster, CLOSED)

    with pytest.raises(MetalpoolError, match="metalpool_cluster_id is other"):
        run(client, "allow", access=Access(cluster_id="other"))
    with held_lease(client, "kube-system", 0, print), pytest.raises(MetalpoolError, match="another run"):
        run(client, "allow", access=Access(lease_wait=0))

    assert cluster.taints("control1") == {CLOSED}


def write_inventory(directory, shared, own=None):
    hosts = {"control1.example.com": own or {}, "worker1.example.com": {}}
    (directory / "hosts.json").write_text(json.dumps({"all": {"vars": shared, "hosts": hosts}}))
    return directory / "hosts.json"


def test_the_playbook_shows_a_diff_then_applies_it(cluster, environment, tmp_path):
    add_control_plane(cluster, CLOSED)
    cluster.add_node("worker1")
    settings = {"control_plane_workloads": "allow", "control_plane_evict": "", "ansible_become": True}
    inventory = write_inventory(tmp_path, settings)

    checked = run_playbook(environment, "-i", inventory, PLAYBOOK, "--check", "--diff")
    assert checked.changed, checked
    assert checked.says(f"-taint {CLOSED}", "starve etcd", "(control_plane_workloads is allow)"), checked
    assert cluster.taints("control1") == {CLOSED}

    applied = run_playbook(environment, "-i", inventory, PLAYBOOK)
    assert (applied.code, applied.changed) == (0, True), applied
    assert cluster.taints("control1") == set()


def test_unset_the_playbook_needs_no_cluster_and_says_so(environment, tmp_path):
    result = run_playbook(environment | {"KUBECONFIG": str(tmp_path / "absent")}, PLAYBOOK)

    assert (result.code, result.changed) == (0, False), result
    assert result.says("control_plane_workloads is not set"), result


def test_the_playbook_lists_every_mistake(environment, tmp_path):
    inventory = write_inventory(tmp_path, {"control_plane_workloads": "forbidd"}, {"control_plane_evict": True})

    result = run_playbook(environment, "-i", inventory, PLAYBOOK)

    assert result.code == 2, result
    assert result.says("did you mean forbid?", "control_plane_evict: holds for the whole cluster"), result


def test_a_run_is_held_to_the_approved_plan(cluster, client):
    add_control_plane(cluster, CLOSED)
    approved = control_plane.run_control_plane(client, Settings("allow"), True, print).essence
    add_control_plane(cluster, CLOSED, name="control2")
    before = cluster.versions()
    with pytest.raises(RerunError, match="has changed since it was approved"):
        control_plane.run_control_plane(client, Settings("allow"), False, print, approved=approved)
    assert cluster.versions().items() >= before.items()  # The Lease is new.
