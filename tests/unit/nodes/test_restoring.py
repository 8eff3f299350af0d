"""What others had put on a Node, and how they get it back."""

import pytest

from plugins.module_utils._model.ownership import ANNOTATION
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, World

ZONE = "topology.kubernetes.io/zone"


def adopting():
    declared = {"node_labels": {ZONE: "z2", "rack": "r1"}, "node_taints": ["gpu=true:NoSchedule"]}
    return World().add("a", labels={ZONE: "z1"}, taints=["gpu=true:NoSchedule"], **declared)


def test_restored_leaves_the_node_as_it_was_found():
    world = adopting()
    found = dict(world.nodes)
    [warning] = world.run()["warnings"]
    assert f"{ZONE} z1 → z2 on a" in warning
    world.hosts["a"]["node_labels"][ZONE] = "z3"
    assert world.run()["warnings"] == []
    result = world.run(nodes_state="restored")
    assert (world.nodes, result["warnings"], result["failures"]) == (found, [], [])
    assert not world.run(nodes_state="restored")["changed"]


def test_absent_deletes_adopted_keys_and_says_so():
    world = adopting().settle()
    [warning] = world.run(nodes_state="absent")["warnings"]
    assert all(part in warning for part in (f"{ZONE}=z1 on a", "gpu=true:NoSchedule on a", "restored"))
    assert "rack" not in warning
    assert (world.labels("a"), world.taints("a"), world.nodes["a"].annotations) == ({}, set(), {})


@pytest.mark.parametrize(
    ("found", "reading", "left"),
    [
        ("OK", {}, "OK"),
        ("good", {}, "good"),
        ("OK", BAD_STORAGE, None),
        ("good", BAD_STORAGE, None),
        ("Degraded", {}, None),
    ],
)
def test_a_stale_status_does_not_come_back(found, reading, left):
    world = World().add("a", hardware=reading, labels={"health": found}).settle()
    world.run(nodes_state="restored")
    assert world.labels("a").get("health") == left


def test_a_fence_that_outlived_the_annotation_is_reported_with_its_remedy():
    world = World(metalpool_rules=[FENCE_RULE]).add("a", hardware=BAD_STORAGE).add("b").settle()
    assert ANNOTATION in world.nodes["a"].annotations
    world.edit("a", annotations={})
    world.report("a")
    for _ in range(2):
        assert "kubectl taint node a hardware.metalpool/storage:NoSchedule-" in world.run()["warnings"][0]
    assert world.having(FENCE) == "a"


def test_a_new_node_whose_bmc_is_down_is_unknown():
    world = World().add("a")
    world.report("a", "down")
    world.run()
    assert world.labels("a") == {"health": "Unknown", "security": "Unknown"}


def test_a_held_status_is_not_left_as_ok():
    world = World().add(*"abcd", labels={"health": "OK"}).settle()
    world.report("a b", BAD_STORAGE)
    assert world.run()["failures"]
    world.run(nodes_state="restored")
    assert world.having("health=OK") == "c d"


def test_restored_does_not_bring_back_an_adopted_fence_whose_fault_has_cleared():
    world = World(metalpool_rules=[FENCE_RULE], nodes_recover_after=0).add("a", hardware=BAD_STORAGE).add("b").settle()
    world.edit("a", annotations={})
    world.run()
    world.report("a")
    world.run()
    world.run(nodes_state="restored")
    assert (world.taints("a"), world.labels("a")) == (set(), {"security": "OK"})


def test_restoring_one_source_forgets_nothing_of_the_others():
    world = World().add("a", hardware=None, labels={ZONE: "z1"}, node_labels={ZONE: "z2"}).settle()
    world.hosts["a"] = {"node_labels": {}}
    world.run()
    world.run(nodes_state="restored", tags="pool")
    world.run(nodes_state="restored")
    assert (world.labels("a"), world.nodes["a"].annotations) == ({ZONE: "z1"}, {})


def test_a_managers_held_fence_settles_beside_the_inventorys_runs():
    world = World().add(*"abcd").settle()
    world.add_pod("web", "a")
    result = world.run(limit="a", manager="incidents", node_taints=["drain:NoExecute"])
    assert (bool(result["failures"]), result["changed"], world.run()["changed"]) == (True, False, False)


def test_the_inventory_says_when_it_takes_a_managers_key():
    world = World().add("a").settle()
    world.run(manager="incidents", node_labels={"ticket": "INC1"})
    assert "a play's own manager had set" in world.run(node_labels={"ticket": "INC1"})["warnings"][0]
