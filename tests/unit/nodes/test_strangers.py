"""Another cluster's inventory, and other machines of the same names."""

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._model.ownership import ANNOTATION
from tests.unit.nodes.world import World, facts

UUID, OTHER = "36383150-3630-584d-5132-333930524857", "11111111-2222-3333-4444-555555555555"
PROD, STAGING = "svc1.prod.example.com", "svc1.staging.example.com"


def rename(world, old, new, reading=None, **variables):
    del world.hosts[old]
    world.readings.pop(old, None)
    world.hosts[new] = variables
    world.readings |= {new: reading} if reading else {}


@pytest.fixture
def world():
    """svc1 is a server and vm1 is not. Both are managed."""
    world = World(metalpool_pools=[{"name": "p"}, {"name": "q"}], nodes_approve="all").add("svc1", "vm1")
    world.edit("svc1", info={"systemUUID": UUID})
    declared = {"node_pool": "p", "node_labels": {"env": "prod"}, "node_taints": ["prod:NoSchedule"]}
    rename(world, "svc1", PROD, facts({"uuid": UUID}), **declared)
    rename(world, "vm1", "vm1.prod.example.com", **declared)
    return world.settle()


@pytest.mark.parametrize("variables", [{"node_pool": "q"}, {"nodes_state": "absent"}, {"node_name": "svc1"}], ids=str)
@pytest.mark.parametrize("reading", [facts({"uuid": OTHER}), "it is down."], ids=["another machine", "unreadable"])
def test_another_machines_node_gets_no_write_while_the_rest_go_through(world, variables, reading):
    record = world.nodes["svc1"].annotations[ANNOTATION].replace("{", '{"cordoned":true,', 1)
    world.edit("svc1", cordoned=True, annotations={ANNOTATION: record})
    before = world.nodes["svc1"]
    rename(world, PROD, STAGING, reading, **variables)
    world.hosts["vm1.prod.example.com"]["node_labels"] = {"env": "new"}
    result = world.run()
    assert (world.nodes["svc1"], world.having("env=new")) == (before, "vm1")
    assert "was left as it is" in result["unreadable"][STAGING] in result["failures"][0]


def test_another_machines_node_is_not_adopted_either():
    world = World().add("a", hardware={"uuid": OTHER}, node_labels={"rack": "r1"})
    world.edit("a", info={"systemUUID": UUID})
    assert (world.run()["changed"], world.labels("a"), world.record("a")) == (False, {}, None)


def test_a_hosts_own_node_still_follows_the_inventory_when_its_bmc_is_anothers(world):
    world.readings[PROD] = facts({"uuid": OTHER, "health.status": "Degraded"})
    world.hosts[PROD]["node_labels"] = {"env": "new"}
    assert "different machines" in world.run()["failures"][0]
    assert world.labels("svc1").items() >= {"env": "new", "health": "OK"}.items()


@pytest.mark.parametrize(
    "hosts",
    [
        {"new": None},
        {STAGING: facts({"uuid": OTHER})},
        {STAGING: facts({"uuid": OTHER}), "vm1.staging.example.com": None},
        {"vm1.staging.example.com": None},
        {"vm1": None},
        {STAGING: None, "vm1.staging.example.com": None},
    ],
    ids=" ".join,
)
def test_an_inventory_with_no_node_of_its_own_is_refused(world, hosts):
    world.hosts, world.readings = {name: {} for name in hosts}, {name: each for name, each in hosts.items() if each}
    for limit in (None, *hosts):
        with pytest.raises(MetalpoolError, match=r"Is this the right cluster\? .* 2 managed Nodes") as caught:
            world.run(limit=limit)
        assert "absent" not in str(caught.value)


def test_the_whole_inventory_counts_whatever_the_limit(world):
    world.hosts["new"] = {}
    assert "No Node yet for new" in world.run(limit="new")["warnings"][0]
    world.add("joined").hosts = {"new": {}, "other": {"node_name": "joined"}}
    assert "No Node yet for new" in world.run(limit="new")["warnings"][0]


def test_another_owners_nodes_prove_nothing(world):
    world.hosts = {"new": {}}
    assert world.run(nodes_owner="other")["failures"] == []


def test_a_fleet_may_move_to_another_domain(world):
    rename(world, "vm1.prod.example.com", "vm1.new.example.com", node_pool="p")
    rename(world, PROD, "svc1.new.example.com", facts({"uuid": UUID}), node_pool="p")
    assert world.run()["warnings"] == [
        "A host of another name is taking over Node vm1 (from vm1.prod.example.com to vm1.new.example.com)."
    ]
    assert [world.record(name).host for name in world.nodes] == ["svc1.new.example.com", "vm1.new.example.com"]


def test_so_may_one_without_bmcs():
    world = World().add("vm1")
    rename(world, "vm1", "vm1.old.example.com", node_labels={"a": "b"})
    rename(world.settle(), "vm1.old.example.com", "vm1.new.example.com", node_labels={"a": "b"})
    assert (world.run()["failures"], world.record("vm1").host) == ([], "vm1.new.example.com")


def test_the_cluster_id_vouches_for_a_renamed_host(world):
    world.hosts = {"renamed": {"node_name": "vm1", "node_pool": "p"}}
    with pytest.raises(MetalpoolError, match="set metalpool_cluster_id"):
        world.run()
    assert (world.run(metalpool_cluster_id="x")["failures"], world.record("vm1").host) == ([], "renamed")


def test_once_one_machine_is_anothers_no_node_is_taken_over_on_its_name_alone(world):
    before = dict(world.nodes)
    rename(world.add("new"), PROD, STAGING, facts({"uuid": OTHER}))
    rename(world, "vm1.prod.example.com", "vm1.staging.example.com")
    assert "Node vm1 was left as it is" in world.run()["failures"][0]
    assert ({name: world.nodes[name] for name in before}, world.labels("new")["health"]) == (before, "OK")


def test_a_takeover_is_told_also_when_the_run_plans_again(world):
    world.hosts[PROD]["node_pool"] = "q"
    rename(world, "vm1.prod.example.com", "vm1.new.example.com", node_pool="p")
    result = world.run(nodes_approve=[], nodes_max_disruption=0)
    assert ("Guards held" in result["failures"][0], "taking over Node vm1" in result["warnings"][0]) == (True, True)
