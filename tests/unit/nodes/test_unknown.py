import pytest

from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, HOUR, World, held

GPU_POOL = {"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}, "labels": {"tier": "fast"}, "min_nodes": 0}
REST = {"name": "rest", "match": {}, "min_nodes": 0}


@pytest.fixture
def world():
    world = World(metalpool_pools=[GPU_POOL, REST], metalpool_rules=[FENCE_RULE])
    return world.add("a", hardware={"gpu.count": 1, "gpu.models": ["L4"], **BAD_STORAGE}).add("b").settle()


def test_an_unreadable_bmc_keeps_labels_pool_and_fences(world):
    before = world.labels("a"), world.taints("a")
    world.report("a", "it is down")
    result = world.run()
    assert (world.labels("a"), world.taints("a")) == before
    assert "- a: it is down" in result["failures"][0]


def test_null_facts_keep_what_hangs_on_them(world):
    before = world.labels("a"), world.taints("a")
    nulls = ("gpu.count", "gpu.models", "storage.raid_levels", "health.components.storage")
    world.report("a", {**dict.fromkeys(nulls), "health.status": "Unknown"})
    assert world.run(after=2 * HOUR)["failures"] == []
    assert (world.labels("a"), world.taints("a")) == before


def test_unreadable_can_be_a_warning(world):
    world.report("a", "it is down")
    result = world.run(nodes_on_unreadable="warn")
    assert result["failures"] == []
    assert "it is down" in result["warnings"][0]


@pytest.mark.parametrize("reading", ["it is down", {"health.status": "Unknown", "security.status": "Unknown"}])
def test_the_first_failure_is_written_once_and_a_status_goes_stale_after_a_day(world, reading):
    world.report("b", reading)
    assert world.run()["changed"]
    assert not world.run(after=23 * HOUR)["changed"]
    assert world.labels("b")["health"] == "OK"
    world.run(after=HOUR)
    assert (world.labels("b")["health"], world.labels("b")["security"]) == ("Unknown", "Unknown")
    assert world.labels("b")["nodepool"] == "rest"
    assert not world.run(after=HOUR)["changed"]


def test_a_good_reading_restarts_the_stale_clock(world):
    for reading in ("it is down", None, "it is down"):
        world.report("b", reading)
        world.run(after=20 * HOUR)
    assert world.labels("b")["health"] == "OK"


def test_going_stale_is_a_disruption():
    world = World().add(*"abcd").settle()
    world.report("a b c d", "the BMC network is down")
    world.run()
    assert held(world.run(after=25 * HOUR)) == {(name, "status", "budget") for name in "abcd"}
    assert world.having("health=OK") == "a b c d"


def test_an_unknown_status_is_written_only_where_there_is_no_label():
    unknown = {"health.status": "Unknown"}
    world = World().add("a", hardware=unknown).add("b", hardware=unknown, labels={"health": "OK"}).settle()
    assert (world.having("health=Unknown"), world.having("health=OK")) == ("a", "b")


def test_a_host_that_loses_its_bmc_address_counts_as_unreadable(world):
    before = world.labels("a")
    del world.readings["a"]
    assert "has no bmc_address" in world.run()["failures"][0]
    assert world.labels("a") == before

    world.run(limit="a", nodes_state="absent", tags="health security hardware")
    assert world.labels("a") == {"nodepool": "gpu", "tier": "fast"}
    assert world.run()["failures"] == []
    assert world.labels("a") == {"nodepool": "rest"}


def test_a_host_without_a_bmc_does_not_match_on_hardware(world):
    world.add("vm", hardware=None)
    assert world.run()["failures"] == []
    assert (world.labels("vm"), world.taints("vm")) == ({"nodepool": "rest"}, set())


def test_a_new_node_waits_for_an_earlier_pool_to_be_decided(world):
    world.add("c", hardware={"gpu.count": None})
    assert "pool gpu cannot be judged: hardware.gpu.count is null" in world.run()["warnings"][0]
    assert "nodepool" not in world.labels("c")

    world.run(metalpool_pools=[GPU_POOL | {"match": {"hardware.gpu.count": {"exists": True, "ge": 1}}}, REST])
    assert world.labels("c")["nodepool"] == "rest"


def test_a_kept_pool_still_follows_the_inventory(world):
    world.report("a", "it is down")
    world.run(metalpool_pools=[GPU_POOL | {"labels": {"tier": "faster"}}, REST])
    assert world.labels("a")["tier"] == "faster"
    assert FENCE in world.taints("a")


def test_a_gpu_that_is_known_to_be_gone_takes_its_labels_along():
    world = World().add("a", hardware={"gpu.count": 1, "gpu.models": ["L4"]}).settle()
    world.report("a")
    world.run()
    assert world.labels("a")["hardware.metalpool/gpu"] == "false"
    assert "hardware.metalpool/gpu-model" not in world.labels("a")
