"""Faults on the cluster's side. Each test compares the cluster before and after."""

import itertools
import json
import os
import random
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import ansible_runner
import pytest

from tests.integration.nodes.support import apply, before_requests
from tests.lab.accounts import act_as
from tests.lab.ansible import finish
from tests.lab.api import ApiError
from tests.lab.cluster import OWNERSHIP, running_cluster
from tests.lab.processes import wait_for
from tests.unit.nodes.world import World

OURS = {"key": "ours", "effect": "PreferNoSchedule"}


def names(count):
    return [f"n{number:04}" for number in range(count)]


def marked(cluster, count):
    cluster.add_idle_nodes(names(count))
    return World().add(*names(count), hardware=None, node_labels={"x": "1"}, node_taints=["ours:PreferNoSchedule"])


def states(cluster):
    """For each Node: its label x, whether it has our taint, and what its annotation owns."""
    return [
        (
            node["metadata"]["labels"].get("x"),
            OURS in node["spec"].get("taints", []),
            json.loads(node["metadata"].get("annotations", {}).get(OWNERSHIP, "{}")).get("owns"),
        )
        for node in cluster.api.list("nodes")
    ]


OLD, NEW = (None, False, None), ("1", True, {"custom": ["ours:PreferNoSchedule", "x"]})


def test_no_update_is_lost_while_another_client_changes_taints_throughout(cluster, client):
    world = marked(cluster, 1000)
    done, theirs = threading.Event(), []

    def meddle():
        chance = random.Random(1)
        for number in itertools.takewhile(lambda number: not done.is_set(), itertools.count()):
            node = cluster.node(name := chance.choice(names(1000)))
            taints = [*node["spec"].get("taints", []), {"key": f"theirs-{number}", "effect": "NoSchedule"}]
            version = {"resourceVersion": node["metadata"]["resourceVersion"]}
            try:
                cluster.api.patch("nodes", name, {"metadata": version, "spec": {"taints": taints}})
                theirs.append(f"theirs-{number}")
            except ApiError as error:
                if error.status != 409:
                    raise

    with ThreadPoolExecutor(1) as pool:
        meddler = pool.submit(meddle)
        try:
            result = apply(client, world)
        finally:
            done.set()
    meddler.result()
    keys = {taint["key"] for node in cluster.api.list("nodes") for taint in node["spec"]["taints"]}
    assert (result["failures"], states(cluster)) == ([], [NEW] * 1000)
    assert len(theirs) > 20
    assert keys >= set(theirs)


@pytest.fixture
def own_cluster(tmp_path):
    with running_cluster(tmp_path / "cluster") as cluster:
        yield cluster


def test_a_run_sits_out_a_restart_of_the_api_server(own_cluster, connect_to):
    world, client = marked(own_cluster, 40), connect_to(own_cluster)
    reached = threading.Event()
    before_requests(client, "PATCH", "/api/v1/nodes/n0010", lambda: (reached.set(), time.sleep(0.5)))
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(apply, client, world)
        assert reached.wait(60)
        own_cluster.plane.restart_apiserver()
    failures = run.result()["failures"]
    assert all(state in (OLD, NEW) for state in states(own_cluster))
    # A restart that outlasts the Lease must stop the run.
    assert all("lost the Lease" in failure for failure in failures)
    assert apply(client, world)["failures"] == []
    assert states(own_cluster) == [NEW] * 40


def test_a_throttled_run_completes(fleet, cluster):
    limited = {"nominalConcurrencyShares": 1, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}
    account = {"kind": "ServiceAccount", "serviceAccount": {"name": "metalpool-manager", "namespace": "kube-system"}}
    nodes = {"verbs": ["*"], "apiGroups": [""], "resources": ["nodes"], "clusterScope": True}
    specs = {
        "prioritylevelconfigurations": {"type": "Limited", "limited": limited},
        "flowschemas": {
            "priorityLevelConfiguration": {"name": "narrow"},
            "matchingPrecedence": 100,
            "rules": [{"subjects": [account], "resourceRules": [nodes]}],
        },
    }
    for resource, spec in specs.items():
        cluster.api.create(resource, {"metadata": {"name": "narrow"}, "spec": spec})
    try:
        fleet_of(fleet, 150)
        act_as(fleet, "metalpool-manager")
        run = fleet.run()
    finally:
        for resource in specs:
            cluster.api.delete(resource, "narrow")
    assert (run.code, states(cluster)) == (0, [NEW] * 150), run
    assert re.search(
        r'rejected_requests_total\{flow_schema="narrow".* [1-9]', cluster.api.request("GET", "/metrics").text
    )


def fleet_of(fleet, count):
    fleet.cluster.add_idle_nodes(names(count))
    fleet.hosts = {name: {} for name in names(count)}
    fleet.vars |= {"node_labels": {"x": "1"}, "node_taints": ["ours:PreferNoSchedule"]}


def test_a_run_killed_at_random_points_leaves_nothing_half_written(fleet, cluster):
    fleet_of(fleet, 600)
    fleet.vars["nodes_workers"] = 2  # Slow enough that every kill comes well before the run's end.
    chance, seen = random.Random(2), []
    for _ in range(3):
        target = chance.choice(
            [name for name, state in zip(names(600), states(cluster), strict=True) if state == OLD][:60]
        )
        process = fleet.start()
        wait_for(lambda name=target: "x" in cluster.labels(name), f"the run to reach {target}", pause=0.005)
        holder = cluster.api.get("leases", "metalpool", "kube-system")["spec"]["holderIdentity"]
        os.kill(int(holder.split("-")[-2]), signal.SIGKILL)  # The run's worker, which does the writing.
        process.kill()
        finish(process)
        seen.append(states(cluster))
        cluster.api.delete("leases", "metalpool", "kube-system")  # Instead of waiting for it to expire.
    assert all(state in (OLD, NEW) for snapshot in seen for state in snapshot)
    assert 0 < seen[0].count(NEW) < 600
    assert (fleet.run().code, states(cluster)) == (0, [NEW] * 600)


def test_four_jobs_on_slices_give_the_result_of_one_and_share_the_budget(fleet, cluster, tmp_path):
    for name in names(8):
        fleet.add_server(name)
    inventory = str(fleet.write_inventory())

    def job(number):
        limit = ",".join(f"{name}.example.com" for name in names(8)[number::4])
        (directory := tmp_path / f"job{number}").mkdir(exist_ok=True)
        options = {"inventory": inventory, "limit": limit, "envvars": fleet.environment, "quiet": True}
        return ansible_runner.run(
            private_data_dir=directory, playbook="metalpool.k8s.nodes", cancel_callback=bool, **options
        ).status

    def sliced():
        with ThreadPoolExecutor(4) as pool:
            return sorted(pool.map(job, range(4)))

    assert sliced() == ["successful"] * 4
    before = cluster.versions()
    assert (fleet.run().code, cluster.versions()) == (0, before)

    for name in names(4):
        fleet.bmcs[name].fail("fan")
    assert sliced() == ["failed", "failed", "successful", "successful"]
    assert sum(cluster.labels(name)["health"] == "Degraded" for name in names(8)) == 2
