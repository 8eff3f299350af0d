import pytest

from plugins.module_utils._model.node import UNPLACED
from plugins.module_utils._model.pod import Constraints
from plugins.module_utils._placement.obstacles import obstacles
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, World, held
from tests.unit.report.fleets import machine, report_of

TAINT = f"{UNPLACED}:NoSchedule"
GPU_TAINT = "gpu=present:NoSchedule"
POOLS = [{"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}, "taints": [GPU_TAINT]}]
GPU = {"gpu.count": 2}


@pytest.mark.parametrize("taint", [TAINT, f"{UNPLACED}=true:NoExecute", f"{UNPLACED}:PreferNoSchedule"])
def test_it_goes_in_the_write_that_places_the_node(taint):
    world = World(metalpool_pools=POOLS).add("a", hardware=GPU, taints=[taint, "theirs:NoSchedule"])
    result = world.run()
    assert (len(world.outcome.applied), result["warnings"]) == (1, [])
    assert (world.labels("a")["nodepool"], world.taints("a")) == ("gpu", {GPU_TAINT, "theirs:NoSchedule"})
    assert any(line.endswith(f"-taint {taint} (placed in pool gpu)") for line in result["table"])
    assert not world.run()["changed"]


@pytest.mark.parametrize("hardware", [(), None])
@pytest.mark.parametrize("settings", [{}, {"metalpool_pools": []}, {"metalpool_pools": POOLS}])
def test_it_also_goes_where_there_is_no_pool_to_join(settings, hardware):
    world = World(**settings).add("a", hardware=hardware, taints=[TAINT])
    assert (world.run()["failures"], world.taints("a")) == ([], set())


def test_a_server_that_joins_broken_gets_its_fence_in_that_write():
    world = World(metalpool_rules=[FENCE_RULE]).add("b").settle().add("a", hardware=BAD_STORAGE, taints=[TAINT])
    assert (world.run()["failures"], world.taints("a")) == ([], {FENCE})


@pytest.mark.parametrize(
    ("reading", "why"),
    [("Cannot connect", "the BMC is unreadable"), ({"gpu.count": None}, "hardware.gpu.count is null")],
)
def test_it_stays_with_the_reason_and_then_goes_on_no_budget(reading, why):
    world = World(metalpool_pools=POOLS, nodes_max_disruption=0).add("a", "b", taints=[TAINT])
    world.report("a b", reading)
    note = f"the taint {UNPLACED} stays, since pool gpu cannot be judged: {why}"
    assert any(line.endswith(note) for line in world.run()["table"])
    assert (world.having(TAINT), world.run()["changed"]) == ("a b", False)
    report = report_of(world)
    assert note in machine(report, "a")["notes"]
    assert report["pools"][-1]["capacity"]["unavailable"] == ["a", "b"]

    world.report("a b", GPU)
    assert world.run()["failures"] == []
    assert (world.having(TAINT), world.having(GPU_TAINT), world.record("a").disruptions) == ("", "a b", {})


def test_node_pool_needs_no_fact():
    world = World(metalpool_pools=POOLS).add("a", taints=[TAINT], node_pool="gpu")
    world.report("a", "Cannot connect")
    world.run()
    assert world.taints("a") == {GPU_TAINT}


def test_it_is_held_with_the_move():
    pools = [{**POOLS[0], "taints": ["gpu:NoExecute"]}]
    world = World(metalpool_pools=pools).add("a", hardware=GPU, taints=[TAINT]).add("b")
    world.add_pod("early", "a")
    result = world.run()
    assert (held(result), world.taints("a")) == ({("a", "move", "running pods")}, {TAINT})
    assert any("HELD by running pods" in line and f"-taint {TAINT}" in line for line in result["table"])


def test_it_stays_in_a_run_that_places_nothing():
    world = World(metalpool_pools=POOLS).add("a", hardware=GPU, taints=[TAINT])
    for options in ({"tags": "health custom rules"}, {"manager": "mine"}, {"nodes_state": "absent"}):
        world.run(**options)
        assert world.taints("a") == {TAINT}


def test_in_node_taints_it_is_the_inventorys_and_the_run_says_so():
    world = World().add("a", taints=[TAINT], node_taints=[TAINT]).settle()
    result = world.run()
    assert (result["changed"], world.taints("a")) == (False, {TAINT})
    assert "it is in node_taints" in result["nodes"]["a"]["notes"][0]


def test_a_node_that_waits_does_not_stand_in_for_one_of_its_pool():
    world = World(metalpool_pools=POOLS, metalpool_rules=[FENCE_RULE], nodes_max_disruption="100%")
    world.add("a", hardware=GPU, node_taints=["reserved:NoSchedule"]).settle()
    world.add("b", labels={"nodepool": "gpu"}, taints=[TAINT]).report("b", "Cannot connect")
    world.report("a", GPU | BAD_STORAGE)
    assert held(world.run()) == {("a", "fence", "pool size")}


def test_explain_does_not_advise_to_tolerate_it():
    [obstacle] = obstacles(World().add("a", taints=[TAINT]).nodes["a"], Constraints())
    assert obstacle.fix.startswith("the Node waits for its pool")


def test_no_match_sees_it_so_that_the_next_run_chooses_the_same_pool():
    world = World(metalpool_pools=[{"name": "new", "match": {"node.taints": UNPLACED}}]).add("a", taints=[TAINT])
    assert (world.run()["nodes"]["a"]["pool"], world.run()["changed"]) == (None, False)
