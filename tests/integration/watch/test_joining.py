"""Nodes that come and go."""

from tests.lab.bmc import build_server

UNPLACED = "metalpool.k8s/unplaced:NoSchedule"
POOLS = [{"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}, "taints": ["gpu:NoSchedule"]}]


def expect_server(fleet, name):
    """It is in the inventory, and has no Node yet."""
    bmc = fleet.bmcs[name] = fleet.farm.add(build_server(name, gpus=1))
    fleet.hosts[name] = {"bmc_address": bmc.address, "node_labels": {"rack": "r1"}}
    fleet.vars["metalpool_pools"] = POOLS
    return bmc


def test_one_that_joins_gets_every_source_and_the_others_only_the_watched_ones(four, watch):
    new, cluster = expect_server(four, "new"), four.cluster
    four.hosts["a"]["node_labels"] = {"rack": "r1"}
    watcher = watch()

    for taints in ([UNPLACED], []):
        cluster.add_node("new", uuid=new.uuid, taints=taints)
        watcher.expect("new", "gpu")
        assert cluster.taints("new") == {"gpu:NoSchedule"}
        assert {"health": "OK", "nodepool": "gpu", "rack": "r1"}.items() <= cluster.labels("new").items()
        cluster.api.delete("nodes", "new")
    assert "rack" not in cluster.labels("a")


def test_one_that_waited_for_the_watcher_stays_unplaced_until_its_bmc_answers(four, watch):
    new, cluster = expect_server(four, "new"), four.cluster
    new.inject("down")
    cluster.add_node("new", uuid=new.uuid, taints=[UNPLACED])
    watcher = watch()
    watcher.expect("new: ", "unplaced")
    assert cluster.taints("new") == {UNPLACED}

    new.clear()
    watcher.expect("new joined pool gpu")
    assert cluster.taints("new") == {"gpu:NoSchedule"}
