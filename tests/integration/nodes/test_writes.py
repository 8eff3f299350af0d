"""Conditional writes, the Lease and the guards, against the real API server."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from plugins.module_utils._common import waiting
from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._kube.lease import held_lease
from plugins.module_utils._kube.settings import Access
from plugins.module_utils._model.node import Node
from tests.integration.nodes.support import apply, before_requests, inventory
from tests.lab.processes import wait_for
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, held, taken_out

THEIRS = {"key": "node.kubernetes.io/unreachable", "effect": "NoExecute", "timeAdded": "2026-01-01T00:00:00Z"}


def put_lease(cluster, age):
    renewed = (datetime.now(UTC) - timedelta(seconds=age)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    spec = {"holderIdentity": "another-run", "leaseDurationSeconds": 30, "renewTime": renewed}
    if "metalpool" in cluster.versions():
        cluster.api.patch("leases", "metalpool", {"spec": spec}, "kube-system")
    else:
        cluster.api.create("leases", {"metadata": {"name": "metalpool"}, "spec": spec}, "kube-system")


def test_a_taint_written_between_our_read_and_our_write_survives(cluster, client):
    world = inventory(cluster, "a", "b")
    world.hosts["a"]["node_taints"] = ["ours:NoSchedule"]
    before_requests(
        client, "PATCH", "/api/v1/nodes/a", lambda: cluster.api.patch("nodes", "a", {"spec": {"taints": [THEIRS]}})
    )
    assert apply(client, world)["failures"] == []
    assert cluster.node("a")["spec"]["taints"] == [THEIRS, {"key": "ours", "effect": "NoSchedule"}]

    world.hosts["a"] = {}
    before_requests(
        client, "PATCH", "/api/v1/nodes/a", lambda: cluster.api.patch("nodes", "a", {"spec": {"taints": []}})
    )
    assert apply(client, world)["failures"] == []
    assert cluster.taints("a") == set()


def test_a_long_run_shows_its_progress(cluster, client, monkeypatch):
    monkeypatch.setattr(waiting, "_PROGRESS_EVERY", 0)
    shown = []
    apply(client, inventory(cluster, "a", "b", nodes_workers="1"), progress=shown.append)
    assert shown == ["Wrote 1 of 2 Nodes", "Wrote 2 of 2 Nodes"]


def test_a_conflict_has_the_guards_judge_again(cluster, client):
    world = inventory(cluster, "a", "b", metalpool_rules=[FENCE_RULE])
    apply(client, world)
    world.report("a", BAD_STORAGE)
    world.report("b", {"memory.gib": 64})
    before_requests(client, "PATCH", "/api/v1/nodes/b", lambda: cluster.set_ready("b", False))
    assert held(apply(client, world)) == {("a", "fence", "pool size")}
    assert cluster.taints("a") == set()


def test_a_node_that_goes_out_between_the_plan_and_its_write_is_left_alone(cluster, client):
    world = inventory(cluster, "a", "b")
    cluster.api.patch("nodes", "a", {"spec": {"unschedulable": True}})
    out = {"metadata": {"annotations": taken_out(Node("a")).annotations}}
    before_requests(client, "PATCH", "/api/v1/nodes/a", lambda: cluster.api.patch("nodes", "a", out))
    result = apply(client, world)
    assert (result["failures"], result["nodes"]["a"]["maintenance"]["reason"]) == ([], "disk")
    assert [cluster.labels(name).get("health") for name in "ab"] == [None, "OK"]


def test_a_node_that_vanishes_in_mid_run_is_a_warning(cluster, client):
    world = inventory(cluster, "a", "b")
    before_requests(client, "PATCH", "/api/v1/nodes/a", lambda: cluster.api.delete("nodes", "a"))
    result = apply(client, world)
    assert (result["failures"], cluster.labels("b")["health"]) == ([], "OK")
    assert "No Node yet for a" in result["warnings"][0]


def test_runs_at_the_same_time_together_stay_within_the_budget(cluster, client, connect_to):
    world = inventory(cluster, *"abcdefgh", metalpool_rules=[FENCE_RULE])
    apply(client, world)
    world.report("a b c d", BAD_STORAGE)
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(apply, connect_to(cluster), world, limit=name) for name in "abcd"]
    assert sorted(bool(held(job.result())) for job in jobs) == [False, False, True, True]
    assert sum(FENCE in cluster.taints(name) for name in "abcd") == 2


def test_a_run_waits_for_the_lease_unless_it_has_nothing_to_write(cluster, client):
    world = inventory(cluster, "a")
    apply(client, world)
    put_lease(cluster, age=0)
    impatient = Access(lease_wait=0)
    assert not apply(client, world, access=impatient)["changed"]
    world.hosts["a"]["node_labels"] = {"x": "1"}
    assert apply(client, world, check=True, access=impatient)["changed"]
    with pytest.raises(MetalpoolError, match="another-run, still holds the Lease"):
        apply(client, world, access=impatient)
    assert "x" not in cluster.labels("a")


def test_a_killed_runs_lease_expires_and_ours_is_released(cluster, client):
    world = inventory(cluster, "a")
    put_lease(cluster, age=28)
    assert apply(client, world)["changed"]
    assert cluster.api.get("leases", "metalpool", "kube-system")["spec"] == {}


def test_the_lease_is_renewed_and_its_loss_stops_the_run(cluster, client):
    with held_lease(client, "kube-system", 0, print, duration=3) as lease:
        time.sleep(3.5)
        lease.check()
        put_lease(cluster, age=0)

        def is_lost():
            try:
                return lease.check()
            except MetalpoolError as error:
                return str(error)

        assert "lost the Lease" in wait_for(is_lost, "the loss to be noticed")
    assert cluster.api.get("leases", "metalpool", "kube-system")["spec"]["holderIdentity"] == "another-run"


def test_a_run_that_loses_the_lease_writes_no_further_node(cluster, client):
    world = inventory(cluster, "a")

    def take_over():
        put_lease(cluster, age=0)
        time.sleep(5)  # Past the next renewal.

    before_requests(client, "PATCH", "/api/v1/nodes/a", take_over)
    assert "lost the Lease" in apply(client, world)["failures"][0]
    assert cluster.ownership("a") is None


def test_an_apply_refuses_a_plan_that_has_changed(cluster, client):
    world = inventory(cluster, "a")
    digest = apply(client, world, check=True)["digest"]
    world.report("a", BAD_STORAGE)
    with pytest.raises(MetalpoolError, match="has changed since it was approved"):
        apply(client, world, digest=digest)

    world.report("a")
    leases = "/apis/coordination.k8s.io"
    before_requests(
        client, "POST", leases, lambda: cluster.api.patch("nodes", "a", {"metadata": {"labels": {"health": "x"}}})
    )
    with pytest.raises(MetalpoolError, match="has changed since it was approved"):
        apply(client, world, digest=digest)
    assert cluster.ownership("a") is None

    cluster.api.patch("nodes", "a", {"metadata": {"labels": {"health": None}}})
    assert apply(client, world, digest=digest)["digest"] == digest
    assert cluster.labels("a")["health"] == "OK"


def test_a_move_that_takes_a_csi_driver_from_its_user_is_held(cluster, client):
    world = inventory(cluster, "a", "b", metalpool_pools=[{"name": "p"}, {"name": "q"}])
    world.hosts = {name: {"node_pool": "p"} for name in "ab"}
    apply(client, world)
    plugin = {"name": "socket", "hostPath": {"path": "/var/lib/kubelet/plugins/disk.example.com"}}
    registry = {"name": "registry", "hostPath": {"path": "/var/lib/kubelet/plugins_registry"}}
    cluster.add_daemon_set("csi", nodeSelector={"nodepool": "p"}, volumes=[plugin, registry])
    cluster.add_pod("db", nodeName="a", volumes=[{"name": "data", "csi": {"driver": "disk.example.com"}}])
    cluster.wait_running("csi", 2)
    world.hosts["a"]["node_pool"] = "q"
    result = apply(client, world)
    assert held(result) == {("a", "move", "running pods")}
    assert "default/db" in result["failures"][0]
    assert "disk.example.com" in result["failures"][0]
