"""What a run does about a Node that is out for maintenance."""

from dataclasses import replace

import pytest

from plugins.module_utils._model.maintenance import MAINTENANCE
from plugins.module_utils._model.ownership import with_ownership
from plugins.module_utils._nodes.as_hosts import groups_of
from plugins.module_utils._nodes.listing import describe_node
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, HOUR, OUT, World, held

UUID, OTHER_UUID = "11111111-2222-3333-4444-555555555555", "99999999-2222-3333-4444-555555555555"


@pytest.fixture
def world():
    world = World(metalpool_rules=[FENCE_RULE], metalpool_pools=[{"name": "p"}, {"name": "q"}], nodes_max_disruption=1)
    return world.add("a", "b", "c", node_pool="p").settle()


@pytest.mark.parametrize("reading", [None, BAD_STORAGE, "Cannot connect", {"uuid": OTHER_UUID}])
def test_it_is_not_written_and_fails_nothing_whatever_its_bmc_and_the_inventory_say(world, reading):
    world.edit("a", info={"systemUUID": UUID})
    world.take_out("a")
    before = world.nodes["a"]
    world.report("a", reading)
    world.hosts |= {"a": {"node_pool": "q", "node_labels": {"rack": "r1"}}, "b": {"node_pool": "q"}}
    result = world.run(nodes_fail_on_degraded=True)
    assert (world.nodes["a"], world.having("nodepool=q")) == (before, "b")
    assert (result["failures"], result["warnings"]) == ([], [])
    assert result["table"][1].split(maxsplit=4) == ["a", "OK", "OK", "p", OUT]
    assert "1 changed, 1 out for maintenance" in result["table"][-1]


def test_another_bmc_still_fails_the_run_and_alone(world):
    world.take_out("a")
    world.report("a b", "Cannot connect")
    result = world.run()
    assert (list(result["unreadable"]), "- b: Cannot connect" in result["failures"][0]) == (["a", "b"], True)


@pytest.mark.parametrize(("host", "fails"), [("a", False), ("a.staging", True)])
def test_a_new_mainboard_fails_only_a_host_that_did_not_take_the_node_out(host, fails):
    world = World().add("a", hardware={"uuid": OTHER_UUID})
    world.edit("a", info={"systemUUID": UUID})
    world.take_out("a", host=host)
    assert bool(world.run()["failures"]) == fails


def test_its_time_out_does_not_make_its_status_stale(world):
    world.take_out("a")
    world.report("a", "Cannot connect")
    world.run()
    world.run(after=48 * HOUR)
    world.bring_back("a")
    world.run(after=HOUR)
    assert world.labels("a")["health"] == "OK"


def test_its_fault_leaves_the_budget_to_the_others(world):
    world.report("a", BAD_STORAGE)
    world.run()
    world.report("b", BAD_STORAGE)
    assert ("b", "fence", "budget") in held(world.run())
    world.take_out("a")
    assert (world.run()["failures"], world.having(FENCE)) == ([], "a b")


def test_even_uncordoned_it_is_no_place_for_pods_and_no_part_of_its_pool(world):
    world.take_out("a")
    world.edit("a", cordoned=False)
    world.add_pod("web", "b", nodeSelector={"nodepool": "p", "rack": "r1"})
    for name in "ab":
        world.edit(name, labels=world.labels(name) | {"rack": "r1"})
    world.hosts["b"]["node_pool"] = "q"
    result = world.run(nodes_drain=True)
    assert "1 Node: out for maintenance" in result["failures"][0]
    assert "someone has uncordoned it" in result["warnings"][0]
    world.settings["metalpool_pools"][0]["min_nodes"] = 2
    assert ("b", "move", "pool size") in held(world.run(nodes_drain=True))


@pytest.mark.parametrize("limit", [None, "b"])
def test_the_cordon_of_an_earlier_drain_stays_until_it_is_back(world, limit):
    world.nodes["a"] = with_ownership(world.nodes["a"], replace(world.record("a"), cordoned=True))
    world.take_out("a")
    assert (world.run(limit=limit)["changed"], world.nodes["a"].cordoned) == (False, True)


@pytest.mark.parametrize(
    "order", [{"nodes_state": "absent"}, {"nodes_state": "restored"}, {"nodes_approve": "a"}, {"manager": "tickets"}]
)
def test_an_order_that_has_to_wait_says_so(world, order):
    world.take_out("a")
    world.hosts["a"]["node_labels"] = {"ticket": "INC1"}
    result = world.run(limit="a", **order)
    assert (result["changed"], result["failures"]) == (False, [])
    assert result["warnings"][0].startswith("Node a is out for maintenance, so this was not done: ")
    world.bring_back("a")
    assert world.run(limit="a", **order)["changed"]


@pytest.mark.parametrize(("text", "remedy"), [('{"version": 99}', "Upgrade metalpool.k8s"), ("{", "kubectl annotate")])
def test_an_annotation_that_cannot_be_read_keeps_it_out_with_a_warning(world, text, remedy):
    world.edit("a", cordoned=True, annotations={**world.nodes["a"].annotations, MAINTENANCE: text})
    world.report("a", BAD_STORAGE)
    result = world.run()
    assert (result["changed"], result["failures"], remedy in result["warnings"][0]) == (False, [], True)
    assert result["nodes"]["a"]["maintenance"]["since"] is None


def test_a_large_fleets_table_shows_it():
    world = World().add(*(f"w{number}" for number in range(30))).settle()
    world.take_out("w7")
    assert world.run()["table"][1].split(maxsplit=3) == ["w7", "OK", "OK", OUT]


def test_node_info_and_the_inventory_show_it(world):
    world.take_out("a")
    out, other = (describe_node(world.nodes[name], None, world.fleet().policy) for name in "ab")
    since = "2027-01-15T06:00:00Z"
    assert out["maintenance"] == {
        "since": since,
        "reason": "disk",
        "operation": "start",
        "step": "drained",
        "summary": OUT,
    }
    assert (other["maintenance"], set(groups_of(out)) - set(groups_of(other))) == (None, {"out_for_maintenance"})
