from dataclasses import replace

import pytest

from plugins.module_utils._report.capacity import after_losing_largest
from tests.unit.nodes.world import FENCE, FENCE_RULE, World, node
from tests.unit.report.fleets import report_of, requesting, resize

POOL = {"nodepool": "p"}


def pool_of(**sizes):
    """Each Node's size is its cores, or the arguments of `resize`."""
    world = World(metalpool_pools=[{"name": "p", "external": True}], metalpool_rules=[FENCE_RULE])
    for name, size in sizes.items():
        world.add(name, hardware=None, labels=POOL | {"kubernetes.io/hostname": name, "zone": name[0]})
        resize(world, name, **(size if isinstance(size, dict) else {"cpu": size}))
    return world


def run(world, on, *cores, **spec):
    for each in cores:
        world.add_pod(f"{on}-{len(world.pods)}", on, **{"containers": requesting(each), **spec})


def capacity(world, **options):
    return report_of(world, **options)["pools"][0]["capacity"]


def verdict(world):
    found = capacity(world)
    return found["largest_node"], found["fits_without_largest"], [each["pod"][8:] for each in found["stranded"]]


def test_the_sums_cover_the_whole_pool_whatever_the_limit():
    world = pool_of(a={"cpu": 7.5, "memory": 30, "gpus": 2}, b={"cpu": 8, "memory": 32})
    world.add_pod("train", "a", containers=requesting(0.25, 1.5, 1), overhead={"cpu": "100m"})
    world.add_pod("agent", "b", "DaemonSet", containers=requesting(1), initContainers=requesting(3, 0.5))
    world.add_pod("done", "b", containers=requesting(5))
    world.pods[-1] = replace(world.pods[-1], phase="Succeeded")
    del world.hosts["a"]
    found = capacity(world, limit="b")
    assert found["allocatable"] == {"cores": 15.5, "memory_gib": 62, "gpus": 2}
    assert found["requested"] == {"cores": 3.35, "memory_gib": 2, "gpus": 1}


@pytest.mark.parametrize(
    ("resource", "gpus"),
    [
        ("amd.com/gpu", 2),
        ("gpu.intel.com/i915", 2),
        ("nvidia.com/mig-1g.10gb", 2),
        ("gpu.intel.com/millicores", 0),
        ("nvidia.com/hostdev", 0),
    ],
)
def test_what_counts_as_a_gpu(resource, gpus):
    world = pool_of(a=8)
    world.edit("a", allocatable={resource: "2"})
    assert capacity(world)["allocatable"]["gpus"] == gpus


def test_free_cores_that_are_scattered_fit_no_large_pod():
    world = pool_of(a=16, b=8, c=8)
    run(world, "a", 6, 2)
    run(world, "b", 3)
    assert verdict(world) == ("a", True, [])
    run(world, "c", 3)
    assert verdict(world) == ("a", False, ["a-0"])
    assert capacity(world)["stranded"][0]["reason"] == "it fits no other Node; 2 Nodes: not enough free cpu"


def test_pods_that_belong_to_their_node_do_not_move_and_a_bare_pod_needs_room_like_any():
    world = pool_of(a=16, b=4)
    run(world, "a", 5, owner="DaemonSet")
    run(world, "a", 5, 3, owner=None)
    assert verdict(world) == ("a", False, ["a-1"])
    world.pods[1] = replace(world.pods[1], static=True)
    assert verdict(world) == ("a", True, [])


def test_a_gpu_pools_largest_has_the_most_gpus_and_its_largest_pod_goes_first():
    world = pool_of(a={"cpu": 64, "memory": 512, "gpus": 2}, b={"gpus": 4}, c={"gpus": 1})
    world.add_pod("small", "b", containers=requesting(memory=8, gpus=1))
    world.add_pod("large", "b", containers=requesting(memory=4, gpus=2))
    assert verdict(world) == ("b", True, [])


@pytest.mark.parametrize(("on", "needs"), [("cores", {"cpu": 20}), ("memory", {"memory": 100})])
def test_the_most_cores_and_the_most_memory_are_both_tried(on, needs):
    world = pool_of(cores={"cpu": 32, "memory": 64}, memory={"cpu": 16, "memory": 128})
    world.add_pod("big", on, containers=requesting(**needs))
    assert verdict(world) == (on, False, ["big"])


def test_of_about_equal_nodes_the_one_whose_loss_hurts_is_named_though_it_is_not_the_busiest():
    world = pool_of(a={"cpu": 10, "memory": 32.1}, b=10, c=10, d=10)
    run(world, "a", *[1] * 7)
    run(world, "b", 6)
    run(world, "c", *[1] * 5)
    run(world, "d", *[1] * 5)
    assert verdict(world) == ("b", False, ["b-7"])


@pytest.mark.parametrize("state", [{"cordoned": True}, {"ready": False}, {"taints": node("", taints=[FENCE]).taints}])
def test_a_node_out_of_service_takes_no_pods_and_is_not_the_one_to_lose(state):
    world = pool_of(a=32, b=8, c=4)
    run(world, "b", 6)
    world.edit("a", **state)
    assert (verdict(world), capacity(world)["unavailable"]) == (("b", False, ["b-0"]), ["a"])


def test_the_pods_of_a_node_that_is_down_already_need_room_too():
    world = pool_of(a=16, b=8, c=8)
    run(world, "a", 5)
    run(world, "c", 4)
    world.edit("c", cordoned=True)
    assert verdict(world) == ("a", True, [])
    world.edit("c", ready=False)
    assert verdict(world) == ("a", False, ["c-1"])


def test_a_pod_that_could_leave_the_pool_does_not_fit_it_and_says_so():
    world = pool_of(a=8).add("outside", hardware=None)
    run(world, "a", 1)
    assert after_losing_largest(capacity(world)).endswith("without a, but would fit outside the pool")
    run(world, "a", 1, nodeSelector=POOL)
    assert [each["fits_elsewhere"] for each in capacity(world)["stranded"]] == [True, False]
    assert after_losing_largest(capacity(world)) == "default/a-0, default/a-1 would not fit without a"


def test_pods_outside_the_pool_still_repel():
    world = pool_of(a=16, b=8).add("outside", hardware=None, labels={"zone": "b"})
    term = {"topologyKey": "zone", "labelSelector": {}}
    run(world, "a", 1, affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}})
    assert verdict(world) == ("a", True, [])
    run(world, "outside", 1)
    assert verdict(world) == ("a", False, ["a-0"])


def test_what_cannot_be_judged_is_null_unless_another_pod_settles_it():
    world = pool_of(a=16, b=8)
    run(world, "a", 1, schedulerName="volcano")
    assert verdict(world) == ("a", None, [])
    assert after_losing_largest(capacity(world)) == "unknown, since default/a-0 cannot be judged"
    run(world, "a", 9)
    assert verdict(world) == ("a", False, ["a-1"])


def test_pods_that_follow_each_other_are_unknown_too():
    world = pool_of(a=16, b=8)
    term = {"topologyKey": "zone", "labelSelector": {}}
    run(world, "a", 1)
    run(world, "a", 1, affinity={"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}})
    assert verdict(world) == ("a", None, [])


def test_an_empty_pool_has_no_verdict():
    found = capacity(pool_of().add("outside"))
    assert (found["largest_node"], found["fits_without_largest"], found["allocatable"]["cores"]) == (None, None, 0)
