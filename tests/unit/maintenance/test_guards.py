from dataclasses import replace

import pytest

from plugins.module_utils._common.errors import InvalidInputError
from plugins.module_utils._maintenance.plan import judge, judge_roll
from plugins.module_utils._model.node import CONTROL_PLANE
from plugins.module_utils._model.pod import SAFE_TO_EVICT
from tests.unit.maintenance.support import candidates, survey, take_out, terms
from tests.unit.nodes.world import BAD_STORAGE, FENCE_RULE, World


def refused(world, limit, max_nodes=1, how=judge, **given):
    operation = "start" if how is judge else "reboot"
    refusals, _ = how(operation, candidates(world, limit, **given), survey(world), max_nodes)
    return [f"{each.name}: {each.why}" for each in refusals]


def pool_of(size, min_nodes):
    pools = [{"name": "data", "min_nodes": min_nodes}]
    world = World(metalpool_pools=pools, metalpool_rules=[FENCE_RULE])
    return world.add(*"abcde"[:size], node_pool="data").settle()


def control_plane(size):
    return World().add(*"abcde"[:size], labels={CONTROL_PLANE: ""}).add("w")


def test_no_more_than_max_nodes_are_out_and_the_refusal_says_who_is():
    world = World().add("a", "b", "c")
    assert refused(world, "a") == []
    take_out(world, "b", reason="INC-7")
    [refusal] = refused(world, "a")
    assert "2 Nodes would be out, and maintenance_max_nodes is 1. b is out for maintenance since" in refusal
    assert "INC-7" in refusal
    assert refused(world, "a", max_nodes=2) == refused(world, "b") == refused(world, "a", approve="a") == []


def test_a_node_whose_annotation_cannot_be_read_counts_as_out():
    world = World().add("a", "b")
    world.edit("b", annotations={"metalpool.k8s/maintenance": '{"version":9}'})
    assert "Upgrade metalpool.k8s" in refused(world, "a")[0]


def test_a_start_of_the_whole_inventory_is_only_told_to_name_a_server():
    world = pool_of(3, min_nodes=2)
    world.add_pod("web", "a")
    why = "this run would take 3 Nodes out at once, and maintenance_max_nodes is 1. Name the server with --limit"
    assert [each.partition(", or give")[0] for each in refused(world, None)] == [f"{name}: {why}" for name in "abc"]


def test_a_pool_keeps_its_min_nodes():
    world = pool_of(3, min_nodes=2)
    assert refused(world, "a") == []
    assert len(refused(world, "a b", max_nodes=2)) == 2
    world.edit("c", ready=False)
    [refusal] = refused(world, "a")
    assert "pool data would have 1 Ready, schedulable, unfenced Node, under its min_nodes of 2" in refusal


def test_a_fenced_node_may_go_since_its_pool_has_lost_it_already():
    world = pool_of(2, min_nodes=2)
    world.report("a", BAD_STORAGE)
    world.settle()
    assert (refused(world, "a"), len(refused(world, "b"))) == ([], 1)


@pytest.mark.parametrize(
    ("size", "down", "is_refused"), [(1, "", True), (2, "", True), (3, "", False), (3, "c", True), (5, "c", False)]
)
def test_the_control_plane_keeps_a_majority(size, down, is_refused):
    world = control_plane(size)
    for name in down:
        world.edit(name, ready=False)
    assert ["a majority is" in each for each in refused(world, "a")] == [True] * is_refused
    assert refused(world, "w") == []


def test_two_control_plane_nodes_are_not_out_together_whatever_max_nodes_says():
    world = control_plane(5)
    assert len(refused(world, "a b", max_nodes=5)) == 2
    take_out(world, "b")
    assert refused(world, "a", max_nodes=5) == [
        "a: two control-plane Nodes are never out together. Let b come back first."
    ]


def awkward():
    world = World().add("a", labels={"only": "a"}).add("b")
    world.add_pod("fine", "a")
    world.add_pod("pinned", "a", nodeSelector={"only": "a"})
    world.add_pod("bare", "a", owner=None)
    world.add_pod("cache", "a", volumes=[{"name": "scratch", "emptyDir": {}}])
    world.add_pod("precious", "a")
    world.pods[-1] = replace(world.pods[-1], annotations={SAFE_TO_EVICT: "false"})
    return world.add_daemon_set("agent", {})


def test_every_pod_that_cannot_move_is_listed_at_once():
    assert sorted(refused(awkward(), "a")) == [
        "a: pod default/bare cannot move: no controller would start it again.",
        "a: pod default/cache would lose its emptyDir data (scratch).",
        "a: pod default/pinned cannot move: it fits no other Node; 1 Node: the nodeSelector needs the label only=a.",
        f"a: pod default/precious cannot move: its annotation {SAFE_TO_EVICT}=false asks that it not be evicted.",
    ]
    assert len(refused(awkward(), "a", delete_emptydir=True)) == 3


def test_an_approval_overrides_the_guards_for_the_named_nodes_alone():
    world = awkward()
    assert len(refused(world, "a", approve="b")) == 4
    refusals, overridden = judge("start", candidates(world, "a", approve="A"), survey(world), 1)
    assert (refusals, len(overridden)) == ([], 4)


@pytest.mark.parametrize("value", ["all", True, ["a", "ALL"]])
def test_nothing_is_approved_or_accepted_wholesale(value):
    for name in ("approve", "accept"):
        with pytest.raises(InvalidInputError, match="list the names of the Nodes"):
            terms(**{name: value})


def test_the_pods_of_another_drain_need_room_too():
    world = World().add("a", "b", "c")
    for name in "ab":
        world.add_pod(name, name, containers=[{"name": "main", "resources": {"requests": {"cpu": "5"}}}])
    assert refused(world, "a") == []
    take_out(world, "b", step="draining")
    assert "not enough free cpu" in refused(world, "a", max_nodes=2)[0]


def test_the_guards_protect_nothing_on_a_dead_node():
    world = awkward()
    take_out(world, "b")
    world.edit("a", ready=False)
    assert refused(world, "a") == []


@pytest.mark.parametrize("how", [judge, judge_roll])
@pytest.mark.parametrize(("size", "down", "is_refused"), [(1, "a", True), (3, "a", False), (3, "ab", True)])
def test_a_control_plane_node_that_is_not_ready_may_hold_the_quorum_until_it_is_off(how, size, down, is_refused):
    world = control_plane(size)
    for name in down:
        world.edit(name, ready=False)
    assert ["its etcd may be in use" in each for each in refused(world, "a", how=how)] == [True] * is_refused
    world.report("a", {"power_state": "Off"})
    assert refused(world, "a", how=how) == []


def test_a_control_plane_node_that_is_not_ready_does_not_join_another_that_is_out():
    world = control_plane(5)
    take_out(world, "b")
    world.edit("a", ready=False)
    assert "never out together" in refused(world, "a")[0]


@pytest.mark.parametrize(("down", "refusals"), [("abcdef", 6), ("abcd", 4), ("abc", 0)])
def test_when_most_nodes_are_not_ready_none_that_is_on_is_taken_for_dead(down, refusals):
    world = World().add(*"abcdef")
    for name in down:
        world.edit(name, ready=False)
    limit = " ".join(down)
    assert ["points to the network" in each for each in refused(world, limit)] == [True] * refusals
    world.report("a", {"power_state": "Off"})
    assert refused(world, "a b", approve="b") == []


def test_the_node_that_a_server_left_behind_under_its_old_name_is_not_a_dead_server():
    world, info = World().add("old", "new"), {"systemUUID": "11111111-2222-3333-4444-555555555555"}
    world.edit("old", ready=False, info=info)
    world.edit("new", info=info)
    assert "Node new is, and has the same system UUID" in refused(world, "old")[0]
    assert refused(world, "new") == []


@pytest.mark.parametrize(
    ("node", "power", "is_refused"),
    [({}, "On", True), ({}, "Off", False), ({"ready": False}, "On", False), ({"info": {"bootID": "new"}}, "On", False)],
)
def test_a_shutdown_that_a_killed_roll_only_recorded_is_judged_again(node, power, is_refused):
    world = control_plane(3)
    take_out(world, "a", operation="reboot", step="stopping")
    world.edit("a", **node)
    world.report("a", {"power_state": power})
    world.edit("b", ready=False)
    assert ["Repair b first" in each for each in refused(world, "a", how=judge_roll)] == [True] * is_refused


def test_a_roll_judges_each_server_as_if_those_before_it_had_come_back():
    world = pool_of(3, min_nodes=2)
    for name in "abc":
        world.add_pod(f"web-{name}", name)
    take_out(world, "a", operation="reboot", step="starting")
    world.edit("a", ready=False)
    assert refused(world, None, how=judge_roll) == []
    assert {each[0] for each in refused(world, "b c", how=judge_roll)} == {"b", "c"}

    world.add_pod("bare", "c", owner=None)
    assert refused(world, None, how=judge_roll) == [
        "c: pod default/bare cannot move: no controller would start it again."
    ]
