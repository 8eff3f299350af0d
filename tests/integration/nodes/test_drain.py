"""Draining, with the real scheduler, controllers and Eviction API."""

import signal

import pytest
import yaml

from tests.integration.nodes.support import apply, inventory, kubectl
from tests.lab.ansible import finish
from tests.lab.binaries import ROOT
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


def test_check_mode_foresees_a_budget_and_its_digest_lets_a_real_run_wait_for_it(cluster, client, world):
    web_on_a(cluster, minAvailable=2)
    checked = apply(client, world, check=True)
    assert "the disruption budget web allows no disruption" in checked["failures"][0]

    def relax(message):
        if "blocked by a PodDisruptionBudget" in message:
            cluster.api.patch("poddisruptionbudgets", "web", {"spec": {"minAvailable": 1}}, "default")

    applied = apply(client, world, digest=checked["digest"], progress=relax)
    assert (applied["failures"], cluster.wait_running("web", 2)) == ([], ["b", "b"])


def test_two_budgets_are_foreseen_and_stop_the_drain_at_once(cluster, client, world):
    web_on_a(cluster, minAvailable=0)
    cluster.add_disruption_budget("all", minAvailable=0, selector={})
    assert "more than one PodDisruptionBudget (all, web)" in apply(client, world, check=True)["failures"][0]
    failure = apply(client, world, nodes_drain_timeout=20)["failures"][0]
    assert "more than one PodDisruptionBudget" in failure
    assert ("nodes_drain_timeout" in failure, is_cordoned(cluster)) == (False, False)


@pytest.mark.parametrize("may_list", [True, False])
def test_the_reader_foresees_budgets_and_an_older_one_is_warned(cluster, connect_to, world, may_list):
    web_on_a(cluster, minAvailable=2)
    (role,) = (each for each in yaml.safe_load_all((ROOT / "rbac/read.yml").read_text()) if "rules" in each)
    rules = [rule for rule in role["rules"] if may_list or rule["apiGroups"] != ["policy"]]
    metadata, guest = {"name": "guest-reads"}, connect_to(cluster, "guest")
    binding = {"roleRef": {"kind": "ClusterRole", **metadata}, "subjects": [{"kind": "User", "name": "guest"}]}
    cluster.api.create("clusterroles", {"metadata": metadata, "rules": rules})
    cluster.api.create("clusterrolebindings", {"metadata": metadata} | binding)
    try:
        checked = apply(guest, world, check=True)
    finally:
        for resource in ("clusterrolebindings", "clusterroles"):
            cluster.api.delete(resource, "guest-reads")
    warned = any("rbac/read.yml" in warning for warning in checked["warnings"])
    assert (checked["changed"], len(checked["failures"]), warned) == (True, int(may_list), not may_list)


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
    run = finish(process)
    assert run.code != 0
    assert run.says("Draining a. If this run is interrupted, the Node stays cordoned"), run
    wait_for(lambda: not cluster.api.get("leases", "metalpool", "kube-system")["spec"], "the Lease to be released")
    assert cluster.ownership("a")["cordoned"]


@pytest.mark.parametrize(("commands", "stays"), [((), False), (("uncordon", "cordon"), True)])
def test_the_next_run_lifts_a_leftover_cordon_but_not_an_administrators_later_one(
    cluster, client, world, commands, stays
):
    def interrupt(message):
        if "blocked by a PodDisruptionBudget" in message:
            raise KeyboardInterrupt

    web_on_a(cluster, minAvailable=2)
    with pytest.raises(KeyboardInterrupt):
        apply(client, world, progress=interrupt)
    assert is_cordoned(cluster)
    for command in commands:
        kubectl(cluster, command, "a")
    world.hosts["a"]["node_pool"] = "p"
    for _ in range(2):
        assert (apply(client, world)["failures"], is_cordoned(cluster)) == ([], stays)
