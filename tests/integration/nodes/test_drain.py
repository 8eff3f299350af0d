"""Draining, with the real scheduler, controllers and Eviction API."""

import signal

import pytest

from tests.integration.nodes.support import apply, inventory
from tests.lab.ansible import finish
from tests.lab.processes import wait_for

POOLS = [{"name": "p"}, {"name": "q"}]


def web_on_a(cluster, **budget):
    cluster.api.patch("nodes", "b", {"spec": {"unschedulable": True}})
    cluster.add_deployment("web", 2, nodeSelector={"nodepool": "p"})
    assert cluster.wait_running("web", 2) == ["a", "a"]
    cluster.api.patch("nodes", "b", {"spec": {"unschedulable": None}})
    cluster.add_disruption_budget("web", **budget)


def is_cordoned(cluster):
    return cluster.node("a")["spec"].get("unschedulable", False)


@pytest.fixture
def world(cluster, client):
    world = inventory(cluster, "a", "b", metalpool_pools=POOLS, nodes_drain=True)
    world.hosts = {name: {"node_pool": "p"} for name in "ab"}
    apply(client, world)
    world.hosts["a"]["node_pool"] = "q"
    return world


def test_check_mode_shows_the_drain_that_a_real_run_carries_out(cluster, client, world):
    web_on_a(cluster, minAvailable=1)
    before = cluster.versions()
    checked = apply(client, world, check=True)
    assert (cluster.versions(), cluster.wait_running("web", 2)) == (before, ["a", "a"])
    applied = apply(client, world)
    assert (applied["failures"], applied["diff"], applied["digest"]) == ([], checked["diff"], checked["digest"])
    assert (cluster.wait_running("web", 2), cluster.labels("a")["nodepool"], is_cordoned(cluster)) == (
        ["b", "b"],
        "q",
        False,
    )


def test_a_missed_deadline_names_the_disruption_budget(cluster, client, world):
    web_on_a(cluster, minAvailable=2)
    result = apply(client, world, nodes_drain_timeout=2)
    assert "disruption budget web" in result["failures"][0]
    assert (cluster.wait_running("web", 2), cluster.labels("a")["nodepool"], is_cordoned(cluster)) == (
        ["a", "a"],
        "p",
        False,
    )


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGKILL])
def test_a_cancelled_job_stops_draining_and_gives_up_the_lease(fleet, cluster, signum):
    fleet.add_vm("a")
    fleet.add_vm("b")
    fleet.vars |= {"metalpool_pools": POOLS, "node_pool": "p", "nodes_drain": True}
    assert fleet.run().code == 0
    web_on_a(cluster, minAvailable=2)
    fleet.hosts["a"]["node_pool"] = "q"
    process = fleet.start()
    wait_for(lambda: is_cordoned(cluster), "the cordon")
    process.send_signal(signum)  # To ansible-playbook alone: its worker is in another session.
    assert finish(process).code != 0
    wait_for(lambda: not cluster.api.get("leases", "metalpool", "kube-system")["spec"], "the Lease to be released")
    assert cluster.ownership("a")["cordoned"]
